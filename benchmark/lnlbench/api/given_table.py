"""What texts and vectors share when they are passed in Python as columns."""

from collections.abc import Collection, Mapping
from typing import Any

from pydantic import Field

from lnlbench.core.contracts.revisions import FIRST
from lnlbench.core.contracts.source import DatasetSource
from lnlbench.core.readers.columns import Columns
from lnlbench.core.readers.group_names import GROUP
from lnlbench.core.readers.roles import MARK_ROLES
from lnlbench_registry import in_memory

BESIDE_SAMPLES = ("label", "split", "true_label", "id", GROUP, *MARK_ROLES)


class GivenSettings(DatasetSource.Settings):
    clean: bool = Field(default=False, description="Take the training labels for the truth.")
    test_size: float = Field(default=0.1, ge=0, le=0.5, description="Share held out if there is no test split.")


def as_plugin(
    name: str, source: type, columns: Columns, digest: str, data: Mapping[str, Any], keys: Collection[str]
) -> dict[str, Any]:
    """A value of `dataset=`. Whatever `data` holds beyond the `keys` of its columns is a setting."""
    settings = {key: value for key, value in data.items() if key not in keys}
    if GROUP in data and not settings.get("group_pattern"):
        settings.setdefault("group_column", GROUP)
    kind = type("Custom", (source,), {"columns": columns, "revision": FIRST})
    return settings | {"name": in_memory("datasets", name, kind, digest)}
