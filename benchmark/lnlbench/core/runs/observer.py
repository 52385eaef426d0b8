"""What a run tells whoever watches it."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

from lnlbench.core.config.experiment import Experiment
from lnlbench.core.display.numbers import counted

SECONDS_BETWEEN_COUNTS = 15


def counting_lines(work: str, say: Callable[[str], None]) -> Callable[[int, int], None]:
    """To be called with what is done and the total. It says them now and then."""
    said = time.monotonic()

    def count(done: int, total: int) -> None:
        nonlocal said
        if time.monotonic() - said > SECONDS_BETWEEN_COUNTS:
            said = time.monotonic()
            say(f"{work}: {done:,} of {total:,}")

    return count


class Observer:
    """Hears nothing by default. Only the main process calls it."""

    def encoded(self, done: int, total: int) -> None:
        """Before a run on the probe track starts: `done` of the `total` images of a split that had no features yet."""

    def started(self, experiment: Experiment, header: dict[str, Any], folder: Path, done: int, total: int) -> None:
        """`header` is the result as far as it is known; `done` of `total` epochs came from a checkpoint."""

    def stepped(self, steps: int) -> None:
        """After each step of a pass that has so many."""

    def finished_epoch(self, line: dict[str, Any]) -> None:
        pass

    def note(self, message: str) -> None:
        pass


class Log(Observer):
    """A line for each epoch, for a job that nobody watches."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._count = counting_lines("Computing features", self.note)

    def encoded(self, done: int, total: int) -> None:
        self._count(done, total)

    def started(self, experiment: Experiment, header: dict[str, Any], folder: Path, done: int, total: int) -> None:
        plan = f"resuming after epoch {done} of {total}" if done else counted(total, "epoch")
        self.note(f"{folder}: {plan}")

    def finished_epoch(self, line: dict[str, Any]) -> None:
        accuracy = "" if line["accuracy"] is None else f"  test {line['accuracy']:.1f}%"
        self.note(f"epoch {line['epoch']}  {line['stage']}  loss {sum(line['loss'].values()):.3f}{accuracy}")

    def note(self, message: str) -> None:
        print(message, file=self._stream, flush=True)
