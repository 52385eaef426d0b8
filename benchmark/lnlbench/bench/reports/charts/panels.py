"""What a diagnosis shows, as small panels of marks. The page and the figures for papers both draw these."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from lnlbench.bench.reports.charts.model import Axis, Point


@dataclass(frozen=True)
class Layer:
    mark: Literal["line", "filled", "outlined", "dotted", "dots", "crosses", "rings", "names"]
    """A line stands for a row. The next three are histograms, whose points are their bins' edges."""
    points: list[Point]
    name: str = ""
    """In the legend."""
    colour: int | None = None
    """A place in a palette of ten. None is grey, or a row's own."""


@dataclass(frozen=True)
class Panel:
    title: str
    x: Axis
    y: Axis
    layers: Sequence[Layer] = ()
    cells: Sequence[Sequence[int]] = ()
    """A matrix, in thousandths."""
    has_diagonal: bool = False
    blank: str = ""
    """What it says in place of any marks."""
