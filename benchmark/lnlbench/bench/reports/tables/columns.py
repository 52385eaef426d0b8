"""The columns that a table can have, before any markup."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from lnlbench.bench.reports.board.model import Entry, Leaderboard, Standing, Task, marked
from lnlbench.bench.reports.tables.gaps import GapText, blanks, gap_text
from lnlbench.bench.reports.tables.layout import Layout
from lnlbench.bench.reports.tables.notes import DEFAULTS, NOTED, TIED
from lnlbench.core.display.numbers import duration, span
from lnlbench.core.errors import UsageError
from lnlbench.core.results.metrics import Metric, find_metric
from lnlbench_registry import suggest

MISSING = "-"
METHOD, CHANGES = "method", "changes"
KEPT = "kept the defaults"
NAMES = ("score", "interval", "seeds", "difference", "decide", "published", "rank", "time", "cost")
"""Beside those of the metrics."""


@dataclass(frozen=True)
class Cell:
    text: str
    aside: str = ""
    """Follows the text, in smaller type where there is such."""
    values: Mapping[str, float | str | None] = field(default_factory=dict)
    """For CSV, by what each adds to the column's heading. The first sorts the column."""
    is_best: bool = False
    citations: Sequence[str] = ()
    tone: str = ""
    """'good' or 'bad'."""
    standing: float | None = None
    """From 1 for the leader of its column down towards 0."""

    @property
    def value(self) -> float | str | None:
        return next(iter(self.values.values()), None)

    def __str__(self) -> str:
        return f"{self.text} {self.aside}" if self.aside else self.text


@dataclass(frozen=True)
class Column:
    name: str
    heading: list[str]
    """Its lines."""
    cells: list[Cell]
    lower_is_better: bool = True


def column_name(word: str, metrics: dict[str, Metric]) -> str:
    try:
        return word.lower() if word.lower() in NAMES else find_metric(word, metrics).name
    except UsageError:
        raise UsageError(f"--columns {word}: there is no such column. {suggest(word, [*NAMES, *metrics])}") from None


def number(value: float | None, digits: int, unit: str = "") -> Cell:
    return Cell(MISSING if value is None else f"{value:.{digits}f}{unit}", values={"": value})


def time(seconds: float | None) -> Cell:
    if seconds is None:
        return Cell(MISSING)
    return Cell(f"{seconds:.1f} s" if seconds < 1 else duration(seconds), values={"(s)": seconds})


def cost(multiple: float | None) -> Cell:
    return number(multiple, 1, "\N{MULTIPLICATION SIGN}")


def seeds(row: Entry) -> Cell:
    count, failed = len(row.seeds), f", {row.failed} failed" * bool(row.failed)
    return Cell(f"{count}{failed}", values={"": count, "failed": row.failed or None})


def spread(row: Entry, digits: int) -> str:
    return "" if row.deviation is None else f"± {row.deviation:.{digits}f}"


def methods(rows: Sequence[Entry | Standing], layout: Layout) -> Column:
    def cell(row: Entry | Standing) -> Cell:
        name = marked(row.name if layout.for_paper else row.label, row)
        return Cell(name, values={"": name}, citations=row.citations)

    return Column(METHOD, [METHOD], [cell(row) for row in rows])


class TaskColumns:
    """Of one task. A method that it lacks is None among the `rows`, and gets empty cells."""

    def __init__(self, board: Leaderboard, task: Task, rows: Sequence[Entry | None], layout: Layout) -> None:
        self._board, self._task, self._rows, self._layout = board, task, rows, layout
        self._digits = layout.digits_of(task.metric)

    def score(self, heading: list[str], usual_seeds: int | None = None) -> Column:
        """With `usual_seeds`, a row that has others says so."""
        has_leader = bool(self._task.leaders)

        def cell(row: Entry) -> Cell:
            mark, count, is_best = f"{TIED} " * bool(row.tied_with_leader), seeds(row), has_leader and row.rank == 1
            aside = spread(row, self._digits)
            values = {"": row.mean, "deviation": row.deviation, "mark": "best" if is_best else mark.strip() or None}
            if usual_seeds is not None:
                aside += f" ({count})" * (count.text != str(usual_seeds)) + f" ({DEFAULTS})" * row.repeats_defaults
                values |= {"seeds": len(row.seeds), "failed": row.failed or None}
                values |= {"search": KEPT if row.repeats_defaults else None}
            standing = 1 - (row.rank - 1) / len(self._task.rows) if row.rank and has_leader else None
            return Cell(f"{mark}{number(row.mean, self._digits)}", aside.strip(), values, is_best, standing=standing)

        return self._column("score", heading, cell, self._task.metric.lower_is_better)

    def named(self, name: str) -> Column | None:
        """None if it would hold nothing."""
        column = self._column(name, *self._recipe(name))
        return column if any(cell.text not in ("", MISSING) for cell in column.cells) else None

    def _column(self, name: str, heading: list[str], cell: Callable[[Entry], Cell], lower_is_better: bool) -> Column:
        cells = [cell(row) if row else Cell("") for row in self._rows]
        return Column(name, heading, cells, lower_is_better)

    def _recipe(self, name: str) -> tuple[list[str], Callable[[Entry], Cell], bool]:
        """The heading, each row's cell, and whether lower is better."""
        task, is_lower = self._task, self._task.metric.lower_is_better
        match name:
            case "interval":
                return ["test set", "95%"], _interval, is_lower
            case "seeds":
                return ["seeds"], seeds, False
            case "difference":
                heading = [f"vs {self._layout.reference(self._board)}"]
                return heading, lambda row: _difference(self._gap(row)), is_lower
            case "decide":
                return ["seeds to", "decide"], self._seeds_to_decide, True
            case "gain":
                return ["gain from tuning"], self.gain, is_lower
            case "published":
                other = f" {task.published_metric}" * (task.published_metric != task.metric.name)
                return [f"published{other}", "(our gap)"], self._quoted, is_lower
            case "rank":
                return ["rank"], lambda row: number(row.rank, 0), True
            case "time":
                return ["time"], lambda row: time(row.seconds), True
            case "cost":
                return ["cost"], lambda row: cost(row.cost), True
        metric = self._board.metrics[name]
        return [metric.label], lambda row: number(row.means.get(name), metric.digits - 1), metric.lower_is_better

    def gain(self, row: Entry) -> Cell:
        if row.kept and not row.repeats_defaults:
            return Cell(KEPT, values={"": None, "search": KEPT})
        gap = row.from_untuned
        return _difference(gap_text(gap, self._task.metric, self._digits), gap.mean if gap else None)

    def _gap(self, row: Entry) -> GapText:
        if self._layout.for_page:
            return blanks(self._task, row)
        gap = row.from_baseline if self._board.baseline else row.from_leader
        return gap_text(gap, self._task.metric, self._digits)

    def _seeds_to_decide(self, row: Entry) -> Cell:
        count = self._gap(row).seeds_to_decide if len(row.seeds) > 1 else ""
        return Cell(count or MISSING, values={"": count or None})

    def _quoted(self, row: Entry) -> Cell:
        if not (figure := row.published.get(self._task.published_metric)):
            return Cell(MISSING)
        gap = "" if figure.difference is None else f"({figure.difference:+.{self._digits}f})"
        values = {"": figure.value, "difference": figure.difference, "source": figure.source, "note": figure.note}
        return Cell(f"{NOTED * bool(figure.note)}{figure.value:.{self._digits}f}", gap, values)


def _interval(row: Entry) -> Cell:
    if not row.interval:
        return Cell(MISSING)
    return Cell(span(row.interval), values={"low": row.interval[0], "high": row.interval[1]})


def _difference(gap: GapText, exact: float | None = None) -> Cell:
    values = {"": gap.mean or None if exact is None else exact, "95%": gap.interval or None}
    return Cell(gap.mean or MISSING, gap.interval, values, tone=gap.tone)
