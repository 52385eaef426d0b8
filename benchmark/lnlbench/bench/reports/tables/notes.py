"""What a reader must know about a table. Each note appears only where it applies."""

from collections.abc import Collection, Iterable, Iterator

from lnlbench.bench.reports.board.model import PRIVILEGED, Entry, Leaderboard, Task
from lnlbench.bench.reports.tables.gaps import gap_text
from lnlbench.bench.reports.tables.layout import Layout
from lnlbench.core.display.numbers import counted, listing, span
from lnlbench.core.results.matching import recipe_words
from lnlbench.core.results.metrics import BALANCED

TIED, NOTED, CAVEAT = "≈", "†", "‡"
DEFAULTS = "defaults"
SPREAD = "Mean ± standard deviation over seeds."
ABOUT_COLUMN = {
    "decide": "Seeds to decide: about how many would settle a comparison that is open, if its gap and spread held.",
    "gain": "Gain: the mean difference over runs with the same seed and data, with its 95% interval.",
    "cost": "Cost: the samples sent through a network, in multiples of a plain training. For a method that sends none, "
    "it is the time in multiples of that training's.",
}


def own_methods(rows: Iterable[Entry]) -> str:
    variants_first = sorted((row for row in rows if row.own), key=lambda row: -len(row.label))
    names = sorted({row.method: row.name for row in variants_first}.values())
    return f"{listing(names)} {'are' if names[1:] else 'is'} lnlbench's own work." if names else ""


class Notes:
    """`labels` are the rows that the table shows."""

    def __init__(self, board: Leaderboard, tasks: list[Task], labels: Collection[str], layout: Layout) -> None:
        self._board, self._tasks, self._labels, self._layout = board, tasks, set(labels), layout
        self.rows = [row for task in tasks for row in self._rows_of(task)]

    def _rows_of(self, task: Task) -> list[Entry]:
        return [row for row in task.rows if row.label in self._labels]

    def _title(self, task: Task) -> str:
        return ", ".join(task.name if self._layout.for_paper else task.title)

    def statistics(self) -> Iterator[str]:
        if self._board.metric.lower_is_better:
            yield "Lower is better."
        if any(task.metric is BALANCED for task in self._tasks):
            yield "Balanced accuracy is the mean over the classes. It is the default where test classes are unequal."
        if any(row.deviation is not None for row in self.rows):
            yield SPREAD
        if any(row.lacks_seeds for row in self.rows):
            yield "A row with fewer seeds than another of its task is shown, but not ranked."
        ranked = [row for row in self.rows if row.rank]
        if any(len(row.seeds) == 1 for row in ranked):
            yield "One seed gives no deviation and no paired test: its place in the order is untested."
        if any(len(row.seeds) > 1 and row.rank != 1 and row.tied_with_leader is None for row in ranked):
            yield "A method that shares fewer than two seeds with the leader is not tested against it."
        if any(row.tied_with_leader for row in self.rows):
            yield f"{TIED} cannot be told apart from the leader (paired t-test at 5%, not corrected for many tests)."
        if (count := len({row.label for s in self._tasks for row in s.rows})) > len({r.label for r in self.rows}):
            yield f"Only some rows are shown. Ranks and leaders are those among all {count}."
        elif self._layout.for_page and count > 1:
            yield f"Ranks and leaders are those among all {count} rows, whichever are shown."

    def brackets(self) -> Iterator[str]:
        """Explains what follows a score in a table of methods by tasks."""
        if any(len({len(row.seeds) for row in task.rows}) > 1 for task in self._tasks):
            yield "A number in brackets, such as (1), is a row's seeds, where they are not those of its column."
        if any(row.label in self._labels for task in self._tasks for row in task.repeats):
            yield f"({DEFAULTS}): the search kept the defaults in this task."

    def searches(self) -> Iterator[str]:
        for task in self._tasks:
            if kept := [row for row in self._rows_of(task) if row.kept]:
                names = listing([row.name if self._layout.for_paper else row.label for row in kept])
                yield f"On {self._title(task)}, a search kept the defaults of {names}, and adds no tuned row."

    def columns(self, names: Collection[str]) -> Iterator[str]:
        """Explains the columns of these names."""
        metrics = dict.fromkeys([*(task.metric.name for task in self._tasks), *names])
        yield from (metric.about for name in metrics if (metric := self._board.metrics.get(name)) and metric.about)
        if "interval" in names:
            yield from self._test_set()
        if "difference" in names or self._board.baseline:
            yield from self._differences("difference" in names)
        yield from (about for name, about in ABOUT_COLUMN.items() if name in names)
        if {"cost", "time"} & set(names) and any(row.tuning for row in self.rows):
            yield "The cost and time of a tuned row are those of one run, without its search."

    def _test_set(self) -> Iterator[str]:
        sizes = {s.test_size or 0 for s in self._tasks if any(row.interval for row in s.rows)}
        if sizes:
            size = f"a test set of {counted(min(sizes), 'sample')}" if len(sizes) == 1 else "the test set's size"
            yield f"Test set 95%: the interval that {size} allows. More seeds do not narrow it."

    def test_sets(self) -> Iterator[str]:
        """For a table that has no room for intervals."""
        spans = [f"{self._title(s)} {span(best)}" for s in self._tasks if (best := s.rows[0].interval)]
        if spans:
            yield f"The 95% interval that the test set's size allows for the best score: {'; '.join(spans)}."

    def undecided(self) -> Iterator[str]:
        """For a table that has no room for the seeds of each comparison."""
        seconds = [(task, rows[1]) for task in self._tasks if len(rows := self._rows_of(task)) > 1]
        gaps = [(task, gap_text(row.from_leader, task.metric, 0)) for task, row in seconds]
        if counts := [f"{gap.seeds_to_decide} on {self._title(s)}" for s, gap in gaps if gap.seeds_to_decide]:
            yield f"Seeds that would tell the leader from the next best, if gap and spread held: {'; '.join(counts)}."

    def _differences(self, has_column: bool) -> Iterator[str]:
        label, name = self._board.baseline, self._layout.reference(self._board)
        gaps = [gap for row in self.rows if (gap := row.from_baseline if label else row.from_leader)]
        about = f"vs {name}: the mean difference over runs with the same seed and data"
        if self._layout.for_page:
            yield from [f"{about}, with its 95% interval. A row without such a run has none."] * has_column
        elif gaps and has_column:
            yield f"{about}{', with its 95% interval' * any(gap.pairs > 1 for gap in gaps)}."
        elif not gaps and len(self.rows) > len(self._tasks):
            yield f"No run here shares its seed and data with one of {name}."

    def marks(self, has_published: bool = True) -> Iterator[str]:
        if privileges := sorted({need.replace("_", " ") for row in self.rows for need in row.privileged}):
            yield f"{PRIVILEGED} was given more than noisy labels: {' or '.join(privileges)}."
        if self._layout.for_page and (own := own_methods(self.rows)):
            yield own
        if any(row.runs.is_ceiling for row in self.rows):
            yield "A row that was given the true labels is a ceiling, and is not ranked."
        if any(task.sealed for task in self._tasks):
            exposed = listing(sorted({row.name for row in self.rows if row.own and not row.sealed}))
            but = exposed and f", but for {exposed},"
            yield f"Sealed: lnlbench's own methods{but} were not run on this data until their defaults were fixed."
        if any(row.superseded for row in self.rows):
            yield "@r1, @engine-r1 and the like mark runs of an older revision. They are not ranked."
        quoted = (row.published.get(s.published_metric) for s in self._tasks for row in self._rows_of(s))
        figures = [figure for figure in quoted if figure and has_published]
        if sources := "; ".join(sorted({figure.source for figure in figures})):
            yield f"Published, not measured here: {sources}. Our gap is our figure less theirs."
        if remarks := sorted({figure.note for figure in figures if figure.note}):
            yield f"{NOTED} {'; or '.join(remarks)}."

    def ranking(self) -> Iterator[str]:
        board, track = self._board, self._tasks[0].track
        if ranked := board.ranked_in(track):
            count = sum(method.mean_rank is not None and method.track == track for method in board.methods)
            names = "; ".join(map(self._title, ranked))
            which = "all these tasks" if len(ranked) == len(board.tracks[track]) else names
            yield f"Means are over {which}, among the {count} methods that have them all."

    def left_out(self) -> Iterator[str]:
        if lacking := [s for s in self._board.tracks[self._tasks[0].track] if s.lacks_metric]:
            yield f"This metric does not apply to {'; '.join(map(self._title, lacking))}."

    def recipes(self) -> Iterator[str]:
        """What all tasks share is said once."""
        facts = [[*map("=".join, recipe_words(s.recipe).items()), f"under {s.training}"] for s in self._tasks]
        shared = [fact for fact in facts[0] if all(fact in own for own in facts)]
        if shared:
            yield f"All columns: {' '.join(shared)}."
        for task, own in zip(self._tasks, facts, strict=True):
            if rest := [fact for fact in own if fact not in shared]:
                yield f"{self._title(task)}: {' '.join(rest)}."

    def caveats(self, mark: str = "") -> Iterator[str]:
        for caveat in dict.fromkeys(caveat for task in self._tasks for caveat in task.caveats):
            yield f"{mark} {caveat}".strip()

    def machines(self) -> Iterator[str]:
        if machines := sorted({machine for task in self._tasks for machine in task.hardware}):
            warning = " Times from different hardware do not compare." * (len(machines) > 1)
            yield f"Measured on {'; '.join(machines)}.{warning}"
