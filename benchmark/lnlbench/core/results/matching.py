"""Comparing words with what a result recorded, without loading any plugin."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import lnlbench_registry as registry
from lnlbench.core.config.words import GROUP_OF_KEY, PICKERS, as_list, as_word, flatten, is_none
from lnlbench.core.errors import UsageError
from lnlbench.core.results.folder import Report
from lnlbench.core.results.migrations.records import track_of


def recipe_words(recipe: str) -> dict[str, str]:
    return {key: value for key, _, value in (word.partition("=") for word in re.split(r" (?=[\w.]+=)", recipe))}


@cache
def _plain_name(key: str, name: str) -> str:
    known = registry.matches(GROUP_OF_KEY[key], name) if key in GROUP_OF_KEY else []
    return registry.fold(known[0].name if known else name)


def plain(key: str, value: Any) -> Any:
    """Equal for all spellings of one value: 0.2 and '.20', 'CE' and 'erm'."""
    if is_none(value):
        return None
    if key in PICKERS:
        return _plain_name(key, str(value))
    text = as_word(key, value).partition("=")[2]
    if text.startswith("["):
        return tuple(plain(key, item) for item in as_list(text))
    try:
        return float(text)
    except ValueError:
        return text.lower()


def select(reports: Mapping[Path, Report], wanted: Mapping[str, list[str]]) -> dict[Path, Report]:
    """The runs that have, for each key, one of its values. A method's setting filters the methods that have it."""
    if not wanted:
        return dict(reports)
    recorded = {folder: _words(report) for folder, report in reports.items()}
    kept = set(reports)
    for key, values in wanted.items():
        spellings = {f: _spellings(key, words, reports[f]) for f, words in recorded.items() if key in words}
        if not spellings:
            keys = {name for words in recorded.values() for name in words}
            raise UsageError(f"{key}={','.join(values)}: no run has the key '{key}'. {registry.suggest(key, keys)}")
        present = {spelling: plain(key, spelling) for spelling in set().union(*spellings.values())}
        asked = {plain(key, value): value for value in values}
        for missing in asked.keys() - present.values():
            hint = registry.suggest(asked[missing], present)
            raise UsageError(f"{key}={asked[missing]}: no run has this value. {hint}")
        matching = {folder for folder, own in spellings.items() if any(present[one] in asked for one in own)}
        kept &= matching | (reports.keys() - spellings.keys() if key.startswith("method.") else set())
    return {folder: report for folder, report in reports.items() if folder in kept}


def _words(report: Report) -> dict[str, Any]:
    config = report["config"]
    derived = {"track": track_of(report), "tuned": config.get("tuning") is not None}
    return {"checked.size": 0} | flatten(config) | derived


def _spellings(key: str, words: Mapping[str, Any], report: Report) -> set[str]:
    """A preset also answers to the name of its source."""
    own = {as_word(key, words[key]).partition("=")[2]}
    return own | {recipe_words(report["dataset"]["recipe"]).get(key, *own)} if key == "dataset" else own
