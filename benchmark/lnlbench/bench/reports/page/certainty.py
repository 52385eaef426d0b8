"""How sure it is that a row is the one to use."""

from collections.abc import Hashable, Iterator
from statistics import fmean

from lnlbench.bench.reports.board.model import Entry, Task
from lnlbench.core.display.numbers import counted, listing
from lnlbench.core.results.comparison import paired_difference

MOST_NAMED = 3


class Certainty:
    """`field` has each ranked row's entries in the `tasks`, by its label and best first."""

    def __init__(self, tasks: list[Task], field: dict[str, list[Entry]]) -> None:
        self._tasks, self._field, self._metric = tasks, field, tasks[0].metric
        self._means = {label: _mean_of_each_seed(rows) for label, rows in field.items()}
        self._privileged = {label for label, rows in field.items() if any(row.privileged for row in rows)}

    def of(self, label: str) -> tuple[str, str]:
        """A verdict in a few words, and its grounds."""
        rows = self._field[label]
        verdict, *grounds = *self._by_seeds(label), *self._by_tasks(rows), *self._by_test_sets(rows)
        return verdict, " ".join(grounds)

    def _by_seeds(self, label: str) -> Iterator[str]:
        """The verdict comes first. A row that had only noisy labels is held against its like."""
        excluded = {label} if label in self._privileged else {label, *self._privileged}
        others = [other for other in self._field if other not in excluded]
        gaps = {other: paired_difference(self._means[label], self._means[other]) for other in others}
        tested = {self._field[other][0].name: gap for other, gap in gaps.items() if gap and gap.margin is not None}
        if not tested:
            yield from ("Untested.", "The seeds are too few to test this order." if others else "It has no rival.")
            return
        close = [name for name, gap in tested.items() if gap.includes_zero]
        ahead = [name for name, gap in tested.items() if not gap.includes_zero and self._metric.badness(gap.mean) > 0]
        beaten, seeds = len(tested) - len(close) - len(ahead), counted(len(self._means[label]), "seed")
        next_best = min(tested, key=lambda name: abs(tested[name].mean))
        lead, is_alone = abs(tested[next_best].mean), beaten == len(others)
        if is_alone:
            verdict = "A clear lead" if lead > (_margin(self._field[label]) or 0) else "A narrow lead"
        else:
            verdict = "No clear lead" if ahead or not close else "A shared lead"
        rivals = counted(len(others), "rival") + " with only noisy labels" * (len(excluded) > 1)
        yield f"{verdict}."
        yield f"Over {seeds} it beats {beaten} of {rivals} (paired test at 5%)."
        if is_alone:
            yield f"The next, {next_best}, is {lead:.{self._metric.digits - 1}f} behind."
        if close:
            yield f"It cannot be told from {some_of(close)}."
        if ahead:
            yield f"Its mean score is behind that of {some_of(ahead)}."

    def _by_tasks(self, rows: list[Entry]) -> Iterator[str]:
        if len(rows) < 2:
            return
        pairs = zip(self._tasks, rows, strict=True)
        lags = {task.words: abs((task.rows[0].mean or 0) - (row.mean or 0)) for task, row in pairs}
        firsts, where = sum(row.rank == 1 for row in rows), max(lags, key=lags.__getitem__)
        worst = f", and at worst {lags[where]:.{self._metric.digits - 1}f} behind the leader, on {where}"
        yield f"It is first in {firsts or 'none'} of {len(rows)} tasks{worst * (firsts < len(rows))}."

    def _by_test_sets(self, rows: list[Entry]) -> Iterator[str]:
        if margin := _margin(rows):
            yield f"A test set's size leaves its score uncertain by {'up to ' * (len(rows) > 1)}±{margin:.1f}."


def _margin(rows: list[Entry]) -> float | None:
    """The widest that the size of a test set leaves."""
    return max(((row.interval[1] - row.interval[0]) / 2 for row in rows if row.interval), default=None)


def _mean_of_each_seed(rows: list[Entry]) -> dict[Hashable, float]:
    """Over the tasks, and by the draws that it is made of, so that two methods pair only on the same data."""
    seeds = zip(*(sorted(row.compared.items()) for row in rows), strict=False)
    return {tuple(draw for draw, _ in runs): fmean(value for _, value in runs) for runs in seeds}


def some_of(names: list[str]) -> str:
    rest = len(names) - MOST_NAMED
    return listing(names if rest < 2 else [*names[:MOST_NAMED], f"{rest} others"])
