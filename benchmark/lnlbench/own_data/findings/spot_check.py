"""The spot check: labels that are checked in a random order, and what they say of all labels."""

import math

import numpy as np

from lnlbench.core.contracts.randomness import derive_seed
from lnlbench.core.judging.inspection import Inspection
from lnlbench.core.results.uncertainty import wilson

WORTH_CHECKING = 100
SIZES = (*range(1, 101), *range(110, 301, 10), *range(400, 1001, 100))
"""The page holds every estimate for samples of these sizes. Of a sample between two, it uses the first so many."""


def lots(found: Inspection) -> np.ndarray:
    """The lowest comes first. They follow from the samples alone, so a later audit has the same order."""
    return np.array([derive_seed("spot check", content) for content in found.content.tolist()])


def estimate(wrong: int, size: int) -> tuple[int, int, int]:
    """The share of wrong labels and the ends of its 95% interval, in whole per cent."""
    low, high = wilson(share := 100 * wrong / size, size)
    return round(share), math.floor(low), math.ceil(high)


def estimates(largest: int) -> dict[int, list[tuple[int, int, int]]]:
    """By the sample's size and the number of its wrong labels."""
    return {size: [estimate(wrong, size) for wrong in range(size + 1)] for size in SIZES if size <= largest}
