import torch
from pydantic import Field
from torch import Tensor

from lnlbench import Batch, Between, Loss, Method, share
from lnlbench.toolkit.losses import at_label, cross_entropy, masked_mean
from lnlbench.toolkit.mixing import draw_mix
from lnlbench.toolkit.rates import momentum_for
from lnlbench.toolkit.targets import one_hot
from lnlbench.toolkit.warmup import sufficient_warmup

PAPER_EPOCHS = 200
HIGHEST_BAR = 0.99
"""Of the confidence that a corrected label needs."""


class Disc(Method):
    """DISC: each sample has its own rising threshold, by which two views find it clean, hard or to be corrected."""

    revision = 1
    paper = (
        "Li, Han, Shan and Chen, DISC: Learning from Noisy Labels via Dynamic Instance-Specific Selection and "
        "Correction, CVPR 2023."
    )

    def setup(self) -> None:
        epochs = self.protocol.epochs
        self.net = self.new_network()
        self.warmup = self.given_or("warmup", sufficient_warmup(20 / PAPER_EPOCHS, self.data.steps * epochs))
        self.momentum = self.given_or("momentum", momentum_for(0.99, PAPER_EPOCHS, epochs))
        self.thresholds = self.data.table(2, fill=1 / len(self.data))
        self.approvals = self.data.table(dtype=torch.long)  # views that pass the label: 2 is clean, 1 is hard
        self.corrected = self.data.table(dtype=torch.bool)
        self.targets = self.data.labels.clone()

    def loss(self, batch: Batch) -> Loss:
        logits = self.net.logits(torch.cat([batch.weak, batch.strong]))
        losses = cross_entropy(logits, batch.label.repeat(2)).view(2, -1)
        terms = {"warmup": losses.sum(0).mean()} if self.now.before(self.warmup) else self.robust_loss(batch, losses)
        self.sort(batch, *logits.detach().softmax(1).chunk(2))
        return terms

    def robust_loss(self, batch: Batch, losses: Tensor) -> dict[str, Tensor]:
        approvals, q = self.approvals[batch.index], self.settings.q
        usable = (approvals > 0) | self.corrected[batch.index]
        targets = one_hot(self.targets[batch.index], self.num_classes)
        return {
            "clean": (losses.sum(0) * (approvals == 2)).mean(),
            "hard": self.settings.lambda_h * (-torch.expm1(-q * losses).sum(0) * (approvals == 1)).mean() / q,
            "mixed": self.mixed_loss(batch.weak, targets, usable) + self.mixed_loss(batch.strong, targets, usable),
        }

    def mixed_loss(self, images: Tensor, targets: Tensor, usable: Tensor) -> Tensor:
        mix = draw_mix(images, self.settings.alpha, self.rng, own_dominates=True).within(usable)
        return masked_mean(cross_entropy(self.net.logits(mix(images)), mix(targets)), usable)

    def sort(self, batch: Batch, weak: Tensor, strong: Tensor) -> None:
        """Decides what each sample is in the next epoch, and then moves its thresholds towards its confidences."""
        index, thresholds = batch.index, self.thresholds[batch.index]
        support = torch.stack([at_label(weak, batch.label), at_label(strong, batch.label)], 1)
        confidence, predicted = ((weak + strong) / 2).max(1)
        bar = (thresholds.mean(1) + self.settings.sigma).clamp(max=HIGHEST_BAR)
        self.approvals[index] = approvals = (support > thresholds).sum(1)
        self.corrected[index] = corrected = (approvals == 0) & (confidence > bar)
        self.targets[index] = torch.where(corrected, predicted, batch.label)
        self.thresholds[index] = torch.stack([weak.amax(1), strong.amax(1)], 1).lerp(thresholds, self.momentum)
        self.judge(index, clean=approvals == 2, quality=support.mean(1))
        self.log(hard=(approvals == 1).sum() / len(batch), corrected=corrected.sum() / len(batch))

    class Settings(Method.Settings):
        warmup: float | None = share(None, "Share of the run on plain cross-entropy; none is the paper's 0.1.")
        momentum: float | None = share(None, "Of the thresholds, per epoch; none scales 0.99 to the run.", one=False)
        sigma: float = share(0.5, "How far above its threshold a prediction must be to replace a label.")
        lambda_h: float = Field(1, ge=0, description="Weight of the loss on hard samples.")
        q: float = share(0.7, "Of that loss, the generalised cross-entropy.", zero=False)
        alpha: float = Field(5, ge=0, description="Mixup draws its weight from Beta(alpha, alpha).")

        search = {"momentum": Between(0.6, 0.995), "sigma": Between(0.2, 0.7), "lambda_h": Between(0.2, 1)}

    settings: Settings

    checked_against = "the official code's epochs: its three sets, thresholds, losses and gradients"
    departures = (
        "It follows the authors' code; the paper's body was not read.",
        "The thresholds' momentum is 0.99 in a run of 200 epochs, and scales with the run. By noise type and rate the "
        "authors also use 0.95, lambda_h=0.2, a shorter warm-up and Adam, which a method cannot choose unseen.",
        "The default warm-up lasts at least 300 steps, or a third of the run.",
        "The strong view is the protocol's. The authors' is RandAugment without its geometric operations.",
        "Samples outside the mixed set pass through the network with it, mixed among themselves. They have no loss, "
        "but count in batch norm's statistics.",
        "Of two unequal classes it favours the larger after warm-up, even on clean labels, as its selection trusts "
        "confident predictions. That is kept as published.",
    )
