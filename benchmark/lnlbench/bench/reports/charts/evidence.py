"""What the folders of a row's runs hold for a diagnosis."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from lnlbench.bench.reports.board.model import Entry
from lnlbench.core.errors import LnlbenchError
from lnlbench.core.results.diagnostics import Diagnostics, read_diagnostics
from lnlbench.core.results.folder import Report
from lnlbench.core.results.history import evaluated_epochs, selecting_epochs

T = TypeVar("T")


class Lacking(Exception):
    """Why a chart cannot draw a row, as a clause."""


def some(items: Iterable[T | None], reason: str) -> list[T]:
    if not (present := [item for item in items if item]):
        raise Lacking(reason)
    return present


class Evidence:
    """Files are read when a chart first asks for them. A damaged one is named, and counts as missing."""

    def __init__(self, row: Entry, warn: Callable[[str], None]) -> None:
        self.row, self._warn, self._said = row, warn, set[str]()
        self._folders = sorted(row.runs.finished, key=lambda folder: row.runs.reports[folder]["config"]["seed"])
        self.why_left_out = "a light copy leaves that out"

    @property
    def results(self) -> list[Report]:
        return [self.row.runs.reports[folder] for folder in self._folders]

    @cached_property
    def histories(self) -> list[list[dict[str, Any]]]:
        """The evaluated epochs of each run."""
        return self._of_each(evaluated_epochs)

    @property
    def selections(self) -> list[dict[str, Any]]:
        """Of all runs together. A light copy has those of its evaluated epochs at most."""
        return [line for lines in self._of_each(selecting_epochs) for line in lines]

    @cached_property
    def stored(self) -> list[Diagnostics]:
        return self._of_each(read_diagnostics)

    @property
    def diagnostics(self) -> list[Diagnostics]:
        return some(self.stored, "older runs and light copies of probe runs have no diagnostics.json")

    def lighten(self, why: str) -> None:
        """Leaves out what a light copy does."""
        self.stored, self.why_left_out = [run.extract() for run in self.stored], why

    def _of_each(self, read: Callable[[Path], T | None]) -> list[T]:
        found = []
        for folder in self._folders:
            try:
                found.append(read(folder))
            except LnlbenchError as error:
                if str(error) not in self._said:
                    self._warn(str(error))
                self._said.add(str(error))
        return [each for each in found if each]
