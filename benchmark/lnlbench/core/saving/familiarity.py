"""How unlike the training samples an input is, by its nearest neighbours among some of them (Sun et al., 2022)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from lnlbench.core.contracts.method import Method
from lnlbench.core.contracts.network import Network
from lnlbench.core.engine import state

NEIGHBOURS = 5
FALSE_ALARMS = 0.03
"""The share of the references that lie beyond the threshold, each judged without itself and its relatives."""
BLANK = 0.01
"""The most contrast that a blank image has, as a share of the range from black to white."""
ROUNDING = 1e-3
"""References are kept in 16 bits, so an input that equals five of them may still score up to this."""
ROWS_AT_ONCE = 1024


class Familiarity(nn.Module):
    """From features to a score in [0, 1], and whether that is too high for any known class."""

    centre: Tensor
    references: Tensor

    def __init__(self, centre: Tensor, references: Tensor, threshold: float, blank_below: float) -> None:
        super().__init__()
        self.register_buffer("centre", centre)
        self.register_buffer("references", references)
        self.threshold, self.blank_below = threshold, blank_below

    def forward(self, features: Tensor, contrast: Tensor | None) -> tuple[Tensor, Tensor]:
        cosines = normalize(features - self.centre) @ self.references.T
        score = _distance(cosines, len(self.references))
        if contrast is not None:  # encoders place a blank image amid the photographs
            score = torch.where(contrast < self.blank_below, 1.0, score)
        return score, score > self.threshold


def measure(features: Tensor, contrasts: Tensor | None, group: Tensor) -> dict[str, object]:
    """The arguments of `Familiarity`, from the features and groups of some training samples, and a few contrasts."""
    centre = features.mean(0)
    units, distances = normalize(features - centre), []
    for start in range(0, len(units), ROWS_AT_ONCE):
        cosines = units[start : start + ROWS_AT_ONCE] @ units.T
        cosines.masked_fill_(group[start : start + ROWS_AT_ONCE, None] == group, -1)
        distances.append(_distance(cosines, len(units)))
    threshold = float(torch.cat(distances).quantile(1 - FALSE_ALARMS).clamp(ROUNDING, 1 - ROUNDING))
    # Where many training images are plain, as colour samples are, a plain image is nothing new.
    blank_below = 0.0 if contrasts is None else min(BLANK, float(contrasts.quantile(0.1)) / 2)
    return {"centre": centre, "references": units.half(), "threshold": threshold, "blank_below": blank_below}


def _distance(cosines: Tensor, references: int) -> Tensor:
    return (1 - cosines.topk(max(1, min(NEIGHBOURS, references - 1))).values.mean(1)).clamp(0, 1)


def main_network(method: Method) -> Network | None:
    """The one whose features stand for an image."""
    parts = [getattr(method, "net", None), *(part for _, part in state.learnables(state.attributes(method)))]
    return next((part for part in parts if isinstance(part, Network)), None)


def features_of(method: Method, inputs: Tensor) -> Tensor:
    """What the main network's head is given. A method without a network classifies its inputs as they are."""
    network = main_network(method)
    return inputs.flatten(1) if network is None else network.features(inputs)
