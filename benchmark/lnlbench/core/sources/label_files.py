"""Joining a file of labels to the vectors that it is about."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from lnlbench.core.errors import LnlbenchError
from lnlbench.core.readers.ballots import OVERRULED, as_columns, cast_labels, gathered
from lnlbench.core.readers.columns import Columns
from lnlbench.core.readers.marks import Mark, by_sample, marks_in
from lnlbench.core.readers.roles import CHECKED_LABEL, about_the_label, annotator_column, is_id, is_index
from lnlbench.core.readers.sheets import heading_key
from lnlbench.core.readers.vector_checks import check_one_for_each, row_of
from lnlbench.toolkit.class_names import as_whole, tidy
from lnlbench.toolkit.split_names import split_named
from lnlbench.toolkit.vector_files import given_columns
from lnlbench.toolkit.votes import VOTES


def with_labels(stored: Columns, labels: Columns, label: str, count: int, settings: object) -> Columns:
    """The columns of both files, with a row for each of the `count` vectors. Those of `labels` go first."""
    others = {name: cells for name in labels.readers if name not in labels.nested and (cells := labels.plain(name))}
    given = {name: cells for name, cells in others.items() if len(cells) == len(labels.one_for_each(label))}
    given[label], left_out = labels.one_for_each(label), [*stored.left_out, *labels.left_out]
    if keys := _keys(stored, labels, [name for name in given if name not in (label, *labels.votes)], count):
        ours, theirs, key = keys
        if not labels.votes and (
            voter := annotator_column(given, labels.texts, lambda: theirs, settings, labels.place)
        ):
            cast = cast_labels(labels.texts(label), settings)
            ballots, overruled = gathered(dict(enumerate(theirs)), labels.texts(voter), cast, {})
            left_out += [f"{labels.row(row)}: {OVERRULED}" for row in overruled]
            ballot_of = {theirs[row]: ballot for row, ballot in ballots.items()}
            columns = as_columns([ballot_of[name] for name in theirs])
            del given[voter], columns["label"]
            if marks := _marks(labels, label, theirs, settings, are_votes=True):
                given.pop(labels.find([CHECKED_LABEL]) or "", None)
                columns[CHECKED_LABEL] = pa.array([marks[name].label if name in marks else None for name in theirs])
            given, rows = given | columns, {theirs[row]: row for row in ballots if theirs[row]}
        else:
            rows = _rows_by_key(theirs, labels.texts(VOTES if labels.votes else label), labels.place)
            marks = _marks(labels, label, theirs, settings, are_votes=False)
        rows |= {name: mark.row for name, mark in marks.items()}
        if rows.keys().isdisjoint(ours):
            raise LnlbenchError(
                f"No id of {labels.place}, such as {theirs[0]!r}, is one of {stored.place}, such as {ours[0]!r}. "
                f"Write them alike, or delete the column {key!r} if the rows are in the same order."
            )
        known, written = set(ours), labels.texts(key)
        left_out += [
            f"{labels.row(row)}: no vector has the id {written[row]!r}"
            for row, name in enumerate(theirs)
            if name not in known
        ]
        order = pa.array(list(map(rows.get, ours)), pa.int64())
        given = {name: cells.take(order) for name, cells in given.items() if name != key}
    check_one_for_each(count, label, len(given[label]), labels.place)
    joined = given_columns(given, str(labels.place))
    _check_splits_agree(stored, joined, label)
    kept = stored.without([*stored.nested, *(stored.find([name]) for name in given)])
    class_names = {name: names for name, names in stored.class_names.items() if name in kept.readers}
    return replace(
        joined,
        readers={**kept.readers, **joined.readers},
        class_names={**class_names, **labels.class_names},
        is_table=stored.is_table,
        left_out=left_out,
    )


def _marks(labels: Columns, label: str, ids: Sequence[str], settings: object, are_votes: bool) -> dict[str, Mark]:
    """Of the rows with one id, a checked one stands for all."""
    columns = {role: labels.texts(heading) for role, heading in about_the_label(labels.readers, label).items()}
    own = [""] * len(ids) if labels.votes else labels.texts(label)
    marks = marks_in(columns, own, labels.row, settings, are_votes)
    return by_sample((mark for mark in marks.values() if ids[mark.row]), ids, labels.row, are_votes)


def _keys(stored: Columns, labels: Columns, others: list[str], count: int) -> tuple[list[str], list[str], str] | None:
    """The ids of the vectors and of the labels, and the heading of those. None if rows go by their position."""
    named = [name for name in others if not is_index(name)]
    shared = ((stored.find([name]), name) for name in named if is_id(name) or heading_key(name).endswith("name"))
    own = stored.id_column()
    # Where both have one, each file's id; then an id that they head alike; then any column that has the vectors' ids.
    both = (own, labels.find([own or "id"]) or labels.id_column())
    for pair in (both, *shared, *((own, name) for name in named)):
        if not (pair[0] and pair[1] in named):
            continue
        key = str(pair[1])
        ours, theirs = _ids(stored.texts(pair[0], count)), _ids(labels.texts(key))
        if 2 * len(set(ours) & set(theirs)) > min(len(ours), len(theirs)):
            return None if ours == theirs else (ours, theirs, key)
    if both[0] and both[1] in named:
        ours, theirs = _ids(stored.texts(both[0], count)), _ids(labels.texts(str(both[1])))
        return None if ours == theirs else (ours, theirs, str(both[1]))
    return _row_numbers(labels, count)


def _row_numbers(labels: Columns, count: int) -> tuple[list[str], list[str], str] | None:
    """An audit and `predict` name a vector without an id by its row."""
    if not (key := labels.find(["index", "row"])):
        return None
    ours, theirs = list(map(str, range(count))), _ids(labels.texts(key))
    if ours == theirs or not set(theirs) <= set(ours):
        return None
    if len(theirs) == count:
        raise LnlbenchError(
            f"Column {key!r} of {labels.place} numbers the rows in another order. If those are the vectors' rows, sort "
            "the file by it. If the labels are in the vectors' order already, delete it."
        )
    return ours, theirs, key


def _ids(cells: list[str]) -> list[str]:
    return [as_whole(name) or name for name in map(tidy, cells)]


def _rows_by_key(ids: list[str], labels: list[str], place: object) -> dict[str, int]:
    rows: dict[str, int] = {}
    for row, name in enumerate(ids):
        if name and labels[first := rows.setdefault(name, row)] != labels[row]:
            raise LnlbenchError(
                f"{row_of(place, row)}: the file has the id {name!r} twice, as {labels[first]!r} and {labels[row]!r}. "
                "Keep one row for each id."
            )
    return rows


def _check_splits_agree(stored: Columns, joined: Columns, label: str) -> None:
    if not ((ours := stored.of_role("split")) and (theirs := joined.of_role("split"))):
        return
    rows = zip(stored.texts(ours, len(labels := joined.texts(label))), joined.texts(theirs), labels, strict=True)
    for row, (first, second, text) in enumerate(rows):
        if text and split_named(first or "train") != split_named(second or "train"):
            raise LnlbenchError(
                f"{stored.row(row)} is in the split {first!r}, and in {second!r} by {joined.place}. "
                "The files disagree: delete the column of splits in one of them."
            )
