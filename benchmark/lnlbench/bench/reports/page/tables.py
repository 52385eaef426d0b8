"""The page's tables. Each is one sheet, both for the screen and for every download."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from lnlbench.bench.reports.board.model import OVERVIEW, TRACK_NAMES, Entry, Leaderboard, Task
from lnlbench.bench.reports.page.answers import Answer
from lnlbench.bench.reports.tables import latex, markdown, spreadsheet
from lnlbench.bench.reports.tables.columns import KEPT, Column, number, time
from lnlbench.bench.reports.tables.layout import Layout
from lnlbench.bench.reports.tables.sheets import OF_METHOD, Sheet, Written, default_and_tuned, details, overview
from lnlbench.core.display.numbers import counted

FURTHER = ("accuracy", "many", "medium", "few", "memorization", "noise_auroc")
PAGE = Layout(for_paper=True, for_page=True)


class Format(NamedTuple):
    name: str
    written: Callable[[Sheet], Written]
    escape: Callable[[str], str]


FORMATS = {
    "md": Format("Markdown", markdown.written, markdown.escape),
    "csv": Format("CSV", spreadsheet.written, spreadsheet.escape),
    "tex": Format("LaTeX", partial(latex.written, dress=latex.Dress()), latex.escape),
}


@dataclass(frozen=True)
class Table:
    name: str
    key: str
    """Tells it from the other tables of its track."""
    tasks: list[Task]
    sheets: list[Sheet]
    """The last is on the screen. One before it lacks the differences, which show only once a reference is chosen."""
    shown_for: dict[str, str | int]
    """The place of its answer, or the key of its task."""

    @property
    def title(self) -> str:
        first, *others = sorted({task.metric.subject for task in self.tasks})
        return f"{self.name}, {TRACK_NAMES[self.tasks[0].track]}: {' or '.join([first, *map(str.lower, others)])}"

    def columns(self) -> list[tuple[Column, Column | None]]:
        """Each with the one that is shown below it: among several tasks, a score has its difference there."""
        every = self.sheets[-1].columns
        below = {place - 1: c for place, c in enumerate(every) if c.name == "difference" and len(self.tasks) > 1}
        return [(column, below.get(place)) for place, column in enumerate(every) if place - 1 not in below]

    def data(self) -> dict[str, Any]:
        track, sheets = self.tasks[0].track, [replace(sheet, title=self.title) for sheet in self.sheets]
        words = [track, self.key.removeprefix(f"{track} "), *sorted({s.metric.name for s in self.tasks})]
        rows = [[s.by_label[label] for s in self.tasks if label in s.by_label] for label in sheets[0].labels]
        return self.shown_for | {
            "file": "-".join(re.findall(r"[\w.+]+", " ".join(words))),
            "rows": [*map(row_facts, rows)],
            "downloads": [{suffix: form.written(sheet) for suffix, form in FORMATS.items()} for sheet in sheets],
        }


def overview_table(answer: Answer, place: int) -> Iterator[Table]:
    """Of an answer with several tasks. Those that give the mean rank come first."""
    board = answer.board
    tasks = sorted((s for s in board.tasks if not s.lacks_metric), key=lambda s: s not in board.ranked_in(s.track))
    if len(tasks) > 1:
        layouts = [replace(PAGE, columns=[*gaps, "published", *OF_METHOD]) for gaps in ([], ["difference"])]
        name = f"{OVERVIEW} ({', '.join(answer.telling)})" if answer.telling else OVERVIEW
        sheets = [_with_first(overview(board, tasks, layout), "method", "rank", "all", "sealed") for layout in layouts]
        yield Table(name, " ".join(["overview", *answer.telling]), tasks, sheets, {"answer": place})


def tuning_tables(board: Leaderboard, task: Task, key: str) -> Iterator[Table]:
    for sheet in default_and_tuned(board, task, PAGE):
        yield Table(f"Default and tuned on {task.words}", f"{key} tuned", [task], [sheet], {"setting": key})


def task_table(board: Leaderboard, task: Task, key: str) -> Table:
    further = [name for name in board.metrics if (name in FURTHER or "." in name) and name != task.metric.name]
    has_times = task.times_compare or not any(row.cost for row in task.rows)
    names = ["rank", *["difference", "decide"] * (len(task.rows) > 1), "seeds", "gain", "cost"]
    names += [*["time"] * has_times, "published", *further, "interval"]
    sheet = _with_first(details(board, task, replace(PAGE, columns=names)), "rank")
    sheet = replace(sheet, subtitle=f"{task.about} {task.recipe}, {task.training}")
    return Table(", ".join(task.name), key, [task], [sheet], {"setting": key})


def _with_first(sheet: Sheet, *names: str) -> Sheet:
    """Columns that do not fit the screen go on further pages, so these come first."""
    first = [column for name in names for column in sheet.columns if column.name == name]
    return replace(sheet, columns=first + [column for column in sheet.columns if column.name not in names])


def row_facts(entries: list[Entry]) -> dict[str, Any]:
    """What the filter, the folding and the highlights ask of a row, which may span tasks."""
    return {
        "label": entries[0].label,
        "name": entries[0].name,
        "privileged": any(row.privileged for row in entries),
        "settings": ["tuned"] if entries[0].tuning else ["default", *["tuned"] * all(row.kept for row in entries)],
        "rank": min((row.rank for row in entries if row.rank), default=None),
    }


def facts(board: Leaderboard, task: Task, row: Entry) -> dict[str, list[str]]:
    """What opens under a row, beside its commands."""
    metrics = board.metrics
    unrecorded = ", ".join(name for name, value in row.used_settings.items() if not value)
    rules = f"These runs did not record the values; “lnlbench show {row.method}” gives the rules."
    search = []
    for tuning in filter(None, (each.tuning for each in (row, *task.repeats_of(row)))):
        search.append(f"{counted(tuning.trials, 'trial')}, {counted(tuning.runs, 'run')}, {time(tuning.seconds)}")
        search += [*map(str, row.changes)] or [f"it {KEPT}"]
    runs = zip(row.values, row.seeds, strict=True)
    return {
        "Settings": [f"{name}={value}" for name, value in row.used_settings.items() if value],
        "Left to the method": [f"{unrecorded}. {rules}"] * bool(unrecorded),
        "Search": search,
        "Was given": [need.replace("_", " ") for need in row.privileged],
        "Runs": [f"{number(value, task.metric.digits)} (seed {seed})" for value, seed in runs],
        "Means": [f"{metrics[name].label} {number(mean, metrics[name].digits)}" for name, mean in row.means.items()],
        "Measured on": row.hardware + [f"{time(row.seconds)} a run"] * (row.seconds is not None),
        "Published": [
            f"{metrics[name].label if name in metrics else name} {quoted.value} "
            f"({'; '.join(filter(None, [quoted.source, quoted.note]))})"
            for name, quoted in row.published.items()
        ],
    }
