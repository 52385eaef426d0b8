"""The confidence regulariser and the sample score that CORES2 and CAL share."""

from typing import Any

import numpy as np
from torch import Tensor

from lnlbench import Method, Stage, share

WEIGHT_ON_VECTORS = (
    "On feature vectors the regulariser's weight falls to 1 at a hundred classes, where the published one is 10. Above "
    "1 it backs the network's own guess more than the label does, and a small head then settles on a few classes."
)


def capped_losses(logits: Tensor, floor: float = 1e-8) -> Tensor:
    """(N, C): the loss for each possible label. The floor bounds a regulariser that would otherwise fall for ever."""
    return -(logits.softmax(1) + floor).log()


def sieve_score(losses: Tensor, logits: Tensor) -> Tensor:
    """Below 0 where the given label is likelier than the geometric mean of all classes."""
    return (losses - capped_losses(logits).mean(1)).detach()


class ConfidenceRegularised(Method):
    """Subtracts the loss expected for a label drawn from a prior, which rewards confident predictions."""

    def setup(self) -> None:
        super().setup()
        self.warmup_epochs = self.now.epochs_in(self.settings.warmup)
        self.ramp_epochs = self.now.epochs_in(self.settings.ramp)

    @property
    def usual_weight(self) -> float:
        """The published 2 for ten classes and 10 for a hundred, with no more pull on any one class than at ten."""
        if self.data.is_vectors and self.num_classes > 10:
            return float(np.interp(self.num_classes, (10, 100), (2, 1)))
        return min(self.num_classes / 5, 10)

    @property
    def ramped(self) -> float:
        """The share of the regulariser's full weight in this epoch."""
        if not self.now.reached(self.warmup_epochs):
            return 0
        return min(1, (self.now.epoch - self.warmup_epochs) / self.ramp_epochs) if self.ramp_epochs else 1

    def cut_short(self, name: str, length: float, **fields: Any) -> Stage:
        """The first share `length` of the protocol's training, for a network that is needed no further."""
        return Stage(name, length, schedule=lambda fraction: self.protocol.lr_factor(length * fraction), **fields)

    class Settings(Method.Settings):
        warmup: float = share(0.1, "Share of a training before the regulariser starts.")
        ramp: float = share(0.3, "Share of a training over which its weight then rises.")

    settings: Settings
