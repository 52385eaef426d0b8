"""The named columns of a file or of arrays at hand. Only those that are asked for are read."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from lnlbench.core.errors import LnlbenchError
from lnlbench.core.readers.ballots import Ballots, array_ballots, as_columns, ballots_in
from lnlbench.core.readers.cells import Cells, cells_of
from lnlbench.core.readers.roles import (
    CHECKED_LABEL,
    HEADINGS,
    MOST_SPLIT_VALUES,
    about_the_label,
    annotator_column,
    asked_for,
    group_column,
    is_id,
    sample_column,
    split_column,
)
from lnlbench.core.readers.sheets import find, heading_key
from lnlbench.core.readers.vector_checks import check_one_for_each, row_of, vector_table
from lnlbench.core.readers.vector_text import is_vector, vectors_of_text
from lnlbench.toolkit.votes import VOTERS, VOTES
from lnlbench.toolkit.wording import listed


class RowsOfVotes(NamedTuple):
    """Of a table with a row for each vote."""

    annotator: str
    sample: str | None
    """The column that names the samples."""
    first: np.ndarray
    """For each row, the first one of its sample."""


@dataclass(frozen=True)
class Columns:
    place: object
    """For messages."""
    readers: Mapping[str, Callable[[], Any]]
    nested: Sequence[str] = ()
    """Those that hold several values in each row."""
    class_names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For a column of class numbers that comes with their names."""
    is_table: bool = False
    """Whether its other columns may be features."""
    categorical: Sequence[str] = ()
    """Those whose type says that they hold categories."""
    left_out: Sequence[str] = ()
    """What the file has besides its rows, as "name: reason"."""

    def find(self, headings: Sequence[str]) -> str | None:
        """The first of these that is there, in whatever case and spacing."""
        return find(headings, self.readers)

    def of_role(self, role: str) -> str | None:
        """The column with a usual heading for "image", "vectors", "label", "true_label", "id", "index" or "split"."""
        return self.find(HEADINGS[role])

    def row(self, row: int) -> str:
        """For messages."""
        return row_of(self.place, row)

    def require(self, headings: Sequence[str], remedy: str) -> str:
        if (name := self.find(headings)) is None:
            raise LnlbenchError(f"{self.place} has no '{headings[0]}', only {listed(self.readers)}. {remedy}")
        return name

    def without(self, names: Iterable[str | None]) -> Self:
        gone = set(names)
        readers = {name: read for name, read in self.readers.items() if name not in gone}
        return replace(self, readers=readers, nested=[name for name in self.nested if name not in gone])

    def vector_column(self, asked: str | None, remedy: str) -> str:
        """Unless one is asked for, the only nested column, or else the one that has a usual name."""
        if not asked and len(self.nested) == 1 and not self.find(["features"]):
            return self.nested[0]
        return self.require([asked] if asked else HEADINGS["vectors"], remedy)

    def id_column(self) -> str | None:
        """In a table, one such as `PassengerId` serves too if no two rows share a value."""
        ids = (name for name in self.readers if self.is_table and is_id(name) and name not in self.nested)
        distinct = (name for name in ids if len(compute.unique(cells := self.plain(name))) == len(cells))
        return self.of_role("id") or next(distinct, None)

    def with_votes(self, usual: Sequence[str], settings: Any) -> tuple[Self, str | None]:
        """If each row has all the votes on its sample, with `as_columns` of them. Labels have a `usual` heading.

        Also gives the column of labels if that is settled, by the votes or by `dataset.label_column`.
        """
        asked = getattr(settings, "label_column", None)
        label = self.find([asked] if asked else usual)
        found = ballots_in(self.readers, self._values, self.class_names, label, settings, self.place)
        if label and not (found or self.is_table) and (rows := array_ballots(self._values(label), self.place)):
            found = Ballots([label], rows)
        if not found:
            return self, asked
        others = self.without(found.headings)
        readers = readers_of(as_columns(found.rows)) | dict(others.readers)
        if label := others.find([asked or "label"]):
            readers = {name: read for name, read in readers.items() if name != "label" or name in others.readers}
        elif not others.find([CHECKED_LABEL]):  # so that the stand-in is not taken for a checked label
            readers |= readers_of({CHECKED_LABEL: pa.nulls(len(found.rows), pa.string())})
        class_names = {name: names for name, names in self.class_names.items() if name in others.readers}
        return replace(others, readers=readers, class_names=class_names), label or "label"

    def _values(self, name: str) -> Any:
        return self.readers[name]()

    @property
    def votes(self) -> list[str]:
        """The columns of `with_votes`."""
        cells = (self._values(name) if name in self.readers else None for name in (VOTES, VOTERS))
        return [VOTES, VOTERS] * all(isinstance(column, pa.ListArray) for column in cells)

    def rows_of_votes(self, settings: Any, contents: Callable[[], Sequence[Hashable]] | None) -> RowsOfVotes | None:
        """If there is a row for each vote. Those of one sample share its id, if it has one, and their `contents`."""
        plain = self.without(self.nested).readers
        sample = cache(lambda: sample_column(plain, self.texts))

        @cache
        def keys() -> list[Hashable]:
            known = [*([self.texts(name)] if (name := sample()) else []), *([contents()] if contents else [])]
            return list(zip(*known, strict=True)) or list(range(len(self._values(next(iter(plain))))))

        if self.votes or not (annotator := annotator_column(plain, self.texts, keys, settings, self.place)):
            return None
        first: dict[Hashable, int] = {}
        rows = np.array([first.setdefault(key, row) for row, key in enumerate(keys())])
        names_each = (name := sample()) and len(set(self.texts(name))) == len(first)
        return RowsOfVotes(annotator, name if names_each else None, rows)

    def roles(self, label: str, settings: Any, count: int, voting: RowsOfVotes | None = None) -> dict[str, str]:
        """The columns that say something about each vector, under the headings that `labelled_splits` knows them by."""
        about = about_the_label(self.readers, label) | {name: name for name in self.votes}
        about |= {voting.annotator: voting.annotator} if voting else {}
        path = (voting and voting.sample) or self.without(self.votes).id_column()
        others = self.without([label, *about.values(), *self.nested])
        if asked := settings.split_column:
            split: str | None = asked_for("dataset.split_column", asked, self.readers, self.place)
        else:
            split = self.of_role("split") or split_column(others.without([path])._few_valued(count), None, self.place)
        texts = partial(self.texts, count=count)
        group = group_column(others.readers, texts, texts(label), settings, self.place)
        beside = {name: name for name in (split, group) if name}
        return {"label": label, **about} | ({"path": path} if path else {}) | beside

    def _few_valued(self, count: int) -> dict[str, list[str]]:
        """The first rows rule out most columns of a wide table."""
        return {
            name: self.texts(name)
            for name in self.readers
            if (cells := self.plain(name)) is not None
            and len(cells) == count
            and all(len(compute.unique(part)) <= MOST_SPLIT_VALUES for part in (cells[:100], cells))
        }

    def vectors(self, name: str) -> np.ndarray:
        given = self.readers[name]()
        is_text = self.is_table and isinstance(_first(given), str)
        return vectors_of_text(self.texts(name), self.place) if is_text else vector_table(given, self.place)

    def plain(self, name: str) -> Any:
        """A column as an Arrow array of numbers or text. None if the values are no single column."""
        values = self.readers[name]()
        if isinstance(values, pa.ChunkedArray | pa.Array):
            return values.cast(values.type.value_type) if pa.types.is_dictionary(values.type) else values
        values = values.cpu() if hasattr(values, "cpu") else values
        array = np.asarray(values, object if isinstance(values, list | tuple) else None)
        array = array[:, 0] if array.shape[1:] == (1,) else array
        if array.ndim != 1:
            return None
        if array.dtype.kind == "O":
            if not all(map(pd.api.types.is_scalar, array)):
                return None
            return pa.array([None if pd.isna(value) or value == "" else str(value) for value in array], pa.string())
        return pa.array(np.char.decode(array, errors="replace") if array.dtype.kind == "S" else array)

    def one_for_each(self, name: str, count: int | None = None) -> Any:
        """As `plain`, for a column that must have a value for each of `count` vectors."""
        if (cells := self.plain(name)) is None:
            raise LnlbenchError(
                f"{self.place}: '{name}' must hold one name or number for each sample. "
                "If it is one-hot, give its .argmax(1)."
            )
        if count is not None:
            check_one_for_each(count, name, len(cells), self.place)
        return cells

    def texts(self, name: str, count: int | None = None) -> list[str]:
        """As a spreadsheet would show it, with '' for no value."""
        values, names = self.one_for_each(name, count).to_pylist(), dict(enumerate(self.class_names.get(name, ())))
        return ["" if value is None else names.get(value, "") if names else str(value) for value in values]

    def cells(self, name: str) -> Cells:
        values = self.one_for_each(name)
        is_numeric = pa.types.is_integer(values.type) or pa.types.is_floating(values.type)
        if is_numeric and name not in self.class_names:
            return values.to_numpy(zero_copy_only=False)
        return cells_of(self.texts(name))


def readers_of(arrays: Mapping[str, Any]) -> dict[str, Callable[[], Any]]:
    return {name: partial(arrays.__getitem__, name) for name in arrays}


def table_columns(named: Sequence[tuple[str, Any]], place: object) -> Columns:
    """From each heading with its values."""
    if twice := [name for name, count in Counter(name for name, _ in named).items() if count > 1]:
        raise LnlbenchError(f"{place}: two columns are headed {twice[0]!r}. Rename one.")
    nested = [name for name, values in named if holds_vectors(name, values)]
    return Columns(place, readers_of(dict(named)), nested, is_table=True)


def features_at_hand(given: Any, place: object) -> Columns:
    """A table if it has named columns, as a DataFrame or an Arrow table has, and otherwise one column `features`."""
    if isinstance(given, np.ndarray) and given.dtype.names:
        given = pd.DataFrame(given)
    elif hasattr(given, "columns") and callable(getattr(type(given), "to_pandas", None)):
        given = given.to_pandas()
    if isinstance(given, pd.DataFrame) and _has_no_names(given):
        given = given.sort_index(axis="columns").to_numpy()
    if not isinstance(given, pd.DataFrame):
        return Columns(place, readers_of({"features": vector_table(given, place)}), ["features"])
    named = [(str(name), values) for name, values in given.items()]
    typed = [name for name, values in named if isinstance(values.dtype, pd.CategoricalDtype)]
    return replace(table_columns(named, place), categorical=typed)


def _has_no_names(frame: pd.DataFrame) -> bool:
    """pandas numbers the columns of an array."""
    return set(frame.columns) == set(range(frame.shape[1])) and all(kind.kind in "fiub" for kind in frame.dtypes)


def holds_vectors(heading: str, values: Any) -> bool:
    first = _first(values)
    is_named_so = heading_key(heading) in HEADINGS["vectors"][:-2]  # an `x` of 1,5 is one number
    return isinstance(first, list | tuple | np.ndarray) or is_vector(first, is_named_so)


def _first(values: Any) -> Any:
    """The first value that is neither a gap nor a number."""
    if getattr(getattr(values, "dtype", None), "kind", "O") in "fiub":
        return None
    plain = (value.as_py() if isinstance(value, pa.Scalar) else value for value in values)
    return next((value for value in plain if hasattr(value, "__len__") and len(value)), None)
