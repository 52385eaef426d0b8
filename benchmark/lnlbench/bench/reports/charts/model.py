"""What a chart shows, as points. The page and the figures for papers both draw these."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from lnlbench.bench.reports.board.model import Entry, Task, marked
from lnlbench.bench.reports.charts.evidence import Evidence
from lnlbench.core.results.metrics import Metric


class Point(NamedTuple):
    x: float
    y: float
    deviation: float | None = None
    """Of y, over the seeds."""
    note: str = ""


@dataclass(frozen=True)
class Series:
    label: str
    name: str
    rows: list[str]
    """The labels of the rows that it is drawn from."""
    points: list[Point]


@dataclass(frozen=True)
class Axis:
    label: str
    digits: int | None = 2
    """Of an exact value. None leaves it as it is."""
    log: bool = False
    ticks: list[float] | None = None
    names: list[str] | None = None
    """Of the ticks, where they stand for categories."""
    limits: tuple[float, float] | None = None
    root: bool = False
    """On a square-root scale, which shows small shares beside a large one."""


@dataclass(frozen=True)
class Chart:
    title: str
    about: str
    x: Axis
    y: Axis
    series: list[Series]
    """Best first."""
    tasks: list[Task]
    """Where it belongs."""
    kind: str = ""
    option: str = ""
    """Tells the charts of one kind apart."""
    option_name: str = ""
    has_lines: bool = False
    frontier: Sequence[tuple[float, float]] = ()
    """The corners of a dashed line of steps."""

    @property
    def undrawn(self) -> dict[str, str]:
        """The names of the rows that have no point, by their labels."""
        drawn = {label for series in self.series for label in series.rows}
        return {row.label: row.name for task in self.tasks for row in task.rows if row.label not in drawn}


def percent_axis(label: str) -> Axis:
    """With room for a marker at either end."""
    return Axis(label, ticks=[0, 25, 50, 75, 100], limits=(-5, 105))


def metric_axis(metric: Metric) -> Axis:
    return Axis(metric.heading, metric.digits)


def score(row: Entry, metric: Metric) -> tuple[Any, Any]:
    """The mean and the deviation, rounded as in the tables. Either may be None."""
    mean, deviation = row.means.get(metric.name), row.deviations.get(metric.name)
    return mean and round(mean, metric.digits), deviation and round(deviation, metric.digits)


def series_of(row: Entry, points: list[Point]) -> Series:
    return Series(row.label, marked(row.name, row), [row.label], points)


class Source:
    """One task, with what its runs' folders hold."""

    def __init__(self, task: Task, warn: Callable[[str], None]) -> None:
        self.task = task
        self.evidence = {row: Evidence(row, warn) for row in task.rows if not row.superseded}

    def chart(
        self, title: str, about: str, x: Axis, y: Axis, points: Callable[[Entry], Iterable[Point]], **style: Any
    ) -> Chart:
        """With a series for each row. A point that lacks a coordinate is left out."""
        known = {row: [point for point in points(row) if None not in point[:2]] for row in self.evidence}
        series = [series_of(row, own) for row, own in known.items() if own]
        return Chart(title, about, x, y, series, [self.task], **style)
