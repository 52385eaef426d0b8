"""Toy data with one awkward property each."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lnlbench.core.contracts.split import OPEN_SET, Split
from lnlbench.core.contracts.vectors import Vectors
from lnlbench.core.data.variant import Variant
from lnlbench.testing.toy import toy_variant

FEW = (14, 9, 5)
"""Class sizes that make two batches."""
FEATURES, COPIES = 4, 16
"""An encoder's values repeat each other too, so that a view which drops some still shows the same sample."""


def _changed(variant: Variant, change: Callable[[Split], Split]) -> Variant:
    tests = {name: change(split) for name, split in variant.tests.items()}
    return replace(variant, train=change(variant.train), tests=tests)


def with_rare_class(samples: int) -> Variant:
    """The second of four classes is the given label of so many samples, none of which a validation set would take."""
    variant = toy_variant((12, 4, 8, 4))
    label = variant.train.label.copy()
    label[np.flatnonzero(label == 1)[samples:]] = 0
    return replace(variant, train=variant.train.relabel(label))


def overlapping(class_sizes: tuple[int, int]) -> Variant:
    """Vectors of two Gaussian classes with right labels. The best rule gets 84% of either class right."""
    rng = np.random.default_rng(0)

    def split(sizes: tuple[int, int]) -> Split:
        label = rng.permutation(np.arange(2).repeat(sizes))
        vectors = rng.normal((2 * label[:, None] - 1) / FEATURES**0.5, 1, (len(label), FEATURES)).repeat(COPIES, 1)
        return Split(Vectors.of(vectors), label, label, np.arange(len(label)), ("0", "1"))

    return Variant("toy", "toy", split(class_sizes), None, False, {"test": split((200, 200))})


def in_grey() -> Variant:
    return _changed(toy_variant(FEW), lambda split: replace(split, images=np.asarray(split.images)[..., :1].copy()))


def with_other_truth(variant: Variant, rows: int) -> Variant:
    """Among the first `rows`, other labels are the wrong ones, and some images are open-set. As many are wrong.

    Rows that are checked or on offer keep their truth.
    """
    train, rng = variant.train, np.random.default_rng(1)
    assert train.true_label is not None
    is_hidden = (np.arange(len(train)) < rows) & ~train.with_offer_taken().is_checked
    wrong = rng.choice(np.flatnonzero(is_hidden), (train.true_label != train.label)[is_hidden].sum(), replace=False)
    truth = np.where(is_hidden, train.label, train.true_label)
    truth[wrong] = (truth[wrong] + rng.integers(1, train.num_classes, len(wrong))) % train.num_classes
    truth[wrong[::3]] = OPEN_SET
    return replace(variant, train=replace(train, true_label=truth))


def with_other_test_set(variant: Variant) -> Variant:
    return replace(variant, tests=toy_variant([8] * variant.train.num_classes, seed=1).tests)
