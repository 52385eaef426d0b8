"""Paired differences as text.

The page's reader may compare with any row. So its tables and downloads are written once, with blanks where the
differences go, and the page fills those from `every_gap`. What fills a blank needs no escaping in any format.
"""

import re
from typing import NamedTuple

from lnlbench.bench.reports.board.model import Entry, Task
from lnlbench.core.results.comparison import MOST_SEEDS, Difference
from lnlbench.core.results.metrics import Metric

# Unicode leaves these two characters to private use. The comma makes CSV quote the field.
REFERENCE_BLANK = "\ue000reference,\ue001"
SIGNED_BLANK = re.compile(r"\ue000\d+,\d+,[01]\ue001")


class GapText(NamedTuple):
    mean: str = ""
    interval: str = ""
    tone: str = ""
    """'good' or 'bad', if the interval excludes zero."""
    seeds_to_decide: str = ""


def gap_text(gap: Difference | None, metric: Metric, digits: int) -> GapText:
    if gap is None:
        return GapText()
    if gap.margin is None:
        return GapText(f"{gap.mean:+.{digits}f}")
    mean, low, high = (f"{value:+.{digits}f}" for value in (gap.mean, gap.mean - gap.margin, gap.mean + gap.margin))
    if count := gap.seeds_to_decide:
        return GapText(mean, f"[{low}, {high}]", "", str(count) if count <= MOST_SEEDS else f"over {MOST_SEEDS}")
    return GapText(mean, f"[{low}, {high}]", "good" if metric.badness(gap.mean) < 0 else "bad")


def blanks(task: Task, row: Entry) -> GapText:
    """Each holds the places of its task, its row and its part of the text."""
    shown = task.by_label[row.untuned or ""] if row.repeats_defaults else row
    places = f"{task.place},{task.rows.index(shown)}"
    return GapText(*(f"\ue000{places},{part}\ue001" for part, _ in enumerate(GapText._fields)))


def every_gap(task: Task) -> dict[str, list[str]]:
    """By the reference's label, or '' for the leader: each row's difference from it, with '|' between its parts."""

    def text(row: Entry, other: Entry) -> str:
        return "|".join(gap_text(row.difference_from(other), task.metric, task.metric.digits)).rstrip("|")

    references = {"": task.rows[0]} | task.by_label
    return {label: [text(row, other) for row in task.rows] for label, other in references.items()}
