"""Between the checks of a `Split` and the columns in which a source or a snapshot has them."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from lnlbench.core.contracts.checks import AS_SUSPECT, AT_RANDOM, UNCHECKED
from lnlbench.core.contracts.split import Split
from lnlbench.core.readers.marks import PlaceOf, checked_rows
from lnlbench.core.readers.roles import CHECKED_AS, IS_CHECKED, LABEL_BEFORE, RANDOM, SUSPECT
from lnlbench.core.readers.split_columns import texts
from lnlbench.core.readers.vector_checks import row_of


def check_of(columns: Mapping[str, Sequence[str]], place_of: PlaceOf) -> np.ndarray | None:
    """`Split.check`, from the cells under `is_checked` and any under `checked_as`."""
    if not (checked := checked_rows(columns, place_of)):
        return None
    check = np.full(len(columns[IS_CHECKED]), UNCHECKED, np.int64)
    check[list(checked)] = [AT_RANDOM if way == RANDOM else AS_SUSPECT for way in checked.values()]
    return check


def check_in(dataset: Any, name: str) -> np.ndarray | None:
    """Of the source's split of this name."""
    columns = {role: texts(dataset, role) for role in (IS_CHECKED, CHECKED_AS) if role in dataset.features}
    return check_of(columns, partial(row_of, f"Split '{name}'"))


def listed_checks(split: Split) -> dict[str, np.ndarray]:
    checks = split.checks()
    checked_as = np.select([checks.is_random.numpy(), split.is_checked], [RANDOM, SUSPECT], "")
    return {IS_CHECKED: split.is_checked, CHECKED_AS: checked_as, LABEL_BEFORE: checks.before.numpy()}


def digest_of_checks(split: Split) -> bytes:
    """Empty without checked rows."""
    if not split.is_checked.any():
        return b""
    return np.concatenate([column.numpy() for column in vars(split.checks()).values()]).astype("<i8").tobytes()
