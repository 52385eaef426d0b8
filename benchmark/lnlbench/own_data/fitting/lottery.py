"""Signs that labels which count as checked at random were picked instead, and so give no true accuracy."""

import numpy as np

from lnlbench.toolkit.noise_model.picking import FEWEST_CHECKS, LEAST_KEPT, favours_a_class


def sign_of_picking(is_spot_check: np.ndarray, is_corrected: np.ndarray, predicted: np.ndarray) -> str | None:
    if is_spot_check.sum() >= FEWEST_CHECKS and is_corrected[is_spot_check].mean() > 1 - LEAST_KEPT:
        return "nearly all of them changed their label"
    return "one class is far too common among them" if favours_a_class(is_spot_check, predicted) else None
