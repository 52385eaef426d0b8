from collections.abc import Mapping
from itertools import compress
from pathlib import Path
from typing import Any

from pydantic import Field

from lnlbench.core.errors import LnlbenchError, UsageError
from lnlbench.core.readers.ballots import ballots_in
from lnlbench.core.readers.group_names import GROUP
from lnlbench.core.readers.marks import Mark
from lnlbench.core.readers.roles import HEADINGS, TRUTH, about_the_label, group_column, split_column
from lnlbench.core.readers.settings import TextSettings, VoteSettings
from lnlbench.core.readers.sheets import Table, find, read_sheet
from lnlbench.core.readers.vector_checks import Numbered
from lnlbench.core.sources import text_tables
from lnlbench.core.sources.digest import whole_digest
from lnlbench.core.sources.label_studio import CHOICE, JSON_SUFFIXES, choices_in, read_export
from lnlbench.core.sources.listing import MARK, ListedSettings, ListedSource, Listing
from lnlbench.core.sources.locate import identities, locate
from lnlbench.core.sources.one_hot import ROBOFLOW_TABLE, with_labels, with_one_hot_labels
from lnlbench.core.sources.table_votes import ANNOTATOR, ballots_of, marks_of, with_a_row_for_each_vote, with_annotators
from lnlbench.toolkit.class_names import OPEN_SET_MARK, classes_of, true_classes
from lnlbench.toolkit.split_names import SplitSettings, rows_by_split
from lnlbench.toolkit.tables import Encoding
from lnlbench.toolkit.votes import VOTERS, VOTES


class Csv(ListedSource):
    """Your own texts, or the paths of your images, with their labels in a table or in Label Studio's JSON."""

    class Settings(TextSettings, VoteSettings, SplitSettings, ListedSettings):
        incidental = frozenset({"path", "root", "encoding"})

        root: Path | None = Field(default=None, description="Where relative paths start; none is the table's folder.")
        image_column: str | None = Field(default=None, description="The heading of the paths; none tries usual ones.")
        label_column: str | None = Field(default=None, description="The heading of the labels; none tries usual ones.")
        keep_repeats: bool = Field(default=False, description="Use every row that names a file, whatever its label.")
        encoding: Encoding = "utf-8-sig"

        def listing(self) -> Listing:
            return _listing(_read(self), self)

        def current_digest(self) -> str:
            return whole_digest([self.place]) if self.text_column else super().current_digest()

    revision = 3

    @classmethod
    def implied_settings(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        path = TextSettings.undecided_path(given)
        return (
            {"text_column": text_tables.text_column_in(path, str(given.get("encoding", "utf-8-sig")))} if path else {}
        )

    def load(self) -> Any:
        if not (text := (settings := self.settings).text_column):
            return super().load()
        settings.check_digest(settings.current_digest())
        columns = text_tables.open_table(settings.place, [text], settings.encoding)
        return text_tables.read_labelled(self, columns, text, settings.label_column)


def _read(settings: Csv.Settings) -> Table:
    """With the columns `image` and, unless it is a pool, `label`."""
    if (path := settings.place).is_dir():
        raise UsageError(f"{settings.path} is a folder, not a table. Class folders are read by dataset=folder.")
    image = {"image": (settings.image_column,) if settings.image_column else HEADINGS["image"]}
    label = {"label": (settings.label_column,) if settings.label_column else (*HEADINGS["label"], CHOICE)}
    expected = image if settings.is_pool else image | label
    words = {role: f"{settings.key}.{role}_column" for role in expected} | {"encoding": f"{settings.key}.encoding"}
    if path.suffix.lower() in text_tables.PARQUET_SUFFIXES:
        raise UsageError(
            f"{settings.path}: name its texts with dataset.text_column=. Images in Parquet are read by dataset=hf."
        )
    if path.suffix.lower() in JSON_SUFFIXES:
        table, questions = read_export(path, settings.encoding)
        if len(questions) == 1 and not settings.label_column:
            label = {"label": (questions[0],)}
    else:
        table = read_sheet(path, {}, expected, settings.encoding, words)
    if not find(image["image"], table.header):
        table.require(expected, words, "" if settings.is_pool else " For texts, add dataset.text_column=HEADING.")
    if not table.lines:
        raise LnlbenchError(f"{settings.path} has no row below its header.")
    if settings.is_pool:
        return table.named(image)
    about = {role: (name,) for role, name in about_the_label(table.header, settings.label_column).items()}
    wanted = image | about | ({"split": (settings.split_column,)} if settings.split_column else {})
    others, heading = table.named(wanted), find(label["label"], table.header)
    if ballots := ballots_in(
        others.header, others.others.__getitem__, {}, heading, settings, Numbered(path, table.lines, table.unit)
    ):
        return with_a_row_for_each_vote(others, ballots, heading)
    is_roboflows = path.name.lower() == ROBOFLOW_TABLE
    may_be_one_hot = not settings.label_column and (is_roboflows or not heading)
    if may_be_one_hot and (found := with_one_hot_labels(others, settings, is_roboflows)):
        return found
    table.require(label, words)
    table = table.named(wanted | label)
    return with_labels(table, list(map(choices_in, table.columns["label"])), settings)


def _listing(table: Table, settings: Csv.Settings) -> Listing:
    root = settings.root.expanduser().absolute() if settings.root else table.path.parent
    files, shown = locate(root, [path.replace("\\", "/") for path in table.columns["image"]], table.path, settings.key)
    table = table if settings.is_pool else with_annotators(table, files, settings)
    marks = {} if settings.is_pool else marks_of(table, files, settings)
    class_of = {} if settings.is_pool else _classes(table, marks, settings)
    given = [class_of.get(label) or "" for label in table.columns.get("label", [""] * len(table))]
    checked = {row: name for row, mark in marks.items() if (name := class_of[mark.label])}
    labels = [checked.get(row, label) for row, label in enumerate(given)]
    unused = {row: "it has no label" for row, label in enumerate(labels) if not (label or settings.is_pool)}
    unused |= {row: "it names no image" for row, path in enumerate(shown) if not path}
    rows = [row for row in range(len(table)) if row not in unused]
    splits = _splits(table, rows, settings)
    known: dict[str, Any] = {"file": files, "path": shown, "split": splits, "label": labels}
    if ANNOTATOR in table.columns:
        ballots, unused = ballots_of(table, files, given, splits, unused, checked)
        rows = list(ballots)
        known[VOTERS] = {row: [voter for voter, _ in ballot] for row, ballot in ballots.items()}
        known[VOTES] = {row: [vote for _, vote in ballot] for row, ballot in ballots.items()}
        known["label"] = {row: checked.get(row) or votes[0] for row, votes in known[VOTES].items()}
    elif not settings.keep_repeats:
        unused |= _repeats(table, rows, files, labels, splits)
        rows = [row for row in rows if row not in unused]
    columns = {role: [cells[row] for row in rows] for role, cells in known.items()}
    if checked:
        columns[MARK] = [marks[row] if row in checked else None for row in rows]
    if truth := _true_labels(table, rows, class_of):
        columns[TRUTH] = truth
    if not settings.is_pool and (groups := _groups(table, rows, columns["label"], settings)):
        columns[GROUP] = groups
    left_out = [
        f"{table.path.name}, {table.unit} {table.lines[row]}{shown[row] and f' ({shown[row]})'}: {reason}"
        for row, reason in sorted(unused.items())
    ]
    return Listing(columns, table.left_out + left_out, class_of)


def _classes(table: Table, marks: dict[int, Mark], settings: Csv.Settings) -> dict[str, str | None]:
    """A label that a check replaced is no class for that, but a vote is."""
    are_votes = ANNOTATOR in table.columns
    counts = [bool(path) and (are_votes or row not in marks) for row, path in enumerate(table.columns["image"])]
    labels = [*compress(table.columns["label"], counts), *(mark.label for mark in marks.values())]
    return classes_of(labels, settings, table.path)


def _splits(table: Table, rows: list[int], settings: Csv.Settings) -> dict[int, str]:
    candidates = {str(settings.split_column): table.columns["split"]} if "split" in table.columns else table.others
    columns = {heading: [cells[row] for row in rows] for heading, cells in candidates.items()}
    if settings.is_pool or not (heading := split_column(columns, settings.split_column, table.path)):
        return dict.fromkeys(rows, "train")
    divided = rows_by_split(heading, columns[heading], lambda number: table.place(rows[number]))
    return {rows[number]: split for split, numbers in divided.items() for number in numbers}


def _groups(table: Table, rows: list[int], labels: list[str], settings: Csv.Settings) -> list[str]:
    def cells(heading: str) -> list[str]:
        return [table.others[heading][row] for row in rows]

    heading = group_column(table.others, cells, labels, settings, table.path)
    return cells(heading) if heading else []


def _repeats(
    table: Table, rows: list[int], files: list[str], labels: list[str], splits: dict[int, str]
) -> dict[int, str]:
    """The rows that say again what an earlier one said. A file in two splits is left to the search for copies."""
    first_of_file: dict[str, int] = {}
    first_in_split: dict[tuple[str, str], int] = {}
    repeats = {}
    for row, file in zip(rows, identities(files[row] for row in rows), strict=True):
        if labels[first := first_of_file.setdefault(file, row)] != labels[row]:
            raise LnlbenchError(
                f"{table.path} gives one file two labels: {table.columns['image'][first]} is {labels[first]!r} on "
                f"{table.unit} {table.lines[first]} and {labels[row]!r} on {table.unit} {table.lines[row]}. "
                "Keep one row for each file, or add dataset.keep_repeats=true to use every row. "
                "If each row is a vote, say who cast it with dataset.annotator_column=."
            )
        if (first := first_in_split.setdefault((file, splits[row]), row)) != row:
            repeats[row] = "it repeats an earlier row"
    return repeats


def _true_labels(table: Table, rows: list[int], classes: dict[str, str | None]) -> list[str]:
    cells = table.columns.get(TRUTH)
    if not cells or not any(cells[row] for row in rows):
        return []
    if blank := [row for row in rows if not cells[row]]:
        others = f", nor in {len(blank) - 1:,} more rows" if len(blank) > 1 else ""
        raise LnlbenchError(
            f"{table.place(blank[0])}: there is no true_label in this row{others}. Fill it in, or delete the column."
        )
    class_of = true_classes((cells[row] for row in rows), classes, table.path)
    return [class_of[cells[row]] or OPEN_SET_MARK for row in rows]
