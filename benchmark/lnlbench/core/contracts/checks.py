"""Labels that somebody has checked, and that are therefore taken for true."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

UNCHECKED, AT_RANDOM, AS_SUSPECT, ON_OFFER = range(4)
"""How a row came to be checked. Only those checked at random are a fair sample of the data.

A row on offer was drawn by `checked.size`, and keeps its noisy label for all who do not ask.
"""
UNKNOWN = -1


@dataclass(frozen=True)
class Checks:
    """An entry for each sample. The label of a checked sample is its true one."""

    is_checked: Tensor
    is_random: Tensor
    """Checked, and not because it looked wrong."""
    before: Tensor
    """The label that a checked sample had before its check. -1 for other samples, and where that is not known."""

    @classmethod
    def none_among(cls, labels: Tensor) -> "Checks":
        nowhere = torch.zeros_like(labels, dtype=torch.bool)
        return cls(nowhere, nowhere, torch.full_like(labels, UNKNOWN))

    @classmethod
    def joined(cls, parts: Sequence["Checks"]) -> "Checks":
        return cls(*map(torch.cat, zip(*(vars(part).values() for part in parts), strict=True)))

    def __getitem__(self, rows: Tensor | slice) -> "Checks":
        """Those of some samples, as in `checks[batch.index]`."""
        return Checks(self.is_checked[rows], self.is_random[rows], self.before[rows])

    @property
    def index(self) -> Tensor:
        """The row numbers of the checked samples."""
        return torch.nonzero(self.is_checked)[:, 0]
