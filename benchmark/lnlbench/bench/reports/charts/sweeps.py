"""Charts of a metric against a setting that was swept, be it of the data, of the protocol or of a method."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean
from typing import Any

from lnlbench.bench.reports.board.model import Entry, Task, marked
from lnlbench.bench.reports.charts.model import Axis, Chart, Point, Series, Source, metric_axis, score, series_of
from lnlbench.core.config.words import as_word
from lnlbench.core.results.folder import number_at
from lnlbench.core.results.matching import plain, recipe_words
from lnlbench.core.results.metrics import Metric

NOISE_RATE, CHECKED_SIZE = "noise.rate", "checked.size"
RATES = {NOISE_RATE: "Noise rate (%)", "ood.rate": "Share of open-set images (%)"}
"""A task without the corruption has a rate of zero."""
MOST_TICKS, LOG_RANGE = 8, 20


def noise_charts(sources: list[Source]) -> Iterator[Chart]:
    return _across_tasks(NOISE_RATE, [source.task for source in sources])


def sweep_charts(sources: list[Source]) -> Iterator[Chart]:
    tasks = [source.task for source in sources]
    for key in sorted({key for task in tasks for key in _words(task) if "." in key} - {NOISE_RATE}):
        yield from _across_tasks(key, tasks)
    for task in tasks:
        rows = [row for row in task.rows if (row.rank or row.lacks_seeds) and not row.tuning]
        for key in sorted({word.partition("=")[0] for row in rows for word in row.label.split()[1:] if "=" in word}):
            yield from _within_task(task, rows, key)


def checked_charts(source: Source) -> Iterator[Chart]:
    """A row that was never given checked labels is a level line."""
    task = source.task
    rows = [row for row in task.rows if not row.superseded and row.mean is not None]
    size_of = {row: row.runs.first["variant"].get(CHECKED_SIZE, 0) for row in rows}
    sizes, families = sorted({0, *size_of.values()}), _families(size_of, CHECKED_SIZE)
    curves, levels = list[Series](), list[Series]()
    for series in (_series(label, own, CHECKED_SIZE, task.metric) for label, own in families.items()):
        if series.points[-1].x:
            curves.append(replace(series, points=[point._replace(x=sizes.index(point.x)) for point in series.points]))
        else:
            levels.append(replace(series, points=[series.points[0]._replace(x=x) for x in (0, len(sizes) - 1)]))
    yield Chart(
        title=f"{task.metric.subject} against checked labels",
        about="The sizes that were run stand evenly apart. A level line is a method without checked labels.",
        x=Axis("Checked labels", ticks=[*range(len(sizes))], names=[*map(str, sizes)]),
        y=metric_axis(task.metric),
        series=curves and curves + levels,
        tasks=[task],
        has_lines=True,
    )


def _words(task: Task) -> dict[str, str]:
    return recipe_words(f"{task.recipe} protocol={task.protocol} track={task.track}")


def _value(key: str, task: Task) -> float | None:
    """Words leave defaults out, so those come from a run's config."""
    if key in (words := _words(task)):
        value = plain(key, words[key])
        return value if isinstance(value, float) and math.isfinite(value) else None
    if key in RATES:
        return 0.0 if key.partition(".")[0] not in words else None
    row = min(task.rows, key=lambda row: row.tuning is not None)
    return row.tuning.protocol_lr if row.tuning and key == "train.lr" else number_at(row.runs.first["config"], key)


def _ladders(key: str, tasks: list[Task]) -> Iterator[dict[float, Task]]:
    """The tasks that differ only in this key, by its value."""
    head, ladders = key.partition(".")[0], defaultdict[frozenset[Any], dict[float, Task]](dict)
    for task in tasks:
        if (value := _value(key, task)) is not None:
            ladders[frozenset(item for item in _words(task).items() if item[0] != key)].setdefault(value, task)
    for kin, ladder in ladders.items():
        uncorrupted = frozenset(item for item in kin if item[0].partition(".")[0] != head)
        if len(whole := (ladders.get(uncorrupted, {}) if key in RATES else {}) | ladder) > 1:
            yield dict(sorted(whole.items()))


def _across_tasks(key: str, tasks: list[Task]) -> Iterator[Chart]:
    for ladder in _ladders(key, tasks):
        metric, scale = max(ladder.values(), key=tasks.index).metric, 100 if key in RATES else 1
        entries = defaultdict[str, list[tuple[float, Entry]]](list)
        for value, task in ladder.items():
            for row in task.rows:
                if not row.superseded and metric.name in row.means:
                    entries[row.label].append((round(scale * value, 9), row))
        series = [series_of(own[0][1], _points(own, metric)) for own in entries.values() if len(own) > 1]
        series.sort(key=lambda each: (-len(each.points), metric.badness(fmean(point.y for point in each.points))))
        yield _chart(metric, key, f"Over the tasks that differ only in {key}.", series, list(ladder.values()))


def _within_task(task: Task, rows: list[Entry], key: str) -> Iterator[Chart]:
    families = _families({row: number_at(row.method_settings, key) for row in rows}, key)
    series = [_series(label, own, key, task.metric) for label, own in families.items() if len(own) > 1]
    yield _chart(task.metric, f"method.{key}", f"Over the rows that differ only in method.{key}.", series, [task])


def _families(values: dict[Entry, float | None], key: str) -> dict[str, list[tuple[float, Entry]]]:
    """The rows that differ only in this key, each with its value, by the rest of their label."""
    families = defaultdict(list)
    for row, value in values.items():
        if value is not None:
            families[row.label.replace(f" {as_word(key, value)}", "")].append((value, row))
    return families


def _series(label: str, family: list[tuple[float, Entry]], key: str, metric: Metric) -> Series:
    value, named = max(family, key=lambda member: bool(member[1].privileged))
    name = marked(named.name.replace(f" {as_word(key, value)}", ""), named)
    return Series(label, name, [row.label for _, row in family], _points(family, metric))


def _points(rows: list[tuple[float, Entry]], metric: Metric) -> list[Point]:
    return sorted((Point(x, *score(row, metric)) for x, row in rows), key=lambda point: point.x)


def _chart(metric: Metric, key: str, about: str, series: list[Series], tasks: list[Task]) -> Chart:
    values = sorted({point.x for each in series for point in each.points})
    is_log = key not in RATES and len(values) > 2 and 0 < LOG_RANGE * values[0] <= values[-1]
    label = RATES.get(key, key.removeprefix("method."))
    return Chart(
        title=f"{metric.subject} against {'noise rate' if key == NOISE_RATE else key}",
        about=about,
        x=Axis(label, None, is_log, values if len(values) <= MOST_TICKS else None),
        y=metric_axis(metric),
        series=series,
        tasks=tasks,
        option="" if key == NOISE_RATE else key,
        has_lines=True,
    )
