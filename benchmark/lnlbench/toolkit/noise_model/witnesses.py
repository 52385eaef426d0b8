"""Simple classifiers that testify about the samples of each fold, having learnt only from the other folds."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import torch
from torch import Tensor
from torch.linalg import cholesky, solve_triangular

from lnlbench.toolkit.folds import FOLDS
from lnlbench.toolkit.logistic import Regressions
from lnlbench.toolkit.noise_model.classifier import DIRECTION, PLAIN

MOST_WHITENED = 4096
SHRINKAGE_OF_DIRECTIONS = 0.5
ROWS_FOR_SPREAD = 128
JITTER = 2e-3
"""Keeps the kernel of nearly equal landmarks invertible."""
LOGISTIC_PENALTY, LOGISTIC_STEPS = 0.1, 40


class Testimony(NamedTuple):
    """Scores for the classes: one expansion of the features times `weight`."""

    expansion: int
    weight: Tensor
    credit: float
    """How much it is trusted before the labels are seen. Where they say little, the steadiest witness is the best."""
    is_rigid: bool = False
    """Whether it is too simple to learn which samples tend to get a wrong label."""


class Witness(Protocol):
    def testify(self, targets: Tensor, members: Tensor) -> Iterator[list[Testimony]]:
        """For one fold after another. `members` are the targets as they count towards a class's mean."""


def without_each(folds: Sequence[Tensor], left: Tensor, right: Tensor) -> Iterator[Tensor]:
    """`left.T @ right` without the rows of each fold. `folds` ends with the rows that are never held out."""
    parts = [left[rows].T @ right[rows] for rows in folds]
    return (sum(parts[:fold] + parts[fold + 1 :], torch.zeros_like(parts[0])) for fold in range(FOLDS))


class ClassMeans:
    """Nearness to each class's mean, by distance and by direction, once the spread within classes is whitened.

    A shrinkage moves that spread towards a sphere; 1 leaves the whitening out.
    """

    def __init__(self, plain: Tensor, folds: Sequence[Tensor], shrinkages: Sequence[float]) -> None:
        centred, self._folds, self._width = plain[:, :-1], folds, plain.shape[1] - 1
        is_whitened = min(centred.shape) <= MOST_WHITENED
        # Few rows of many values lie in a small space, where the same sums cost less.
        self._span = torch.linalg.qr(centred.T).Q if is_whitened and len(centred) < self._width else None
        self._rows = centred if self._span is None else centred @ self._span
        self._grams = list(without_each(folds, self._rows, self._rows)) if is_whitened else [None] * FOLDS
        self._shrinkages = shrinkages if is_whitened else [1]

    def testify(self, targets: Tensor, members: Tensor) -> Iterator[list[Testimony]]:
        ones = torch.ones_like(targets[:, :1])
        sums = (without_each(self._folds, weights, self._rows) for weights in (targets, members))
        sizes = (without_each(self._folds, weights, ones) for weights in (targets, members, members.square()))
        for fold, gram, total, member_total, size, member_size, squares in zip(
            self._folds, self._grams, *sums, *sizes, strict=False
        ):
            means = member_total / (member_size + 1e-3)
            doubts = (squares.clamp(min=1e-6) / member_size.clamp(min=1e-3).square()).clamp(max=2)[:, 0]
            some = fold[:ROWS_FOR_SPREAD]
            classes = targets[some].argmax(1)
            residuals = (self._rows[some] - means[classes]) / (1 + doubts[classes, None]).sqrt()
            spread = None if gram is None else gram - total.T @ (total / size.clamp(min=1e-6))
            yield list(self._of_fold(means, doubts, residuals, spread))

    def _of_fold(self, means: Tensor, doubts: Tensor, residuals: Tensor, spread: Tensor | None) -> Iterator[Testimony]:
        """`doubts` are the variances of the means, as shares of that of the `residuals` of held-out samples."""
        middle = means.mean(0)
        offsets, for_directions = means - middle, min(self._shrinkages, key=lambda s: abs(s - SHRINKAGE_OF_DIRECTIONS))
        for shrinkage in self._shrinkages:
            slopes, solved = self._solve(spread, shrinkage, offsets, residuals)
            # Chance lengthens the mean of a few samples, which would count against small classes.
            by_chance = doubts * (solved * residuals.T).sum() / max(1, len(residuals))
            squared_lengths, at_middle = (offsets.T * slopes).sum(0), middle @ slopes
            yield Testimony(
                PLAIN, self._weight(slopes, (by_chance - squared_lengths) / 2 - at_middle), 0.5 + 5 * shrinkage**2, True
            )
            if shrinkage == for_directions:
                weight = self._weight(slopes, (by_chance - by_chance.mean()) / len(means) - at_middle)
                yield Testimony(DIRECTION, weight * squared_lengths.clamp(min=1e-12).rsqrt(), 2, True)

    def _solve(self, spread: Tensor | None, shrinkage: float, *tables: Tensor) -> list[Tensor]:
        if spread is None or shrinkage == 1:
            return [table.T for table in tables]
        unit = (spread.trace() / self._width).clamp(min=1e-3)
        root = cholesky((spread / unit).lerp(torch.eye(len(spread), device=spread.device), shrinkage))
        return [torch.cholesky_solve(table.T, root) for table in tables]

    def _weight(self, slopes: Tensor, intercepts: Tensor) -> Tensor:
        return torch.cat([slopes if self._span is None else self._span @ slopes, intercepts[None]])


class Kernel:
    """A ridge regression on the closeness to landmarks, for curved boundaries and classes of several clusters."""

    def __init__(
        self, place: int, closeness: Tensor, among: Tensor, folds: Sequence[Tensor], weights: Tensor, penalty: float
    ) -> None:
        """`among` is the landmarks' own closeness."""
        identity = torch.eye(len(among), device=among.device)
        self._place, self._folds, self._weights = place, folds, weights[:, None]
        self._mixing = solve_triangular(cholesky(among + JITTER * identity), identity, upper=False).T
        self._rows = closeness @ self._mixing
        grams = without_each(folds, self._rows * self._weights, self._rows)
        self._roots = [cholesky(gram + penalty * identity) for gram in grams]

    def testify(self, targets: Tensor, members: Tensor) -> Iterator[list[Testimony]]:
        moments = without_each(self._folds, self._rows, self._weights * targets)
        totals = without_each(self._folds, self._rows, self._weights)
        sizes = without_each(self._folds, self._weights, targets)
        for root, moment, total, size in zip(self._roots, moments, totals, sizes, strict=True):
            shares = (size + 1) / (size + 1).sum()
            weight = self._mixing @ torch.cholesky_solve(moment - total * shares, root)
            yield [Testimony(self._place, weight * (shares * shares.shape[1]).rsqrt(), 0.6)]


class Logistic:
    """A regression in which all classes count alike, for classes that are far from Gaussian."""

    def __init__(self, plain: Tensor, is_learnt: Tensor, num_classes: int) -> None:
        """`is_learnt` has a column for each fold."""
        self._regressions, self._is_learnt = Regressions(plain[:, :-1]), is_learnt
        self._coefficients = self._regressions.zeros(FOLDS, num_classes)

    def testify(self, targets: Tensor, members: Tensor) -> Iterator[list[Testimony]]:
        seen = self._is_learnt[:, :, None] * targets[:, None]
        sizes = seen.sum(0)
        balanced = seen * sizes.mean(1, keepdim=True) / (sizes + 1)
        self._coefficients = self._regressions.solve(
            balanced, LOGISTIC_PENALTY, self._coefficients, LOGISTIC_STEPS, 1e-4
        )
        for weight, intercepts in map(self._regressions.plain, self._coefficients.unbind(1)):
            yield [Testimony(PLAIN, torch.cat([weight, intercepts[None]]), 0.5)]
