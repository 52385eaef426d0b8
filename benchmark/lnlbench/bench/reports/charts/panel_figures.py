"""A diagnosis as a figure for a paper: a block of panels for each task or, unless rows share panels, for each row."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from lnlbench.bench.reports.board.model import Leaderboard, marked
from lnlbench.bench.reports.charts.diagnoses import DIAGNOSES, Diagnosis, overlaid
from lnlbench.bench.reports.charts.evidence import Lacking
from lnlbench.bench.reports.charts.figures import USUAL_NAMED, refuse_too_many, title_of
from lnlbench.bench.reports.charts.model import Source
from lnlbench.bench.reports.charts.panels import Layer, Panel
from lnlbench.bench.reports.charts.styles import COLOURS, STYLE, Style, draw_row, dress, finished, styles_of
from lnlbench.bench.reports.tables.layout import Layout
from lnlbench.core.display.text import one_line
from lnlbench.core.errors import UsageError

USUAL_BLOCKS = 3
LEAST_PANEL, LEAST_MAP, LEAST_ALONE = 1.0, 1.5, 2.1
"""Widths, in inches."""
NEUTRAL = "#555555"
STEPS: dict[str, Style] = {
    "filled": {"fill": True, "alpha": 0.4, "lw": 0},
    "outlined": {"lw": 1.1},
    "dotted": {"lw": 0.9, "ls": (0, (1, 1))},
}
SPOTS: dict[str, Style] = {
    "dots": {"marker": "o", "ms": 2.2, "mew": 0, "alpha": 0.6},
    "crosses": {"marker": "x", "ms": 3, "mew": 0.8},
    "rings": {"marker": "o", "ms": 2.6, "mew": 0.5, "mfc": "none"},
}

Note = Callable[[str], None]


def diagnosis_figure(
    board: Leaderboard, sources: list[Source], name: str, layout: Layout, form: str, inches: float, note: Note
) -> bytes:
    diagnosis = DIAGNOSES[name]
    refuse_too_many(len(board.tasks))
    drawn, remarks = {}, list[str]()
    for source in sources:
        if rows := _rows_of(board, source, diagnosis, layout, remarks.append):
            drawn[source.task] = rows
    if not drawn:
        raise UsageError("\n".join([f"--chart {name}: it can draw none of these rows.", *remarks]))
    for remark in remarks:
        note(remark)
    names = {label: marked(task.by_label[label].name, task.by_label[label]) for task in drawn for label in drawn[task]}
    styles, blocks = styles_of(names), list[tuple[str, list[Panel]]]()
    for task, rows in drawn.items():
        title = [title_of(board, [task])] * (len(board.tasks) > 1)
        if diagnosis.is_overlaid:
            blocks.append(("".join(title), overlaid(rows)))
        else:
            blocks += [(", ".join([names[label], *title]), panels) for label, panels in rows.items()]
    with matplotlib.rc_context(STYLE):
        canvas, handles = _canvas(blocks, inches, styles)
        keys = [label for label in names if label in handles] if diagnosis.is_overlaid else handles
        return finished(canvas, [(handles[key], names[key] if diagnosis.is_overlaid else key) for key in keys], form)


def _rows_of(
    board: Leaderboard, source: Source, diagnosis: Diagnosis, layout: Layout, note: Note
) -> dict[str, list[Panel]]:
    """The best that can be drawn, with the baseline and those that were asked for."""
    usual = 0 if layout.rows else USUAL_NAMED if diagnosis.is_overlaid else USUAL_BLOCKS
    top, wanted = usual if layout.top is None else layout.top, {*layout.rows, board.baseline}
    drawn, lacking, others = dict[str, list[Panel]](), defaultdict(list), []
    for row, evidence in source.evidence.items():
        if len(drawn) >= top and row.label not in wanted:
            others.append(row)
            continue
        try:
            drawn[row.label] = diagnosis.panels(evidence)
        except Lacking as reason:
            lacking[str(reason)].append(row.name)
    if older := [row.name for row in source.task.rows if row.superseded]:
        lacking["newer runs supersede it"] = older
    title = title_of(board, [source.task])
    for why, names in lacking.items():
        note(f"Not drawn for {title}, since {why}: {', '.join(names)}.")
    if others:
        note(f"The figure leaves out {len(others)} of the rows of {title}. --rows and --top choose them.")
    return {label: drawn[label] for label in (layout.rows if layout.top is None else ()) if label in drawn} | drawn


def _canvas(
    blocks: list[tuple[str, list[Panel]]], inches: float, styles: dict[str, Style]
) -> tuple[Figure, dict[str, Any]]:
    """With the legend's handles, by the layers' names."""
    first = max((panels for _, panels in blocks), key=len)
    columns = len({panel.title for panel in first})
    lines, is_map = math.ceil(len(first) / columns), not first[0].x.label
    least = LEAST_MAP if is_map else max(LEAST_ALONE, LEAST_PANEL * columns * (1 + (lines > 1) / 2))
    across = max(1, min(len(blocks), int(inches / least)))
    down, width = math.ceil(len(blocks) / across), inches / across / columns
    is_square = is_map or columns > 2 or bool(first[0].cells)
    shape = 1.0 if is_square else 0.36 * columns if lines > 1 else 0.52
    height = lines * min(2.6, shape * width) + 0.3 * (not is_map) + 0.15 * bool(blocks[0][0])
    canvas, handles = Figure((inches, down * height), layout="constrained"), dict[str, Any]()
    places = canvas.subfigures(down, across, squeeze=False).flat
    for place, (title, panels) in zip(places, _with_common_losses(blocks), strict=False):
        handles |= _block(place, title, panels, styles)
    return canvas, handles


def _with_common_losses(blocks: list[tuple[str, list[Panel]]]) -> list[tuple[str, list[Panel]]]:
    """Axes of one name reach equally far, so that rows compare."""
    reach = defaultdict[str, Any](tuple)
    for panel in (panel for _, panels in blocks for panel in panels):
        reach[panel.x.label] = max(reach[panel.x.label], panel.x.limits or ())
    return [
        (title, [replace(panel, x=replace(panel.x, limits=reach[panel.x.label] or None)) for panel in panels])
        for title, panels in blocks
    ]


def _block(place: SubFigure, title: str, panels: list[Panel], styles: dict[str, Style]) -> dict[str, Any]:
    """Panels of one title stand below each other."""
    titles, labels = (list(dict.fromkeys(each)) for each in zip(*((p.title, p.y.label) for p in panels), strict=True))
    grid, handles, leftmost = place.add_gridspec(len(labels), len(titles)), {}, dict[int, Axes]()
    if title:
        place.suptitle(one_line(title), fontweight="bold")
    for panel in panels:
        line, column = labels.index(panel.y.label), titles.index(panel.title)
        axes = place.add_subplot(grid[line, column], sharey=leftmost.get(line))
        leftmost.setdefault(line, axes)
        for layer in panel.layers:
            handles[layer.name] = _layer(axes, layer, styles)
        axes.tick_params(labelleft=column == 0, labelbottom=line == len(labels) - 1)
        _frame(axes, panel)
        axes.set_title(panel.title if line == 0 else "", pad=3)
        has_x = line == len(labels) - 1 and not panel.blank
        axes.set(xlabel=axes.get_xlabel() * has_x, ylabel=axes.get_ylabel() * (column == 0))
    if shaded := [axes.images[0] for axes in place.axes if axes.images]:
        bar = place.colorbar(shaded[0], ax=place.axes, ticks=[0, 100, 400, 1000], shrink=0.8, aspect=25, pad=0.02)
        bar.set_ticklabels(["0", "10", "40", "100%"])
    return {name: handle for name, handle in handles.items() if name}


def _frame(axes: Axes, panel: Panel) -> None:
    if panel.cells:
        axes.imshow(panel.cells, cmap="Blues", norm=PowerNorm(0.5, 0, 1000), interpolation="none", aspect="auto")
    if panel.has_diagonal:
        axes.axline((0, 0), slope=1, color=NEUTRAL, lw=0.6, zorder=1)
    dress(axes, panel.x, panel.y)
    if panel.x.names:
        axes.grid(False)
        axes.tick_params(length=0, labelsize=6.5 if len(panel.x.ticks or ()) <= 10 else 4.5)
        axes.tick_params("x", rotation=90 * (max(map(len, panel.x.names or [""])) > 2))
    if panel.cells or not panel.x.label:
        axes.spines[:].set(visible=True, color="#bbbbbb")
    if panel.blank:
        axes.spines.left.set_visible(False)
        axes.tick_params(left=False, bottom=False, labelbottom=False)
        axes.grid(False)
        axes.text(0.5, 0.5, panel.blank, color=NEUTRAL, ha="center", va="center", transform=axes.transAxes)


def _layer(axes: Axes, layer: Layer, styles: dict[str, Style]) -> Any:
    """Returns its handle for a legend."""
    xs, ys = [point.x for point in layer.points], [point.y for point in layer.points]
    colour = NEUTRAL if layer.colour is None else COLOURS[layer.colour % len(COLOURS)]
    if layer.mark == "line":
        return draw_row(axes, layer.points, styles[layer.name], size=3.4)
    if layer.mark in STEPS:
        return axes.stairs(ys[:-1], xs, color=colour, **STEPS[layer.mark])
    if layer.mark in SPOTS:
        axes.plot(xs, ys, ls="none", color=colour, **SPOTS[layer.mark])
        return Line2D([], [], ls="none", color=NEUTRAL, **SPOTS[layer.mark])
    backing = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.4}
    for x, y, _, name in layer.points:
        side = "left" if x < 15 else "right" if x > 85 else "center"
        axes.text(x, y, name, size=7, ha=side, va="center", bbox=backing, in_layout=False)
    return None
