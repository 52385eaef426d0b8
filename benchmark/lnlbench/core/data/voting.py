"""`Split.votes` from a source's columns, and one label from them for the methods that take no more."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from lnlbench.core.contracts.checks import UNKNOWN
from lnlbench.core.contracts.randomness import generator
from lnlbench.core.contracts.split import CORRECTOR, NAMELESS, Split
from lnlbench.core.contracts.votes import NO_VOTE
from lnlbench.core.errors import LnlbenchError
from lnlbench.core.inputs.arrow import stored_rows
from lnlbench.toolkit.class_names import in_class_order
from lnlbench.toolkit.votes import VOTERS, VOTES, majority, packed

MAJORITY = "majority"


def votes_in(loaded: Mapping[Any, Any]) -> dict[str, dict[str, Any]]:
    """For each split that has any, the fields of a `Split` that hold them. All splits number the voters alike."""
    cast = {str(name): _cast_in(dataset, name) for name, dataset in loaded.items() if VOTES in dataset.features}
    cast = {name: votes for name, votes in cast.items() if len(votes)}
    names = pd.Index(in_class_order(name for votes in cast.values() for name in votes["voter"].unique()))
    fields = {}
    for name, votes in cast.items():
        rows, voters = votes["row"].to_numpy(), names.get_indexer(votes["voter"])
        tables = packed(len(loaded[name]), rows, votes["label"].to_numpy(), voters)
        fields[name] = {"votes": tables[0], "voters": tables[1], "voter_names": tuple(names)}
    return fields


def _cast_in(dataset: Any, name: str) -> pd.DataFrame:
    """A row for each vote."""

    def lists(column: str) -> Any:
        cells = dataset.data.column(column).take(stored_rows(dataset)).combine_chunks()
        if not hasattr(cells.type, "value_type"):
            raise LnlbenchError(f"Column '{column}' of split '{name}' must hold a list in each row.")
        return cells

    votes = lists(VOTES)
    cast = pd.DataFrame({"row": compute.list_parent_indices(votes), "voter": NAMELESS})
    cast["label"] = votes.flatten().cast(pa.int64()).fill_null(NO_VOTE).to_numpy()
    if VOTERS in dataset.features:
        if not np.array_equal(compute.list_parent_indices(voters := lists(VOTERS)), cast["row"]):
            raise LnlbenchError(f"Column '{VOTERS}' of split '{name}' must have a name for each of the row's votes.")
        cast["voter"] = voters.flatten().cast(pa.string()).fill_null(NAMELESS).to_pylist()
    return cast[cast["label"] != NO_VOTE]


def with_checks_as_votes(split: Split) -> Split:
    """A checked row without a vote gets its label for one, since methods expect a vote in every row."""
    return split.with_sole_votes(split.is_checked & (np.asarray(split.votes)[:, 0] == NO_VOTE))


def aggregated(split: Split, aggregator: str = MAJORITY, seed: int | None = None) -> Split:
    """With the label that its votes give. The lots for ties go by the samples' content, not by the order of rows.

    A checked row keeps its label. The votes give its label before, if that is unknown or the aggregator was chosen.
    """
    if split.votes is None or split.voters is None:
        return split
    order = np.argsort(split.source_index if split.content is None else split.content, kind="stable")
    votes, voters, rng = split.votes[order], split.voters[order], generator("ties", str(seed))
    label = np.empty_like(split.label)
    label[order] = majority(votes, rng) if aggregator == MAJORITY else _dawid_skene(votes, voters, rng)
    if not (is_checked := split.is_checked).any():
        return replace(split, label=label)
    before, is_by_check = split.checks().before.numpy(), np.array(split.voter_names)[split.voters[:, 0]] == CORRECTOR
    is_summed = is_checked & ~is_by_check & ((before == UNKNOWN) | (aggregator != MAJORITY))
    label_before = np.where(is_summed, label, before)
    return replace(split, label=np.where(is_checked, split.label, label), label_before=label_before)


def _dawid_skene(votes: np.ndarray, voters: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    try:
        from crowdkit.aggregation import DawidSkene
    except ImportError as error:
        raise LnlbenchError("votes.aggregator=dawid-skene needs crowd-kit: pip install 'lnlbench[crowd]'.") from error

    is_cast = votes != NO_VOTE
    table = pd.DataFrame({"task": is_cast.nonzero()[0], "worker": voters[is_cast], "label": votes[is_cast]})
    chances = DawidSkene().fit_predict_proba(table).sort_index()
    is_best = np.isclose(chances, chances.to_numpy().max(1, keepdims=True))
    return majority(np.where(is_best, chances.columns.to_numpy(np.int64), NO_VOTE), rng)


def digest_of_votes(split: Split) -> bytes:
    """Empty without votes. It tells who cast the same votes as who, but not their names, which a snapshot hides."""
    if split.votes is None or split.voters is None:
        return b""
    is_cast = split.votes != NO_VOTE
    parts = is_cast.sum(1), split.votes[is_cast], pd.factorize(split.voters[is_cast])[0]
    return np.concatenate(parts).astype("<i8").tobytes()
