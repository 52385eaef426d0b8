"""The methods' places across some tasks."""

from collections import defaultdict
from math import inf
from statistics import fmean

from lnlbench.bench.reports.board.model import Entry, Leaderboard, Standing, Task
from lnlbench.core.results.comparison import mean_of_all, mean_ranks
from lnlbench.core.results.metrics import ACCURACY, Metric


def leaderboard_of(tasks: list[Task], metrics: dict[str, Metric], baseline: str | None) -> Leaderboard:
    """Its means and mean ranks are over these tasks alone."""
    tracks = [_standings(tasks, track) for track in dict.fromkeys(task.track for task in tasks)]
    is_common = len({task.metric for task in tasks}) == 1
    return Leaderboard(
        metric=tasks[0].metric if is_common else ACCURACY,
        metrics=metrics,
        baseline=baseline,
        tasks=tasks,
        ranked_tasks=[index for ranked, _ in tracks for index in ranked],
        methods=[standing for _, standings in tracks for standing in standings],
    )


def _standings(tasks: list[Task], track: str) -> tuple[list[int], list[Standing]]:
    """The tasks of the track that are ranked together, and its methods."""
    labels = {row.label for task in tasks if task.track == track for row in task.rows}
    entries: dict[str, dict[int, Entry]] = defaultdict(dict)
    badness: list[dict[str, float]] = []
    for index, task in enumerate(tasks):
        rows = [row for row in task.by_label.values() if task.track == track and row.label in labels]
        badness.append({row.label: task.metric.badness(row.mean or 0) for row in rows if row.rank})
        for row in rows:
            entries[row.label][index] = row
    means, ranked = mean_ranks(badness)
    times_compare = all(tasks[index].times_compare for index in ranked)

    def standing(label: str, own: dict[int, Entry]) -> Standing:
        first, counted = next(iter(own.values())), [own[index] for index in ranked if label in means]
        scores = {index: own[index].mean if index in own else None for index in ranked}
        return Standing(
            track=track,
            label=label,
            name=first.name,
            citations=first.citations,
            privileged=sorted({need for entry in own.values() for need in entry.privileged}),
            mean_rank=means.get(label),
            mean=mean_of_all(scores.values()),
            sealed_mean=mean_of_all(score for index, score in scores.items() if tasks[index].sealed),
            seconds=mean_of_all(entry.seconds for entry in counted) if times_compare else None,
            cost=mean_of_all(entry.cost for entry in counted),
        )

    def order(label: str) -> tuple[float, float]:
        """Methods without a mean rank follow, by how they placed where they were ranked."""
        return means.get(label, inf), fmean([e.rank for e in entries[label].values() if e.rank] or [inf])

    return ranked, [standing(label, entries[label]) for label in sorted(entries, key=order)]
