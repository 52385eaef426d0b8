"""From boards of runs to a leaderboard."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from statistics import fmean

from lnlbench.config.words import as_word
from lnlbench.errors import UsageError
from lnlbench.reports.command import command
from lnlbench.reports.conditions import caveats, hardware
from lnlbench.reports.model import Entry, Leaderboard, Quoted, Setting, Standing
from lnlbench.reports.protocols import departures
from lnlbench.reports.published import Published
from lnlbench.reports.titles import titles
from lnlbench.results.comparison import deviation, mean_ranks, paired_difference
from lnlbench.results.folder import Report, number_at
from lnlbench.results.leaderboard import Row
from lnlbench.results.matching import plain
from lnlbench.results.metrics import ACCURACY, Metric, find_metric, metrics_of
from lnlbench_registry import suggest


def build(boards: list[list[Row]], metric_name: str, baseline: str | None, warn: Callable[[str], None]) -> Leaderboard:
    """A setting for each board, in their order."""
    rows = [row for board in boards for row in board]
    metrics = metrics_of(_reports(rows))
    metric = find_metric(metric_name, metrics)
    if metric is not ACCURACY and not any(row.values(metric.path) for row in rows):
        raise UsageError(f"--metric {metric.name}: it applies to none of these runs.")
    judge = _Judge(metric, metrics, baseline and _find_label(baseline, rows), Published(warn))
    firsts = [board[0].first for board in boards]
    names = titles([(r["dataset"]["name"], r["dataset"]["recipe"], _protocol(r)) for r in firsts])
    settings = [judge.setting(title, board) for title, board in zip(names, boards, strict=True)]
    return Leaderboard(metric, metrics, judge.baseline, settings, *_standings(settings, metric))


def _reports(rows: Iterable[Row]) -> list[Report]:
    return [report for row in rows for report in row.reports.values()]


def _find_label(wanted: str, rows: list[Row]) -> str:
    labels = {row.label for row in rows}
    method, *settings = wanted.removeprefix("method=").split() or [""]
    for label in sorted(labels):
        own_method, *own_settings = label.split(" ")
        if label == wanted or (settings == own_settings and plain("method", method) == plain("method", own_method)):
            return label
    raise UsageError(f"--baseline {wanted}: there is no such row. {suggest(wanted, labels)}")


def _departure_words(report: Report) -> list[str]:
    config = report["config"]
    return [as_word(key, value) for key, value in departures(config, config["protocol"]["name"]).items()]


def _protocol(report: Report) -> str:
    return " ".join([report["config"]["protocol"]["name"], *_departure_words(report)])


class _Judge:
    def __init__(self, metric: Metric, metrics: dict[str, Metric], baseline: str | None, published: Published) -> None:
        self.baseline = baseline or None
        self._metric, self._metrics, self._published = metric, metrics, published

    def setting(self, title: list[str], rows: list[Row]) -> Setting:
        first, reports = rows[0].first, _reports(rows)
        config, rates = first["config"], [number_at(report, "dataset.wrong_rate") for report in reports]
        known_rates = [rate for rate in rates if rate is not None]
        return Setting(
            title=title,
            dataset=first["dataset"]["name"],
            recipe=first["dataset"]["recipe"],
            wrong_rate=fmean(known_rates) if known_rates else None,
            protocol=_protocol(first),
            protocol_id=first["protocol_id"],
            backbone=config["backbone"]["name"],
            epochs=config["train"]["epochs"],
            caveats=list(caveats(reports)),
            hardware=hardware(reports),
            rows=self._entries(rows),
        )

    def _entries(self, rows: list[Row]) -> list[Entry]:
        means = {row.label: row.mean(self._metric.path) for row in rows}
        badness = {label: round(self._metric.badness(mean), 9) for label, mean in means.items() if mean is not None}
        rows = sorted(rows, key=lambda row: (row.label not in badness, badness.get(row.label), row.label))
        ordered, baseline = sorted(badness.values()), next((row for row in rows if row.label == self.baseline), None)
        ranks = {label: bisect_left(ordered, value) + 1 for label, value in badness.items()}
        return [self._entry(row, ranks.get(row.label), rows[0], baseline) for row in rows]

    def _entry(self, row: Row, rank: int | None, leader: Row, baseline: Row | None) -> Entry:
        path, method = self._metric.path, row.first["config"]["method"]
        values = row.values(path)
        means = {name: mean for name, metric in self._metrics.items() if (mean := row.mean(metric.path)) is not None}
        from_leader, from_baseline = (
            None if other is None or other is row else paired_difference(values, other.values(path))
            for other in (leader, baseline)
        )
        return Entry(
            label=row.label,
            method=method["name"],
            method_settings={name: value for name, value in method.items() if name != "name"},
            privileged=row.privileged,
            rank=rank,
            mean=means.get(self._metric.name),
            deviation=deviation(list(values.values())),
            seeds=[seed for seed, _ in values],
            values=list(values.values()),
            failed=len(row.reports) - len(row.finished),
            seconds=row.mean("cost.seconds"),
            backbone_images=row.mean("cost.backbone_images"),
            hardware=hardware(row.reports.values()),
            means=means,
            from_leader=from_leader,
            tied_with_leader=from_leader.includes_zero if from_leader else None,
            from_baseline=from_baseline,
            published={
                name: Quoted(f.value, means[name] - f.value if name in means else None, f.source, f.note)
                for name, f in self._published.beside(row.first).items()
            },
            command=command(row, _departure_words(row.first)),
        )


def _standings(settings: list[Setting], metric: Metric) -> tuple[list[int], list[Standing]]:
    ranks, ranked = mean_ranks(
        [{row.label: metric.badness(row.mean) for row in setting.rows if row.mean is not None} for setting in settings]
    )
    entries: dict[str, dict[int, Entry]] = defaultdict(dict)
    for index, setting in enumerate(settings):
        for row in setting.rows:
            entries[row.label][index] = row
    standings = [
        Standing(
            label,
            sorted({need for entry in own.values() for need in entry.privileged}),
            ranks.get(label),
            fmean(own[index].seconds or 0 for index in ranked) if label in ranks else None,
        )
        for label, own in entries.items()
    ]
    return ranked, sorted(standings, key=lambda standing: (standing.mean_rank is None, standing.mean_rank or 0))
