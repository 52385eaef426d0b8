"""Vectors from a column that holds them, or from a table with a column for each feature."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from lnlbench.core.contracts.source import DatasetSource
from lnlbench.core.contracts.vectors import FeatureColumn, Vectors
from lnlbench.core.errors import LnlbenchError
from lnlbench.core.readers.cells import Cells, categories_in, decimal_mark, encoded, headings_for, numbers_in
from lnlbench.core.readers.columns import Columns, RowsOfVotes
from lnlbench.core.readers.feature_columns import feature_columns, refuse_former_labels
from lnlbench.core.readers.roles import (
    ABOUT_THE_LABEL,
    ARRAY_LABELS,
    HEADINGS,
    MARK_ROLES,
    UNNAMED,
    asked_for,
    is_id,
    is_index,
    label_column,
)
from lnlbench.core.readers.vector_checks import check_width, part_of, row_of, vector_table
from lnlbench.core.sources.label_files import with_labels
from lnlbench.toolkit.labelled_vectors import labelled_vectors
from lnlbench.toolkit.wording import listed

Known = Sequence[FeatureColumn]
"""The columns that a model was trained on. Empty if there is no model yet, or it was given bare vectors."""


def read_labelled(source: DatasetSource, stored: Columns, labels: Columns | None = None) -> Any:
    """The splits of a source with the settings of `dataset=embeddings`, which gets its vectors and what is left out.

    `labels` are the columns of another file.
    """
    settings, known = source.settings, source.feature_columns
    ignored = [
        (labels and labels.find([name])) or asked_for("dataset.ignore_columns", name, stored.readers, stored.place)
        for name in settings.ignore_columns
    ]
    stored, labels = stored.without(ignored), labels and labels.without(ignored)
    usual = [name for name in ARRAY_LABELS if labels or name != UNNAMED]
    labelled, asked = (labels or stored).with_votes(usual, settings)
    stored, labels = (stored, labelled) if labels else (labelled, None)
    is_table = _has_feature_columns(stored, settings.features_column, known)
    label = label_column(labelled.readers, asked, is_table and not labels, labelled.place)
    if is_table:
        count = max((len(read()) for read in islice(stored.readers.values(), 1)), default=0)
    else:
        remedy = "Name the vectors with dataset.features_column=."
        count = len(vectors := stored.vectors(stored.vector_column(settings.features_column, remedy)))
    if not count:
        raise LnlbenchError(f"{stored.place} has no row below its header.")
    beside = with_labels(stored, labels, label, count, settings) if labels else stored
    contents = None if is_table else lambda: Vectors.of(vectors).keys.tolist()
    splits, source.left_out = labelled_vectors(count, beside, settings, label, contents)
    found = _of_table(stored, beside, label, splits, settings, known) if is_table else (vectors, ())
    source.vectors, source.feature_columns = found
    return splits


def _of_table(
    stored: Columns, beside: Columns, label: str, splits: Any, settings: Any, known: Known
) -> tuple[np.ndarray, tuple[FeatureColumn, ...]]:
    count = len(labels := beside.cells(label))
    # A row without a label may hold units or totals, so it is not read.
    rows = np.sort(np.concatenate([split.with_format("numpy")[:]["image"] for split in splits.values()])).tolist()
    place = part_of(stored.place, rows)
    voting = beside.rows_of_votes(settings, None)
    if known:
        table = {name: _some(cells, rows) for name, cells in _cells_for(known, stored).items()}
        columns = tuple(known)
    else:
        word = "dataset.categorical_columns"
        asked = [asked_for(word, name, stored.readers, stored.place) for name in settings.categorical_columns]
        roles = "label", *ABOUT_THE_LABEL, *beside.roles(label, settings, count, voting).values()
        taken = {stored.find([name]) for name in roles} - set(asked) | {stored.find([name]) for name in MARK_ROLES}
        table = {name: _some(stored.cells(name), rows) for name in stored.without(taken).readers}
        categorical = [*asked, *stored.categorical, *stored.class_names]
        if beside is not stored:
            refuse_former_labels({name: table[name] for name in table.keys() - set(asked)}, _some(labels, rows), place)
        columns = feature_columns(table, categorical, _some(labels, rows), place)
    if voting:
        _refuse_columns_of_votes(stored, columns, voting)
    check_width(width := sum(column.width for column in columns), place)
    vectors = np.zeros((count, width), np.float32)
    vectors[rows] = encoded(columns, table, partial(row_of, place))
    return vectors, columns


def _refuse_columns_of_votes(features: Columns, columns: Known, voting: RowsOfVotes) -> None:
    """Such as the time that each vote took."""
    cells = {name: np.array(categories_in(own)) for name, own in _cells_for(columns, features).items()}
    if varying := [name for name, own in cells.items() if (own != own[voting.first]).any()]:
        raise LnlbenchError(
            f"{features.place} has a row for each vote of {voting.annotator!r}, but the rows of one {voting.sample!r} "
            f"differ in {listed(varying)}. Add those to dataset.ignore_columns= if they are about the votes, or add "
            "dataset.annotator_column=none if each row is a sample."
        )


def read_unlabelled(stored: Columns, asked: str | None, known: Known) -> np.ndarray:
    """For a model that knows no names, a table's features count in their order."""
    asked = asked and stored.find([asked])
    if not _has_feature_columns(stored, asked, known):
        return stored.vectors(stored.vector_column(asked, "Name the vectors 'features'."))
    if known:
        return as_known(stored, known)
    others = stored.without(stored.find([heading]) for heading in ("label", *ABOUT_THE_LABEL, "split", *HEADINGS["id"]))
    table = {name: stored.cells(name) for name in others.readers if not (is_index(name) or is_id(name))}
    if not table:
        raise LnlbenchError(f"{stored.place} has neither a column of vectors nor a column of features.")
    mark = decimal_mark(table.values())
    return vector_table(np.column_stack([numbers_in(cells, mark)[0] for cells in table.values()]), stored.place)


def as_known(stored: Columns, known: Known) -> np.ndarray:
    return encoded(known, _cells_for(known, stored), stored.row)


def _cells_for(known: Known, stored: Columns) -> dict[str, Cells]:
    return {name: stored.cells(heading) for name, heading in headings_for(known, stored.readers, stored.place).items()}


def _some(cells: Cells, rows: list[int]) -> Cells:
    if len(rows) == len(cells):
        return cells
    return [cells[row] for row in rows] if isinstance(cells, list) else cells[rows]


def _has_feature_columns(stored: Columns, asked: str | None, known: Known) -> bool:
    is_as_known = any(stored.find([column.name]) for column in known)
    return stored.is_table and not asked and (is_as_known or not stored.nested)
