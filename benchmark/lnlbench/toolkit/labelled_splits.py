"""From the columns that a `datasets.Dataset` has to those of the contract."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from lnlbench.core.contracts.split import OPEN_SET
from lnlbench.core.errors import LnlbenchError, UsageError
from lnlbench.core.readers.ballots import Ballot, are_several
from lnlbench.core.readers.group_names import GROUP
from lnlbench.core.readers.marks import Mark, with_marks
from lnlbench.core.readers.roles import (
    TRUTH,
    about_the_label,
    group_column,
    split_column,
)
from lnlbench.core.readers.split_columns import UNLABELLED, plain_columns, texts, values_of
from lnlbench.core.readers.split_votes import Part, SplitVotes
from lnlbench.core.readers.vector_checks import row_of
from lnlbench.toolkit.arrays import class_names_of
from lnlbench.toolkit.class_names import OPEN_SET_MARK, check_classes, classes_of, in_class_order, true_classes
from lnlbench.toolkit.split_names import rows_by_split
from lnlbench.toolkit.votes import VOTERS, VOTES, with_votes
from lnlbench.toolkit.wording import listed

__all__ = ["labelled_splits"]


@dataclass(frozen=True)
class _Classes:
    names: list[str]
    of_label: dict[str, str | None]
    declared: list[str] | None
    """The names of the training split's ClassLabel, if each has stayed a class of its own."""

    def numbers(self, split: Any, column: str, class_of: Mapping[str, str | None]) -> np.ndarray:
        if self.declared and getattr(split.features.get(column), "names", None) == self.declared:
            # By number, since two classes may have one name.
            return np.array([UNLABELLED if value is None else value for value in values_of(split, column)], np.int64)
        return np.array(
            [self._number_of.get(class_of.get(text), UNLABELLED) for text in texts(split, column)], np.int64
        )

    def votes(self, ballot: Ballot) -> list[int]:
        return [self.number(label) for _, label in ballot]

    def number(self, label: str) -> int:
        return self._number_of.get(self.of_label.get(label), UNLABELLED)

    @cached_property
    def _number_of(self) -> dict[str | None, int]:
        return {name: number for number, name in enumerate(self.names)}


def labelled_splits(
    splits: dict[str, Any], image: str, label: str, settings: Any, name: object, is_tidy: bool = False
) -> tuple[Any, list[str]]:
    """A DatasetDict, and the rows that were left out of it.

    `splits` has a `datasets.Dataset` for "train" and any others, with the columns `image` and `label`. `settings` are
    both `LabelSettings` and `SplitSettings`, and messages call the data `name`. `is_tidy` keeps a ClassLabel's names.
    """
    from datasets import DatasetDict

    def cells(column: str) -> list[str]:
        return [text for split in splits.values() for text in texts(split, column)]

    taken = {image, label, *_about(splits["train"], label).values()}
    voting = SplitVotes(splits, image, label, None if is_tidy else settings, name)
    others = [column for column in plain_columns(splits["train"]) if column not in taken | voting.headings]
    parts = _parts(splits, others, settings.split_column, name)
    ballots, left_out = voting.ballots(parts)
    marks = {role: voting.marks(part, ballots.get(role)) for role, part in parts.items()}
    classes = _classes(parts, ballots, marks, label, None if is_tidy else settings, name)
    group = group_column(others, cells, cells(label), settings, name)
    standard = DatasetDict()
    for role, (source, split, rows) in parts.items():
        if role in ballots:
            cast, rows = [ballots[role].get(row, []) for row in range(len(split))], np.array(list(ballots[role]), int)
            votes, voters = list(map(classes.votes, cast)), [[voter for voter, _ in ballot] for ballot in cast]
            labels = np.array([max(own, default=UNLABELLED) for own in votes], np.int64)
        else:
            labels = classes.numbers(split, label, classes.of_label)
        checked = {row: mark for row, mark in marks[role].items() if classes.number(mark.label) != UNLABELLED}
        for row, mark in checked.items():
            if labels[row] == UNLABELLED or classes.names[labels[row]] != mark.label:  # two may have one name
                labels[row] = classes.number(mark.label)
        left_out += [f"row {row} of split '{source}': it has no label" for row in rows[labels[rows] == UNLABELLED]]
        if not len(rows := rows[labels[rows] != UNLABELLED]):
            continue
        columns = {"label": (label, labels)}
        origin = _about(split, label).get(TRUTH)
        if origin and (truth := _truth(split, origin, rows, classes, name)) is not None:
            columns[TRUTH] = origin, truth
        whole = _with_columns(split, image, columns, classes.names, group)
        whole = with_marks(whole, list(map(checked.get, range(len(whole)))), classes.of_label)
        if role in ballots and are_several(cast):
            whole = with_votes(whole, votes, voters)
        elif is_tidy and VOTES in split.features:
            whole = with_votes(whole, values_of(split, VOTES), values_of(split, VOTERS))
        standard[role] = whole if len(rows) == len(whole) else whole.select(rows)
        if (
            role == "train"
            and role not in ballots
            and (empty := np.setdiff1d(np.arange(len(classes.names)), labels[rows])).size
        ):
            unused = listed(classes.names[number] for number in empty)
            logging.getLogger("lnlbench").warning(f"No training sample of {name} is labelled {unused}.")
    if "train" not in standard:
        raise LnlbenchError(f"No training sample of {name} has a label in column '{label}'.")
    return standard, left_out


def _about(split: Any, label: str) -> dict[str, str]:
    return about_the_label([column for column in plain_columns(split) if column != label], label)


def _parts(splits: dict[str, Any], others: list[str], asked: str | None, name: object) -> dict[str, Part]:
    """A lone split is divided by its column of splits, if it has one."""
    whole = {role: (role, split, np.arange(len(split))) for role, split in splits.items()}
    train = splits["train"]
    if len(splits) > 1 and not asked:
        return whole
    columns = {column: texts(train, column) for column in others}
    if not (heading := split_column(columns, asked, name)):
        return whole
    divided = rows_by_split(heading, columns[heading], partial(row_of, name))
    if twice := [role for role in divided if role != "train" and role in whole]:
        raise UsageError(f"{name} has a {twice[0]} split already, and column '{heading}' names another.")
    if "train" not in divided:
        raise LnlbenchError(f"Column '{heading}' of {name} names no training rows, only {listed(divided)}.")
    return whole | {role: ("train", train, np.array(rows)) for role, rows in divided.items()}


def _classes(
    parts: dict[str, Part],
    ballots: dict[str, dict[int, Ballot]],
    marks: dict[str, dict[int, Mark]],
    column: str,
    settings: Any,
    name: object,
) -> _Classes:
    train = parts["train"][1]
    if column not in plain_columns(train) and "train" not in ballots:
        raise UsageError(
            f"Column '{column}' of {name} must hold one label for each sample, as a name or a number. "
            "Name another with dataset.label_column=."
        )
    declared = class_names_of(train.features).get(column)
    given = {
        role: np.array(texts(split, column), object)[rows[~np.isin(rows, list(marks[role]))]].tolist()
        for role, (_, split, rows) in parts.items()
    }
    given |= {role: [label for ballot in own.values() for _, label in ballot] for role, own in ballots.items()}
    given = {role: [*labels, *(mark.label for mark in marks[role].values())] for role, labels in given.items()}
    if ("train" in ballots or marks["train"]) and not set(given["train"]) <= {"", *(declared or ())}:
        declared = None
    trained: Sequence[str] = declared or given["train"]
    if OPEN_SET_MARK not in trained:  # how the Hub's test splits hide their labels
        given = {role: [text for text in labels if text != OPEN_SET_MARK] for role, labels in given.items()}
    every = [*(declared or ()), *(text for labels in given.values() for text in labels)]
    of_label = classes_of(every, settings, name) if settings else {text: text or None for text in every}
    found = [class_name for text in trained if (class_name := of_label[text]) is not None]
    is_kept = bool(declared) and len(found) == len(trained) and len(set(found)) == len(set(trained))
    names = found if is_kept else list(dict.fromkeys(found)) if declared else in_class_order(found)
    check_classes(names, {role: filter(None, map(of_label.get, labels)) for role, labels in given.items()}, name)
    return _Classes(names, of_label, declared if is_kept else None)


def _truth(split: Any, column: str, rows: np.ndarray, classes: _Classes, name: object) -> np.ndarray | None:
    from datasets import ClassLabel

    values = values_of(split, column)
    if all(values[row] is None for row in rows):
        return None
    if (blank := next((row for row in rows if values[row] is None), None)) is not None:
        raise LnlbenchError(f"{row_of(name, blank)}: there is no {TRUTH}. Fill it in, or delete the column.")
    feature = split.features[column]
    if classes.declared and not isinstance(feature, ClassLabel) and "int" in feature.dtype:
        return np.array([OPEN_SET if value is None else value for value in values], np.int64)
    written = texts(split, column)
    unnamed = OPEN_SET_MARK if isinstance(feature, ClassLabel) else ""
    class_of = true_classes((written[row] or unnamed for row in rows), classes.of_label, name)
    return classes.numbers(split, column, class_of)


def _with_columns(
    split: Any, image: str, columns: dict[str, tuple[str, np.ndarray]], names: list[str], group: str | None
) -> Any:
    """`columns` gives each new column's origin and values."""
    from datasets import ClassLabel

    # A column that is right already stays: adding one to a shuffled split copies all its images.
    kept = {
        origin: column
        for column, (origin, values) in columns.items()
        if getattr(split.features[origin], "names", names if column == TRUTH else None) == names
        and np.array_equal(values_of(split, origin), values)
    }
    paths = ["path"] if getattr(split.features.get("path"), "dtype", None) == "string" and "path" not in kept else []
    if group and group in split.features and group not in paths:
        kept[group] = GROUP
    split = split.with_format(None).select_columns([image, *kept, *paths]).rename_columns({image: "image", **kept})
    if group in paths:
        split = split.add_column(GROUP, texts(split, "path"))
    for column, (_, values) in columns.items():
        if column not in kept.values():
            split = split.add_column(column, values, feature=ClassLabel(names=names))
    return split
