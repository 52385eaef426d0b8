"""The class means that `prototypes` revision 1 and `posterior` revision 2 stored, as today's classifier."""

import torch
from torch import Tensor
from torch.nn.functional import normalize


def with_classifier(weights: dict[str, Tensor], name: str, scale: Tensor | float) -> dict[str, Tensor]:
    """They took the cosine of the whitened features, with one more constant feature, and stretched it back."""
    centre, lift, means = (weights[f"{name}.{part}"] for part in ("centre", "lift", "weight"))
    nothing, whitening, units = centre.new_empty(0), weights.get(f"{name}.whitening"), normalize(means).T
    stretch = lift.square() / len(centre)
    slopes = units[:-1] if whitening is None else whitening @ units[:-1]
    by_direction = scale * (1 + stretch) * torch.cat([slopes, lift * units[-1:]])
    plain = torch.zeros_like(by_direction)
    plain[-1] = -scale * stretch
    classifier = {
        "centre": centre,
        "whitening": nothing if whitening is None else whitening,
        "lift": lift,
        "landmarks": nothing,
        "reaches": nothing,
        "weight": torch.cat([plain, by_direction]),
    }
    return weights | {f"classifier.{part}": tensor for part, tensor in classifier.items()}
