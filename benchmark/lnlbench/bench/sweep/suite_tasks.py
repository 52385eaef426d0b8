"""Choosing results by the suite whose tasks they belong to."""

from collections.abc import Mapping
from pathlib import Path

from lnlbench.bench.sweep.grid import expand
from lnlbench.core.config.resolve import resolve
from lnlbench.core.results.folder import Report


def of_suites(reports: Mapping[Path, Report], suites: str) -> dict[Path, Report]:
    """Those with a recipe and protocol of these suites, whatever their method and seed."""
    one_of_each = {
        str([word for word in run.items() if word[0].partition(".")[0] not in ("method", "seed")]): run
        for run in expand({"suite": suites})
    }
    tasks = {(str(experiment.recipe), experiment.protocol_id) for experiment in map(resolve, one_of_each.values())}
    return {folder: r for folder, r in reports.items() if (r["dataset"]["recipe"], r["protocol_id"]) in tasks}
