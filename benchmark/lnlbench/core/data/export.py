"""Writing a variant as a Hugging Face data set: Parquet shards, a data card, and the record that rebuilds it."""

import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from lnlbench.core.config.experiment import Recipe
from lnlbench.core.contracts.images import as_files
from lnlbench.core.contracts.split import Split
from lnlbench.core.data.card import credits_of, data_card
from lnlbench.core.data.marking import listed_checks
from lnlbench.core.data.shareable import shareable
from lnlbench.core.data.variant import Variant
from lnlbench.core.errors import LnlbenchError
from lnlbench.core.readers.group_names import written_groups
from lnlbench.core.readers.roles import CHECKED_AS, IS_CHECKED, LABEL_BEFORE
from lnlbench.toolkit.export_record import RECORD, ExportRecord
from lnlbench.toolkit.votes import VOTERS, VOTES, listed_votes

SHARD_BYTES = 500 * 10**6
ROWS_IN_BLOCK = 100
"""What the Hub's viewer asks of images, and all that is in memory at a time."""


def refuse_if_occupied(folder: Path) -> None:
    """Hidden entries, such as .git, may stay."""
    if folder.exists() and (not folder.is_dir() or any(not e.name.startswith(".") for e in folder.iterdir())):
        raise LnlbenchError(f"{folder} is not an empty folder, and a snapshot overwrites nothing. Choose a new one.")


def write_export(variant: Variant, recipe: Recipe, seed: int, folder: Path, repo: str | None = None) -> list[str]:
    """Returns the files, relative to the folder. They appear once all are whole. `repo` is for the card's examples."""
    variant = shareable(variant, recipe)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".", suffix=".partial") as name:
            draft = Path(name)
            (draft / "data").mkdir()
            features = _features(variant)
            for split_name, split in variant.splits.items():
                _write_shards(draft / "data", split_name, _blocks(split, features))
            record = _record(variant, recipe, seed)
            (draft / RECORD).write_text(record.model_dump_json(indent=2) + "\n", "utf-8")
            (draft / "README.md").write_text(data_card(record, list(features), repo), "utf-8")
            files = sorted(file.relative_to(draft).as_posix() for file in draft.rglob("*") if file.is_file())
            refuse_if_occupied(folder)
            for entry in ("data", RECORD, "README.md"):  # of two exports at once, the second cannot replace a folder
                (draft / entry).rename(folder / entry)
    except OSError as error:
        raise LnlbenchError(f"Cannot write the snapshot to {folder}: {error.strerror or error}.") from error
    return files


def _record(variant: Variant, recipe: Recipe, seed: int) -> ExportRecord:
    splits = variant.splits
    noisy = {"validation": not variant.validation_is_clean, "test": variant.test_is_noisy}
    return ExportRecord(
        dataset=variant.describe(),
        seed=seed,
        protocol=recipe.dataset.kind.protocol,
        credits=credits_of(recipe),
        image_size=variant.train.images.shape[1],
        channels=variant.train.images.shape[3],
        reading=variant.train.reading,
        similar_class=dict(variant.train.similar_class),
        splits={name: len(split) for name, split in splits.items()},
        noisy_splits=[name for name in splits if noisy.get(name)],
    )


def _features(variant: Variant) -> Any:
    """The Hub wants the same columns in every split."""
    from datasets import ClassLabel, Features, Image, List, Value

    classes = ClassLabel(names=list(variant.train.class_names))
    truth = {} if variant.train.true_label is None else {"true_label": classes, "is_open_set": Value("bool")}
    path = {} if variant.train.path is None else {"path": Value("string")}
    group = {} if variant.train.group is None else {"group": Value("string")}
    has_votes = any(split.votes is not None for split in variant.splits.values())
    votes = {VOTES: List(classes), VOTERS: List(Value("string"))} if has_votes else {}
    has_checks = any(split.is_checked.any() for split in variant.splits.values())
    checks = {IS_CHECKED: Value("bool"), CHECKED_AS: Value("string"), LABEL_BEFORE: classes} if has_checks else {}
    return Features(
        image=Image(), label=classes, **votes, **checks, **truth, source_index=Value("int64"), **path, **group
    )


def _blocks(split: Split, features: Any) -> Iterator[Any]:
    for start in range(0, len(split), ROWS_IN_BLOCK):
        block = split.take(np.arange(start, min(start + ROWS_IN_BLOCK, len(split))))
        columns = {
            "image": [{"bytes": content, "path": None} for content in as_files(block.images)],
            "label": block.label,
            "true_label": block.label if block.true_label is None else block.true_label,
            "is_open_set": block.is_open_set,
            "source_index": block.source_index,
            "path": [None] * len(block) if block.path is None else list(block.path),
            "group": [None] * len(block) if block.group is None else written_groups(block.group),
            **listed_votes(block),
            **listed_checks(block),
        }
        yield pa.table({name: columns[name] for name in features}, schema=features.arrow_schema)


def _write_shards(folder: Path, split: str, blocks: Iterator[Any]) -> None:
    shards: list[Path] = []
    for first in blocks:
        shards.append(folder / f"{split}-{len(shards):05}")
        with pq.ParquetWriter(shards[-1], first.schema) as writer:
            size = 0
            for block in chain([first], blocks):
                writer.write_table(block)
                if (size := size + block.nbytes) >= SHARD_BYTES:
                    break
    for shard in shards:
        shard.rename(f"{shard}-of-{len(shards):05}.parquet")
