"""What `estimates.json` holds: a method's beliefs about the noise and, where the truth is known, their error."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lnlbench.core.contracts.method import Method
from lnlbench.core.contracts.split import Split


def estimates_of(method: Method, train: Split) -> dict[str, Any]:
    own = {name: values.tolist() for name, values in method.noise_estimates().items()}
    return own | against_truth(own, train)


def confusion(classes: np.ndarray, train: Split, rows: int) -> np.ndarray:
    """How many samples of each of the first `rows` classes have each given label. The open set is left out."""
    counts, inside = np.zeros((rows, train.num_classes)), (classes >= 0) & (classes < rows)
    np.add.at(counts, (classes[inside], train.label[inside]), 1)
    return counts


def against_truth(estimates: Mapping[str, Any], train: Split) -> dict[str, Any]:
    """The error is the sum of the absolute differences over the sum of the true entries, from 0 to 2."""
    estimate, shape = np.array(estimates.get("transition", ())), (train.num_classes, train.num_classes)
    if train.true_label is None or estimate.shape != shape or train.is_open_set.all():
        return {}
    counts = confusion(train.true_label, train, train.num_classes)
    sizes = counts.sum(1)
    truth = counts / sizes.clip(min=1)[:, None]
    return {
        "true_transition": [row.tolist() if size else None for row, size in zip(truth, sizes, strict=True)],
        "transition_error": float(np.abs(estimate - truth).sum(1)[sizes > 0].mean()),
    }
