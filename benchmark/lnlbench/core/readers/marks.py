"""The rows of a user's table that are marked as checked."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from uuid import uuid4

from lnlbench.core.contracts.checks import UNKNOWN
from lnlbench.core.errors import LnlbenchError
from lnlbench.core.readers.cells import GAPS
from lnlbench.core.readers.roles import CHECKED_AS, CHECKED_LABEL, IS_CHECKED, LABEL_BEFORE, RANDOM, SUSPECT
from lnlbench.toolkit.class_names import NO_LABEL, as_whole, tidy

YES = frozenset({"true", "t", "yes", "y", "1", "x", "checked", "✓", "✔", "☑", "✅", "wahr", "vrai", "verdadero"})
NO = frozenset({"false", "f", "no", "n", "0", "unchecked", "☐", "falsch", "faux", "falso"})
"""Both have the words in which a German, French or Spanish spreadsheet saves true and false."""

PlaceOf = Callable[[int], str]


class Mark(NamedTuple):
    """Its labels are as they were written, and empty if they were not."""

    row: int
    checked_as: str
    label: str
    before: str


def checked_rows(columns: Mapping[str, Sequence[str]], place_of: PlaceOf) -> dict[int, str]:
    """How each was checked. `columns` has cells under their roles, and may lack any."""
    flags, ways, found = columns.get(IS_CHECKED, ()), columns.get(CHECKED_AS), {}
    word_of = {cell: _word(cell) for cell in {"", *flags, *(ways or ())}}
    for row, cell in enumerate(flags):
        if not (word := word_of[cell]) or word in NO:
            continue
        if word not in YES:
            raise LnlbenchError(
                f"{place_of(row)}: {IS_CHECKED} is {cell[:40]!r}. Write true, yes, x or 1 if the label has been "
                "checked, and otherwise false, no, 0 or nothing."
            )
        found[row] = word_of[ways[row] if ways else ""] or RANDOM
        if found[row] not in (RANDOM, SUSPECT):
            raise LnlbenchError(
                f"{place_of(row)}: {CHECKED_AS} is {found[row][:40]!r}. Write {SUSPECT} if the row was checked "
                f"because it looked wrong, and otherwise {RANDOM} or nothing."
            )
    return found


def _word(cell: str) -> str:
    word = tidy(cell).casefold().removesuffix("\ufe0f")  # which follows a tick that is drawn as an emoji
    return "" if word in GAPS else as_whole(word) or word


def marks_in(
    columns: Mapping[str, Sequence[str]], labels: Sequence[str], place_of: PlaceOf, settings: object, are_votes: bool
) -> dict[int, Mark]:
    """Under their rows. A row's own label is the checked one, unless `checked_label` has another."""
    gaps = () if getattr(settings, "na_is_class", None) else NO_LABEL

    def written(cells: Sequence[str] | None, row: int) -> str:
        return cells[row] if cells and (name := tidy(cells[row])) and name not in gaps else ""

    if IS_CHECKED not in columns:
        for row in (row for row in range(len(labels)) if written(columns.get(CHECKED_LABEL), row)):
            raise LnlbenchError(f"{place_of(row)} has a {CHECKED_LABEL}. Mark such rows in a column {IS_CHECKED}.")
    # Beside such a column alone, all labels stand as they were given, and its gaps confirm them.
    are_as_given = CHECKED_LABEL in columns and LABEL_BEFORE not in columns
    marks = {}
    for row, checked_as in checked_rows(columns, place_of).items():
        own, stated = written(labels, row), written(columns.get(CHECKED_LABEL), row)
        before = written(columns.get(LABEL_BEFORE), row) or (own if (stated or are_as_given) and not are_votes else "")
        marks[row] = Mark(row, checked_as, stated or own, before)
    return marks


def by_sample(
    marks: Iterable[Mark], samples: Sequence[Hashable], place_of: PlaceOf, are_votes: bool
) -> dict[Any, Mark]:
    """One for each sample, where several rows may be about one. `samples` has what those share."""
    found: dict[Hashable, Mark] = {}
    for mark in sorted(marks, key=lambda mark: (not mark.label, mark.checked_as != SUSPECT, not mark.before)):
        first = found.setdefault(samples[mark.row], mark)
        if are_votes and not first.label:
            raise LnlbenchError(
                f"{place_of(mark.row)} is marked as checked, but has no label besides any votes. "
                f"Write the checked one in a column {CHECKED_LABEL}."
            )
        if mark.label and _word(mark.label) != _word(first.label):
            raise LnlbenchError(
                f"{place_of(mark.row)} is checked as {mark.label!r}, and another row of its sample as {first.label!r}. "
                f"Mark only the row with the right label, or write that label in a column {CHECKED_LABEL}."
            )
    return found


def classes_before(labels: Sequence[str], number_of: Mapping[str, int]) -> list[int]:
    """The class of each label from before a check, or -1 if there is no such class any more."""
    known = {key(label): number for key in (_word, tidy) for label, number in number_of.items()} | {"": UNKNOWN}
    found = {label: known.get(tidy(label), known.get(_word(label), UNKNOWN)) for label in set(labels)}
    return [found[label] for label in labels]


def with_marks(dataset: Any, marks: Sequence[Mark | None], class_of: Mapping[str, str | None]) -> Any:
    """A source's split with the columns of its checks, if any row has a mark. `class_of` is from `classes_of`."""
    if not any(marks):
        return dataset
    number_of = {name: number for number, name in enumerate(dataset.features["label"].names)}
    number_of |= {label: number_of[name] for label, name in class_of.items() if name in number_of}
    columns = {
        IS_CHECKED: [mark is not None for mark in marks],
        CHECKED_AS: [mark.checked_as if mark else "" for mark in marks],
        LABEL_BEFORE: classes_before([mark.before if mark else "" for mark in marks], number_of),
    }
    for name, cells in columns.items():
        dataset = dataset.add_column(name, cells, new_fingerprint=uuid4().hex)
    return dataset
