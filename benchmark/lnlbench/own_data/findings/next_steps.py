"""The commands that take a corrected table further, to a model or to a new audit."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from lnlbench.core.config.words import FROM, Words, as_word
from lnlbench.own_data.findings.findings import Findings

FIT, AUDIT = "Train a model on it:", "Or audit again, to learn from your checks:"
DOWNLOADS = "~/Downloads/"


@dataclass(frozen=True)
class Step:
    """The name of the downloaded table goes between `before` and `after`."""

    purpose: str
    before: str
    after: str = ""


def next_steps(findings: Findings, folder: Path) -> list[Step]:
    """They work from any folder. Data that was passed in Python has no name, unless it is files."""
    output = str(folder.absolute())
    if findings.recipe.dataset.plugin.is_portable:
        return _commands(_of_the_source(findings) | findings.encoding, "corrections.path", output)
    if findings.files is not None:
        return _commands({"dataset": "csv"} | findings.encoding, "dataset.path", output)
    return _calls(findings, output)


def _commands(words: Words, table: str, output: str) -> list[Step]:
    lines = {FIT: f"fit {_spelled(words)}", AUDIT: f"audit --output {shlex.quote(output)} {_spelled(words)}"}
    return [Step(purpose, f"lnlbench {line} {table}={DOWNLOADS}") for purpose, line in lines.items()]


def _calls(findings: Findings, output: str) -> list[Step]:
    data = f"{_spelled(findings.encoding)!r}, " * bool(findings.encoding) + "dataset=YOUR_DATA"
    calls = {FIT: f"fit({data}", AUDIT: f"audit({data}, output={output!r}"}
    table = f"corrections={{'path': '{DOWNLOADS}"
    return [Step(purpose, f"lnlbench.{call}, {table}", "'})") for purpose, call in calls.items()]


def _spelled(words: Words) -> str:
    return shlex.join(as_word(key, value) for key, value in words.items())


def _of_the_source(findings: Findings) -> Words:
    """The table holds what subsets, corruptions and aggregators have made of it."""
    source = findings.recipe.dataset
    config, stated = source.config(), source.settings.model_dump(exclude_defaults=True).keys() - {"digest", "test_size"}
    if config.get("title") == Path(config.get("path") or "").name:
        stated -= {"title"}
    settings = {f"dataset.{name}": value for name, value in config.items() if name in stated}
    return {"dataset": config.get(FROM, source.name), **settings}
