"""A task in plain words, and the traits by which a reader finds it.

Plugins declare both in their package's `names.toml`. What a result itself records needs no plugin.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import lnlbench_registry as registry
from lnlbench.bench.reports.board.citations import Citations, Credit
from lnlbench.core.config.words import FROM, GROUP_OF_KEY
from lnlbench.core.contracts.tracks import PROBE
from lnlbench.core.display.numbers import counted, percentage
from lnlbench.core.results.folder import Report, at, number_at
from lnlbench.core.results.matching import recipe_words
from lnlbench.core.results.migrations.records import track_of
from lnlbench_registry.survey import survey

LONG_TAIL, JUNK, SCRATCH, PRETRAINED = "long-tail", "junk", "scratch", "pretrained"
LONG_TAIL_RATIO = 5
"""Of the largest training class to the smallest."""


class Description:
    def __init__(self, report: Report, wrong_rate: float | None, citations: Citations) -> None:
        """`wrong_rate` is the mean over the task's runs."""
        self._report, self._config, self._wrong_rate, self._citations = report, report["config"], wrong_rate, citations

    @property
    def text(self) -> str:
        data = [self._about("dataset"), self._about("imbalance"), self._junk(), self._about("noise"), self._size()]
        return " ".join(filter(None, [*data, self._training(), self._about("protocol")]))

    @property
    def traits(self) -> list[str]:
        credits = (credit for key in ("dataset", "imbalance", "noise", "protocol") for credit in self._credits(key))
        declared = [trait for credit in credits for trait in credit.traits]
        return list(dict.fromkeys([*declared, *self._measured_traits()]))

    def _measured_traits(self) -> Iterator[str]:
        if (counts := self._class_counts()) and max(counts) >= LONG_TAIL_RATIO * min(counts):
            yield LONG_TAIL
        if number_at(self._report, "dataset.ood_rate"):
            yield JUNK
        if track_of(self._report) != PROBE:
            yield PRETRAINED if self._is_pretrained() else SCRATCH

    def _section(self, key: str) -> Mapping[str, Any]:
        section = self._config.get(key)
        return section if isinstance(section, dict) and "name" in section else {}

    def _credits(self, key: str) -> list[Credit]:
        """A preset also has that of its source."""
        if not (section := self._section(key)):
            return []
        source = recipe_words(self._report["dataset"]["recipe"]).get(key, section["name"])
        sections = [section] if source == section["name"] else [section, {"name": source}]
        return [self._citations.credit(GROUP_OF_KEY[key], each) for each in sections]

    def _about(self, key: str) -> str:
        """A protocol's summary is no stand-in, since words may have changed all that it says."""
        section = self._section(key)
        for credit in self._credits(key):
            if sentence := _filled(credit.about, section):
                return sentence
        if not section or key == "protocol":
            return ""
        installed = [] if FROM in section else registry.matches(GROUP_OF_KEY[key], str(section["name"]))
        summary = survey(installed[0]).summary if installed else ""
        return summary or f"The {'data set' if key == 'dataset' else key} is '{section['name']}'."

    def _junk(self) -> str:
        if not (pool := self._section("ood")):
            return ""
        share, name = percentage(str(pool.get("rate"))), self._citations.credit("datasets", pool).name
        return f"{share} of the samples are junk from {name}, which fits no class (open-set noise)."

    def _class_counts(self) -> list[int]:
        counts = at(self._report, "dataset.class_counts")
        return [count for count in counts if isinstance(count, int) and count > 0] if isinstance(counts, list) else []

    def _size(self) -> str:
        size, counts = number_at(self._report, "dataset.train_size"), self._class_counts()
        labels = f"{size:,} training labels" if size else "training labels"
        labels += f", in {len(counts):,} classes," * (len(counts) > 1)
        if self._wrong_rate is None:
            return f"Of the {labels} an unknown share is wrong."
        return f"Of the {labels} {self._wrong_rate:.0%} are wrong."

    def _is_pretrained(self) -> bool:
        return any(self._config["backbone"].get(name) for name in ("pretrained", "checkpoint_digest"))

    def _training(self) -> str:
        if track_of(self._report) == PROBE:
            return f"Methods learn from the fixed features of {self._config.get('encoder') or 'the data set'}."
        start = "pretrained weights" if self._is_pretrained() else "scratch"
        epochs = counted(self._config["train"]["epochs"], "epoch")
        return f"Methods train {self._config['backbone']['name']} from {start} for {epochs}."


def _filled(about: str, settings: Mapping[str, Any]) -> str:
    """Empty if the run does not have the settings that the sentence names, as one of an earlier version may not."""
    try:
        return about.format_map(settings)
    except (LookupError, AttributeError, TypeError, ValueError):
        return ""
