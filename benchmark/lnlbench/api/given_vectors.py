"""Arrays at hand as a data set plugin, named after their content."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lnlbench.api.given_checks import refuse_bare_votes
from lnlbench.api.given_table import BESIDE_SAMPLES, GivenSettings, as_plugin
from lnlbench.core.contracts.source import DatasetSource
from lnlbench.core.contracts.vectors import Vectors
from lnlbench.core.errors import UsageError
from lnlbench.core.readers.ballots import array_ballots, as_columns
from lnlbench.core.readers.columns import Columns, features_at_hand
from lnlbench.core.readers.roles import may_list_votes
from lnlbench.core.readers.settings import ColumnSettings, GroupSettings, VoteSettings
from lnlbench.core.sources.feature_tables import read_labelled
from lnlbench.toolkit.class_names import LabelSettings
from lnlbench.toolkit.split_names import SplitSettings
from lnlbench.toolkit.vector_files import given_columns

ARRAYS = ("features", *BESIDE_SAMPLES)
PLACE = "The given arrays"


class GivenVectors(DatasetSource):
    """Arrays that were passed to lnlbench."""

    class Settings(GivenSettings, LabelSettings, ColumnSettings, SplitSettings, GroupSettings, VoteSettings):
        pass

    holds_vectors = True
    protocol = "probe"
    revision = 2
    columns: Columns

    def load(self) -> Any:
        self.labels_are_true = self.settings.clean
        return read_labelled(self, self.columns)


def with_arrays_as_plugin(data: Any) -> Any:
    """A value of `dataset=` that is `(features, label)`, a mapping with such keys beside settings, or a DataFrame."""
    if isinstance(data, tuple) and len(data) == 2:
        data = dict(zip(ARRAYS, data, strict=False))
    elif isinstance(data, pd.DataFrame):
        data = {"features": data}
    if not isinstance(data, Mapping) or "features" not in data:
        return data
    columns = _columns_of(data)
    return as_plugin("vectors", GivenVectors, columns, _digest(columns), data, ARRAYS)


def _columns_of(data: Mapping[str, Any]) -> Columns:
    """The arrays beside a DataFrame take the place of its columns of those names."""
    features = features_at_hand(data["features"], PLACE)
    if "label" not in data and not features.is_table:
        raise UsageError(f"dataset= has 'features' and no 'label'. Its keys are {', '.join(map(str, data))}.")
    arrays = {name: data[name] for name in ARRAYS[1:] if name in data}
    refuse_bare_votes(arrays.get("label"), [*features.readers, *arrays])
    if "label" in arrays and (ballots := array_ballots(arrays["label"], PLACE)):
        arrays |= as_columns(ballots)
    beside = given_columns(arrays, PLACE)
    for name in beside.readers:
        beside.one_for_each(name, len(data["features"]))
    features = features.without(features.find([name]) for name in beside.readers)
    return replace(features, readers={**features.readers, **beside.readers})


def _digest(columns: Columns) -> str:
    digest = hashlib.sha256(repr(columns.categorical).encode())
    for name in columns.readers:
        if name in columns.nested and may_list_votes(name):
            cells: Any = [np.asarray(row).tolist() for row in columns.readers[name]()]
        else:
            cells = Vectors.of(columns.vectors(name)).keys if name in columns.nested else columns.cells(name)
        if isinstance(cells, list):
            cells = np.frombuffer(repr(cells).encode(), np.uint8)
        digest.update(repr([name, cells.dtype.str, len(cells)]).encode() + cells.tobytes())
    return digest.hexdigest()[:12]
