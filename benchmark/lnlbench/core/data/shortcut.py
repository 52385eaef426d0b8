"""Decoded splits from the cache, without loading the source, while its files and its revision stay as they are."""

import sys
from dataclasses import asdict
from typing import Any

import numpy as np

from lnlbench.core import cache
from lnlbench.core.contracts.code import code_digest
from lnlbench.core.contracts.revisions import revision_of
from lnlbench.core.contracts.source import DatasetSource
from lnlbench.core.contracts.split import Split
from lnlbench.core.views.files import DECODER
from lnlbench.core.views.reading import Reading

REVISION = 3
"""Raise it whenever a change gives the same source other splits, or saves them in another way."""
COLUMNS = {"label": np.int64, "true_label": np.int64, "path": object, "content": np.uint64, "group": np.uint64}
COLUMNS |= {"votes": np.int64, "voters": np.int64, "check": np.int64, "label_before": np.int64}


class Shortcut:
    """`purpose` tells apart several readings of one source."""

    def __init__(self, source: DatasetSource, purpose: object = None) -> None:
        kind, self._source, self._stamp = type(source), source, None
        self._key = cache.key_of(kind.__module__, kind.__qualname__, repr(source.settings), purpose, sys.prefix)
        if kind.__module__ != "__main__" and (files := source.files()):
            stamp = cache.stamp(file.absolute() for file in files)
            self._stamp = stamp and cache.key_of(stamp, revision_of(kind), code_digest(kind), REVISION, DECODER)

    @property
    def applies(self) -> bool:
        return self._stamp is not None

    def recall(self) -> dict[str, Split] | None:
        saved = cache.recall_json("splits", self._key) if self.applies else None
        if not saved or saved["stamp"] != self._stamp:
            return None
        splits = {}
        for name, fields in saved["splits"].items():
            if (images := cache.recall("pixels", fields["pixels"])) is None:
                return None
            splits[name] = self._split(images, fields)
        return splits

    def keep(self, splits: dict[str, Split], pixel_keys: dict[str, str]) -> None:
        """The splits must be whole and in memory."""
        saved = {}
        for name, split in splits.items():
            if cache.recall("pixels", pixel_keys[name]) is None:
                cache.keep("pixels", pixel_keys[name], np.asarray(split.images))
            saved[name] = {
                "pixels": pixel_keys[name],
                "class_names": split.class_names,
                "voter_names": split.voter_names,
                "reading": asdict(split.reading),
                **{column: values.tolist() for column in COLUMNS if (values := getattr(split, column)) is not None},
            }
        cache.keep_json("splits", self._key, {"stamp": self._stamp, "splits": saved})

    def _split(self, images: np.ndarray, fields: dict[str, Any]) -> Split:
        columns: dict[str, Any] = {
            column: np.array(fields[column], dtype) if column in fields else None for column, dtype in COLUMNS.items()
        }
        return Split(
            images,
            source_index=np.arange(len(images)),
            source_size=len(images),
            class_names=tuple(fields["class_names"]),
            voter_names=tuple(fields["voter_names"]),
            similar_class=self._source.similar_class,
            reading=Reading(**fields["reading"]),
            **columns,
        )
