"""The votes in a table of images. Whatever their layout, they are read with a row for each."""

from collections.abc import Container
from dataclasses import replace

from lnlbench.core.readers.ballots import OVERRULED, Ballot, Ballots, gathered
from lnlbench.core.readers.marks import Mark, by_sample, checked_rows, marks_in
from lnlbench.core.readers.roles import CHECKED_LABEL, annotator_column
from lnlbench.core.readers.sheets import Table
from lnlbench.core.sources.locate import identities

ANNOTATOR, WITHOUT_VOTES = "annotator", "without votes"


def with_a_row_for_each_vote(table: Table, ballots: Ballots, label: str | None) -> Table:
    """A row without votes keeps its `label`, if there is such a column, as a test row may have."""
    labels = table.others[label] if label and label not in ballots.headings else [""] * len(table)
    if checked := checked_rows(table.columns, table.place):  # their labels are no votes
        stated = table.columns.get(CHECKED_LABEL) or [""] * len(table)
        stated = [cell or label for cell, label in zip(stated, labels, strict=True)]
        table = replace(table, columns=table.columns | {CHECKED_LABEL: stated})
        labels = ["" if row in checked else label for row, label in enumerate(labels)]
    cast = [(row, *vote) for row, ballot in enumerate(ballots.rows) for vote in ballot or [("", labels[row])]]
    rows, voters, votes = map(list, zip(*cast, strict=True))
    table = table.without([*ballots.headings, label or ""])
    columns = {role: [cells[row] for row in rows] for role, cells in table.columns.items()}
    columns[WITHOUT_VOTES] = ["" if ballots.rows[row] else "yes" for row in rows]
    return replace(
        table,
        cells=[[cells[row] for row in rows] for cells in table.cells],
        lines=[table.lines[row] for row in rows],
        columns=columns | {"label": votes, ANNOTATOR: voters},
    )


def with_annotators(table: Table, files: list[str], settings: object) -> Table:
    """With the column `ANNOTATOR`, if it has a row for each vote."""
    others, place = table.others, table.path
    if ANNOTATOR in table.columns:
        return table
    if not (heading := annotator_column(others, others.__getitem__, lambda: list(identities(files)), settings, place)):
        return table
    return replace(table.without([heading]), columns=table.columns | {ANNOTATOR: others[heading]})


def marks_of(table: Table, files: list[str], settings: object) -> dict[int, Mark]:
    """Under every row of a checked image, unless each row is to be a sample."""
    are_votes = ANNOTATOR in table.columns
    labels = [""] * len(table) if WITHOUT_VOTES in table.columns else table.columns["label"]
    marks = marks_in(table.columns, labels, table.place, settings, are_votes)
    marks = {row: mark for row, mark in marks.items() if table.columns["image"][row]}
    if not marks or (getattr(settings, "keep_repeats", False) and not are_votes):
        return marks
    found = by_sample(marks.values(), images := list(identities(files)), table.place, are_votes)
    return {row: found[image] for row, image in enumerate(images) if image in found}


def ballots_of(
    table: Table,
    files: list[str],
    labels: list[str],
    splits: dict[int, str],
    unused: dict[int, str],
    checked: Container[int],
) -> tuple[dict[int, Ballot], dict[int, str]]:
    """Each image's under one of its rows, and the rows that are left out. `splits` lacks the `unused` ones."""
    has_no_votes = table.columns.get(WITHOUT_VOTES) or [""] * len(table)
    voted = {split for row, split in splits.items() if not has_no_votes[row]}
    unvoted = (row for row, split in splits.items() if has_no_votes[row] and split in voted and row not in checked)
    unused = unused | dict.fromkeys(unvoted, "it has no vote")
    images = list(identities(files))
    samples = {row: images[row] for row in splits if row not in unused}
    ballots, overruled = gathered(samples, table.columns[ANNOTATOR], labels, splits)
    # An annotator who skipped an image is no loss if another voted on it.
    kept = set(samples.values())
    unused = {row: reason for row, reason in unused.items() if images[row] not in kept}
    return ballots, unused | dict.fromkeys(overruled, OVERRULED)
