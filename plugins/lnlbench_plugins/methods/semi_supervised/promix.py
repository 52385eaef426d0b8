import math
from collections.abc import Iterator
from functools import partial

import torch
from pydantic import Field
from torch import Tensor

from lnlbench import Batch, Between, Loss, Method, Network, Pass, Progress, share
from lnlbench.toolkit.dense import TwinHead
from lnlbench.toolkit.divergences import entropy
from lnlbench.toolkit.fmix import fmix
from lnlbench.toolkit.losses import at_label, cross_entropy, masked_mean
from lnlbench.toolkit.mixing import draw_mix
from lnlbench.toolkit.rates import momentum_for
from lnlbench.toolkit.small_loss import smallest, smallest_per_class
from lnlbench.toolkit.targets import one_hot
from lnlbench.toolkit.warmup import sufficient_warmup

PAPER_EPOCHS = 600
PAPER_STEPS = PAPER_EPOCHS * 195
FEW_CLASSES = {"warmup": 10 / PAPER_EPOCHS, "tau": 0.99, "debias": 0.8}
MANY_CLASSES = {"warmup": 30 / PAPER_EPOCHS, "tau": 0.95, "debias": 0.5}
MOST_LENIENCY = 10
"""The highest power that tau is raised to. In a short run no prediction is as confident as the published tau."""


class ProMix(Method):
    """ProMix: two networks widen a small-loss selection by confidence, and learn it with debiased logits."""

    revision = 1
    paper = (
        "Xiao, Dong, Wang, Feng, Wu, Chen and Zhao, ProMix: Combating Label Noise via Maximizing Clean Sample "
        "Utility, IJCAI 2023."
    )

    def setup(self) -> None:
        published = FEW_CLASSES if self.num_classes <= 30 else MANY_CLASSES
        steps = self.data.steps * self.protocol.epochs
        self.nets = [self.new_network(TwinHead), self.new_network(TwinHead)]  # the twin is the pseudo head
        self.warmup = self.given_or("warmup", sufficient_warmup(published["warmup"], steps))
        self.delay = max(0, self.warmup - published["warmup"])
        leniency = min(MOST_LENIENCY, max(1, math.sqrt(PAPER_STEPS / steps)))
        self.tau = self.given_or("tau", published["tau"] ** leniency)
        self.debias = self.given_or("debias", published["debias"])
        self.momentum = self.given_or("momentum", momentum_for(0.9999, PAPER_STEPS, steps))
        # For each network, its mean prediction on the chosen samples and on the others.
        self.priors = torch.full((2, 2, self.num_classes), 1 / self.num_classes)

    def epoch(self, now: Progress) -> Iterator[Pass]:
        if now.before(self.warmup):
            yield Pass(self.nets, self.data.shuffled(), self.warmup_loss)
            return
        labels, quota = self.data.labels, math.ceil(self.settings.rho * len(self.data) / self.num_classes)
        outputs = self.data.infer(lambda images: tuple(net.logits(images) for net in self.nets))
        selected = [smallest_per_class(cross_entropy(logits, labels), labels, quota) for logits in outputs]
        yield Pass(self.nets, self.data.shuffled(drop_last=True), partial(self.robust_loss, selected))

    def warmup_loss(self, batch: Batch) -> Loss:
        logits = torch.cat([net.logits(batch.weak) for net in self.nets])
        losses = cross_entropy(logits, batch.label.repeat(2))
        if self.settings.confidence_penalty:
            losses = losses - self.settings.confidence_penalty * entropy(logits.clamp(min=1e-12))
        return {"warmup": 2 * losses.mean()}

    def robust_loss(self, selected: list[Tensor], batch: Batch) -> Loss:
        weak = [net.head.both(net.features(batch.weak)) for net in self.nets]
        predicted = [logits[0].detach().softmax(1) for logits in weak]
        support = [at_label(each, batch.label) for each in predicted]
        kept = [mask[batch.index] | (each > self.tau) for mask, each in zip(selected, support, strict=True)]
        self.judge(batch.index, clean=kept[0] & kept[1], quality=(support[0] + support[1]) / 2)
        self.log(promoted=(kept[0] & ~selected[0][batch.index]).sum() / len(batch))
        first, second = (
            self.network_loss(which, batch, weak[which], kept[which], self.widen(kept[which], *predicted))
            for which in range(2)
        )
        return {name: first[name] + second[name] for name in first}

    def widen(self, kept: Tensor, first: Tensor, second: Tensor) -> Tensor:
        """Late in the run, and as far as there is room, the samples on whose class both networks are sure join in."""
        if not self.now.reached(self.now.epochs_in(self.settings.guess_after) + 1):
            return kept
        (confidence, predicted), (again, repeated) = first.max(1), second.max(1)
        agreed = ~kept & (torch.minimum(confidence, again) > self.tau) & (predicted == repeated)
        room = int(self.settings.guess_to * len(kept)) - kept.sum()
        guessed = agreed & smallest(-torch.where(agreed, confidence + again, 0), room)
        self.log(guessed=guessed.sum() / len(kept))
        return kept | guessed

    def network_loss(self, which: int, batch: Batch, weak: Tensor, kept: Tensor, chosen: Tensor) -> dict[str, Tensor]:
        """Logits are (2, N, C): of the main head and of the pseudo head, which alone learns the unchosen samples."""
        net, plain = self.nets[which], weak[0].detach()
        weight, unreliable_weight = self.weights()
        shift, other_shift = self.debias * self.priors[which].log()
        targets = torch.where(kept[:, None], batch.one_hot, one_hot((plain - shift).argmax(1), self.num_classes))
        guesses = ((plain - other_shift) / self.settings.temperature).softmax(1)
        strong = net.head.both(net.features(batch.strong))
        views = [(weak, targets), (strong, targets), *self.mixed_views(net, batch.weak, targets, chosen)]
        reliable = [masked_mean(-(goal * (each + shift).log_softmax(2)).sum((0, 2)), chosen) for each, goal in views]
        terms = {
            "chosen": reliable[0],
            "consistency": weight * reliable[1],
            "mixed": weight * (reliable[2] + reliable[3]),
        }
        if unreliable_weight:
            on_weak, on_strong = (cross_entropy(each[1] + other_shift, guesses) for each in (weak, strong))
            terms["unchosen"] = unreliable_weight * masked_mean(on_weak + weight * on_strong, ~chosen)
        self.update_priors(which, plain.softmax(1), chosen)
        return terms

    def mixed_views(self, net: Network, images: Tensor, targets: Tensor, chosen: Tensor) -> list[tuple[Tensor, Tensor]]:
        """Logits and targets under mixup and under FMix, each among the chosen samples."""
        blend = draw_mix(images, self.settings.alpha, self.rng, own_dominates=True).within(chosen)
        patch = draw_mix(images, 1, self.rng).within(chosen)
        mixed = (blend(images), blend(targets)), (fmix(images, patch, self.rng), patch(targets))
        return [(net.head.both(net.features(view)), goal) for view, goal in mixed]

    def weights(self) -> tuple[float, float]:
        """Of the further views, and of the unchosen samples. The latter rises half as fast, and then ends."""
        settings, now = self.settings, self.now
        progress = max(0, now.epoch - round(self.delay * now.epochs)) / now.epochs / settings.ramp
        return min(1, progress), settings.lambda_u * progress / 2 if progress < 2 else 0

    def update_priors(self, which: int, predicted: Tensor, chosen: Tensor) -> None:
        members = torch.stack([chosen, ~chosen]).to(predicted.dtype)
        sizes = members.sum(1, keepdim=True)
        means = torch.where(sizes > 0, members @ predicted / sizes.clamp(min=1), self.priors[which])
        self.priors[which] = means.lerp(self.priors[which], self.momentum).clamp(min=1e-12)

    def predict(self, images: Tensor) -> Tensor:
        return (self.nets[0].logits(images) + self.nets[1].logits(images)) / 2

    class Settings(Method.Settings):
        warmup: float | None = share(None, "Share of the run on plain cross-entropy; none is the paper's.")
        confidence_penalty: float = Field(0, ge=0, description="Weight of the negative entropy in warm-up.")
        rho: float = share(0.5, "Each class's quota of small losses, in mean class sizes.", zero=False)
        tau: float | None = share(None, "Confidence that adds a sample; none suits the classes and the run.")
        debias: float | None = Field(None, ge=0, description="Weight of the log prior; none is 0.8, or 0.5 for many.")
        momentum: float | None = share(None, "Of the priors, per step; none scales 0.9999 to the run.", one=False)
        ramp: float = share(50 / PAPER_EPOCHS, "Share of the run over which the further views come in.", zero=False)
        alpha: float = Field(4, ge=0, description="Mixup draws its weight from Beta(alpha, alpha).")
        lambda_u: float = Field(0.1, ge=0, description="The weight that the pseudo head's unchosen samples rise to.")
        temperature: float = Field(0.5, gt=0, description="Of the sharpening of their targets.")
        guess_after: float = share(350 / PAPER_EPOCHS, "Share of the run before agreed predictions become labels.")
        guess_to: float = share(0.9, "Share of a batch up to which they may join.")

        search = {"rho": Between(0.2, 0.8), "tau": Between(0.7, 0.99), "debias": Between(0, 1)}

    settings: Settings

    checked_against = "the official code's selection and training step: loss, gradients and priors"
    departures = (
        "It follows the authors' code; the paper's body was not read.",
        "rho is 0.5, as in most of the authors' commands; they raise it to 0.7 for 20% noise, and add the confidence "
        "penalty under asymmetric noise. One setting stands for both strengths of debiasing, which they keep equal.",
        "Lengths are shares of the run, and the priors' momentum scales with it. The default warm-up lasts at least "
        "300 steps, or a third of the run; where it is longer than the paper's, the ramp comes that much later.",
        "tau is the authors' 0.99, or 0.95 above 30 classes, in a run of their 117,000 steps. In one that is n times "
        "shorter it is raised to the power of the root of n, at most 10: otherwise no sample would ever pass it.",
        "A network's two heads see the same mixed images, where the original draws them twice. Unchosen samples pass "
        "through the network with them: they have no loss, but count in batch norm's statistics.",
        "FMix's mask comes from noise of all frequencies; the released code keeps two along one axis. A feature vector "
        "takes a random share of its values from its partner.",
        "The strong view is the protocol's. The authors' is RandAugment: see train.strong_policy.",
        "An empty set of samples has a loss of 0 and leaves its prior as it is, where the original's become NaN.",
    )
