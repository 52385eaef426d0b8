"""The tables that the terminal, Markdown, LaTeX and the page all show, before any markup."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from lnlbench.bench.reports.board.model import OVERVIEW, TRACK_NAMES, Entry, Leaderboard, Standing, Task, ranked_by
from lnlbench.bench.reports.tables import columns as cells
from lnlbench.bench.reports.tables.captions import caption
from lnlbench.bench.reports.tables.columns import Cell, Column, TaskColumns
from lnlbench.bench.reports.tables.layout import Layout
from lnlbench.bench.reports.tables.notes import ABOUT_COLUMN, CAVEAT, Notes
from lnlbench.core.display.numbers import counted
from lnlbench.core.errors import UsageError
from lnlbench.core.results.tuned import Tuning

DETAILS = ("many", "medium", "few", "noise_auroc")
OF_METHOD = ("rank", "time", "cost")
"""In a table of methods by tasks these are means, with one column for all tasks."""


@dataclass(frozen=True)
class Sheet:
    title: str
    subtitle: str
    caption: list[Cell]
    """For a paper, in place of both."""
    key: str
    """Words that tell it from the other sheets."""
    track: str
    labels: list[str]
    """Of its rows."""
    columns: list[Column]
    notes: list[str]
    provenance: list[str]
    """Further notes, for which a paper's table has no room."""

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


class Written(NamedTuple):
    """A sheet in some format. It stays valid with any choice and order of its rows."""

    head: str
    rows: list[str]
    foot: str

    def __str__(self) -> str:
        return "".join([self.head, *self.rows, self.foot])


def sheets(board: Leaderboard, layout: Layout) -> list[Sheet]:
    """Methods by tasks, split where that would be too wide, and then each task in detail."""
    if layout.tuning:
        if not (tables := [sheet for task in board.tasks for sheet in default_and_tuned(board, task, layout)]):
            raise UsageError("--tuning: no method here has both a tuned row and one with its defaults.")
        return tables
    has_published = any(s.published_metric in row.published for s in board.tasks for row in s.rows)
    beside = ["published"] * has_published if layout.columns is None else set(layout.columns) - {*OF_METHOD, "score"}
    most, found = max(1, layout.most_columns // (1 + len(beside))), []
    for every in board.tracks.values():
        tasks = [task for task in every if not task.lacks_metric]
        starts = range(0, len(tasks), most) if layout.brief or len(every) > 1 else ()
        found += [overview(board, tasks[start : start + most], layout, start // most) for start in starts]
        for task in () if layout.brief else tasks:
            found += [details(board, task, layout), *default_and_tuned(board, task, layout)]
    return found


def _key(board: Leaderboard, task: Task, *words: str) -> str:
    return " ".join([*[task.track] * (len(board.tracks) > 1), *words])


def _shown(board: Leaderboard, task: Task, layout: Layout) -> list[Entry]:
    return [task.by_label[label] for label in layout.shown(board, [task], (row.label for row in task.rows))]


def _usual_columns(board: Leaderboard, task: Task) -> list[str]:
    further = [name for name in board.metrics if "." in name and any(name in row.means for row in task.rows)]
    metrics = ["accuracy", *["top5"] * bool(further), *further, *DETAILS]
    has_cost = any(row.cost for row in task.rows)
    return [
        *("interval", "seeds", *["difference"] * bool(board.baseline), "decide", "published"),
        *(name for name in metrics if name != task.metric.name),
        "time" if task.times_compare or not has_cost else "cost",
    ]


def details(board: Leaderboard, task: Task, layout: Layout) -> Sheet:
    rows = _shown(board, task, layout)
    source, labels = TaskColumns(board, task, rows, layout), [row.label for row in rows]
    names = _usual_columns(board, task) if layout.columns is None else layout.columns
    filled = {name: column for name in names if name != "score" and (column := source.named(name))}
    notes = Notes(board, [task], labels, layout)
    return Sheet(
        title=f"{task.dataset}, {task.training}",
        subtitle=task.recipe,
        caption=caption([task], rows),
        key=_key(board, task, *task.title),
        track=task.track,
        labels=labels,
        columns=[cells.methods(rows, layout), source.score([task.metric.label]), *filled.values()],
        notes=[
            *notes.statistics(),
            *notes.searches(),
            *notes.columns(filled),
            *notes.marks("published" in filled),
            *notes.caveats(),
        ],
        provenance=[*notes.machines()],
    )


def default_and_tuned(board: Leaderboard, task: Task, layout: Layout) -> Iterator[Sheet]:
    """Each search beside the same method with its defaults."""
    shown = _shown(board, task, layout)
    searched = (each for row in shown for each in (row, *task.repeats_of(row)))
    tuned = [(row, row.tuning) for row in searched if row.tuning and not row.superseded]
    rows, labels = [row for row, _ in tuned], [row.label for row, _ in tuned]
    twins = [task.by_label.get(row.untuned or "") for row in rows]
    if not any(twins):
        return
    digits, source = layout.digits_of(task.metric), TaskColumns(board, task, rows, layout)

    def score(row: Entry | None) -> Cell:
        if not row or row.repeats_defaults:
            return Cell("unchanged" if row else cells.MISSING)
        values = {"": row.mean, "deviation": row.deviation, "seeds": len(row.seeds)}
        return Cell(cells.number(row.mean, digits).text, cells.spread(row, digits), values)

    def search(tuning: Tuning) -> Cell:
        text = f"{counted(tuning.runs, 'run')}, {cells.time(tuning.seconds)}"
        return Cell(text, values={"runs": tuning.runs, "(s)": tuning.seconds})

    def changes(row: Entry) -> Cell:
        text = "; ".join(map(str, row.changes)) or cells.KEPT
        return Cell(text, values={"": text})

    is_lower = task.metric.lower_is_better
    methods = [
        replace(row, name=twin.name, label=twin.label) if twin else row for twin, row in zip(twins, rows, strict=True)
    ]
    yield Sheet(
        title=f"Default and tuned: {task.metric.label} on {', '.join(task.title)}",
        subtitle="",
        caption=caption([replace(task, rows=[])], rows, " with default and with tuned settings"),
        key=_key(board, task, *task.title, "tuned"),
        track=task.track,
        labels=labels,
        columns=[
            cells.methods(methods, layout),
            Column("default", ["default"], [*map(score, twins)], is_lower),
            Column("tuned", ["tuned"], [*map(score, rows)], is_lower),
            Column("gain", ["gain"], [*map(source.gain, rows)], is_lower),
            Column("search", ["search"], [search(tuning) for _, tuning in tuned]),
            Column(cells.CHANGES, ["default → chosen"], [*map(changes, rows)]),
        ],
        notes=[ABOUT_COLUMN["gain"], *Notes(board, [task], labels, layout).marks(has_published=False)],
        provenance=[],
    )


def _means(board: Leaderboard, methods: list[Standing], asked: list[str] | None) -> dict[str, Column]:
    best = min((m.mean_rank for m in board.methods if m.track == methods[0].track and m.mean_rank), default=0)
    columns = {
        "rank": [replace(cells.number(m.mean_rank, 2), is_best=m.mean_rank == best) for m in methods],
        "time": [cells.time(method.seconds) for method in methods],
        "cost": [cells.cost(method.cost) for method in methods],
    }
    filled = [name for name, own in columns.items() if any(cell.text != cells.MISSING for cell in own)]
    names = filled[:2] if asked is None else [name for name in asked if name in filled]
    return {name: Column(name, ["mean", name], columns[name]) for name in names}


def _mean_scores(board: Leaderboard, methods: list[Standing], layout: Layout) -> dict[str, Column]:
    """Only where some tasks are sealed."""
    ranked = board.ranked_in(methods[0].track)
    if not any(task.sealed for task in ranked):
        return {}
    metric, rivals = ranked[0].metric, [m for m in board.methods if m.track == methods[0].track and m.mean_rank]

    def column(name: str, mean_of: Callable[[Standing], float | None]) -> Column:
        best = min(rivals, key=lambda method: metric.badness(mean_of(method) or 0))
        own = [replace(cells.number(mean_of(m), layout.digits_of(metric)), is_best=m is best) for m in methods]
        return Column(name, ["mean of", name], own, metric.lower_is_better)

    return {"all": column("all", lambda m: m.mean), "sealed": column("sealed", lambda m: m.sealed_mean)}


def overview(board: Leaderboard, tasks: list[Task], layout: Layout, part: int = 0) -> Sheet:
    present, track = {row.label for task in tasks for row in task.rows}, tasks[0].track
    standings = {m.label: m for m in board.methods if m.track == track and m.label in present}
    labels = layout.shown(board, tasks, standings)
    methods = [standings[label] for label in labels]
    asked = None if layout.columns is None else [name for name in layout.columns if name != "score"]
    columns, names = [cells.methods(methods, layout)], []
    counts = [max(len(row.seeds) for row in task.rows) for task in tasks]
    for task, most in zip(tasks, counts, strict=True):
        source = TaskColumns(board, task, [*map(task.by_label.get, labels)], layout)
        first, *rest = task.name if layout.for_paper else task.title
        if task.sealed or (any(other.sealed for other in tasks) and not layout.for_page):
            rest.append("sealed" if task.sealed else "open")
        rest += [task.metric.label] * any(other.metric != task.metric for other in tasks)
        heading = [f"{first} {CAVEAT}" if task.caveats else first, *rest]
        is_in_caption = layout.has_caption and len(set(counts)) == 1
        columns.append(source.score(heading + [counted(most, "seed")] * bool(most and not is_in_caption), most))
        for name in ["published"] if asked is None else asked:
            if name not in OF_METHOD and (column := source.named(name)):
                # The page may part a column from its task's, so there it carries that name too.
                columns.append(replace(column, heading=task.name + column.heading) if layout.for_page else column)
                names.append(name)
    means = _mean_scores(board, methods, layout) | _means(board, methods, asked) if part == 0 else {}
    notes = Notes(board, tasks, labels, layout)
    lines = [*notes.statistics(), *notes.brackets(), *notes.searches()]
    lines += [*notes.test_sets(), *notes.undecided(), *notes.columns([*names, *means])]
    lines += [*notes.marks("published" in names), *notes.caveats(CAVEAT), *notes.left_out()]
    subject = f"{OVERVIEW}, {TRACK_NAMES[track]}" if len(board.tracks) > 1 else OVERVIEW
    return Sheet(
        title=f"{subject}: {ranked_by(tasks)}" + ", continued" * bool(part),
        subtitle="",
        caption=caption(tasks, notes.rows),
        key=_key(board, tasks[0], "results", *[str(part + 1)] * bool(part)),
        track=track,
        labels=labels,
        columns=[*columns, *means.values()],
        notes=[*lines, *(notes.ranking() if means else ())],
        provenance=[*notes.recipes(), *notes.machines()],
    )
