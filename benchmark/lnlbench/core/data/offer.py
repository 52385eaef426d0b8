"""The training rows whose true label `checked.size` offers."""

from dataclasses import replace

import numpy as np

from lnlbench.core.contracts.checks import ON_OFFER, UNCHECKED
from lnlbench.core.contracts.randomness import generator
from lnlbench.core.contracts.split import Split
from lnlbench.core.errors import UsageError


def with_offer(train: Split, size: int, seed: int) -> Split:
    """The rows of a smaller size are among those of a larger one."""
    if not size:
        return train
    if train.true_label is None:
        raise UsageError(
            f"checked.size={size} needs true labels, and this data set has none. Mark the rows that you have checked "
            "in a column is_checked instead."
        )
    # Rows are shuffled already, so the first half is a fair sample. A method's validation set is cut from the end.
    half = len(train) // 2
    order = np.concatenate([generator(seed, "checked").permutation(half), np.arange(half, len(train))])
    rows = order[~(train.is_open_set | train.is_checked)[order]]
    if size > len(rows):
        raise UsageError(f"checked.size={size} asks for more than the {len(rows):,} samples that can be checked.")
    check = np.full(len(train), UNCHECKED) if train.check is None else train.check.copy()
    check[rows[:size]] = ON_OFFER
    return replace(train, check=check)
