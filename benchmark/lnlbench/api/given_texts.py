"""Strings at hand as a data set plugin, named after their content."""

import hashlib
from collections.abc import Mapping
from typing import Any

from lnlbench.api.given_checks import refuse_bare_votes
from lnlbench.api.given_table import BESIDE_SAMPLES, GivenSettings, as_plugin
from lnlbench.core.contracts.source import DatasetSource
from lnlbench.core.errors import UsageError
from lnlbench.core.readers.ballots import array_ballots, as_columns
from lnlbench.core.readers.columns import Columns
from lnlbench.core.readers.settings import GroupSettings, VoteSettings
from lnlbench.core.readers.text_columns import are_texts, given_texts
from lnlbench.core.sources.text_tables import read_labelled
from lnlbench.toolkit.class_names import LabelSettings
from lnlbench.toolkit.split_names import SplitSettings
from lnlbench.toolkit.vector_files import given_columns

COLUMNS = ("text", *BESIDE_SAMPLES)
PLACE = "The given texts"


class GivenTexts(DatasetSource):
    """Strings that were passed to lnlbench."""

    class Settings(GivenSettings, LabelSettings, SplitSettings, GroupSettings, VoteSettings):
        pass

    holds_texts = True
    protocol = "probe"
    revision = 1
    columns: Columns

    def load(self) -> Any:
        self.labels_are_true = self.settings.clean
        return read_labelled(self, self.columns, "text", "label")


def with_texts_as_plugin(data: Any) -> Any:
    """A value of `dataset=` that is `(texts, labels)`, or a mapping with `text` and `label` beside settings."""
    if isinstance(data, tuple) and len(data) == 2 and are_texts(data[0]):
        data = dict(zip(COLUMNS, data, strict=False))
    if not isinstance(data, Mapping) or "text" not in data or "features" in data or "name" in data:
        return data
    if "label" not in data:
        raise UsageError(f"dataset= has 'text' and no 'label'. Its keys are {', '.join(map(str, data))}.")
    refuse_bare_votes(data["label"], data.keys() & COLUMNS)
    texts = [text.encode(errors="replace").decode() for text in given_texts(data["text"])]
    votes = as_columns(ballots) if (ballots := array_ballots(data["label"], PLACE)) else {}
    columns = given_columns({name: data[name] for name in COLUMNS if name in data} | votes | {"text": texts}, PLACE)
    cells = {name: columns.texts(name) for name in columns.readers}
    for name, values in cells.items():
        if len(values) != len(texts):
            raise UsageError(f"There are {len(texts):,} texts and {len(values):,} values of '{name}'.")
    digest = hashlib.sha256(repr(cells).encode()).hexdigest()[:12]
    return as_plugin("texts", GivenTexts, columns, digest, data, COLUMNS)
