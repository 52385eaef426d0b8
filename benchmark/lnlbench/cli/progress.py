"""A run's progress on standard error: a live bar in a terminal, plain lines elsewhere."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from rich.progress import BarColumn, Progress, TextColumn

from lnlbench.cli.console import console
from lnlbench.cli.counting import counting
from lnlbench.cli.summary import describe_start
from lnlbench.core.config.experiment import Experiment
from lnlbench.core.contracts.tracks import PROBE
from lnlbench.core.runs.observer import Observer
from lnlbench.core.runs.pace import Pace
from lnlbench.core.runs.rehearsal import with_warmup_as_chosen

SECONDS_BEFORE_ESTIMATE = 15
SECONDS_BETWEEN_PLAIN_LINES = 5
LONG_RUN = 2 * 3600


def _faster_ways(experiment: Experiment) -> str:
    protocols = {"quick": "protocol=quick for a first look", "probe": "protocol=probe for a pretrained encoder"}
    others = [way for name, way in protocols.items() if experiment.track != PROBE and name != experiment.protocol.name]
    return f"Faster: {', '.join([*others, 'fewer epochs'])}, or a GPU."


class TerminalProgress(Observer):
    prints_accuracies = True

    def __init__(self) -> None:
        self._console = console(errors=True)
        columns = TextColumn("{task.description}", markup=False), BarColumn(20), TextColumn("{task.fields[left]}")
        self._bar = Progress(*columns, console=self._console, transient=True, disable=not self._console.is_terminal)
        self._before_start = ExitStack()
        self._count: Callable[[int, int], None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._before_start.close()
        if not self._bar.disable:
            self._bar.stop()

    def encoded(self, done: int, total: int) -> None:
        self._count = self._count or self._before_start.enter_context(counting("Computing features"))
        self._count(done, total)

    def started(self, experiment: Experiment, header: dict[str, Any], folder: Path, done: int, total: int) -> None:
        self._before_start.close()
        self._console.print(self._heading(experiment, header, folder))
        if done:
            self.note(f"Resuming after epoch {done} of {total}.")
        self._done, self._total = done, total
        self._may_warn = header["environment"]["device"] == "cpu"
        self._advice = _faster_ways(experiment)
        self._epoch_started = self._started = self._printed = time.monotonic()
        self._pace = Pace(with_warmup_as_chosen(experiment, header["chosen"]), total)
        self._task = self._bar.add_task(f"epoch {done + 1}/{total}", total=total, completed=done, left="")
        self._bar.start()

    def _heading(self, experiment: Experiment, header: dict[str, Any], folder: Path) -> str:
        return describe_start(experiment, header, folder)

    def stepped(self, steps: int) -> None:
        self._pace.stepped(steps)
        if (epoch_seconds := self._pace.epoch_seconds(self._done)) is None:
            return
        position = self._done + min(1, (time.monotonic() - self._epoch_started) / max(epoch_seconds, 1e-9))
        left = self._pace.in_words(position)
        self._bar.update(self._task, completed=position, left=f"{left} left")
        is_long = self._pace.left(position) > LONG_RUN
        if self._may_warn and is_long and time.monotonic() - self._started > SECONDS_BEFORE_ESTIMATE:
            self._may_warn = False
            self.note(f"On this CPU the run will take {left}. {self._advice} After Ctrl-C the same command resumes.")

    def finished_epoch(self, line: dict[str, Any]) -> None:
        self._pace.finished_epoch(line["epoch"] - 1, line["seconds"])
        self._done, self._epoch_started = line["epoch"], time.monotonic()
        status = f"epoch {self._done}/{self._total}  {line['stage']}  loss {sum(line['loss'].values()):.3f}"
        self._bar.update(self._task, description=status)
        is_overdue = self._bar.disable and time.monotonic() - self._printed > SECONDS_BETWEEN_PLAIN_LINES
        if (line["accuracy"] is not None and self.prints_accuracies) or is_overdue:
            self._printed = time.monotonic()
            accuracy = "" if line["accuracy"] is None else f"  test {line['accuracy']:.1f}%"
            self.note(f"{status}{accuracy}  {self._pace.in_words(self._done)} left")

    def note(self, message: str) -> None:
        self._console.print(message)


class BriefProgress(TerminalProgress):
    """For `fit`, of which the run is only the last step."""

    prints_accuracies = False

    def _heading(self, experiment: Experiment, header: dict[str, Any], folder: Path) -> str:
        return "Training the winner on all the data."

    def note(self, message: str) -> None:
        self._before_start.close()
        super().note(message)
