"""Laying an audit's corrected table over the data that was audited, of whatever kind and source."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from lnlbench.core.config.experiment import Recipe
from lnlbench.core.contracts.checks import UNCHECKED, UNKNOWN
from lnlbench.core.contracts.randomness import derive_seed
from lnlbench.core.contracts.split import Split
from lnlbench.core.data.holding import named
from lnlbench.core.data.marking import check_of
from lnlbench.core.errors import LnlbenchError, UsageError
from lnlbench.core.readers.marks import classes_before
from lnlbench.core.readers.roles import CHECK_ROLES, LABEL_BEFORE
from lnlbench.core.readers.sheets import Table, read_sheet
from lnlbench.toolkit.split_names import SPLITS
from lnlbench.toolkit.wording import listed

SAMPLE_KEY = "sample_key"
UNLISTED = -1


def sample_keys(split: Split) -> list[str]:
    """A digest of each sample, and one of its name. Published data never changes, so there the name stands for both."""
    paths = [None] * len(split) if split.path is None else split.path
    places = zip(paths, split.source_index.tolist(), strict=True)
    names = [derive_seed(str(path or f"{row} of {split.source_size}")) for path, row in places]
    contents = names if split.content is None else split.content.tolist()
    return [f"{content:016x}-{name % 2**32:08x}" for content, name in zip(contents, names, strict=True)]


def with_corrections(splits: Mapping[str, Split], recipe: Recipe) -> tuple[dict[str, Split], list[str]]:
    """The samples that the table lists, with its labels and checks. Also all that was left out, on either side."""
    if recipe.votes.changed():
        raise UsageError("votes.aggregator has no effect beside corrections.path, which has the labels. Leave it out.")
    table, corrected = _read(recipe), dict(splits)
    labels = _labels(table, splits["train"].class_names)
    rows = _rows_in(table, {name: split for name, split in splits.items() if name in SPLITS})
    unused = np.setdiff1d(np.arange(len(table)), np.concatenate(list(rows.values())))
    if 2 * len(unused) > len(table) or (rows["train"] == UNLISTED).all():
        raise LnlbenchError(
            f"{table.path} is not about this data: it has {len(table) - len(unused):,} of the data's samples among its "
            f"{len(table):,} rows. Name the data with the words that the audit had."
        )
    left_out = [f"{table.path.name}, line {table.lines[row]}: the data has no such sample" for row in unused]
    for name, own in rows.items():
        left_out += named(splits[name].take(own == UNLISTED), name, f"{table.path.name} does not list it")
        split = splits[name].take(own != UNLISTED)
        corrected[name] = replace(split, **{field: cells[own[own != UNLISTED]] for field, cells in labels.items()})
        if getattr(recipe.dataset.settings, "clean", False) and np.all(split.true_label == split.label):
            corrected[name] = replace(corrected[name], true_label=corrected[name].label)
    return {name: split for name, split in corrected.items() if len(split)}, left_out


def _read(recipe: Recipe) -> Table:
    wanted = {role: [role] for role in (SAMPLE_KEY, "label", "split", *CHECK_ROLES)}
    table = read_sheet(recipe.corrections.unchanged_file(), {}, wanted).named(wanted)
    if not {SAMPLE_KEY, "label"} <= table.columns.keys():
        raise LnlbenchError(
            f"{table.path} is no corrected table of an audit, which has the columns '{SAMPLE_KEY}' and 'label'. "
            "A table of paths or texts is read by dataset=csv, and labels for vectors by dataset.labels=."
        )
    return table


def _labels(table: Table, class_names: tuple[str, ...]) -> dict[str, np.ndarray]:
    """The fields of a `Split`, for the table's rows."""
    number_of = {name: number for number, name in enumerate(class_names)}
    label = np.array(classes_before(table.columns["label"], number_of), np.int64)
    for row in np.flatnonzero(label == UNKNOWN).tolist():
        cell = table.columns["label"][row]
        raise LnlbenchError(f"{table.place(row)}: {cell!r} is none of the data's classes, {listed(class_names)}.")
    before = classes_before(table.columns.get(LABEL_BEFORE) or [""] * len(table), number_of)
    check = check_of(table.columns, table.place)
    check = np.full(len(table), UNCHECKED) if check is None else check
    return {"label": label, "check": check, "label_before": np.array(before, np.int64)}


def _rows_in(table: Table, splits: Mapping[str, Split]) -> dict[str, np.ndarray]:
    """Each sample's row in the table. One that has been held out or renamed since is found by its content."""
    ours = pd.concat(pd.DataFrame({"key": sample_keys(split), "split": name}) for name, split in splits.items())
    ours = ours.reset_index(drop=True)
    theirs = pd.DataFrame({"key": table.columns[SAMPLE_KEY], "split": table.columns.get("split", "train")}, dtype=str)
    for side in (ours, theirs):
        side["content"], side["row"] = side["key"].str[:16], side.index
    found = np.full(len(ours), UNLISTED)
    for keys in (["key", "split"], ["key"], ["content"]):
        free = ours[found == UNLISTED], theirs[~theirs["row"].isin(found)]
        pairs = pd.merge(*(side.assign(turn=side.groupby(keys).cumcount()) for side in free), on=[*keys, "turn"])
        found[pairs["row_x"]] = pairs["row_y"]
    return {name: found[ours["split"] == name] for name in splits}
