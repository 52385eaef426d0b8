"""Several labels for a sample, and who gave them."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize

NO_VOTE = -1


@dataclass(frozen=True)
class Votes:
    """A row for each sample, and as many columns as the most votes that one has. -1 fills the gaps."""

    label: Tensor
    voter: Tensor
    """Who cast each vote, from 0. Votes without a name all count as one voter's."""
    num_voters: int
    num_classes: int

    @classmethod
    def of_one_voter(cls, labels: Tensor, num_classes: int) -> "Votes":
        return cls(labels[:, None], torch.zeros_like(labels)[:, None], 1, num_classes)

    def __getitem__(self, rows: Tensor | slice) -> "Votes":
        """Those of some samples, as in `votes[batch.index]`."""
        return Votes(self.label[rows], self.voter[rows], self.num_voters, self.num_classes)

    def to(self, device: torch.device) -> "Votes":
        return Votes(self.label.to(device), self.voter.to(device), self.num_voters, self.num_classes)

    @property
    def is_cast(self) -> Tensor:
        return self.label != NO_VOTE

    @property
    def are_plain_labels(self) -> bool:
        """Whether one voter gave one label to each sample."""
        return self.num_voters == 1 and self.label.shape[1] == 1

    def pairs(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Each vote's sample and pair, and each pair's voter and label. Only pairs that occur are listed."""
        cast, classes = self.is_cast, self.num_classes
        pairs, pair = (self.voter[cast] * classes + self.label[cast]).unique(return_inverse=True)
        return cast.nonzero()[:, 0], pair, pairs // classes, pairs % classes

    def shares(self) -> Tensor:
        """(samples, classes): the share of each sample's votes that each class got."""
        weights = self.is_cast.to(torch.get_default_dtype())
        counts = weights.new_zeros(len(weights), self.num_classes).scatter_add_(1, self.label.clamp(min=0), weights)
        return normalize(counts, p=1)
