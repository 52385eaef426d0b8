"""Image files with the names of their classes: what a folder and a table both come down to."""

import json
from abc import abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress
from typing import Any
from uuid import uuid4

from lnlbench.core.contracts.split import OPEN_SET
from lnlbench.core.errors import LnlbenchError
from lnlbench.core.readers.ballots import are_several
from lnlbench.core.readers.group_names import GROUP
from lnlbench.core.readers.marks import with_marks
from lnlbench.core.readers.roles import TRUTH
from lnlbench.core.sources.digest import digest_files
from lnlbench.core.sources.source import OwnSettings, OwnSource
from lnlbench.toolkit.arrays import file_dataset
from lnlbench.toolkit.class_names import check_classes, in_class_order
from lnlbench.toolkit.image_files import normalised
from lnlbench.toolkit.split_names import SPLITS
from lnlbench.toolkit.votes import VOTERS, VOTES, with_votes
from lnlbench.toolkit.wording import listed

MARK = "mark"


@dataclass(frozen=True)
class Listing:
    columns: dict[str, list[Any]]
    """Each image's absolute `file`, the `path` by which users know it, its `split` and its `label`. There may also be a
    `group`, and a `true_label`, which is no class for an open-set image. With `votes` and `voters`, a list in each
    row, `label` is just one of the votes, unless the row has a `mark` of being checked."""
    left_out: list[str]
    class_of: dict[str, str | None] = field(default_factory=dict)
    """For each label as it was written, by which the marks' labels are read."""

    @cached_property
    def parts(self) -> dict[str, dict[str, list[Any]]]:
        """The columns of each split."""
        masks = {name: [split == name for split in self.columns["split"]] for name in SPLITS}
        return {
            name: {role: list(compress(cells, mask)) for role, cells in self.columns.items()}
            for name, mask in masks.items()
            if any(mask)
        }

    def digest(self) -> str:
        parts = sorted(self.parts.items())
        columns = [each for name, part in parts for each in ([name], part["path"], part["label"], part.get(TRUTH, []))]
        columns += [part[GROUP] for _, part in parts if GROUP in part]
        columns += [[json.dumps([part[VOTES], part[VOTERS]])] for _, part in parts if VOTES in part]
        columns += [
            [json.dumps([mark and [mark.checked_as, mark.before] for mark in part[MARK]])]
            for _, part in parts
            if MARK in part
        ]
        files = [file for _, part in parts for file in part["file"]]
        return digest_files(files, (normalised("\n".join(column)) for column in columns))

    def splits(self, settings: OwnSettings) -> Any:
        from datasets import DatasetDict

        classes = [""] if settings.is_pool else self._classes(settings.path)
        return DatasetDict(
            {
                name: with_marks(_dataset(part, classes), part.get(MARK, ()), self.class_of)
                for name, part in self.parts.items()
            }
        )

    def _classes(self, place: object) -> list[str]:
        if "train" not in self.parts:
            has = f"only the splits {listed(self.parts)}" if self.parts else "since none has a label"
            raise LnlbenchError(f"{place} has no training images, {has}.")
        used = {name: list(chain(part["label"], *part.get(VOTES, ()))) for name, part in self.parts.items()}
        classes = in_class_order(used["train"])
        example = f" Left out: {self.left_out[0]}." if self.left_out else ""
        check_classes(classes, used, place, example)
        return classes


def _dataset(part: dict[str, list[Any]], classes: list[str]) -> Any:
    index = {name: number for number, name in enumerate(classes)}
    try:
        dataset = file_dataset(part["file"], [index[name] for name in part["label"]], classes, part["path"])
    except UnicodeEncodeError as error:
        raise LnlbenchError(f"The name {error.object!r} is not valid Unicode. Rename the file.") from error
    for role in filter(part.__contains__, (GROUP, TRUTH)):
        cells = [index.get(name, OPEN_SET) for name in part[role]] if role == TRUTH else part[role]
        dataset = dataset.add_column(role, cells, new_fingerprint=uuid4().hex)
    if are_several(list(zip(*row, strict=True)) for row in zip(part.get(VOTERS, ()), part.get(VOTES, ()), strict=True)):
        return with_votes(dataset, [[index[name] for name in votes] for votes in part[VOTES]], part[VOTERS])
    return dataset


class ListedSettings(OwnSettings):
    @abstractmethod
    def listing(self) -> Listing: ...

    def current_digest(self) -> str:
        return self.listing().digest()


class ListedSource(OwnSource):
    def load(self) -> Any:
        listing = self.settings.listing()
        self.settings.check_digest(listing.digest())
        self.left_out = listing.left_out
        return listing.splits(self.settings)
