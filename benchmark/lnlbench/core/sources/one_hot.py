"""Tables that can give a row several classes, such as those with a column of ones and zeros for each class."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

from lnlbench.core.errors import LnlbenchError
from lnlbench.core.readers.marks import Mark, marks_in
from lnlbench.core.readers.roles import HEADINGS, MARK_ROLES
from lnlbench.core.readers.sheets import Table
from lnlbench.toolkit.class_names import LabelSettings, as_whole
from lnlbench.toolkit.split_names import FLAGS, qualifier, split_named
from lnlbench.toolkit.tables import read_table
from lnlbench.toolkit.wording import MOST_NAMED, listed

ROBOFLOW_TABLE = "_classes.csv"


def with_one_hot_labels(table: Table, settings: LabelSettings, are_all_classes: bool) -> Table | None:
    """None unless two or more of its other columns stand for classes. Those mark most rows, as other flags need not."""
    flags = {heading: _flags(cells) for heading, cells in table.others.items() if heading and not _is_split(heading)}
    most_strays = len(table) if are_all_classes else min(len(table) // 3, 1 + len(table) // 20)
    marks = {
        heading: cells
        for heading, cells in flags.items()
        if cells.count(None) <= most_strays and any(table.others[heading])
    }
    classes = [list(compress(marks, row)) for row in zip(*marks.values(), strict=True)]
    if len(marks) < 2 or not (are_all_classes or 2 * sum(map(bool, classes)) > len(classes)):
        return None
    for heading, cells in marks.items():
        if strays := [row for row, flag in enumerate(cells) if flag is None and table.columns["image"][row]]:
            cell = table.others[heading][strays[0]]
            raise LnlbenchError(f"{table.place(strays[0])}: the cell {cell!r} under {heading!r} must be 1 or 0.")
    return with_labels(table.without(marks), classes, settings)


def _flags(cells: list[str]) -> list[bool | None]:
    flag_of = {cell: FLAGS.get((as_whole(cell) or cell).casefold()) for cell in set(cells)}
    return [flag_of[cell] for cell in cells]


def _is_split(heading: str) -> bool:
    """`is_test` is, while `train` may be a class."""
    return bool(split_named(heading)) and qualifier(heading) == {"is"}


def with_labels(table: Table, classes: Sequence[Sequence[str]], settings: LabelSettings) -> Table:
    """From the classes of each row. One without any gets an empty label."""
    several = [row for row, names in enumerate(classes) if len(names) > 1]
    if several and not settings.combinations:
        lines = "".join(
            f"\n  {table.unit} {table.lines[row]} ({table.columns['image'][row]}): {listed(classes[row])}"
            for row in several[:MOST_NAMED]
        )
        raise LnlbenchError(
            f"{table.path} gives several classes to {len(several):,} of its rows, and an image has one class here:"
            f"{lines}\nKeep one class in each, or add dataset.combinations=true to make each combination a class. "
            "If these are no classes, name the column of labels with dataset.label_column=."
        )
    return replace(table, columns=table.columns | {"label": ["+".join(sorted(names)) for names in classes]})


def roboflow_labels(
    root: Path, tables: Sequence[str], settings: LabelSettings
) -> tuple[dict[str, tuple[str, str]], dict[str, Mark]]:
    """The split and label of each image that these tables list, and any marks. All paths are relative to `root`."""
    placed: dict[str, tuple[str, str]] = {}
    marks: dict[str, Mark] = {}
    for name in tables:
        folder = name[: -len(ROBOFLOW_TABLE)]
        if not (split := split_named(Path(folder).name) or ("train" if len(tables) == 1 else None)):
            raise LnlbenchError(f"{root / name} lies in no folder such as train, valid or test. Move it away.")
        read = read_table(root / name, {"image": HEADINGS["image"]}, {role: HEADINGS[role] for role in MARK_ROLES})
        if not (table := with_one_hot_labels(read, settings, True)):
            raise LnlbenchError(f"{root / name} must have rows, and a column for each of two or more classes.")
        for row, (image, label) in enumerate(zip(table.columns["image"], table.columns["label"], strict=True)):
            if image and placed.setdefault(folder + image, (split, label)) != (split, label):
                raise LnlbenchError(f"{table.place(row)}: an earlier row gives {image} another class. Keep one.")
        for row, mark in marks_in(table.columns, table.columns["label"], table.place, settings, False).items():
            if image := table.columns["image"][row]:
                placed[folder + image], marks[folder + image] = (split, mark.label), mark
    return placed, marks
