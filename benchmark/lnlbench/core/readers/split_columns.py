"""The columns of a `datasets.Dataset`."""

from collections.abc import Sequence
from typing import Any

from lnlbench.core.errors import LnlbenchError
from lnlbench.toolkit.class_names import as_whole

UNLABELLED = -1


def texts(split: Any, column: str) -> list[str]:
    """A column as a table would show it: a ClassLabel by name, and '' for no value."""
    values, names = values_of(split, column), getattr(split.features.get(column), "names", None)
    if names is None:
        return ["" if value is None else str(value) for value in values]
    if strays := {value for value in values if value is not None and not UNLABELLED <= value < len(names)}:
        raise LnlbenchError(f"Column '{column}' has the number {min(strays)}, but names only {len(names)} classes.")
    return ["" if value in (None, UNLABELLED) else names[value] for value in values]


def label_texts(split: Any, column: str, class_names: Sequence[str] | None) -> list[str]:
    """As `texts`. Beside labels that are a ClassLabel, a plain number stands for the class that has it."""
    cells, kind = texts(split, column), split.features[column]
    if not class_names or hasattr(kind, "names") or not kind.dtype.startswith(("int", "uint", "float")):
        return cells
    names = {str(number): name for number, name in enumerate(class_names)} | {str(UNLABELLED): ""}
    return [names.get(as_whole(cell) or cell, cell) for cell in cells]


def plain_columns(split: Any) -> list[str]:
    """Those that hold one name or number in each row."""
    from datasets import ClassLabel, Value

    kinds = split.features.items()
    return [column for column, kind in kinds if isinstance(kind, ClassLabel | Value) and "binary" not in kind.dtype]


def values_of(split: Any, column: str) -> list[Any]:
    if column not in split.features:
        return [None] * len(split)
    return list(split.select_columns(column).with_format("arrow")[:].column(column).to_pylist())
