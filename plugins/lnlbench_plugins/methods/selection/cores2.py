from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import kl_div

from lnlbench import Batch, Between, Loss, Pass, Progress, Stage, share
from lnlbench.toolkit.cutout import cutout
from lnlbench.toolkit.losses import cross_entropy, masked_mean
from lnlbench_plugins.methods.selection.confidence import (
    WEIGHT_ON_VECTORS,
    ConfidenceRegularised,
    capped_losses,
    sieve_score,
)

# The official recipes of the second phase.
NOISE_RATES = (0.2, 0.4, 0.6)
CONSISTENCY_WEIGHTS = (0.2, 0.4, 0.9)
UNLABELLED_PER_LABELLED = (0.25, 0.5, 0.75)


def consistency_loss(labelled: Tensor, label: Tensor, weak: Tensor, strong: Tensor, weight: float) -> dict[str, Tensor]:
    """From the logits of the labelled batch and of the unlabelled batch's two views."""
    divergence = kl_div(strong.log_softmax(1), weak.detach().softmax(1), reduction="sum") / max(1, len(weak))
    return {"labelled": cross_entropy(labelled, label).mean(), "consistency": weight * divergence}


class Cores2(ConfidenceRegularised):
    """CORES2: a regulariser makes predictions confident, and a sieve drops the labels that they contradict."""

    revision = 1
    paper = "Cheng et al., Learning with Instance-Dependent Label Noise: A Sample Sieve Approach, ICLR 2021."

    def setup(self) -> None:
        super().setup()
        self.full_beta = self.given_or("beta", self.usual_weight)
        self.unsieved_epochs = self.now.epochs_in(self.settings.sieve_from)
        self.prior = self.data.class_counts / len(self.data)
        self.passed = self.data.table(fill=True, dtype=torch.bool)

    def stages(self) -> Sequence[Stage]:
        if not self.settings.consistency:
            return [Stage("sieve")]
        return [
            self.cut_short("sieve", self.settings.split_at),
            Stage("consistency", start=self.settle_split, fresh=True, epoch=self.consistency_epoch, clip_norm=5),
        ]

    @property
    def beta(self) -> float:
        return self.full_beta * self.ramped

    @property
    def is_sieving(self) -> bool:
        return self.now.reached(self.unsieved_epochs)

    def epoch(self, now: Progress) -> Iterator[Pass]:
        self.log(beta=self.beta)
        yield Pass(self.net, self.data.shuffled(), self.loss, lr_scale=1 / (1 + self.beta))
        if self.is_sieving and self.passed.any():
            self.prior = self.data.labels[self.passed].bincount(minlength=self.num_classes) / self.passed.sum()

    def loss(self, batch: Batch) -> Loss:
        return self.objective(self.net.logits(batch.weak), batch.label, batch.index)

    def objective(self, logits: Tensor, label: Tensor, index: Tensor) -> Loss:
        losses = cross_entropy(logits, label)
        score = sieve_score(losses, logits)
        self.passed[index] = passed = score <= 0
        self.judge(index, clean=passed, quality=(-score).sigmoid())
        kept = passed | (not self.is_sieving)
        confidence = -self.beta * masked_mean(capped_losses(logits) @ self.prior, kept)
        return {"cross_entropy": masked_mean(losses, kept), "confidence": confidence}

    def settle_split(self) -> None:
        self.passed |= ~self.passed.any()

    def consistency_epoch(self, now: Progress) -> Iterator[Pass]:
        rejected = 1 - int(self.passed.sum()) / len(self.data)
        weight = self.given_or("consistency_weight", float(np.interp(rejected, NOISE_RATES, CONSISTENCY_WEIGHTS)))
        size = max(1, round(self.data.batch_size * np.interp(rejected, NOISE_RATES, UNLABELLED_PER_LABELLED)))
        labelled = self.data.stratified(self.passed)
        unlabelled = self.data.shuffled(~self.passed, batch_size=size, steps=len(labelled))
        yield Pass(self.net, labelled.paired_with(unlabelled), partial(self.two_view_loss, weight))

    def two_view_loss(self, weight: float, batch: Batch) -> Loss:
        hide = partial(cutout, share=self.settings.cutout, rng=self.rng)
        views = [hide(batch.strong), batch.other.weak, hide(batch.other.strong)]
        labelled, weak, strong = self.net.logits(torch.cat(views)).split([len(view) for view in views])
        return consistency_loss(labelled, batch.label, weak, strong, weight)

    class Settings(ConfidenceRegularised.Settings):
        ramp: float = share(0.29, "Share of the run over which beta rises after warm-up.")
        beta: float | None = Field(
            None, ge=0, description="Weight of the regulariser; none is 2 for ten classes and, on images, up to 10."
        )
        sieve_from: float = share(0.31, "Share of the run before samples are dropped.")
        consistency: bool = Field(
            False, description="CORES2*: then train a new network, with the rejected samples as unlabelled data."
        )
        split_at: float = share(0.41, "CORES2*: share of the run after which the sieve is final.", zero=False)
        consistency_weight: float | None = Field(
            None, ge=0, description="CORES2*: weight of the KL between views; none follows the rejected share."
        )
        cutout: float = share(0.5, "CORES2*: side of the hidden square, as a share of the image.")

        search = {"beta": Between(0.2, 20), "sieve_from": Between(0.15, 0.6)}

    settings: Settings

    checked_against = "losses and gradients of the official code's first phase; the second by reading that code"
    departures = (
        "It follows the official code; the paper's body was not read.",
        "The code's first phase has neither momentum nor weight decay; here both are the protocol's. As in the code, "
        "the rate is divided by 1 + beta.",
        "The code gives beta only for CIFAR-10. The default for a hundred classes is that of the same group's CAL.",
        WEIGHT_ON_VECTORS,
        "The second phase gets the protocol's epochs and schedule, not 1,600 epochs, and its labelled batch is the "
        "protocol's. The first phase then stops at the split.",
        "The authors choose the second phase's weight and unlabelled batch by the true noise rate. Here their values "
        "are interpolated at the share of samples that the sieve rejects.",
        "On feature vectors the second phase's cutout hides as large a share of the values as its square would cover.",
        "A batch with nothing kept has a loss of 0. If an epoch keeps nothing, the prior stands, and a second phase "
        "takes all samples as labelled.",
    )
