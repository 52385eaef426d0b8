"""How figures for papers look, and how a row looks in all of them."""

import hashlib
import io
from collections import Counter
from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from lnlbench.bench.reports.charts.model import Axis, Point
from lnlbench.core.display.text import one_line
from lnlbench.core.errors import UsageError

# Okabe and Ito's colours, without the yellow that vanishes in grey, and three of Tol's.
COLOURS = ("#0072B2", "#D55E00", "#000000", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#882255", "#332288", "#999933")
MARKERS = "os^DvPX*<>hp"
FILLS = ("full", "none", "left", "right", "top", "bottom")
DASHES: tuple[Any, ...] = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (7, 2)))
SHUFFLE = 38301
"""Gives the methods that are compared most often different colours and markers."""
MOST_NAMED, MOST_MARKERS = 12, 25
GREY = "#a8a8a8"
STYLE: dict[Any, Any] = {
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "font.size": 8.5,
    "axes.titlesize": 8.5,
    "figure.titlesize": 8.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.handlelength": 2.8,
    "legend.columnspacing": 1,
    "legend.labelspacing": 0.25,
    "text.parse_math": False,
    "text.usetex": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "svg.hashsalt": "lnlbench",
}
UNDATED: dict[str, dict[str, Any]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
LEGEND_LINE = 0.16

Style = dict[str, Any]


def styles_of(labels: Iterable[str]) -> dict[str, Style]:
    """A row's colour and marker follow from its label alone, so it keeps them in every figure.

    Its dashes, and the filling of a marker that another row has too, tell it from the others without colour.
    """
    styles, used = dict[str, Style](), Counter[str]()
    for place, label in enumerate(labels):
        digest = hashlib.sha256(f"{label} {SHUFFLE}".encode()).digest()
        colour, marker = COLOURS[digest[0] % len(COLOURS)], MARKERS[digest[1] % len(MARKERS)]
        fill, dashes = FILLS[used[marker] % len(FILLS)], DASHES[place % len(DASHES)]
        styles[label] = {"color": colour, "marker": marker, "fillstyle": fill, "ls": dashes}
        used[marker] += 1
    if len(styles) > MOST_NAMED:
        raise UsageError(f"A figure can tell {MOST_NAMED} rows apart, not {len(styles)}. Lower --top or --rows.")
    return styles


def draw_row(axes: Axes, points: list[Point], style: Style, size: float = 4) -> Any:
    """Returns its handle for a legend."""
    xs, ys = [point.x for point in points], [point.y for point in points]
    spreads = [float("nan") if point.deviation is None else point.deviation for point in points]
    bars = {"elinewidth": 0.6, "capsize": 1.5, "capthick": 0.6}
    axes.errorbar(xs, ys, spreads, fmt="none", ecolor=style["color"], alpha=0.7, **bars)  # type: ignore[arg-type]
    marked = 1 if len(points) <= MOST_MARKERS else 0.12
    return axes.plot(xs, ys, lw=1.1, markevery=marked, ms=size, mew=0.9, zorder=3, **style)[0]


def dress(axes: Axes, x: Axis, y: Axis) -> None:
    if x.log:
        axes.set_xscale("log")
        low, high = axes.get_xlim()
        axes.xaxis.set_major_locator(LogLocator(subs=(1,) if high > 200 * low else (1, 2, 5)))
        axes.xaxis.set_minor_locator(NullLocator())
    if y.root:
        axes.set_yscale("function", functions=(lambda value: abs(value) ** 0.5, lambda value: value**2))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    for own, axis, limit in ((axes.xaxis, x, axes.set_xlim), (axes.yaxis, y, axes.set_ylim)):
        if axis.ticks is not None:
            own.set_ticks(axis.ticks, axis.names)
        if axis.limits:
            limit(axis.limits)
    axes.set(xlabel=one_line(x.label), ylabel=one_line(y.label), axisbelow=True)
    axes.grid(color="#e4e4e4", linewidth=0.5)
    axes.tick_params(width=0.6, length=2.5)


def finished(canvas: Figure, legend: list[tuple[Any, str]], form: str) -> bytes:
    """The file of a figure, which grows by its legend of handles and names."""
    if legend:
        handles, names = [handle for handle, _ in legend], [one_line(name) for _, name in legend]
        columns = max(1, min(len(names), int(canvas.get_figwidth() / (0.5 + 0.048 * max(map(len, names))))))
        canvas.legend(handles, names, loc="outside upper center", ncols=columns)
        canvas.set_figheight(canvas.get_figheight() + LEGEND_LINE * -(-len(names) // columns))
    canvas.savefig(buffer := io.BytesIO(), format=form, dpi=300, metadata=UNDATED[form])
    return buffer.getvalue()
