"""How far samples lie from their classes."""

from torch import Tensor

from lnlbench.toolkit.noise_model.classifier import squared_distances


def class_distances(features: Tensor, members: Tensor) -> Tensor:
    """(N, C): from each sample to each class's mean without it. `members` weighs the samples in the means."""
    sizes, centred = members.sum(0) + 1e-3, features - features.mean(0)
    distances = squared_distances(centred, members.T @ centred / sizes[:, None]).sqrt()
    return distances * sizes / (sizes - members).clamp(min=sizes / 2)


def strangeness(features: Tensor, members: Tensor) -> Tensor:
    """From 0 to 1, rising with the distance to the nearest class. The usual distance gives a half."""
    distances = class_distances(features, members).amin(1)
    return distances / (distances + distances.median()).clamp(min=1e-12)
