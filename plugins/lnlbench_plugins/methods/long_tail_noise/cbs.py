import math
from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

import torch
from pydantic import Field
from torch import Tensor

from lnlbench import Batch, Between, Loss, Method, Needs, NoiseRate, Pass, Progress, share
from lnlbench.toolkit.divergences import entropy
from lnlbench.toolkit.losses import at_label, cross_entropy
from lnlbench.toolkit.small_loss import smallest, smallest_per_class
from lnlbench.toolkit.targets import one_hot


class Cbs(Method):
    """CBS: selects as many small-loss samples from every class, mixes those, and relabels the rest by an average."""

    revision = 1
    paper = (
        "Liu, Sheng, Sun, Yao, Hua and Shen, Learning with Imbalanced Noisy Data by Preventing Bias in Sample "
        "Selection, IEEE Transactions on Multimedia, 2024."
    )

    def setup(self) -> None:
        self.net = self.new_network()
        self.soft_labels = one_hot(self.data.labels, self.num_classes)
        self.margins = self.data.table(self.num_classes)

    def epoch(self, now: Progress) -> Iterator[Pass]:
        if now.before(self.settings.warmup):
            yield Pass(self.net, self.data.shuffled(), self.warmup_loss)
            return
        losses = cross_entropy(self.data.infer(self.net.logits, view="weak"), self.data.labels)
        selected = smallest_per_class(losses, self.data.labels, self.quota())
        self.judge(quality=(-losses).exp())
        yield Pass(self.net, self.data.shuffled(), partial(self.robust_loss, selected))

    def quota(self) -> int:
        settings, progress = self.settings, self.now.ramp(self.settings.warmup, self.settings.rho_ramp)
        rho = settings.rho_start + (settings.rho_end - settings.rho_start) * progress
        rho = 1 - self.noise_rate if self.needs(settings).noise_rate else rho
        return math.ceil(rho * len(self.data) / self.num_classes)

    def warmup_loss(self, batch: Batch) -> Loss:
        logits = self.net(batch.weak).logits
        self.average_margins(batch.index, logits.detach())
        return {"warmup": (cross_entropy(logits, batch.label) - entropy(logits.clamp(min=1e-12))).mean()}

    def robust_loss(self, selected: Tensor, batch: Batch) -> Loss:
        settings = self.settings
        with torch.no_grad():
            weak = self.net(batch.weak).logits.softmax(1)
        clean = selected[batch.index] | (at_label(weak, batch.label) > settings.tau)
        self.soft_labels[batch.index] = soft = weak.lerp(self.soft_labels[batch.index], settings.label_momentum)
        targets = torch.where(clean[:, None], batch.one_hot, soft)
        strong = self.net(batch.weak_made_strong).logits
        is_late = self.now.reached(self.now.epochs_in(settings.expand_after) + 1)
        trusted = self.expand(clean, weak, strong.detach().softmax(1)) if is_late else clean
        margins = at_label(self.average_margins(batch.index, targets), targets.argmax(1))
        consistency = (cross_entropy(strong, targets) * (margins >= margins.quantile(settings.kappa))).mean()
        self.judge(batch.index, clean=clean)
        self.log(promoted=(trusted & ~clean).sum() / len(batch))
        mixed = self.mixed_loss(batch.weak, targets, weak.amax(1), trusted.nonzero().squeeze(1))
        return {"mixed": mixed, "consistency": settings.omega * consistency}

    def average_margins(self, index: Tensor, scores: Tensor) -> Tensor:
        """Every sample comes once an epoch, so the epoch counts its updates."""
        top = scores.amax(1, keepdim=True)
        runner_up = scores.masked_fill(scores == top, 0).amax(1, keepdim=True)
        margins = scores - torch.where(scores == top, runner_up, top)
        self.margins[index] = averages = self.margins[index].lerp(margins, self.settings.delta / (1 + self.now.epoch))
        return averages

    def expand(self, clean: Tensor, weak: Tensor, strong: Tensor) -> Tensor:
        """The clean samples and, as far as there is room, the most confident of those on which both views agree."""
        if self.settings.expansion == "released":
            strong = strong[(~clean).cumsum(0) - 1]
        (first, predicted), (second, again) = weak.max(1), strong.max(1)
        qualifies = ~clean & (torch.minimum(first, second) > self.settings.tau_expand) & (predicted == again)
        room = int(self.settings.expand_to * len(clean)) - clean.sum()
        return clean | (qualifies & smallest(-torch.where(qualifies, first + second, 0), room))

    def mixed_loss(self, images: Tensor, targets: Tensor, confidence: Tensor, rows: Tensor) -> Tensor:
        """Mixup among `rows`, in which the more confident member of each pair gets the larger weight."""
        if len(rows) < 2:
            return images.new_zeros(())
        partners = rows[torch.from_numpy(self.rng.permutation(len(rows))).to(self.device)]
        draws = torch.from_numpy(self.rng.beta(self.settings.alpha, self.settings.alpha, len(rows))).to(images)
        larger = torch.maximum(draws, 1 - draws)
        own = torch.where(confidence[rows] > confidence[partners], larger, 1 - larger)
        logits = self.net(images[partners].lerp(images[rows], own.view(-1, 1, 1, 1))).logits
        return cross_entropy(logits, targets[partners].lerp(targets[rows], own[:, None])).mean()

    class Settings(Method.NoiseRateSettings):
        noise_rate: NoiseRate = Field(None, description="Share of wrong labels, or auto; rho is then 1 minus it.")
        warmup: float = share(0.2, "Share of the run on all labels, with a confidence penalty.")
        rho_start: float = share(0.8, "Each class's quota after warm-up, in mean class sizes.", zero=False)
        rho_end: float = share(0.7, "The quota that it moves to.", zero=False)
        rho_ramp: float = share(0.5, "Share of the run over which it moves.")
        use_noise_rate: bool = Field(False, description="Set rho to 1 - noise rate, as giving noise_rate also does.")
        tau: float = share(0.9, "Probability of its label above which any sample is clean.")
        label_momentum: float = share(0.35, "What a soft label keeps of itself each epoch.")
        alpha: float = Field(4, gt=0, description="Each pair's mixing weight is drawn from Beta(alpha, alpha).")
        expansion: Literal["released", "aligned"] = Field("released", description="Which strong view must agree.")
        expand_after: float = share(0.5, "Share of the run before confident samples join in.")
        tau_expand: float = share(0.8, "The confidence that they need on both views.")
        expand_to: float = share(0.9, "Share of a batch up to which they may join.")
        delta: float = share(0.997, "At 1 a margin's average is a plain mean over epochs.", zero=False)
        kappa: float = share(0.2, "Share of low margins left out of the consistency loss.")
        omega: float = Field(1, ge=0, description="Weight of the consistency loss.")

        search = {"warmup": Between(0.05, 0.4), "rho_end": Between(0.4, 0.9), "tau": Between(0.5, 0.99)}

    settings: Settings

    @classmethod
    def needs(cls, settings: Any) -> Needs:
        return Needs(noise_rate=settings.use_noise_rate or settings.noise_rate is not None)

    checked_against = "the selection, margins, losses and gradients of the official code's warm-up and training steps"
    departures = (
        "Written from the official code; of the paper only the abstract, the overview figure and the tables were read.",
        "rho falls from 0.8 to 0.7 as in the authors' README, whose recipe is for 60% noise at imbalance 50. "
        "use_noise_rate=true takes 1 - noise rate instead, and marks the row.",
        "The released expansion compares a batch's j-th unselected sample with the strong view of its j-th image, not "
        "with its own. The published figures come from that code, so it is the default; expansion=aligned mends it.",
        "The original restarts the margins of a random 1% of samples for each epoch, and shares one AutoAugment draw "
        "within a batch. Here all margins are kept, and each image has its own draw.",
        "With fewer than two samples to mix, that loss is 0. Lengths are shares of the run.",
    )
