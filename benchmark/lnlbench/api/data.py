"""`lnlbench.load_data`."""

from collections.abc import Mapping
from typing import Any

from datasets import DatasetDict, List

from lnlbench.api.arguments import as_words
from lnlbench.core.config.resolve import resolve_data
from lnlbench.core.contracts.source import DatasetSource
from lnlbench.core.contracts.split import Split
from lnlbench.core.data.marking import listed_checks
from lnlbench.core.data.variant import build_variant
from lnlbench.core.inputs.kinds import kind_of
from lnlbench.core.readers.group_names import GROUP, written_groups
from lnlbench.core.readers.roles import LABEL_BEFORE
from lnlbench.toolkit.votes import VOTERS, VOTES, listed_votes


def load_data(
    *words: str | Mapping[str, Any],
    dataset: str | type[DatasetSource] | DatasetDict | Mapping[str, Any] | tuple[Any, Any] | None = None,
    **settings: Any,
) -> DatasetDict:
    """The corrupted data that `run` trains on with the same settings and seed, row for row.

    Every split has `image`, `label` (the given one) and `source_index`. Where the truth is known it also has
    `true_label` (-1 for an open-set image) and `is_open_set`. Large images are the original files, not yet scaled.
    Embeddings have `features` in place of `image`. A split with several labels for a sample has `votes` and `voters`,
    and one with checked labels has `is_checked`, `checked_as` and `label_before`.
    """
    variant = build_variant(*resolve_data(as_words(words, settings, dataset=dataset)))
    variant.check_readable()
    return DatasetDict({name: _as_dataset(split) for name, split in variant.splits.items()})


def _as_dataset(split: Split) -> Any:
    table = kind_of(split).as_dataset(split)
    if split.true_label is not None:
        table = table.add_column("true_label", split.true_label, feature=table.features["label"])
        table = table.add_column("is_open_set", split.is_open_set)
    if split.votes is not None:
        votes = listed_votes(split)
        table = table.add_column(VOTES, votes[VOTES], feature=List(table.features["label"]))
        table = table.add_column(VOTERS, votes[VOTERS])
    if split.is_checked.any():
        for name, cells in listed_checks(split).items():
            table = table.add_column(
                name, cells.tolist(), feature=table.features["label"] if name == LABEL_BEFORE else None
            )
    table = table.add_column("source_index", split.source_index)
    if split.group is not None:
        table = table.add_column(GROUP, written_groups(split.group))
    return table if split.path is None else table.add_column("path", split.path.tolist())
