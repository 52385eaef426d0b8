"""What a look at the training samples finds, for the charts that show why a method failed."""

from typing import Any

import numpy as np

from lnlbench.core.contracts.randomness import generator
from lnlbench.core.contracts.split import Split
from lnlbench.core.results.diagnostics import LOSS_BINS, MOST_LOSS, SCORE_BINS

PANEL = 2000
"""The most samples of a scope that a look follows."""


def some_of(rows: np.ndarray, most: int) -> np.ndarray:
    """The same for every method, and by no stream of the run."""
    return rows if len(rows) <= most else np.sort(generator("looks").choice(rows, most, replace=False))


def kinds_of(train: Split) -> dict[str, np.ndarray]:
    """Masks over the samples, by what their labels are worth."""
    if train.true_label is None:
        return {"given": np.ones(len(train), bool)}
    right = train.true_label == train.label
    return {"right": right, "wrong": ~right & ~train.is_open_set, "open_set": train.is_open_set}


def tally(is_fitted: np.ndarray, probability: np.ndarray, score: np.ndarray) -> dict[str, Any]:
    """Each may be of other samples. `probability` is the given label's, and `score` is NaN where there is none."""
    loss = -np.log(probability.clip(min=np.exp(-MOST_LOSS)))
    return {
        "fitted": int(is_fitted.sum()),
        "size": len(is_fitted),
        "losses": _histogram(loss / MOST_LOSS, LOSS_BINS),
        "scores": _histogram(score[~np.isnan(score)], SCORE_BINS),
    }


def _histogram(shares: np.ndarray, bins: int) -> list[int]:
    """It ends with its last bin that is not empty."""
    return np.bincount((shares * bins).clip(0, bins - 1).astype(int)).tolist()
