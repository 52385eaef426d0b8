"""The runs of a sweep, each checked, and how far they have come."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lnlbench.bench.sweep.grid import expand
from lnlbench.core.config.experiment import Experiment
from lnlbench.core.config.resolve import resolve
from lnlbench.core.config.words import Words, as_word, flatten
from lnlbench.core.data.variant import build_variant
from lnlbench.core.display.numbers import duration
from lnlbench.core.errors import LnlbenchError, UsageError
from lnlbench.core.outputs import data_places, refuse_inside_data
from lnlbench.core.results.folder import RunFolder
from lnlbench.core.results.uncertainty import headline
from lnlbench.core.runs import provenance
from lnlbench.core.runs.lock import holding
from lnlbench.core.runs.series import data_key


@dataclass(frozen=True, eq=False)
class Run:
    label: str
    """The words that tell it from the sweep's other runs."""
    experiment: Experiment
    folder: RunFolder

    @property
    def state(self) -> str:
        """As its files tell it, without reading the data."""
        folder = self.folder.working
        if self.folder.is_finished:
            return "stale" if ending_of(self).error else "finished"
        if folder.failure.exists():
            return "diverged"
        return "begun" if folder.checkpoint.exists() or folder.previous_checkpoint.exists() else "new"


@dataclass(frozen=True)
class Ending:
    """Either a result or an error."""

    run: Run
    result: dict[str, Any] | None = None
    error: LnlbenchError | None = None

    def __str__(self) -> str:
        if not self.result:
            return f"{self.run.label}: failed. {self.error}"
        metrics, metric = self.result["metrics"], headline(self.result)
        scores = {metric.label: metrics[metric.name], "balanced validation accuracy": metrics.get("val_balanced")}
        score = next((f"{name} {value:.2f}" for name, value in scores.items() if value is not None), "finished")
        return f"{self.run.label}: {score} in {duration(self.result['cost']['seconds'])}"


def plan(words: Mapping[str, str], output: Path) -> list[Run]:
    """Checks the words of every run. Words that come to the same run give it once."""
    grid = expand(words)
    varies_checks = _is_telling("checked.size", grid)
    runs: dict[Path, Run] = {}
    for run, label in zip(grid, labels_of(grid), strict=True):
        try:
            experiment = resolve(run)
            experiment.check_portable()
        except UsageError as error:
            raise UsageError(f"{error} (In the run {label}.)" if len(grid) > 1 else str(error)) from error
        if varies_checks and not experiment.recipe.checked.size:
            if experiment.needs.checks == "required":  # its curve starts at the next size
                continue
            label = " ".join(word for word in label.split(" ") if not word.startswith("checked.size="))
        planned = run_in(output, label, experiment)
        refuse_hidden_difference(runs.setdefault(planned.folder.path, planned).experiment, experiment)
    return list(runs.values())


def run_in(output: Path, label: str, experiment: Experiment) -> Run:
    folder = RunFolder.of(experiment, output)
    refuse_inside_data(folder.path, data_places(experiment.config()))
    return Run(label, experiment, folder)


def labels_of(grid: list[Words]) -> list[str]:
    shown = [key for key in dict.fromkeys(key for run in grid for key in run) if _is_telling(key, grid)]
    return [" ".join(as_word(key, run[key]) for key in shown if key in run) for run in grid]


def _is_telling(key: str, grid: list[Words]) -> bool:
    return key in ("method", "dataset") or any(run.get(key) != grid[0].get(key) for run in grid)


def refuse_hidden_difference(kept: Experiment, twin: Experiment) -> None:
    if kept is twin:
        return
    first, second = flatten(kept.config()), flatten(twin.config())
    for key, value in first.items():
        if key not in ("protocol", "data_seed") and value != second.get(key):
            raise UsageError(
                f"{as_word(key, value)} and {as_word(key, second.get(key))} would share one folder, since a run's id "
                f"leaves {key} out. Sweep them one after the other, each with its own --output."
            )


def ending_of(run: Run, fingerprint: str | None = None) -> Ending:
    """Of a run that has a result. Without a `fingerprint` the data is taken to be what it was."""
    try:
        result = provenance.current_result(run.folder, run.experiment, fingerprint)
    except LnlbenchError as error:
        return Ending(run, error=error)
    return Ending(run, result)


def verify(finished: Iterable[Run]) -> Iterator[Ending]:
    """Hold earlier results against today's code and data. Each variant is built once."""
    fingerprints: dict[str, str] = {}
    for run in finished:
        experiment = run.experiment
        try:
            if (key := data_key(experiment)) not in fingerprints:
                fingerprints[key] = build_variant(experiment.recipe, experiment.corruption_seed).fingerprint
        except LnlbenchError as error:
            yield Ending(run, error=error)
        else:
            yield ending_of(run, fingerprints[key])


def start_afresh(runs: Iterable[Run]) -> None:
    """All at the start, so that a forced sweep that is interrupted resumes like any other."""
    for run in runs:
        if run.folder.path.exists():
            with holding(run.folder.path):
                run.folder.start_afresh()
