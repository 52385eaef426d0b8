"""What to use on some tasks of one track. For each role the page names the first candidate that its filter leaves."""

from collections.abc import Iterator
from math import inf
from statistics import fmean
from typing import Any

from lnlbench.bench.reports.board.model import Entry, Leaderboard, Task
from lnlbench.bench.reports.page.certainty import Certainty, some_of
from lnlbench.bench.reports.page.tables import row_facts
from lnlbench.bench.reports.tables.columns import cost, time
from lnlbench.core.contracts.revisions import ENGINE_REVISION
from lnlbench.core.display.numbers import counted, listing
from lnlbench.core.results.comparison import mean_of_all
from lnlbench.core.results.metrics import ACCURACY, BALANCED

CHEAP = 1.5
"""In multiples of plain training, or of the fastest row where that cost is unknown."""
SCORES = {ACCURACY: "the share of test samples that are classified right", BALANCED: "the mean accuracy of the classes"}


class Advice:
    def __init__(self, board: Leaderboard) -> None:
        self._board, self.tasks = board, _basis(board)
        best_first = sorted(board.methods, key=lambda m: (m.mean_rank or inf, board.metric.badness(m.mean or 0)))
        labels = [method.label for method in best_first]
        self._ranked = {task: {row.label: row for row in task.by_label.values() if row.rank} for task in board.tasks}
        order = labels if len(self.tasks) > 1 else [row.label for row in self.tasks[0].rows]
        self._field = {label: rows for label in order if (rows := self._everywhere(label)) and _is_contender(rows)}
        self._outsiders = {
            label: rows
            for label in labels
            if label not in self._field and (rows := [own[label] for own in self._ranked.values() if label in own])
        }

    def _everywhere(self, label: str) -> list[Entry]:
        """Its entry in each of the tasks, or none if one lacks a score."""
        rows = [row for task in self.tasks if (row := task.by_label.get(label)) and row.mean is not None]
        return rows if len(rows) == len(self.tasks) else []

    def data(self) -> dict[str, Any]:
        certainty = Certainty(self.tasks, self._field)
        candidates = {
            label: row_facts(rows)
            | {
                "figure": self._figure(rows),
                "tags": list(_tags(rows)),
                "facts": list(self._facts(rows)),
                "certainty": certainty.of(label),
                "bias": self._bias(rows[0]),
                "rivals": [other for other in self._outsiders if self._is_rival(other, label)],
            }
            for label, rows in self._field.items()
        }
        outsiders = {label: row_facts(rows) for label, rows in self._outsiders.items()}
        return {"candidates": candidates, "outsiders": outsiders, "roles": list(self._roles())}

    def _roles(self) -> Iterator[tuple[str, list[str]]]:
        """Each with the labels that can fill it, best first. Only the last admits a row that was given more."""
        field = self._field
        fair = [label for label, rows in field.items() if not any(row.privileged for row in rows)]
        untuned = [label for label in fair if not field[label][0].tuning]
        seconds = {label: mean_of_all(row.seconds for row in rows) for label, rows in field.items()}
        fastest = min(filter(None, seconds.values()), default=None)

        def is_cheap(label: str) -> bool:
            multiple, own = mean_of_all(row.cost for row in field[label]), seconds[label]
            return multiple <= CHEAP if multiple is not None else bool(own and fastest and own <= CHEAP * fastest)

        best = "Best rank" if len(self.tasks) > 1 else "Best"
        first = best if len(fair) == len(field) else f"{best} on noisy labels alone"
        yield first if len(field) > 1 else "The only ranked method", fair
        yield "Best mean score", sorted(fair, key=lambda label: self.tasks[0].metric.badness(_mean(field[label])))
        yield f"{best} without tuning", untuned
        yield f"{best} of those that are not our own", [label for label in untuned if not field[label][0].own]
        yield f"{best} at low cost", [*filter(is_cheap, untuned)]
        yield f"{best} if you have more than noisy labels", list(field)

    def _figure(self, rows: list[Entry]) -> str:
        metric = self.tasks[0].metric
        return f"{_mean(rows):.{metric.digits - 1}f}{metric.unit}"

    def _facts(self, rows: list[Entry]) -> Iterator[str]:
        gap = mean_of_all(row.from_baseline.mean if row.from_baseline else None for row in rows)
        if self._board.baseline and gap:
            yield f"{gap:+.{self.tasks[0].metric.digits - 1}f} vs {self._board.name_of(self._board.baseline)}"
        if (multiple := mean_of_all(row.cost for row in rows)) is not None:
            yield f"{cost(multiple)} the cost of plain training"
        if all(task.times_compare for task in self.tasks) and (seconds := mean_of_all(row.seconds for row in rows)):
            yield f"{time(seconds)} a run"
        if searched := mean_of_all(row.tuning.runs if row.tuning else None for row in rows):
            yield f"after {counted(round(searched), 'run')} of search"

    def _bias(self, row: Entry) -> str:
        if not row.own:
            return ""
        sealed, lead = sum(task.sealed and row.sealed for task in self.tasks), f"{row.name} is lnlbench's own method"
        if sealed == len(self.tasks):
            return f"{lead}, but was designed without this data."
        if not sealed:
            return f"{lead}. This data was not kept from its design, and may flatter it."
        return f"{lead}. It was designed without {sealed} of these {len(self.tasks)} tasks; the rest may flatter it."

    def _is_rival(self, outsider: str, label: str) -> bool:
        """It has only noisy labels, and the better mean over the tasks that rank both."""
        gaps = [
            task.metric.badness((rows[outsider].mean or 0) - (rows[label].mean or 0))
            for task, rows in self._ranked.items()
            if outsider in rows and label in rows
        ]
        return sum(gaps) < 0 and not any(row.privileged for row in self._outsiders[outsider])

    @property
    def score(self) -> str:
        """What the figures are, and what they are held against."""
        metrics = sorted({task.metric for task in self.tasks}, key=lambda metric: metric.name)
        meanings = " or ".join(f"{m.title or m.label}{f' ({SCORES[m]})' if m in SCORES else ''}" for m in metrics)
        counts = sorted({len(row.seeds) for rows in self._field.values() for row in rows})
        seeds = f"{counts[0]} to " * (len(counts) > 1) + counted(counts[-1], "seed") if counts else "no seeds"
        where = some_of([task.words for task in self.tasks])
        sentences = [f"{meanings[0].upper()}{meanings[1:]} on {where}, with {seeds}."]
        sentences += ["Lower is better."] * metrics[0].lower_is_better
        if len(self.tasks) > 1:
            sentences.append(f"It is the mean over these tasks, and “best” is by mean rank among {len(self._field)}.")
        if self._outsiders:
            names = some_of([rows[0].name for rows in self._outsiders.values()])
            sentences.append(f"Left out for want of runs: {names}.")
        if others := [task.words for task in self._board.tasks if task not in self.tasks]:
            sentences.append(f"Too few of these methods are ranked on {some_of(others)} for that to count.")
        return " ".join([*sentences, *self._scale()])

    def _scale(self) -> Iterator[str]:
        for row in self.tasks[0].rows:
            if row.label == row.method and (rows := self._everywhere(row.label)):
                if row.plain:
                    yield f"Plain training ({row.name}) scores {self._figure(rows)}."
                if row.runs.is_ceiling:
                    yield f"Training on the true labels, which you do not have, scores {self._figure(rows)}."

    @property
    def caveats(self) -> list[str]:
        found = list(dict.fromkeys(caveat for task in self.tasks for caveat in task.caveats))
        engines = [row.revisions.get("engine", ENGINE_REVISION) for rows in self._field.values() for row in rows]
        older = "These runs are of an older revision of lnlbench. Today's may put the methods in another order."
        return found + [older] * any(revision < ENGINE_REVISION for revision in engines)


def fullest(tasks: list[Task]) -> Task:
    return max(tasks, key=lambda task: sum(bool(row.rank) for row in task.rows))


def _basis(board: Leaderboard) -> list[Task]:
    """The tasks that have a mean rank, unless one task alone ranks more rows than they do together."""
    alone, together = fullest(board.tasks), board.ranked_in(board.tasks[0].track)
    figures = len(together) * sum(method.mean_rank is not None for method in board.methods)
    return together if figures >= max(1, sum(bool(row.rank) for row in alone.rows)) else [alone]


def _mean(rows: list[Entry]) -> float:
    return fmean(row.mean or 0 for row in rows)


def _is_contender(rows: list[Entry]) -> bool:
    """It is ranked, and is more than its defaults under another name."""
    return all(row.rank for row in rows) and not all(row.repeats_defaults for row in rows)


def _tags(rows: list[Entry]) -> Iterator[str]:
    if rows[0].own:
        yield "our own method"
    if needs := sorted({need.replace("_", " ") for row in rows for need in row.privileged}):
        yield f"was given the {listing(needs)}"
