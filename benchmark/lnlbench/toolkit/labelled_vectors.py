"""From the columns that stand beside vectors to the splits that a source of vectors returns."""

from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from lnlbench.errors import LnlbenchError
from lnlbench.toolkit.group_names import group_headings
from lnlbench.toolkit.labelled_splits import TRUTH, labelled_splits
from lnlbench.toolkit.split_names import MOST_SPLIT_VALUES
from lnlbench.toolkit.tables import LABEL_HEADINGS
from lnlbench.toolkit.vector_checks import check_one_for_each
from lnlbench.toolkit.vector_files import ID_HEADINGS, UNNAMED, Columns

LABELS = (*LABEL_HEADINGS, "y", UNNAMED)


def labelled_vectors(count: int, columns: Columns, settings: Any, label: str) -> tuple[Any, list[str]]:
    """As `labelled_splits`, for `count` vectors whose labels are in the column `label`."""
    from datasets import ClassLabel, Dataset, DatasetInfo, Features

    asked_split = settings.split_column
    split = columns.require([asked_split], "Correct dataset.split_column=.") if asked_split else columns.find(["split"])
    wanted = {
        "label": label,
        TRUTH: columns.find([TRUTH, "true_labels"]),
        "path": columns.find(ID_HEADINGS),
        asked_split or "split": split,
    }
    others = [name for name in columns.readers if name not in (label, *columns.nested)]
    wanted |= {name: name for name in group_headings(others, settings, columns.place) if name not in wanted}
    cells = {key: one_for_each(columns, name, count) for key, name in wanted.items() if name}
    if not split:
        cells = _with_few_values(columns, {*wanted.values(), *wanted, *columns.nested}, count) | cells
    if "path" in cells:
        cells["path"] = cells["path"].cast(pa.string())
    table = pa.table(cells | {"image": np.arange(count)})
    features = Features.from_arrow_schema(table.schema)
    for key, name in wanted.items():
        if name and name in columns.class_names:
            features[key] = ClassLabel(names=list(columns.class_names[name]))
    # Without a fingerprint, `datasets` would pickle the whole table to make one.
    rows = Dataset(table, DatasetInfo(features=features), fingerprint=uuid4().hex)
    return labelled_splits({"train": rows}, "image", "label", settings, str(columns.place))


def one_for_each(columns: Columns, name: str, count: int) -> Any:
    """A column as an Arrow array of numbers or text."""
    if (cells := _plain(columns.readers[name]())) is None:
        raise LnlbenchError(
            f"{columns.place}: '{name}' must hold one name or number for each vector. "
            "If it is one-hot, give its .argmax(1)."
        )
    check_one_for_each(count, name, len(cells), columns.place)
    return cells


def _with_few_values(columns: Columns, taken: set[str | None], count: int) -> dict[str, Any]:
    """The other columns that might name each row's split."""
    others = ((name, _plain(read())) for name, read in columns.readers.items() if name not in taken)
    return {
        name: cells
        for name, cells in others
        if cells is not None and len(cells) == count and len(compute.unique(cells)) <= MOST_SPLIT_VALUES
    }


def _plain(values: Any) -> Any:
    """None if the values are no single column."""
    if isinstance(values, pa.ChunkedArray):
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
