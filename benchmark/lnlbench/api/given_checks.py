"""The keywords by which Python's callers mark labels as checked."""

from collections.abc import Collection, Mapping
from typing import Any
from uuid import uuid4

import pandas as pd
from datasets import Dataset

from lnlbench.core.errors import UsageError
from lnlbench.core.inputs.kinds import as_dataset
from lnlbench.core.readers.ballots import array_ballots
from lnlbench.core.readers.roles import CHECKED_LABEL, IS_CHECKED, MARK_ROLES
from lnlbench.core.readers.sheets import find
from lnlbench.toolkit.vector_files import given_columns

PLACE = "The given checks"


def with_checks_as_columns(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """`is_checked=` and its like become columns of `dataset=`."""
    (checks, others), data = _apart(keywords), keywords.get("dataset")
    if checks and isinstance(data, tuple) and len(data) == 2:
        return with_samples(keywords, *data)
    return others | {"dataset": _with_columns(data, checks)} if checks else others


def with_samples(keywords: Mapping[str, Any], samples: Any, labels: Any, groups: Any = None) -> dict[str, Any]:
    """With a `dataset=` of these, and of the checks among the keywords."""
    checks, others = _apart(keywords)
    refuse_bare_votes(labels, checks)
    # As text, since a number beside a ClassLabel would stand for a place among the classes.
    cells = {name: given_columns(checks, PLACE).texts(name) for name in checks}
    data = as_dataset(samples, labels, groups)
    return others | {"dataset": _with_columns(data, cells) if checks else data}


def refuse_bare_votes(labels: Any, headings: Collection[str]) -> None:
    if find([IS_CHECKED], headings) and not find([CHECKED_LABEL], headings) and array_ballots(labels, PLACE):
        raise UsageError(f"The labels are votes, so give the checked rows' labels too, as {CHECKED_LABEL}.")


def _apart(keywords: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    checks = {role: keywords[role] for role in MARK_ROLES if keywords.get(role) is not None}
    return checks, {key: value for key, value in keywords.items() if key not in MARK_ROLES}


def _with_columns(data: Any, checks: dict[str, Any]) -> Any:
    if isinstance(data, pd.DataFrame):
        return {"features": data} | checks
    if isinstance(data, Mapping) and data.keys() & {"features", "text"}:
        return {**data, **checks}
    if not isinstance(data, Dataset):
        raise UsageError(f"{next(iter(checks))}= goes with samples and labels. Give other data a column of that name.")
    columns, data = (
        given_columns(checks, PLACE),
        data.remove_columns([name for name in checks if name in data.features]),
    )
    for name in checks:
        if len(cells := columns.one_for_each(name)) != len(data):
            raise UsageError(f"There are {len(data):,} samples and {len(cells):,} values of '{name}'.")
        data = data.add_column(name, cells, new_fingerprint=uuid4().hex)
    return data
