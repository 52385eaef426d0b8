"""Every kind of chart of a whole task. A new one is a function here and a line in KINDS."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import NamedTuple

from lnlbench.bench.reports.board.model import Entry
from lnlbench.bench.reports.charts.diagnoses import DIAGNOSES
from lnlbench.bench.reports.charts.model import Axis, Chart, Point, Source, metric_axis, score
from lnlbench.bench.reports.charts.sweeps import CHECKED_SIZE, NOISE_RATE, checked_charts, noise_charts, sweep_charts
from lnlbench.core.errors import UsageError
from lnlbench.core.results.history import SELECTIONS
from lnlbench.core.results.metrics import ACCURACY, MEMORIZATION, SHOTS, Metric
from lnlbench_registry import suggest

SELECTED = dict(zip(SELECTIONS, ("clean set", "clean set, few-shot classes", "open set"), strict=True))


def _costs(source: Source) -> Iterator[Chart]:
    """Time comes first where it compares."""
    task, metric = source.task, source.task.metric
    about = "The dashed line joins the ranked methods that no cheaper one beats."
    warning = "" if task.times_compare else " These times are from different hardware, and do not compare."
    has_multiples = any(row.cost for row in task.rows)
    samples = "Cost (multiples of plain training)" if has_multiples else "Samples through a network"
    options = [
        ("time", "Time of a run (s)", warning, "seconds"),
        ("samples", samples, "", "cost" if has_multiples else "backbone_images"),
    ]

    def points(field: str, row: Entry) -> list[Point]:
        return [Point(cost, *score(row, metric))] if (cost := getattr(row, field) or 0) > 0 else []

    for option, label, note, field in options if task.times_compare else options[::-1]:
        axes = Axis(label, 1, log=True), metric_axis(metric)
        chart = source.chart(f"{metric.subject} against cost", about + note, *axes, partial(points, field))
        ranked = [point for row in task.rows if row.rank for point in points(field, row)]
        dearest = max((series.points[0].x for series in chart.series), default=0)
        yield replace(chart, option=option, frontier=_frontier(ranked, dearest, metric))


def _frontier(points: list[Point], end: float, metric: Metric) -> list[tuple[float, float]]:
    """The points that no cheaper one beats, and on to the end."""
    steps: list[tuple[float, float]] = []
    for point in sorted(points, key=lambda point: (point.x, metric.badness(point.y))):
        if not steps or metric.badness(point.y) < metric.badness(steps[-1][1]):
            steps.append((point.x, point.y))
    return [*steps, (end, steps[-1][1])] if steps else []


def _curves(source: Source) -> Iterator[Chart]:
    def points(row: Entry) -> Iterator[Point]:
        by_epoch = defaultdict(list)
        for line in (line for history in source.evidence[row].histories for line in history):
            by_epoch[line["epoch"]].append(line["accuracy"])
        last = max(by_epoch, default=1) or 1
        for epoch, accuracies in sorted(by_epoch.items()):
            yield Point(round(100 * epoch / last, 2), round(fmean(accuracies), 2), None, f"epoch {epoch}")

    about = "Mean over the seeds. A curve that falls is a network memorising wrong labels, or a fresh stage."
    axes = Axis("Share of the method's run (%)", 0), metric_axis(ACCURACY)
    yield source.chart("Learning curves", about, *axes, points, has_lines=True)


def _shots(source: Source) -> Iterator[Chart]:
    yield source.chart(
        "From head to tail",
        "Accuracy on the classes with many, a medium number and few training samples. A flat line is fair.",
        Axis("Training samples of a class", ticks=[0, 1, 2], names=[metric.name for metric in SHOTS]),
        metric_axis(ACCURACY),
        lambda row: [Point(x, *score(row, metric)) for x, metric in enumerate(SHOTS)],
        has_lines=True,
    )


def _selections(source: Source) -> Iterator[Chart]:
    def points(option: str, row: Entry) -> Iterator[Point]:
        ends = [history[-1].get(option) for history in source.evidence[row].histories]
        if known := [end for end in ends if end and None not in end.values()]:
            recall, precision = (round(100 * fmean(end[key] for end in known), 2) for key in ("recall", "precision"))
            yield Point(recall, precision)

    about = "Each method's last selection, held against the true labels. Top right is perfect."
    axes = Axis("Recall (%)"), Axis("Precision (%)")
    for option, name in SELECTED.items():
        yield source.chart("Sample selection", about, *axes, partial(points, option), option=option, option_name=name)


def _memorization(source: Source) -> Iterator[Chart]:
    yield source.chart(
        "Memorisation",
        "How many of the wrong training labels the final model repeats, against its accuracy.",
        Axis("Wrong labels memorised (%)"),
        metric_axis(ACCURACY),
        lambda row: [Point(score(row, MEMORIZATION)[0], *score(row, ACCURACY))],
    )


def _of_each(charts: Callable[[Source], Iterable[Chart]]) -> Callable[[list[Source]], Iterable[Chart]]:
    return lambda sources: (chart for source in sources for chart in charts(source))


class Kind(NamedTuple):
    charts: Callable[[list[Source]], Iterable[Chart]]
    needs: str


KINDS = {
    "cost": Kind(_of_each(_costs), "a finished run"),
    "noise": Kind(noise_charts, "a method in tasks that differ only in noise.rate"),
    "sweep": Kind(sweep_charts, "runs that differ only in one number, such as method.q or train.lr"),
    "checked": Kind(_of_each(checked_charts), "a method that was given checked.size"),
    "curves": Kind(_of_each(_curves), "the runs' history.jsonl"),
    "shots": Kind(_of_each(_shots), "a long tail"),
    "selection": Kind(_of_each(_selections), "a method that selects samples, and true labels"),
    "memorization": Kind(_of_each(_memorization), "wrong labels whose true class is known"),
}
"""By the name that --chart takes, in the order of the page."""


def charts_of(sources: list[Source]) -> list[Chart]:
    """All that the runs can fill."""
    return [replace(chart, kind=name) for name, kind in KINDS.items() for chart in kind.charts(sources) if chart.series]


def charts_named(wanted: str, every: list[Chart]) -> list[Chart]:
    """`KIND`, `KIND:OPTION`, or the key of a swept setting."""
    name = wanted.strip().lower()
    name = {NOISE_RATE: "noise", CHECKED_SIZE: "checked"}.get(name.removeprefix("sweep:"), name)
    kind, _, option = (f"sweep:{name}" if "." in name and ":" not in name else name).partition(":")
    if kind not in KINDS:
        raise UsageError(f"--chart {wanted}: there is no such chart. {suggest(kind, [*KINDS, *DIAGNOSES])}")
    if not (charts := [chart for chart in every if chart.kind == kind]):
        filled = ", ".join(dict.fromkeys(chart.kind for chart in every)) or "none"
        raise UsageError(f"--chart {name}: it needs {KINDS[kind].needs}. These runs fill: {filled}.")
    options = list(dict.fromkeys(chart.option for chart in charts))
    if (option and option not in options) or (kind == "sweep" and not option and len(options) > 1):
        diagnoses = [each for each in DIAGNOSES if each.startswith(f"{kind}:")]
        choices = ", ".join([*(f"{kind}:{each}".rstrip(":") for each in options), *diagnoses])
        raise UsageError(f"--chart {name}: these runs fill {choices}. Choose one of them.")
    return [chart for chart in charts if chart.option == (option or options[0])]
