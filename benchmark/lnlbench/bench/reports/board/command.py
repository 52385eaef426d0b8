"""The command that reproduces a row."""

import shlex
from collections.abc import Collection
from typing import Any

from lnlbench.bench.reports.board.protocols import departure_words
from lnlbench.core.config.words import FROM, as_word
from lnlbench.core.results.folder import Report
from lnlbench.core.results.leaderboard import Row, precision_words
from lnlbench.core.results.local_paths import is_path
from lnlbench.core.results.matching import recipe_words


def command(row: Row) -> str:
    """That of a tuned row trains with the values that were chosen, and searches nothing."""
    tuned = [word for word in row.tuning.words if word.startswith("train.")] if row.tuning else []
    words = [word for word in _words(row.first) if not (tuned and word.startswith("train.lr="))] + tuned
    each = [[*words, *precision_words(report)] for report in row.reports.values()]
    seeds = [(report["config"]["seed"], report["config"].get("data_seed")) for report in row.reports.values()]
    is_uniform = len({data_seed for _, data_seed in seeds}) == 1 and all(own == each[0] for own in each)
    # In a sweep, a comma in any value would make an axis.
    if len(seeds) > 1 and is_uniform and "," not in "".join(words):
        return _line("sweep", each[0], ",".join(str(seed) for seed, _ in seeds), seeds[0][1])
    return "\n".join(_line("run", own, *pair) for own, pair in zip(each, seeds, strict=True))


def search_command(row: Row) -> str | None:
    """The command that repeats the search behind a tuned row."""
    if not (tuning := row.tuning):
        return None
    words = [word for word in _words(row.first) if word not in tuning.words]
    words += precision_words(row.first) + tuning.overrides
    seeds = ",".join(str(report["config"]["seed"]) for report in row.reports.values())
    return f"{_line('tune', words, seeds, row.first['config'].get('data_seed'))} --trials {tuning.trials}"


def _line(verb: str, words: list[str], seed: object, data_seed: object) -> str:
    seeds = [f"seed={seed}"] if data_seed is None else [f"seed={seed}", f"data_seed={data_seed}"]
    return shlex.join(["lnlbench", verb, *words, *seeds])


def _words(report: Report) -> list[str]:
    config, recipe = report["config"], recipe_words(report["dataset"]["recipe"])
    words = _picked("method", config["method"], report["variant"])
    for key in ("dataset", "imbalance", "ood", "noise"):
        words += _picked(key, config.get(key), [name.partition(".")[2] for name in recipe if name.startswith(key)])
    words += [
        as_word(key, value) for key, value in recipe.items() if key.startswith(("subset.", "votes.", "validation."))
    ]
    words += [as_word(f"corrections.{name}", value) for name, value in config.get("corrections", {}).items()]
    words += [as_word(key, value) for key, value in report["variant"].items() if key.startswith("checked.")]
    words += _picked("protocol", config["protocol"], ()) + departure_words(report)
    # Whatever the protocol says, a user's own images are flipped only on request.
    is_flipped = "test_size" in (config.get("dataset") or ()) and config["train"].get("flip")
    return words + ["train.flip=true"] * bool(is_flipped and "train.flip=true" not in words)


def _picked(key: str, section: Any, changed: Collection[str]) -> list[str]:
    """Paths are in no recipe, but the run cannot do without them."""
    if not isinstance(section, dict):
        return [f"{key}=none"]
    settings = [
        as_word(f"{key}.{name}", value)
        for name, value in section.items()
        if name in changed or (name != FROM and is_path(value))
    ]
    return [f"{key}={section.get(FROM, section.get('name'))}", *settings]
