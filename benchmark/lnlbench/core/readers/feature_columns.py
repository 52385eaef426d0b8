"""Which columns of a table are features, and whether each holds numbers or categories."""

import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from lnlbench.core.contracts.vectors import FeatureColumn
from lnlbench.core.errors import LnlbenchError
from lnlbench.core.readers.cells import FEWEST_ROWS_TO_JUDGE, Cells, categories_in, decimal_mark, numbers_in, readings
from lnlbench.core.readers.roles import is_id, is_index
from lnlbench.core.readers.vector_checks import row_of
from lnlbench.toolkit.wording import listed

MOST_CATEGORIES = 256
FEW_VALUES = 10
"""A column with no more different values may hold categories, however short it is."""
MOST_WORDS_IN_A_CATEGORY = 6
ROWS_COMPARED, MOST_AGREEMENT = 5000, 0.6

_is_date = re.compile(r"\d{4}([-/.])\d\d?\1\d\d?([ t].*)?|\d\d?([-/.])\d\d?\3(\d\d){1,2}( .*)?").fullmatch


class _Doubt(Exception):
    """The column has no reading that is plainly right."""


def feature_columns(
    table: Mapping[str, Cells], categorical: Sequence[str], labels: Cells | None, place: object
) -> tuple[FeatureColumn, ...]:
    """`table` has the columns that have no other role. Ids are left out: their order often gives the label away."""
    mark, classes = decimal_mark(table.values()), None if labels is None else categories_in(labels)
    found, left_out, doubts = [], [], {}
    for name, cells in table.items():
        try:
            column = _categorical(name, cells) if name in categorical else _column(name, cells, classes, mark, place)
        except _Doubt as doubt:
            doubts[name] = str(doubt)
            continue
        if column and column.width:
            found.append(column)
        elif not is_index(name):
            left_out.append(name)
    _refuse(doubts, place)
    if not found:
        raise LnlbenchError(f"{place} has neither a column of vectors nor a column of features.")
    if left_out:
        logging.getLogger("lnlbench").warning(f"Not used as features, being ids or empty: {listed(left_out)}.")
    return tuple(found)


def refuse_former_labels(table: Mapping[str, Cells], labels: Cells, place: object) -> None:
    """Where the labels come from another file, the table may still have those that they correct."""
    step = 1 + len(labels) // ROWS_COMPARED
    classes, doubts = np.array(categories_in(labels[::step]), object), {}
    for name in sorted(table):
        values = np.array(categories_in(table[name][::step]), object)
        if np.mean([np.mean(values[classes == label] == label) for label in set(classes)]) > MOST_AGREEMENT:
            doubts[name] = "agrees with most labels, so it may be an earlier version of them."
    _refuse(doubts, place)


def _refuse(doubts: Mapping[str, str], place: object) -> None:
    if doubts:
        lines, names = "".join(f"\n  {name!r} {doubt}" for name, doubt in doubts.items()), ",".join(doubts)
        raise LnlbenchError(
            f"{place} has columns that cannot be features as they are:{lines}\nLeave them out by adding them to "
            "dataset.ignore_columns=, or take their values for categories with dataset.categorical_columns=. "
            f"Each takes a list, such as [{names.replace(' ', '_')}]."
        )


def _column(
    name: str, cells: Cells, classes: list[str] | None, mark: str | None, place: object
) -> FeatureColumn | None:
    is_label = classes is not None and _repeats_the_label(cells, classes)
    if is_index(name):
        return None
    if is_id(name):
        values = list(filter(None, categories_in(cells)))
        return None if is_label or 2 * len(set(values)) > len(values) else _categorical(name, cells)
    if is_label:
        raise _Doubt("has one value for each class, so it may be the label under another name.")
    numbers, strays = numbers_in(cells, mark)
    if words := [row for row in strays if not readings(cells[row])]:
        _check_text(cells, words, place)
        return _categorical(name, cells)
    known = numbers[np.isfinite(numbers)].astype(float)
    if not strays and (np.isnan(numbers).all() or _counts_the_rows(known)):
        return None
    # In float32, the fill is the same whatever type the numbers came in.
    with np.errstate(over="ignore"):
        fill = float(np.median(known.astype(np.float32))) if len(known) else 0.0
    return FeatureColumn(name, None, fill, marks_gaps=len(known) < len(numbers))


def _categorical(name: str, cells: Cells) -> FeatureColumn:
    """A category with one row teaches nothing about others."""
    counts = Counter(categories_in(cells))
    common = sorted((value for value in counts if counts[value] > 1), key=lambda value: (-counts[value], value))
    kept = tuple(sorted(common[:MOST_CATEGORIES]))
    return FeatureColumn(name, kept, has_others=len(kept) < len(counts))


def _check_text(cells: Cells, words: list[int], place: object) -> None:
    """`words` are the rows that hold no number."""
    values, example = list(filter(None, categories_in(cells))), str(cells[words[0]])[:40]
    distinct, texts = set(values), set(categories_in([cells[row] for row in words]))
    if len(distinct - texts) > max(FEW_VALUES, len(texts)):
        raise _Doubt(f"holds numbers, and also {example!r} ({row_of(place, words[0])}). Correct or empty such cells.")
    if all(map(_is_date, texts)):
        raise _Doubt(f"holds dates, such as {example!r}. Make numbers of them, such as the month or an age.")
    is_wordy = np.mean([len(text.split()) for text in texts]) > MOST_WORDS_IN_A_CATEGORY
    if len(distinct) > FEW_VALUES and (is_wordy or 2 * len(distinct) > len(values)):
        raise _Doubt(
            f"holds names or free text, such as {example!r}. "
            "To learn from text, use dataset=csv, or dataset=(texts, labels) in Python."
        )


def _counts_the_rows(numbers: np.ndarray) -> bool:
    spans_the_rows = len(numbers) >= FEWEST_ROWS_TO_JUDGE and np.ptp(numbers) == len(numbers) - 1
    return bool(spans_the_rows and (np.diff(np.sort(numbers)) == 1).all())


def _repeats_the_label(cells: Cells, classes: list[str]) -> bool:
    for rows in (slice(10 * FEWEST_ROWS_TO_JUDGE), slice(None)):  # the first rows clear nearly every column
        pairs = {pair for pair in zip(categories_in(cells[rows]), classes[rows], strict=True) if pair[1]}
        if not len(pairs) == len({value for value, _ in pairs}) == len({label for _, label in pairs}):
            return False
    return sum(map(bool, classes)) >= FEWEST_ROWS_TO_JUDGE and len(pairs) > 1
