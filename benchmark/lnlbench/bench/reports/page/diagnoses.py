"""The charts of an opened row. They are drawn when it opens, so the page holds only their numbers."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from lnlbench.bench.reports.board.model import Entry, Leaderboard, Task
from lnlbench.bench.reports.charts.diagnoses import DIAGNOSES, overlaid
from lnlbench.bench.reports.charts.evidence import Evidence, Lacking
from lnlbench.bench.reports.charts.model import Source
from lnlbench.bench.reports.charts.panels import Layer, Panel

MOST_ROWS = 100
"""With more than the chart of their classes. Each adds about 5 kB."""
MOST_WHOLE = 6
"""With a map of their features, which takes a second, and with a large matrix."""
ALWAYS = "classes"
ROOM = "a page has room for that in only {} of its rows (choose them with --rows, or use --chart)"

Found = dict[str, list[Panel] | str]
"""By the name of a diagnosis: its panels, or why there are none."""


class Shared:
    """Each value once. Most axes and sentences, and the lines of a task's leader, recur in many rows."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self._places: dict[str, int] = {}

    def place(self, value: Any) -> int:
        place = self._places.setdefault(json.dumps(value, default=vars), len(self.values))
        if place == len(self.values):
            self.values.append(value)
        return place

    def of_panel(self, panel: Panel) -> list[int]:
        frame = vars(panel) | {"layers": None, "x": self.place(panel.x), "y": self.place(panel.y)}
        return [self.place(frame), *map(self._of_layer, panel.layers)]

    def _of_layer(self, layer: Layer) -> int:
        xs, ys, _, notes = zip(*layer.points, strict=True)
        return self.place([layer.mark, layer.name, layer.colour, self.place(xs), ys, *[notes] * any(notes)])


def diagnoses_of(board: Leaderboard, sources: list[Source], keys: Mapping[Task, str]) -> dict[str, Any]:
    """A row's lines are drawn beside those of its task's leader and of the baseline."""
    rivals = {
        task: [*task.leaders[:1], *(row for row in task.rows if row.label == board.baseline and not row.superseded)]
        for task in board.tasks
    }
    turns = [
        (0 if row in rivals[source.task] else place + 1, evidence)
        for source in sources
        for place, (row, evidence) in enumerate(source.evidence.items())
    ]
    found, shared = _within_room(evidence for _, evidence in sorted(turns, key=lambda turn: turn[0])), Shared()
    tasks = {
        keys[source.task]: {
            "rivals": {row.label: row.name for row in rivals[source.task]},
            "rows": {row.label: _row(row, rivals[source.task], found, shared) for row in source.evidence},
        }
        for source in sources
    }
    return {"tasks": tasks, "shared": shared.values}


def _within_room(turns: Iterable[Evidence]) -> dict[Entry, Found]:
    found, rows, whole = dict[Entry, Found](), 0, 0
    for evidence in turns:
        if rows < MOST_ROWS and any(run.features for run in evidence.stored) and (whole := whole + 1) > MOST_WHOLE:
            evidence.lighten(ROOM.format(MOST_WHOLE))
        own = found[evidence.row] = dict.fromkeys(DIAGNOSES, ROOM.format(MOST_ROWS))
        for name in DIAGNOSES if rows < MOST_ROWS else [ALWAYS]:
            try:
                own[name] = DIAGNOSES[name].panels(evidence)
            except Lacking as reason:
                own[name] = str(reason)
        rows += any(isinstance(panels, list) for name, panels in own.items() if name != ALWAYS)
    return found


def _row(row: Entry, rivals: list[Entry], found: dict[Entry, Found], shared: Shared) -> list[Any]:
    """The sentences on what is not drawn, and then each chart: its words and its panels."""
    charts, lacking = [], defaultdict(list)
    for name, panels in found[row].items():
        diagnosis = DIAGNOSES[name]
        if isinstance(panels, str):
            lacking[panels].append(diagnosis.title)
            continue
        if diagnosis.is_overlaid:
            others = {each.label: own for each in rivals if isinstance(own := found[each][name], list)}
            panels = overlaid({row.label: panels, **others})
        charts.append([shared.place([diagnosis.title, diagnosis.about]), *map(shared.of_panel, panels)])
    remarks = [f"Not drawn, since {reason}: {', '.join(titles)}." for reason, titles in lacking.items()]
    return [shared.place(remarks), *charts]
