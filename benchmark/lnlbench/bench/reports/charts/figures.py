"""A chart as a figure for a paper. Each series has its own marker and dashes, so colour is never the only sign."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lnlbench.bench.reports.board.model import Leaderboard, Task
from lnlbench.bench.reports.charts.model import Chart, Series
from lnlbench.bench.reports.charts.styles import GREY, STYLE, Style, draw_row, dress, finished, styles_of
from lnlbench.bench.reports.tables.layout import Layout
from lnlbench.core.display.text import one_line
from lnlbench.core.errors import UsageError

USUAL_NAMED, ALL_NAMED, MOST_PANELS = 5, 7, 6


def figure(
    board: Leaderboard, charts: list[Chart], layout: Layout, form: str, inches: float, note: Callable[[str], None]
) -> bytes:
    """A panel for each chart. They are all of one kind, and share a legend."""
    refuse_too_many(len(charts))
    styles = styles_of(named := _named(board, charts, layout))
    if others := len({series.label for chart in charts for series in chart.series}) - len(named):
        fate = "left out" if charts[0].has_lines else "grey"
        note(f"The figure names {len(named)} rows; the other {others} are {fate}. --rows and --top choose them.")
    for chart in charts:
        if undrawn := chart.undrawn.values():
            note(f"Not drawn for {_title(board, chart)}, for want of data: {', '.join(undrawn)}.")
    across = min(len(charts), max(1, int(inches / 2.1)))
    height = (down := math.ceil(len(charts) / across)) * min(2.6, 0.35 + 0.52 * inches / across)
    with matplotlib.rc_context(STYLE):
        canvas, handles = Figure((inches, height), layout="constrained"), dict[str, Any]()
        for place, chart in enumerate(charts, 1):
            axes = canvas.add_subplot(down, across, place)
            handles |= _draw(axes, chart, styles)
            axes.set_title(one_line(_title(board, chart)) if len(charts) > 1 else "", wrap=True)
        return finished(canvas, [(handles[label], series.name) for label, series in named.items()], form)


def refuse_too_many(charts: int) -> None:
    if charts > MOST_PANELS:
        raise UsageError(
            f"These runs fill {charts} such charts, and a figure holds {MOST_PANELS}. "
            "Choose with words, such as dataset=NAME or track=probe."
        )


def _named(board: Leaderboard, charts: list[Chart], layout: Layout) -> dict[str, Series]:
    """The best of each panel come first."""
    placed = sorted(((place, s) for chart in charts for place, s in enumerate(chart.series)), key=lambda item: item[0])
    series = {each.label: each for _, each in placed}
    if layout.top is None and not layout.rows:
        layout = replace(layout, top=USUAL_NAMED if len(series) > ALL_NAMED else len(series))
    wanted = {*layout.rows, board.baseline}
    labels = [
        label
        for place, (label, each) in enumerate(series.items())
        if place < (layout.top or 0) or wanted & set(each.rows)
    ]
    if layout.top is None:
        labels.sort(key=lambda label: min(layout.rows.index(row) for row in series[label].rows))
    return {label: series[label] for label in labels}


def _title(board: Leaderboard, chart: Chart) -> str:
    return title_of(board, chart.tasks, chart.kind == "noise")


def title_of(board: Leaderboard, tasks: list[Task], names_noise: bool = False) -> str:
    """What the tasks have in common."""
    lines = [line for line in tasks[-1].name if all(line in task.name for task in tasks)]
    if names_noise:
        lines += [word.removeprefix("noise=") for word in tasks[-1].recipe.split() if word.startswith("noise=")]
    return ", ".join(lines + [tasks[0].track] * (len(board.tracks) > 1))


def _draw(axes: Axes, chart: Chart, styles: dict[str, Style]) -> dict[str, Any]:
    handles = {}
    for series in chart.series:
        if style := styles.get(series.label):
            handles[series.label] = draw_row(axes, series.points, style if chart.has_lines else style | {"ls": "none"})
        elif not chart.has_lines:
            axes.plot(*zip(*(point[:2] for point in series.points), strict=True), ".", color=GREY, ms=3.5, zorder=1)
    if chart.frontier:
        axes.step(*zip(*chart.frontier, strict=True), where="post", color=GREY, ls="--", lw=0.7, zorder=0)
    dress(axes, chart.x, chart.y)
    return handles
