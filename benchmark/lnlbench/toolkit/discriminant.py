"""Classifying by class means, and inferring true classes from them and a model of the label noise."""

import math
from collections.abc import Callable, Iterable

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

FEW_FEATURES, MOST_WHITENED = 16, 4096
LEAST_NOISE_RATE = 0.02

Blocks = Callable[[], Iterable[tuple[Tensor, Tensor]]]
"""Gives the features and the soft targets of all samples, some rows at a time, as often as it is called."""


class ClassMeans(nn.Module):
    """The cosine to each class's mean, once the spread within classes is whitened. It needs no gradient."""

    centre: Tensor
    whitening: Tensor | None
    lift: Tensor
    weight: Tensor
    """Each class's sum of unit vectors."""

    def __init__(self, width: int, num_classes: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("whitening", torch.eye(width) if width <= MOST_WHITENED else None)
        # With few features a vector's length matters too. One more, constant, feature preserves it.
        self.register_buffer("lift", torch.tensor(2 * math.sqrt(width) * (width < FEW_FEATURES)))
        self.register_buffer("weight", torch.zeros(num_classes, width + 1))

    def fit(self, blocks: Blocks, shrinkage: float, members: Blocks | None = None) -> None:
        """`shrinkage`, above 0 and up to 1, moves the covariance towards the identity.

        `members` weighs the samples in the means alone. Its weights are then those to give to `left_out`.
        """
        sizes, totals = self.weight.new_zeros(len(self.weight)), torch.zeros_like(self.weight[:, 1:])
        gram = self.weight.new_zeros(())
        for features, targets in blocks():
            sizes, totals = sizes + targets.sum(0), totals + targets.T @ features
            gram = gram if self.whitening is None else gram + features.T @ features
        self.centre = totals.sum(0) / sizes.sum()
        if self.whitening is not None:
            within = gram - totals.T @ (totals / sizes.clamp(min=1e-6)[:, None])
            identity = torch.eye(len(within), device=within.device)
            spread = (within / within.diagonal().mean().clamp(min=1e-3)).lerp(identity, shrinkage)
            root = torch.linalg.cholesky(spread)
            self.whitening = torch.linalg.solve_triangular(root, identity, upper=False).T.contiguous()
        sums = (weights.T @ self._units(features) for features, weights in (members or blocks)())
        self.weight = sum(sums, 0 * self.weight)

    def forward(self, features: Tensor) -> Tensor:
        return self._spread_out(self._units(features) @ normalize(self.weight).T)

    def left_out(self, features: Tensor, targets: Tensor) -> Tensor:
        """The cosines of fitted samples, each to means without itself, so that no label vouches for itself."""
        products = self._units(features) @ self.weight.T - targets
        squared_lengths = self.weight.square().sum(1) - targets * (2 * products + targets)
        return self._spread_out(products * squared_lengths.clamp(min=1e-4).rsqrt())

    def _spread_out(self, cosines: Tensor) -> Tensor:
        """The constant feature draws all cosines towards 1, and this undoes that."""
        return cosines + (cosines - 1) * self.lift.square() / len(self.centre)

    def _units(self, features: Tensor) -> Tensor:
        centred = features - self.centre
        whitened = centred if self.whitening is None else centred @ self.whitening
        return normalize(torch.cat([whitened, torch.ones_like(whitened[:, :1]) * self.lift], 1))


def uniform_noise(rate: Tensor | float, identity: Tensor) -> Tensor:
    return (1 - rate) * identity + rate * (1 - identity) / (len(identity) - 1)


def transition_from(joint: Tensor, doubt: float) -> Tensor:
    """P(given | true) from soft counts. Each row also gets `doubt` made-up samples an entry, under uniform noise."""
    identity = torch.eye(len(joint), device=joint.device)
    counts = joint + doubt * len(joint) * uniform_noise(1 - joint.trace() / joint.sum(), identity)
    return (1 - LEAST_NOISE_RATE) * normalize(counts, p=1) + LEAST_NOISE_RATE / len(joint)
