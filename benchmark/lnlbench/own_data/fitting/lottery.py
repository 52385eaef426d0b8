"""Signs that labels which count as checked at random were picked instead, and so give no true accuracy."""

import numpy as np
from scipy.stats import hypergeom

from lnlbench.toolkit.noise_model.checking import FEWEST_CHECKS, LEAST_KEPT, TOO_UNLIKELY


def sign_of_picking(is_spot_check: np.ndarray, is_corrected: np.ndarray, predicted: np.ndarray) -> str | None:
    """However wrong the labels are, a sample by lot has about the same mix of held-out predictions as all rows."""
    if (size := is_spot_check.sum()) >= FEWEST_CHECKS and is_corrected[is_spot_check].mean() > 1 - LEAST_KEPT:
        return "nearly all of them changed their label"
    counts = np.bincount(predicted)
    drawn = np.bincount(predicted[is_spot_check], minlength=len(counts))
    if size and hypergeom.sf(drawn - 1, len(predicted), counts, size).min() < TOO_UNLIKELY / len(counts):
        return "one class is far too common among them"
    return None
