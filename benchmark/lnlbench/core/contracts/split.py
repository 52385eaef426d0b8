"""Images with their given labels and, where it is known, the truth. Methods never get one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
import torch

from lnlbench.core.contracts.checks import AS_SUSPECT, AT_RANDOM, ON_OFFER, UNKNOWN, Checks
from lnlbench.core.contracts.images import Images, read_batches
from lnlbench.core.contracts.votes import NO_VOTE, Votes
from lnlbench.core.views.reading import PUBLISHED, Reading

OPEN_SET = -1
NAMELESS = ""
"""The one voter of all votes without a name."""
CORRECTOR = "(corrected)"

T = TypeVar("T")


@dataclass(frozen=True)
class Split:
    images: Images
    """uint8, (N, H, W, C): an array or, if they are large or many, files. `pixels` reads either.

    Samples of another kind lie here in their own container, such as `Vectors`.
    """
    label: np.ndarray
    true_label: np.ndarray | None
    """-1 marks an open-set image; None means that the truth is not known."""
    source_index: np.ndarray
    """Each sample's row in the source's split."""
    class_names: tuple[str, ...]
    similar_class: Mapping[int, int] = field(default_factory=dict)
    path: np.ndarray | None = None
    source_size: int | None = None
    """The rows of the source's split, before any were dropped."""
    reading: Reading = PUBLISHED
    """How its files become pixels."""
    content: np.ndarray | None = None
    """On users' own data, a number for each image that its exact copies share."""
    group: np.ndarray | None = None
    """A number for each sample that its relatives share, as the frames of one video do. None if all are unrelated."""
    picture: np.ndarray | None = None
    """A number for each sample that its exact and near copies share. None until they have been looked for."""
    votes: np.ndarray | None = None
    """Where several people or rules labelled the samples: (N, the most votes of a sample), with -1 in the gaps.

    `label` then sums them up.
    """
    voters: np.ndarray | None = None
    """Who cast each vote, as a place in `voter_names`. Votes without a name are all one voter's."""
    voter_names: tuple[str, ...] = ()
    check: np.ndarray | None = None
    """How each row came to be checked, as `checks.py` numbers the ways. None if no row was.

    The `label` of a checked row is the checked one. Its votes stay as they were cast.
    """
    label_before: np.ndarray | None = None
    """What a row's label was before its check, or before an audit that knew the spot check changed it. Otherwise -1."""

    def __len__(self) -> int:
        return len(self.label)

    @property
    def num_classes(self) -> int:
        return len(self.class_names)

    @property
    def is_open_set(self) -> np.ndarray:
        return np.zeros(len(self), bool) if self.true_label is None else self.true_label == OPEN_SET

    @property
    def is_checked(self) -> np.ndarray:
        return np.zeros(len(self), bool) if self.check is None else np.isin(self.check, (AT_RANDOM, AS_SUSPECT))

    @property
    def unaided_label(self) -> np.ndarray:
        """Without the changes that an audit drew from the spot check. They would give its answers away to a model."""
        if self.label_before is None or not np.any(self.check == AT_RANDOM):
            return self.label
        return np.where(self.is_checked | (self.label_before == UNKNOWN), self.label, self.label_before)

    def checks(self, device: torch.device | None = None) -> Checks:
        is_random = self.is_checked & (self.check == AT_RANDOM)
        before = np.where(self.is_checked, UNKNOWN if self.label_before is None else self.label_before, UNKNOWN)
        return Checks(*(torch.tensor(column, device=device) for column in (self.is_checked, is_random, before)))

    def with_offer_taken(self) -> "Split":
        """With the true labels of the rows on offer, as if somebody had checked them."""
        if self.check is None or self.true_label is None or not (is_offered := self.check == ON_OFFER).any():
            return self
        return replace(
            self,
            label=np.where(is_offered, self.true_label, self.label),
            check=np.where(is_offered, AT_RANDOM, self.check),
            label_before=np.where(is_offered, self.label, UNKNOWN if self.label_before is None else self.label_before),
        )

    def take(self, rows: np.ndarray) -> "Split":
        """The samples at these row numbers, or under this mask."""
        columns = {
            name: value for name, value in vars(self).items() if name == "images" or isinstance(value, np.ndarray)
        }
        return replace(self, **{name: value[rows] for name, value in columns.items()})

    def pixels(self, rows: np.ndarray, size: int | None = None) -> np.ndarray:
        """The images at these row numbers as an array, with their own side or another."""
        return next(read_batches(self.images, [rows], size))

    def pixels_of(self, batches: Sequence[np.ndarray], size: int | None = None) -> Iterator[np.ndarray]:
        """As `pixels`, for one batch of row numbers after another. Files are decoded ahead."""
        return read_batches(self.images, batches, size)

    def pixel_batches(
        self, batch_size: int, size: int | None = None, workers: int | None = None
    ) -> Iterator[np.ndarray]:
        """All images in order, a batch at a time."""
        batches = np.split(np.arange(len(self)), range(batch_size, len(self), batch_size))
        return read_batches(self.images, batches, size, workers)

    def relabel(self, label: np.ndarray) -> "Split":
        """Any votes are dropped, since they were for the former labels."""
        return replace(self, label=label, votes=None, voters=None, voter_names=())

    def corrected(self, label: np.ndarray) -> "Split":
        """As `relabel`, but only a row whose label changes loses its votes: it gets one, from a voter of its own.

        Checked labels stay.
        """
        label = np.where(self.is_checked, self.label, label)
        return replace(self, label=label).with_sole_votes(label != self.label)

    def with_sole_votes(self, is_changed: np.ndarray) -> "Split":
        """If it has votes, those of these rows become one for their label, by `CORRECTOR`."""
        if self.votes is None or self.voters is None or not is_changed.any():
            return self
        names = tuple(dict.fromkeys([*self.voter_names, CORRECTOR]))
        votes, voters = (np.where(is_changed[:, None], NO_VOTE, table) for table in (self.votes, self.voters))
        votes[is_changed, 0], voters[is_changed, 0] = self.label[is_changed], names.index(CORRECTOR)
        return replace(self, votes=votes, voters=voters, voter_names=names)


def votes_of(*splits: Split) -> Votes | None:
    """For the rows of all splits, if any has votes. The rows of a split without them have only gaps."""
    if not (widths := [split.votes.shape[1] for split in splits if split.votes is not None]):
        return None
    tables, start = np.full((2, sum(map(len, splits)), max(widths)), NO_VOTE), 0
    for split in splits:
        if split.votes is not None:
            tables[:, start : start + len(split), : split.votes.shape[1]] = split.votes, split.voters
        start += len(split)
    label, voter = torch.from_numpy(tables)
    return Votes(label, voter, max(1, *(len(split.voter_names) for split in splits)), splits[0].num_classes)


def without_tests(splits: Mapping[Any, T]) -> dict[str, T]:
    """Every split of another name is a test set."""
    return {name: splits[name] for name in ("train", "validation") if name in splits}
