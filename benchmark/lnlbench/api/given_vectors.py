"""Arrays at hand as a data set plugin, named after their content."""

import hashlib
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from lnlbench.contracts.source import DatasetSource
from lnlbench.contracts.vectors import Vectors
from lnlbench.errors import UsageError
from lnlbench.toolkit.class_names import LabelSettings
from lnlbench.toolkit.group_names import GROUP, GroupSettings
from lnlbench.toolkit.labelled_vectors import labelled_vectors, one_for_each
from lnlbench.toolkit.split_names import SplitSettings
from lnlbench.toolkit.vector_files import Columns, given_columns
from lnlbench_registry import in_memory

ARRAYS = ("features", "label", "split", "true_label", "id", GROUP)


class GivenVectors(DatasetSource):
    """Arrays that were passed to lnlbench."""

    class Settings(LabelSettings, SplitSettings, GroupSettings, DatasetSource.Settings):
        clean: bool = Field(default=False, description="Take the training labels for the truth.")
        test_size: float = Field(default=0.1, ge=0, le=0.5, description="Share held out if there is no test split.")

    holds_vectors = True
    protocol = "probe"
    revision = 1
    columns: Columns

    def load(self) -> Any:
        self.labels_are_true = self.settings.clean
        splits, self.left_out = labelled_vectors(len(self.vectors), self.columns, self.settings, "label")
        return splits


def with_arrays_as_plugin(data: Any) -> Any:
    """A value of `dataset=` that is `(features, label)`, or a mapping with such keys beside settings, as a section."""
    if isinstance(data, tuple) and len(data) == 2:
        data = dict(zip(ARRAYS, data, strict=False))
    if not isinstance(data, Mapping) or "features" not in data:
        return data
    if "label" not in data:
        raise UsageError(f"dataset= has 'features' and no 'label'. Its keys are {', '.join(map(str, data))}.")
    columns = given_columns({name: data[name] for name in ARRAYS if name in data}, "The given arrays")
    table = columns.vectors("features")
    digest = hashlib.sha256(Vectors.of(table).keys.data)
    for name in sorted(columns.readers.keys() - {"features"}):
        digest.update(repr([name, one_for_each(columns, name, len(table)).to_pylist()]).encode())
    kind = type("Custom", (GivenVectors,), {"vectors": table, "columns": columns, "revision": GivenVectors.revision})
    settings = {key: value for key, value in data.items() if key not in ARRAYS}
    if GROUP in data and not settings.get("group_pattern"):
        settings.setdefault("group_column", GROUP)
    return settings | {"name": in_memory("datasets", "vectors", kind, digest.hexdigest()[:12])}
