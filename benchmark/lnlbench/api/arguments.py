"""From a function's arguments to the words of the command line."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from datasets import Dataset, DatasetDict, IterableDataset, IterableDatasetDict

from lnlbench.api.given_checks import with_checks_as_columns
from lnlbench.api.given_data import as_plugin
from lnlbench.api.given_texts import with_texts_as_plugin
from lnlbench.api.given_vectors import with_arrays_as_plugin
from lnlbench.core.config.words import Words, flatten, is_none, parse_words
from lnlbench.core.errors import UsageError
from lnlbench_registry import Plugin

DATA = (Dataset, DatasetDict, IterableDataset, IterableDatasetDict)


def as_words(positional: Sequence[str | Mapping[str, Any]], keywords: Mapping[str, Any], **optional: Any) -> Words:
    """Of a repeated key the last counts. Among the `optional` keywords, None means that one was not given."""
    given = {key: value for key, value in optional.items() if value is not None}
    words: Words = {}
    for part in (*positional, {**given, **keywords}):
        words |= _read(part)
    for key in ("dataset", "ood"):
        if isinstance(words.get(key), DATA):
            words[key] = as_plugin(words[key], key)
    adds_noise = not (is_none(words.get("noise")) and is_none(words.get("ood")))
    if isinstance(words.get("dataset"), Plugin) and adds_noise:
        words.setdefault("dataset.clean", True)
    return words


def _read(part: Any) -> Words:
    if isinstance(part, str):
        try:
            return parse_words(shlex.split(part))
        except ValueError as error:
            raise UsageError(f"Cannot split {part!r} into words: {error}.") from error
    if isinstance(part, DATA) or not isinstance(part, Mapping):
        raise UsageError("A positional argument must be words or a dict. Pass the rest as method=... and dataset=...")
    part = with_checks_as_columns(part)
    if "dataset" in part and not isinstance(part["dataset"], DATA):
        part = {**part, "dataset": with_arrays_as_plugin(with_texts_as_plugin(part["dataset"]))}
    # A DatasetDict is a mapping too, but no section of settings.
    return flatten({key: {"name": value} if isinstance(value, DATA) else value for key, value in part.items()})


def as_names(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
