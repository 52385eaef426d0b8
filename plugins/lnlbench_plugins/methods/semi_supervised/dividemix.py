"""DivideMix, and the base of the methods that keep its training and change its division."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar, NamedTuple

import torch
from pydantic import Field
from torch import Tensor, nn

from lnlbench import Batch, Between, Loss, Method, Network, Pass, Progress, Step, share
from lnlbench.toolkit.divergences import entropy
from lnlbench.toolkit.losses import cross_entropy
from lnlbench.toolkit.mixing import draw_mix
from lnlbench.toolkit.mixmatch import mean_softmax, mixmatch_loss, refine
from lnlbench.toolkit.mixtures import low_posterior, min_max
from lnlbench.toolkit.targets import sharpen
from lnlbench.toolkit.warmup import sufficient_warmup

CIFAR10_CLASSES = 10


class Division(NamedTuple):
    labelled: Tensor
    trust: Tensor
    """The probability that each label is clean."""


class DivideMix(Method):
    """DivideMix: two networks divide the data for each other by loss, and learn from both parts with MixMatch."""

    revision = 2
    paper = "Li, Socher and Hoi, DivideMix: Learning with Noisy Labels as Semi-supervised Learning, ICLR 2020."

    paper_warmups = (10 / 300, 30 / 300)
    """On CIFAR-10 and on CIFAR-100."""
    head: type[nn.Module] = nn.Linear

    def setup(self) -> None:
        self.nets = [self.new_network(self.head), self.new_network(self.head)]
        self.recent_losses: list[list[Tensor]] = [[], []]
        on_ten, on_hundred = self.paper_warmups
        self.published_warmup = on_ten if self.num_classes <= 30 else on_hundred
        steps = self.data.steps * self.protocol.epochs
        self.warmup = self.given_or("warmup", sufficient_warmup(self.published_warmup, steps))

    def epoch(self, now: Progress) -> Iterator[Pass]:
        if now.before(self.warmup):
            yield from map(self.warmup_pass, self.nets)
            return
        yield from self.co_train(self.divide(0), self.divide(1))

    def co_train(self, first: Division, second: Division) -> Iterator[Pass]:
        """Each network learns from the division that the other made."""
        self.report(first, second)
        yield self.mix_pass(0, second)
        yield self.mix_pass(1, first)

    def mix_pass(self, which: int, division: Division) -> Pass:
        net, peer = self.nets[which], self.nets[1 - which]
        if not division.labelled.any():
            return self.warmup_pass(net)
        batches = self.data.paired(division.labelled, ~division.labelled)
        return Pass(net, batches, partial(self.mix_loss, net, peer, division.trust))

    def warmup_pass(self, net: Network) -> Pass:
        return Pass(net, self.data.shuffled(), partial(self.warmup_loss, net))

    def warmup_loss(self, net: Network, batch: Batch) -> Loss | Iterator[Step]:
        logits = net(batch.weak).logits
        penalty = -self.settings.confidence_penalty * entropy(logits)
        return {"warmup": (cross_entropy(logits, batch.label) + penalty).mean()}

    def divide(self, which: int) -> Division:
        trust = self.small_loss_posterior(which, self.judged(self.data.infer(self.nets[which].logits)))
        return Division(trust > self.settings.tau, trust)

    def judged(self, logits: Tensor) -> Tensor:
        return logits - self.data.class_shares.log() if self.settings.debias else logits

    def small_loss_posterior(self, which: int, logits: Tensor) -> Tensor:
        return low_posterior(self.recent_mean(which, cross_entropy(logits, self.data.labels)), self.rng)

    def recent_mean(self, which: int, losses: Tensor) -> Tensor:
        self.recent_losses[which] = [*self.recent_losses[which], min_max(losses)][-self.settings.loss_history :]
        return torch.stack(self.recent_losses[which]).mean(0)

    def report(self, first: Division, second: Division) -> None:
        """Where the two networks differ, their mean trust decides."""
        trust = (first.trust + second.trust) / 2
        clean = torch.where(first.labelled == second.labelled, first.labelled, trust > self.settings.tau)
        self.judge(clean=clean, quality=trust)

    def mixed_rows(self, net: Network, peer: Network, trust: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """Images and targets after mixup: two views of the labelled batch, then two of the unlabelled one."""
        views = [part.draw("weak") for part in (batch, batch, batch.other, batch.other)]
        return self.mix(views, *self.targets(net, peer, trust[batch.index], batch.one_hot, views))

    @torch.no_grad()
    def targets(self, net: Network, peer: Network, trust: Tensor, given: Tensor, views: list[Tensor]) -> list[Tensor]:
        """The labels as `net` refines them, and what both networks guess for the unlabelled batch."""
        labelled, unlabelled, temperature = views[:2], views[2:], self.settings.temperature
        guesses = [*map(net.logits, unlabelled), *peer.logits(torch.cat(unlabelled)).tensor_split(2)]
        refined = refine(given, mean_softmax([*map(net.logits, labelled)]), trust, temperature)
        return [refined, sharpen(mean_softmax(guesses), temperature)]

    def mix(self, views: list[Tensor], refined: Tensor, guessed: Tensor) -> tuple[Tensor, Tensor]:
        images, targets = torch.cat(views), torch.cat([refined, refined, guessed, guessed])
        mix = draw_mix(images, self.settings.alpha, self.rng, own_dominates=True)
        forwarded = None if self.settings.forward_unlabelled else 2 * len(refined)
        return mix(images)[:forwarded], mix(targets)[:forwarded]

    @property
    def lambda_u(self) -> float:
        """Near chance the unlabelled loss weighs 1 / classes² against cross-entropy: never more than on CIFAR-10."""
        return self.settings.lambda_u * min(1, self.num_classes / CIFAR10_CLASSES) ** 2

    def unlabelled_weight(self) -> float:
        return self.lambda_u * self.now.ramp(self.warmup, self.settings.ramp)

    def mix_loss(self, net: Network, peer: Network, trust: Tensor, batch: Batch) -> Loss | Iterator[Step]:
        images, targets = self.mixed_rows(net, peer, trust, batch)
        return mixmatch_loss(net(images).logits, targets, 2 * len(batch), self.unlabelled_weight())

    def predict(self, images: Tensor) -> Tensor:
        """The mean ranks classes as the paper's sum does, without doubling the confidence."""
        return (self.nets[0].logits(images) + self.nets[1].logits(images)) / 2

    class TrainingSettings(Method.Settings):
        """All but those of the division."""

        warmup: float | None = share(
            None, "Share of the run on plain cross-entropy; none is the paper's for the classes."
        )
        confidence_penalty: float = Field(0, ge=0, description="Weight of the negative entropy in warm-up.")
        temperature: float = Field(0.5, gt=0, description="Of the sharpening of targets.")
        alpha: float = Field(4, ge=0, description="Mixup draws its weight from Beta(alpha, alpha).")
        lambda_u: float = Field(25, ge=0, description="Weight of the unlabelled loss, from ten classes up.")
        ramp: float = share(16 / 300, "Share of the run over which that weight rises.")
        forward_unlabelled: bool = Field(
            True, description="False uses unlabelled rows only as mixing partners, as on WebVision and Clothing1M."
        )

    class MixtureSettings(TrainingSettings):
        tau: float = share(0.5, "Clean probability above which a sample stays labelled.", one=False)
        loss_history: int = Field(1, ge=1, description="Epochs of losses averaged before the mixture is fitted.")

        search = {"warmup": Between(0.03, 0.4), "tau": Between(0.1, 0.8), "lambda_u": (0, 25, 50, 150)}

    class Settings(MixtureSettings):
        debias: bool = Field(False, description="Not in the paper: subtract the log prior before dividing.")

    settings: Settings

    checked_against = "the official code's training step: loss and gradients"
    few_classes_departure = (
        "Below ten classes lambda_u is multiplied by (classes / 10)². The unlabelled loss is a mean over classes, and "
        "at its published weight it drives two classes into one."
    )
    training_departures: ClassVar[tuple[str, ...]] = (
        "Warm-up and ramp are shares of the run. The default warm-up lasts at least 300 steps, or a third of the run.",
        few_classes_departure,
        "The labelled and unlabelled batches are half the protocol's each.",
        "With nothing labelled an epoch trains as in warm-up; with nothing unlabelled that loss is 0. The original "
        "stops in both cases. The mixture's start is seeded, and unlabelled batches are always full.",
    )
    departures: ClassVar[tuple[str, ...]] = (
        "DivideMix's training follows its authors' code; the body of that paper was not read.",
        "The authors choose lambda_u, tau, loss_history and the confidence penalty by noise rate and type, which a "
        "method cannot see. The defaults are their script's; lambda_u=0 is their choice for light or asymmetric noise.",
        *training_departures,
        "On Clothing1M the original draws a new subset each epoch; here every epoch covers the training set.",
    )
