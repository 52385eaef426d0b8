"""What the labels of a training set look like."""

from typing import Any

import numpy as np

from lnlbench.core.contracts.checks import UNKNOWN
from lnlbench.core.contracts.split import Split
from lnlbench.core.contracts.votes import NO_VOTE
from lnlbench.core.data.variant import Variant

MOST_CLASSES_IN_MATRIX = 2_000
"""With more, a cell for each pair of classes costs gigabytes to print or draw."""


def transitions(split: Split) -> np.ndarray | None:
    """A row of true class, given label and count for each pair that occurs. None if the truth is unknown."""
    if split.true_label is None:
        return None
    inside, classes = ~split.is_open_set, split.num_classes
    pairs, counts = np.unique(split.true_label[inside] * classes + split.label[inside], return_counts=True)
    return np.column_stack([*np.divmod(pairs, classes), counts])


def transition_shares(split: Split) -> np.ndarray | None:
    """Of each true class (row) by given label (column). None if the truth is unknown or the classes are too many."""
    if split.num_classes > MOST_CLASSES_IN_MATRIX or (found := transitions(split)) is None:
        return None
    true, given, count = found.T
    counts = np.zeros((split.num_classes, split.num_classes))
    counts[true, given] = count
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def unrecoverable_classes(split: Split) -> dict[int, int]:
    """The classes whose images carry another label at least as often as their own, each with that label.

    Nothing in the training data then tells a method that such a class's own label is the right one.
    """
    if (found := transitions(split)) is None:
        return {}
    own = {true: count for true, given, count in found.tolist() if true == given}
    wrong = sorted((count, true, given) for true, given, count in found.tolist() if true != given)
    return dict(sorted({true: given for count, true, given in wrong if count >= own.get(true, 0)}.items()))


def label_counts(split: Split) -> np.ndarray:
    return np.bincount(split.label, minlength=split.num_classes)


def open_set_counts(split: Split) -> np.ndarray:
    """By the label that they carry."""
    return np.bincount(split.label[split.is_open_set], minlength=split.num_classes)


def wrong_counts(split: Split) -> np.ndarray:
    """Of the in-distribution samples, by the label that they carry. The truth must be known."""
    is_wrong = (split.label != split.true_label) & ~split.is_open_set
    return np.bincount(split.label[is_wrong], minlength=split.num_classes)


def describe_votes(split: Split) -> dict[str, Any] | None:
    """How many there are and who cast them. `right` counts each annotator's right votes, if the truth is known."""
    if split.votes is None or split.voters is None:
        return None
    is_cast, voters = split.votes != NO_VOTE, split.voters

    def by_voter(is_counted: np.ndarray) -> list[int]:
        return np.bincount(voters[is_cast & is_counted], minlength=len(split.voter_names)).tolist()

    is_like_label = split.votes == split.label[:, None]
    return {
        "count": int(is_cast.sum()),
        "disputed_samples": int((is_cast & ~is_like_label).any(1).sum()),
        "annotators": list(split.voter_names),
        "votes": by_voter(is_cast),
        "like_the_label": by_voter(is_like_label),
        "right": None if split.true_label is None else by_voter(split.votes == split.true_label[:, None]),
    }


def describe_checks(split: Split) -> dict[str, int] | None:
    """How many labels were checked, how many of them at random, and how many are known to have been changed."""
    if not split.is_checked.any():
        return None
    checks = split.checks()
    is_changed = ((before := checks.before.numpy()) != UNKNOWN) & (before != split.label)
    return {"count": len(checks.index), "random": int(checks.is_random.sum()), "changed": int(is_changed.sum())}


def describe_labels(variant: Variant) -> dict[str, Any]:
    """The `dataset` block of a result, and more."""
    train = variant.train
    found, shares = transitions(train), transition_shares(train)
    return variant.describe() | {
        "left_out": list(variant.skipped),
        "class_names": list(train.class_names),
        "label_counts": label_counts(train).tolist(),
        "open_set_counts": None if found is None else open_set_counts(train).tolist(),
        "transitions": None if found is None else found.tolist(),
        "unrecoverable_classes": None if found is None else list(unrecoverable_classes(train)),
        "transition_matrix": None if shares is None else shares.tolist(),
        "votes": describe_votes(train),
        "checks": {name: checks for name, split in variant.splits.items() if (checks := describe_checks(split))},
    }
