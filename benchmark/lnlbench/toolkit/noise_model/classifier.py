"""A fitted classifier: one linear layer on a few fixed expansions of the features."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

PLAIN, DIRECTION, FIRST_KERNEL = range(3)
"""The places of the expansions."""
ROWS_AT_ONCE = 4096


class Classifier(nn.Module):
    """Its buffers get their shapes when it is fitted or restored. Until then it knows nothing."""

    centre: Tensor
    whitening: Tensor
    """Of the length that directions are divided by. Empty, it changes nothing."""
    lift: Tensor
    """Is added to that length at a right angle, since a sample at the centre has no direction."""
    landmarks: Tensor
    reaches: Tensor
    """For each kernel, the squared distance from a landmark at which it has fallen to 1/e."""
    weight: Tensor

    def __init__(self, num_classes: int) -> None:
        super().__init__()
        self.num_classes = num_classes
        for name in ("centre", "whitening", "lift", "landmarks", "reaches", "weight"):
            self.register_buffer(name, torch.empty(0))

    def expansions(self, features: Tensor) -> list[Tensor]:
        """The centred features with a constant, the same at unit length, and each kernel's closeness to landmarks."""
        centred = features - self.centre
        measured = centred @ self.whitening if self.whitening.numel() else centred
        length = (measured.square().sum(1, keepdim=True) + self.lift.square()).clamp(min=1e-24).sqrt()
        plain = pad(centred, (0, 1), value=1)
        if not self.reaches.numel():
            return [plain, plain / length]
        distances = squared_distances(centred, self.landmarks)
        return [plain, plain / length, *((-distances / reach).exp() for reach in self.reaches)]

    def forward(self, features: Tensor) -> Tensor:
        if not self.weight.numel():
            return features.new_zeros(features.shape[0], self.num_classes)
        return torch.cat(self.expansions(features), 1) @ self.weight

    def logits_under(self, weight: Tensor, features: Tensor) -> Tensor:
        """With other weights, and a part at a time."""
        return torch.cat([torch.cat(self.expansions(part), 1) @ weight for part in features.split(ROWS_AT_ONCE)])


def squared_distances(rows: Tensor, others: Tensor) -> Tensor:
    return (rows.square().sum(1, keepdim=True) + others.square().sum(1) - 2 * rows @ others.T).clamp(min=0)
