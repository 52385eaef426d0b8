"""From features and given labels to a verdict on each label."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize, one_hot

from lnlbench.findings import outliers
from lnlbench.findings.evidence import Witnesses
from lnlbench.findings.noise import Truth, infer_truth

ROUNDS = 2
TRAINING = 0
"""The number of the training split."""


@dataclass(frozen=True)
class Verdicts:
    suggested_label: np.ndarray
    label_quality: np.ndarray
    is_label_issue: np.ndarray
    ood_score: np.ndarray
    is_outlier: np.ndarray
    remoteness: np.ndarray
    """By how many deviations the row is farther from its class than is usual."""
    noise_rate: float
    """The estimated share of wrong labels among the training rows that belong to a class."""


def judge(
    features: np.ndarray,
    given: np.ndarray,
    split: np.ndarray | None = None,
    picture: np.ndarray | None = None,
    is_doubtful: np.ndarray | None = None,
    group: np.ndarray | None = None,
) -> Verdicts:
    """Needs at least two classes. The second round learns from the classes that the first has inferred.

    Only rows of the training `split` that are not doubtful give evidence. Rows with the same `picture` are copies, and
    count as one row. Each split has a model of the noise of its own.
    """
    split = np.full(len(given), TRAINING) if split is None else split
    picture = np.arange(len(given)) if picture is None else picture
    present, numbers = np.unique(given, return_inverse=True)
    _, first_rows, picture = np.unique(picture, return_index=True, return_inverse=True)
    # A case is a picture under one label in one split.
    keys = (picture * len(present) + numbers) * (split.max() + 1) + split
    _, rows, case = np.unique(keys, return_index=True, return_inverse=True)
    is_heard = (split == TRAINING) if is_doubtful is None else (split == TRAINING) & ~is_doubtful
    labels, splits, pictures, testifies = (torch.from_numpy(x[rows]) for x in (numbers, split, picture, is_heard))
    vectors = torch.as_tensor(features[first_rows], dtype=torch.float32)

    def by_picture(beliefs: Tensor) -> Tensor:
        sums = torch.zeros(len(vectors), len(present)).index_add_(0, pictures[testifies], beliefs[testifies])
        return normalize(sums, p=1)

    beliefs = one_hot(labels).float()
    witnesses = Witnesses(vectors, by_picture(beliefs).sum(1) > 0)
    for _ in range(ROUNDS):
        scores = witnesses.scores(by_picture(beliefs))
        truth = _truth_in_each_split(scores[pictures], labels, splits, beliefs)
        beliefs = truth.posterior
    quality, suggested = beliefs.gather(1, labels[:, None])[:, 0].clamp(max=1), truth.predicted.argmax(1)
    belonging, beliefs = torch.ones(len(vectors)), by_picture(beliefs)
    for _ in range(ROUNDS):
        distances, claims = witnesses.distances(beliefs, belonging), witnesses.claims(beliefs, belonging)
        odds, remoteness = outliers.log_odds(distances[pictures], claims[pictures], truth, labels, testifies)
        belonging.scatter_reduce_(0, pictures[testifies], (-odds[testifies]).sigmoid(), "amax", include_self=False)
    is_outlier = outliers.flag(odds, labels, testifies)
    is_counted = (testifies & ~is_outlier)[case]
    return Verdicts(
        suggested_label=present[suggested.numpy()][case],
        label_quality=quality.numpy()[case],
        is_label_issue=(_is_among_worst(quality, splits) & (suggested != labels)).numpy()[case],
        ood_score=odds.sigmoid().numpy()[case],
        is_outlier=is_outlier.numpy()[case],
        remoteness=remoteness.numpy()[case],
        noise_rate=float((1 - quality[case])[is_counted].sum() / is_counted.sum().clamp(min=1)),
    )


def _truth_in_each_split(scores: Tensor, labels: Tensor, splits: Tensor, beliefs: Tensor) -> Truth:
    predicted, posterior = torch.empty_like(scores), torch.empty_like(scores)
    for number in splits.unique():
        rows = splits == number
        predicted[rows], posterior[rows] = infer_truth(scores[rows], labels[rows], beliefs[rows].sum(0))
    return Truth(predicted, posterior)


def _is_among_worst(quality: Tensor, splits: Tensor) -> Tensor:
    """In each split, as many as are expected to be wrong."""
    is_among = torch.zeros(len(quality), dtype=torch.bool)
    for number in splits.unique():
        own = quality[splits == number]
        is_among[splits == number] = own.argsort(stable=True).argsort() < (1 - own).sum().round()
    return is_among
