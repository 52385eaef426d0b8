"""The witnesses for one table of features, and their joint scores."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from lnlbench.toolkit.folds import FOLDS, NEVER_HELD_OUT
from lnlbench.toolkit.noise_model.classifier import FIRST_KERNEL, PLAIN, Classifier, squared_distances
from lnlbench.toolkit.noise_model.witnesses import ClassMeans, Kernel, Logistic, Testimony, Witness

LANDMARKS = 384
NEAR_SHARE = 1 / 30
"""The narrow kernel reaches about this share of the landmarks, and the wide one all."""
KERNEL_PENALTIES = 1.0, 0.3
LIFT = 0.05
"""As a share of the usual length."""
LARGEST_LOGISTIC = 2**27
"""Samples times values times classes. Beyond it the regression would take longer than all the rest."""

Hearing = list[list[Testimony]]
"""By fold."""


class Panel:
    def __init__(
        self, features: Tensor, given: Tensor, fold: np.ndarray, shrinkages: Sequence[float], means_only: bool
    ) -> None:
        """`given` are the labels, one-hot."""
        (count, classes), device = given.shape, features.device
        self.classifier = Classifier(classes)
        self._fold = torch.from_numpy(fold).to(device)
        weights = given @ (1 / given.sum(0).clamp(min=1))
        weights /= weights.mean()
        self._place(features, weights, with_kernels=not means_only)
        self._expansions = self.classifier.expansions(features)
        folds = [torch.from_numpy(np.flatnonzero(fold == each)).to(device) for each in (*range(FOLDS), NEVER_HELD_OUT)]
        self._witnesses: list[Witness] = [ClassMeans(self._expansions[PLAIN], folds, shrinkages)]
        if means_only:
            return
        among = self.classifier.expansions(self.classifier.landmarks + self.classifier.centre)
        for place, penalty in enumerate(KERNEL_PENALTIES, FIRST_KERNEL):
            self._witnesses.append(Kernel(place, self._expansions[place], among[place], folds, weights, penalty))
        if count * features.shape[1] * classes <= LARGEST_LOGISTIC:
            is_learnt = self._fold[:, None] != torch.arange(FOLDS, device=device)
            self._witnesses.append(Logistic(self._expansions[PLAIN], is_learnt, classes))

    def _place(self, features: Tensor, weights: Tensor, with_kernels: bool) -> None:
        """The centre lies amid the classes, not amid the samples, where a dominant class would have no direction."""
        fitted = self.classifier.to(features.device)
        fitted.centre = weights @ features / len(features)
        some = features[np.random.default_rng(0).permutation(len(features))[:LANDMARKS]] - fitted.centre
        fitted.lift = LIFT * some.square().sum(1).mean().sqrt().clamp(min=1e-6)
        if with_kernels:
            distances = squared_distances(some, some)
            near = distances.sort(1).values[:, min(len(some) - 1, max(2, math.floor(NEAR_SHARE * len(some))))]
            wide = distances.mean().clamp(min=1e-6)
            fitted.landmarks, fitted.reaches = some, torch.stack([wide, (near.mean() / 2).clamp(min=wide / 1000)])

    def hear(self, targets: Tensor, members: Tensor) -> Hearing:
        by_witness = [witness.testify(targets, members) for witness in self._witnesses]
        return [[each for own in of_fold for each in own] for of_fold in zip(*by_witness, strict=True)]

    def scores(self, hearing: Hearing, rows: Tensor) -> Tensor:
        """(testimonies, rows, classes), each row by the testimonies that have not learnt from it."""
        found = hearing[0][0].weight.new_empty(len(hearing[0]), len(rows), self.classifier.num_classes)
        for testimonies, places in zip(hearing, self._places_by_fold(rows), strict=True):
            expansions = [expansion[rows[places]] for expansion in self._expansions]
            found[:, places] = torch.stack([expansions[each.expansion] @ each.weight for each in testimonies])
        return found

    def joined(self, hearing: Hearing, trust: Tensor, bias: Tensor) -> Tensor:
        """For each fold, the classifier's weight that adds up the testimonies."""
        blocks = [bias.new_zeros(FOLDS, expansion.shape[1], len(bias)) for expansion in self._expansions]
        for fold, testimonies in enumerate(hearing):
            for each, factor in zip(testimonies, trust, strict=True):
                blocks[each.expansion][fold] += factor * each.weight
        blocks[PLAIN][:, -1] += bias
        return torch.cat(blocks, 1)

    def logits(self, weights: Tensor) -> Tensor:
        """Of all samples, each under the weight of its own fold."""
        found = weights.new_empty(len(self._fold), weights.shape[2])
        for weight, rows in zip(weights, self._places_by_fold(slice(None)), strict=True):
            found[rows] = torch.cat([expansion[rows] for expansion in self._expansions], 1) @ weight
        return found

    def logits_of(self, weights: Tensor, rows: Tensor, features: Tensor) -> Tensor:
        """As `logits`, for these samples if they had other features."""
        found = weights.new_empty(len(rows), weights.shape[2])
        for weight, places in zip(weights, self._places_by_fold(rows), strict=True):
            found[places] = self.classifier.logits_under(weight, features[places])
        return found

    def _places_by_fold(self, rows: Tensor | slice) -> list[Tensor]:
        """The first fold also speaks for the samples that are never held out."""
        fold = self._fold[rows].clamp(min=0)
        return [(fold == each).nonzero()[:, 0] for each in range(FOLDS)]
