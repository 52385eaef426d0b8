"""The votes and the checked labels in the splits of a `datasets.DatasetDict`."""

import hashlib
from collections.abc import Hashable, Iterator
from functools import cache, partial
from itertools import accumulate
from typing import Any

import numpy as np

from lnlbench.core.readers.ballots import OVERRULED, Ballot, ballots_in, cast_labels, gathered
from lnlbench.core.readers.marks import Mark, by_sample, marks_in
from lnlbench.core.readers.roles import (
    CHECKED_LABEL,
    LABEL_BEFORE,
    TRUTH,
    about_the_label,
    annotator_column,
    sample_column,
)
from lnlbench.core.readers.split_columns import label_texts, plain_columns, texts, values_of
from lnlbench.core.readers.vector_checks import row_of
from lnlbench.toolkit.arrays import class_names_of

ROWS_AT_ONCE = 256

Part = tuple[str, Any, np.ndarray]
"""The name of a given split, that split, and some of its rows."""


class SplitVotes:
    """`headings` are the columns that hold votes or annotators, if there are any."""

    def __init__(self, splits: dict[str, Any], image: str, label: str, settings: Any, name: object) -> None:
        self._splits, self._image, self._label, self._samples = splits, image, label, cache(self._keys)
        self._settings, self._name = settings, name
        self._start = dict(zip(splits, accumulate(map(len, splits.values()), initial=0), strict=False))
        found = {
            source: ballots_in(
                split.features, partial(values_of, split), class_names_of(split.features), label, settings, name
            )
            for source, split in splits.items()
            if source == "train" or split.features.keys() >= splits["train"].features.keys()
        }
        self._listed = {source: ballots for source, ballots in found.items() if ballots}
        self.headings = {heading for ballots in self._listed.values() for heading in ballots.headings}
        self._others = [column for column in plain_columns(splits["train"]) if column not in (image, label)]
        self._annotator = (
            None if self._listed else annotator_column(self._others, self._cells, self._samples, settings, name)
        )
        self.headings |= set(filter(None, [self._annotator]))

    def ballots(self, parts: dict[str, Part]) -> tuple[dict[str, dict[int, Ballot]], list[str]]:
        """For each part that is read by its votes, the ballots under their rows. Also the rows that were left out."""
        if not self._annotator:
            listed = {
                role: {row: self._listed[source].rows[row] for row in rows.tolist()}
                for role, (source, _, rows) in parts.items()
                if source in self._listed
            }
            return {role: own for role, own in listed.items() if any(own.values()) or self._label in self.headings}, []
        places = {
            self._start[source] + row: (role, source, row)
            for role, (source, _, rows) in parts.items()
            for row in rows.tolist()
        }
        found, overruled = gathered(
            {number: self._samples()[number] for number in sorted(places)},
            self._cells(self._annotator),
            cast_labels(self._cells(self._label), self._settings),
            {number: role for number, (role, _, _) in places.items()},
        )
        ballots: dict[str, dict[int, Ballot]] = {role: {} for role in parts}
        for number, ballot in found.items():
            role, _, row = places[number]
            ballots[role][row] = ballot
        return ballots, [
            f"row {row} of split '{source}': {OVERRULED}" for _, source, row in map(places.__getitem__, overruled)
        ]

    def marks(self, part: Part, ballots: dict[int, Ballot] | None) -> dict[int, Mark]:
        """Of a part's checked samples. With `ballots`, each is under the row of its sample's."""
        source, split, rows = part
        about = about_the_label(plain := plain_columns(split), self._label)
        if not about.keys() - {TRUTH}:
            return {}
        declared = class_names_of(self._splits["train"].features).get(self._label)
        columns = {
            role: label_texts(split, heading, declared if role in (LABEL_BEFORE, CHECKED_LABEL) else None)
            for role, heading in about.items()
        }
        is_replaced = ballots is not None and not self._annotator and CHECKED_LABEL in about
        has_labels = self._label in plain and self._label not in self.headings and not is_replaced
        labels = texts(split, self._label) if has_labels else [""] * len(split)
        place_of = partial(row_of, self._name if len(self._splits) == 1 else f"{self._name}, split '{source}'")
        marks = marks_in(columns, labels, place_of, self._settings, are_votes=ballots is not None)
        if ballots is None:
            return {row: marks[row] for row in rows.tolist() if row in marks}
        samples = self._samples()[self._start[source] :] if self._annotator else range(len(split))
        voted = {samples[row] for row in ballots}
        found = by_sample((mark for mark in marks.values() if samples[mark.row] in voted), samples, place_of, True)
        return {row: found[samples[row]] for row in ballots if samples[row] in found}

    def _cells(self, column: str) -> list[str]:
        return [text for split in self._splits.values() for text in texts(split, column)]

    def _keys(self) -> list[Hashable]:
        contents = [content for split in self._splits.values() for content in _contents(split, self._image)]
        sample = sample_column(self._others, self._cells)
        return list(zip(self._cells(sample), contents, strict=True)) if sample else contents


def _contents(split: Any, column: str) -> Iterator[Hashable]:
    """What equal samples share. An image is its bytes, or else its path."""
    for batch in split.select_columns(column).with_format("arrow").iter(ROWS_AT_ONCE):
        for value in batch.column(column).to_pylist():
            if isinstance(value, dict):
                value = hashlib.sha256(value["bytes"]).digest() if value["bytes"] else value["path"]
            yield value
