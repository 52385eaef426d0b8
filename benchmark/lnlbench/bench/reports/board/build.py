"""From boards of runs to a leaderboard."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from math import inf
from statistics import fmean

from lnlbench.bench.reports.board.command import command, search_command
from lnlbench.bench.reports.board.conditions import caveats, hardware
from lnlbench.bench.reports.board.costs import Costs
from lnlbench.bench.reports.board.model import Entry, Leaderboard, Quoted, Task
from lnlbench.bench.reports.board.naming import Naming
from lnlbench.bench.reports.board.protocols import departure_words
from lnlbench.bench.reports.board.published import Published
from lnlbench.bench.reports.board.searches import changes, repeats_defaults
from lnlbench.bench.reports.board.standings import leaderboard_of
from lnlbench.bench.reports.board.titles import titles
from lnlbench.bench.reports.board.used_settings import used_settings
from lnlbench.core.errors import UsageError
from lnlbench.core.results.comparison import Difference, deviation, mean_of_all, paired_difference, ranks
from lnlbench.core.results.folder import Report, number_at
from lnlbench.core.results.leaderboard import Draw, Row
from lnlbench.core.results.metrics import ACCURACY, BALANCED, Metric, find_metric, metrics_of
from lnlbench.core.results.migrations.records import track_of
from lnlbench.core.results.uncertainty import headline, interval


def build(
    boards: list[list[Row]],
    metric_name: str | None,
    baseline: str | None,
    naming: Naming,
    costs: Costs,
    warn: Callable[[str], None],
) -> Leaderboard:
    """A task for each board, in their order. Without a `metric_name` each is ranked as suits its test set."""
    rows = [row for board in boards for row in board]
    metrics = metrics_of(_reports(rows))
    asked = find_metric(metric_name, metrics) if metric_name else None
    if asked and asked is not ACCURACY and not any(row.values(asked.path) for row in rows):
        raise UsageError(f"--metric {asked.name}: it applies to none of these runs.")
    judge = _Judge(asked, metrics, baseline, naming, costs, Published(warn))
    by_track = defaultdict(list)
    for board in boards:
        by_track[track_of(board[0].first)].append(board)
    tasks: list[Task] = []
    for own in by_track.values():
        tasks += judge.tasks(own, len(tasks))
    return leaderboard_of(tasks, metrics, baseline)


def _newest(rows: list[Row]) -> Report:
    return min(rows, key=lambda row: row.is_superseded).first


def _reports(rows: Iterable[Row]) -> list[Report]:
    return [report for row in rows for report in row.reports.values()]


def _protocol(report: Report) -> str:
    return " ".join([report["config"]["protocol"]["name"], *departure_words(report)])


@dataclass(frozen=True)
class _Judge:
    asked: Metric | None
    metrics: dict[str, Metric]
    baseline: str | None
    naming: Naming
    costs: Costs
    published: Published

    def tasks(self, boards: list[list[Row]], first_place: int) -> list[Task]:
        """Of one track. Their titles need only tell them from each other."""
        firsts = [_newest(board) for board in boards]
        facts = [(first["dataset"]["name"], first["dataset"]["recipe"], _protocol(first)) for first in firsts]
        words, names = titles(facts), titles(facts, [self.naming.dataset(first).name for first in firsts])
        return [
            self._task(place, *own) for place, own in enumerate(zip(words, names, boards, strict=True), first_place)
        ]

    def _task(self, place: int, title: list[str], name: list[str], rows: list[Row]) -> Task:
        first, reports = _newest(rows), _reports(rows)
        config, rates = first["config"], [number_at(report, "dataset.wrong_rate") for report in reports]
        metric = self.asked or (BALANCED if BALANCED in map(headline, reports) else ACCURACY)
        entries, test_size = self._entries(rows, metric), number_at(first, "dataset.test_size")
        wrong_rate = mean_of_all(rate for rate in rates if rate is not None)
        description = self.naming.description(first, wrong_rate)
        is_quoted = self.asked or any(metric.name in entry.published for entry in entries)
        return Task(
            place=place,
            title=title,
            name=name,
            about=description.text,
            traits=description.traits,
            citations=self.naming.dataset(first).cite,
            sealed=self.naming.dataset(first).sealed,
            track=track_of(first),
            metric=metric,
            published_metric=metric.name if is_quoted else ACCURACY.name,
            dataset=first["dataset"]["name"],
            recipe=first["dataset"]["recipe"],
            wrong_rate=wrong_rate,
            test_size=int(test_size) if test_size else None,
            protocol=_protocol(first),
            protocol_id=first["protocol_id"],
            encoder=config.get("encoder"),
            backbone=config["backbone"]["name"],
            epochs=config["train"]["epochs"],
            caveats=list(caveats(reports)),
            hardware=hardware(reports),
            rows=[entry for entry in entries if not entry.repeats_defaults],
            repeats=[entry for entry in entries if entry.repeats_defaults],
        )

    def _entries(self, rows: list[Row], metric: Metric) -> list[Entry]:
        by_label = {row.label: row for row in rows}
        repeats = [row for row in rows if repeats_defaults(row, by_label.get(row.untuned_label), metric)]
        rows = [row for row in rows if not any(row is repeat for repeat in repeats)]
        values = {row.label: own for row in rows if not row.is_superseded and (own := row.values(metric.path))}
        badness = {label: metric.badness(fmean(own.values())) for label, own in values.items()}
        # A mean of fewer seeds varies more, so among many such rows one would lead by luck.
        seeds = {row.label: len(values[row.label]) for row in rows if row.label in values and not row.is_ceiling}
        most_seeds = max(seeds.values(), default=0)
        places = ranks({label: badness[label] for label, count in seeds.items() if count == most_seeds}, "min")

        def order(row: Row) -> tuple[bool, float, float, str]:
            among_unranked = 0 if row.label in places else badness.get(row.label, inf)
            return row.is_superseded, places.get(row.label, inf), among_unranked, row.label

        rows = sorted(rows, key=order)
        values |= {row.label: values.get(row.untuned_label, {}) for row in repeats}
        entries = {
            row.label: self._entry(row, metric, places.get(row.label), values, rows[0].label, by_label) for row in rows
        }
        entries |= {row.untuned_label: replace(entries[row.untuned_label], kept=True) for row in repeats}
        return [*entries.values(), *(self._repeat(row, entries[row.untuned_label]) for row in repeats)]

    def _repeat(self, row: Row, untuned: Entry) -> Entry:
        searched = replace(untuned, tuning=row.tuning, search_command=search_command(row), untuned=untuned.label)
        name = self.naming.row(row).name
        return replace(searched, label=row.label, name=name, privileged=row.privileged, repeats_defaults=True)

    def _entry(
        self,
        row: Row,
        metric: Metric,
        rank: float | None,
        compared: dict[str, dict[Draw, float]],
        leader: str,
        by_label: dict[str, Row],
    ) -> Entry:
        def against(other: str | None) -> Difference | None:
            theirs = compared.get(other, {}) if other and other != row.label else {}
            return paired_difference(compared.get(row.label, {}), theirs)

        method, values, credit = row.first["config"]["method"], row.values(metric.path), self.naming.row(row)
        figures = {name: [*own.values()] for name, each in self.metrics.items() if (own := row.values(each.path))}
        means = {name: fmean(own) for name, own in figures.items()}
        return Entry(
            label=row.label,
            name=credit.name,
            citations=credit.cite,
            own=credit.is_own,
            sealed=credit.sealed,
            plain=credit.plain,
            method=method["name"],
            method_settings={name: value for name, value in method.items() if name != "name"},
            used_settings=used_settings(row),
            tuning=row.tuning,
            changes=changes(row, by_label.get(row.untuned_label)),
            privileged=row.privileged,
            revisions=row.first["origin"]["revisions"],
            superseded=row.is_superseded,
            lacks_seeds=bool(values) and not (row.is_superseded or row.is_ceiling or rank),
            rank=int(rank) if rank else None,
            mean=means.get(metric.name),
            interval=interval(list(row.reports.values()), metric),
            deviation=deviation(list(values.values())),
            seeds=[seed for seed, _ in values],
            values=list(values.values()),
            failed=len(row.reports) - len(row.finished),
            seconds=row.mean("cost.seconds"),
            backbone_images=row.mean("cost.backbone_images"),
            cost=mean_of_all(self.costs.of(row.reports[folder]) for folder in row.finished),
            hardware=hardware(row.reports.values()),
            means=means,
            deviations={name: spread for name, own in figures.items() if (spread := deviation(own)) is not None},
            from_leader=(from_leader := against(leader)),
            tied_with_leader=from_leader.includes_zero if from_leader and not row.is_ceiling else None,
            from_baseline=against(self.baseline),
            untuned=row.untuned_label if row.tuning else None,
            from_untuned=against(row.untuned_label),
            published={
                name: Quoted(f.value, means[name] - f.value if name in means else None, f.source, f.note)
                for name, f in self.published.beside(row.first).items()
            },
            command=command(row),
            search_command=search_command(row),
            runs=row,
            compared=compared.get(row.label, {}),
        )
