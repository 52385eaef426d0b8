"""What a paper calls a row and a data set, and which row a user means."""

import re
from collections.abc import Iterable, Mapping

from lnlbench.bench.reports.board.citations import Citations, Credit
from lnlbench.bench.reports.board.descriptions import Description
from lnlbench.core.errors import UsageError
from lnlbench.core.results.folder import Report, at
from lnlbench.core.results.leaderboard import Row
from lnlbench.core.results.matching import plain
from lnlbench_registry import suggest

_TUNED = re.compile(r"\(tuned, \d+ trials\)")


class Naming:
    """`own_names` are the user's, by the label of a row or the name of a method or data set."""

    def __init__(self, rows: list[Row], citations: Citations, own_names: Mapping[str, str]) -> None:
        self._citations = citations
        self._has_one_budget = len({mark for row in rows for mark in _TUNED.findall(row.label)}) == 1
        methods, datasets = ({at(r.first, key) for r in rows} for key in ("config.method.name", "dataset.name"))
        self._own = {
            key if key in methods | datasets else find_label(key, rows, "--name"): name
            for key, name in own_names.items()
        }

    def row(self, row: Row) -> Credit:
        method = row.first["config"]["method"]
        credit = self._citations.credit("methods", method, at(row.first, "bibtex.methods"))
        rest = row.label.removeprefix(method["name"])
        rest = _TUNED.sub("(tuned)", rest) if self._has_one_budget else rest
        name = self._own.get(row.label) or self._own.get(method["name"], credit.name) + rest
        return credit.model_copy(update={"name": name})

    def dataset(self, report: Report) -> Credit:
        name, title = report["dataset"]["name"], at(report, "config.dataset.title")
        section = report["config"].get("dataset") or {"name": name}
        credit = self._citations.credit("datasets", section, at(report, "bibtex.datasets"))
        return credit.model_copy(update={"name": self._own.get(name) or str(title or credit.name)})

    def description(self, report: Report, wrong_rate: float | None) -> Description:
        return Description(report, wrong_rate, self._citations)


def split_rows(text: str) -> list[str]:
    """At the commas that are no part of a label."""
    return [label.strip() for label in re.split(r",(?![^(\[]*[)\]])", text) if label.strip()]


def find_label(wanted: str, rows: Iterable[Row], option: str) -> str:
    """Any spelling of the method will do, and 'tuned' stands for '(tuned, 12 trials)'."""
    labels = {row.label for row in rows}
    if wanted in labels:
        return wanted
    found = [label for label in sorted(labels) if _parts(label) == _parts(wanted.removeprefix("method="))]
    if len(found) > 1:
        raise UsageError(f"{option} {wanted}: it could mean {' or '.join(map(repr, found))}. Give one of them in full.")
    if not found:
        raise UsageError(f"{option} {wanted}: there is no such row. {suggest(wanted, labels)}")
    return found[0]


def _parts(label: str) -> tuple[object, list[str]]:
    method, *settings = _TUNED.sub("tuned", label).replace("(tuned)", "tuned").split() or [""]
    return plain("method", method), settings
