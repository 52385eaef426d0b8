"""How far checked labels speak for the other samples. People do not always draw them by lot, whatever they mark."""

from dataclasses import replace

import numpy as np
import torch
from scipy.stats import hypergeom
from torch import Tensor

from lnlbench.core.contracts.checks import UNKNOWN, Checks

FEWEST_CHECKS = 20
"""Fewer mislead as often as they help."""
LEAST_KEPT = 0.1
"""If a smaller share of the checks confirms its label, they are a list of corrections."""
TOO_UNLIKELY = 1e-3
"""For a sample that was drawn by lot."""


def instructive(checks: Checks | None, labels: Tensor) -> Checks | None:
    """As far as they say anything of other samples. Who marks only what they correct does not show that labels fail."""
    if checks is None or checks.is_checked.sum() < FEWEST_CHECKS:
        return None
    if (checks.before == labels).sum() < LEAST_KEPT * (checks.before != UNKNOWN).sum():
        return replace(Checks.none_among(labels), is_checked=checks.is_checked)
    return None if _are_of_a_chosen_class(checks, labels) else checks


def _are_of_a_chosen_class(checks: Checks, labels: Tensor) -> bool:
    """Taken for a random sample, the checks of one class would teach that all samples are of that class."""
    is_of_class = labels == labels[checks.index[0]]
    chance = is_of_class.float().mean() ** checks.is_random.sum()
    return bool(is_of_class[checks.is_checked].all() and chance < TOO_UNLIKELY)


def favours_a_class(is_drawn: np.ndarray, predicted: np.ndarray) -> bool:
    """However wrong the labels are, a sample by lot has about the same mix of held-out predictions as all rows."""
    counts = np.bincount(predicted)
    drawn = np.bincount(predicted[is_drawn], minlength=len(counts))
    chances = hypergeom.sf(drawn - 1, len(predicted), counts, is_drawn.sum())
    return bool(is_drawn.any() and chances.min() < TOO_UNLIKELY / len(counts))


def as_drawn(checks: Checks, logits: Tensor) -> Checks:
    """Checks that favour a class count as suspects, or they would pull all samples towards it."""
    is_picked = favours_a_class(checks.is_random.cpu().numpy(), logits.argmax(1).cpu().numpy())
    return replace(checks, is_random=torch.zeros_like(checks.is_random)) if is_picked else checks
