"""What SCE, NCE+RCE and JAL share: a term that fits the labels, and one that tolerates wrong ones."""

import math
from typing import ClassVar

from pydantic import Field
from torch import Tensor

from lnlbench import Batch, Between, Method, Stage
from lnlbench.toolkit.losses import at_label

LOG_OF_ZERO = math.log(1e-4)
CLIP_NORM = 5
PUBLISHED_BATCH = 128


def reverse_cross_entropy(logits: Tensor, label: Tensor) -> Tensor:
    """Cross-entropy with prediction and label exchanged. It is a multiple of the absolute error."""
    return LOG_OF_ZERO * (at_label(logits.softmax(1), label) - 1)


def normalised(losses: Tensor, label: Tensor) -> Tensor:
    """Of (N, C) losses, one for each possible label: the given label's share of their sum."""
    return at_label(losses, label) / losses.sum(1)


class TwoTerms(Method):
    """The loss is scale * (alpha * active + beta * passive)."""

    published: ClassVar[tuple[tuple[float, float], tuple[float, float]]]
    """alpha and beta on CIFAR-10, and on CIFAR-100."""
    highest_rates: ClassVar[tuple[float, float]] = (math.inf, math.inf)
    """Likewise, the authors' rates, for a loss that cannot win back a class which a large step has lost."""

    def terms(self, logits: Tensor, label: Tensor) -> tuple[Tensor, Tensor]:
        """The active and the passive loss of each sample."""
        raise NotImplementedError

    def slopes(self) -> tuple[float, float]:
        """Each term's gradient at a uniform prediction, as a multiple of cross-entropy's."""
        raise NotImplementedError

    def setup(self) -> None:
        self.net = self.new_network()
        alpha, beta = self.published[self.num_classes > 30]
        self.alpha, self.beta = self.given_or("alpha", alpha), self.given_or("beta", beta)
        self.scale = self.given_or("scale", self.automatic_scale())

    def automatic_scale(self) -> float:
        (active, passive), train = self.slopes(), self.protocol
        like_cross_entropy = 1 / (self.alpha * active + self.beta * passive)
        if train.optimizer != "sgd":  # Adam's steps do not grow with the gradient
            return like_cross_entropy
        highest_rate = self.highest_rates[self.num_classes > 30] * train.batch_size / PUBLISHED_BATCH
        return min(like_cross_entropy, highest_rate / train.lr)

    def stages(self) -> list[Stage]:
        return [Stage(clip_norm=CLIP_NORM)]

    def loss(self, batch: Batch) -> dict[str, Tensor]:
        active, passive = self.terms(self.net.logits(batch.weak), batch.label)
        return {"active": self.scale * self.alpha * active.mean(), "passive": self.scale * self.beta * passive.mean()}

    class Settings(Method.Settings):
        alpha: float | None = Field(None, gt=0, description="Weight of the active term; none is the authors'.")
        beta: float | None = Field(None, ge=0, description="Weight of the passive term; none is the authors'.")
        scale: float | None = Field(None, gt=0, description="Factor on both; none suits the loss to the protocol.")

        search = {"alpha": Between(0.1, 50), "beta": Between(0.1, 10)}

    settings: Settings

    shared_departures = (
        "Up to 30 classes the weights are the code's for CIFAR-10, and above that its weights for CIFAR-100.",
        "The code pairs each set of weights with its own rate and weight decay; here those are the protocol's. So the "
        "loss is scaled until its gradient at a uniform prediction is that of cross-entropy. scale=1 is the code's.",
        "As in the code, the gradient's norm is clipped at 5.",
    )
    limited_steps = (
        "Under SGD the scale is lowered, if need be, until the rate per sample is the code's: 0.01 for a batch of 128, "
        "or 0.1 above 30 classes. Larger steps lose whole classes, since a confident mistake has almost no gradient."
    )
