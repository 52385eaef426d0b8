"""The diagnoses of a finished model: its noise matrix, its calibration, its classes and its features."""

from itertools import accumulate, pairwise
from statistics import fmean, median, stdev

from lnlbench.bench.reports.charts.evidence import Evidence, Lacking, some
from lnlbench.bench.reports.charts.model import Axis, Point, percent_axis
from lnlbench.bench.reports.charts.panels import Layer, Panel
from lnlbench.core.display.text import one_line
from lnlbench.core.results.diagnostics import SMALL_MATRIX, Matrix
from lnlbench.core.results.folder import Report, at

FEWEST_IN_A_BIN = 10
MOST_CLASS_POINTS, CLASS_GROUPS = 20, 10
FEWEST_ON_A_MAP, PERPLEXITY = 10, 30
LONGEST_NAME = 12
LETTER, LINE = 3.5, 8
"""Of a name, in hundredths of a map."""


def noise(evidence: Evidence) -> list[Panel]:
    found = some((run.noise for run in evidence.diagnostics), evidence.why_left_out)
    classes, true = found[0].classes, [each.true for each in found if each.true]
    named = range(0, len(classes), 1 if len(classes) <= SMALL_MATRIX else SMALL_MATRIX)
    names = [_short(classes[place]) for place in named]
    x, y = (Axis(label, ticks=list(named), names=names) for label in ("Given label", "True class"))
    title = "Its estimate" if found[0].is_own else "From its predictions"
    return [
        Panel(title, x, y, cells=_mean([each.estimated for each in found])),
        Panel("True", x, y, cells=_mean(true), blank="" if true else "no true labels"),
    ]


def _mean(matrices: list[Matrix]) -> Matrix:
    return [[round(fmean(cell)) for cell in zip(*rows, strict=False)] for rows in zip(*matrices, strict=False)]


def _short(name: str) -> str:
    return one_line(name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…")


def calibration(evidence: Evidence) -> list[Panel]:
    found = some((run.calibration for run in evidence.diagnostics), "it has neither a test set nor a validation set")
    columns = ([getattr(each, name) for each in found] for name in ("samples", "confidence", "right"))
    bins = list(zip(*(map(sum, zip(*column, strict=False)) for column in columns), strict=True))
    fewest = max(1, min(FEWEST_IN_A_BIN, max(bins)[0]))
    points = [Point(round(100 * sure / n, 1), round(100 * right / n, 1)) for n, sure, right in bins if n >= fewest]
    label = _accuracy_label(evidence) if found[0].split == "test" else "Agreement on validation (%)"
    return [Panel("", percent_axis("Confidence (%)"), percent_axis(label), [Layer("line", points)], has_diagonal=True)]


def _accuracy_label(evidence: Evidence) -> str:
    is_noisy = at(evidence.results[0], "dataset.test_is_noisy")
    return "Agreement with test labels (%)" if is_noisy else "Test accuracy (%)"


def classes(evidence: Evidence) -> list[Panel]:
    runs = some(map(_ordered_accuracies, evidence.results), "it has no test accuracies of its classes")
    has_tail, count = runs[0][0], len(runs[0][1])
    groups = count if count <= MOST_CLASS_POINTS else CLASS_GROUPS
    points = []
    for start, end in pairwise(count * group // groups for group in range(groups + 1)):
        known = ([value for value in accuracies[start:end] if value is not None] for _, accuracies in runs)
        if means := [fmean(own) for own in known if own]:
            points.append(Point((start + end + 1) / 2, round(fmean(means), 1), stdev(means) if means[1:] else None))
    label = "Classes, from the commonest to the rarest" if has_tail else "Classes, in their own order"
    x = Axis(label, ticks=list(range(1, count + 1, 1 + (count > CLASS_GROUPS))) if groups == count else None)
    return [Panel("", x, Axis(_accuracy_label(evidence)), [Layer("line", points)] * bool(points))]


def _ordered_accuracies(result: Report) -> tuple[bool, list[float | None]] | None:
    """Whether there is a tail, and the accuracies. Nearly equal classes would come in another order for each seed."""
    accuracies, counts = at(result, "metrics.per_class"), at(result, "dataset.class_counts")
    if not (isinstance(accuracies, list) and isinstance(counts, list) and 0 < len(counts) == len(accuracies)):
        return None
    if not all(isinstance(count, int) for count in counts):
        return None
    has_tail = max(counts) >= 2 * min(counts)
    order = sorted(range(len(counts)), key=lambda place: -counts[place] * has_tail)
    return has_tail, [accuracies[place] if isinstance(accuracies[place], int | float) else None for place in order]


def features(evidence: Evidence) -> list[Panel]:
    """Of the first seed, since the features of two networks share no axes."""
    found = some((run.features for run in evidence.diagnostics), evidence.why_left_out)[0]
    points, marked = _in_a_plane(found.points), set(found.marked)
    has_truth = "given" not in evidence.diagnostics[0].looks[-1].all
    plain, odd = ("right label", "wrong label") if has_truth else ("trusted label", "doubted label")
    dots, crosses, names = [], [], list[Point]()
    for colour, (start, end) in enumerate(pairwise([0, *accumulate(found.sizes)])):
        dots.append(Layer("dots", [points[i] for i in range(start, end) if i not in marked], plain, colour))
        crosses.append(Layer("crosses", [points[i] for i in range(start, end) if i in marked], odd, colour))
        if own := points[start:end]:
            names.append(_name_of(own, _short(found.classes[colour]), names))
    layers = [*dots, *crosses, Layer("rings", points[sum(found.sizes) :], "open set"), Layer("names", names)]
    bare = Axis("", ticks=[], limits=(-9, 111))
    return [Panel("", bare, bare, [layer for layer in layers if layer.points])]


def _name_of(points: list[Point], name: str, placed: list[Point]) -> Point:
    """Above the class, so that it hides no rare one. Below it, if another name is in the way."""
    x, y = median(point.x for point in points), median(point.y for point in points)
    near = [other for other in placed if abs(other.x - x) < LETTER * (len(name) + len(other.note)) / 2]
    is_taken = any(abs(other.y - y - LINE) < LINE for other in near)
    return Point(x, y - LINE if is_taken else y + LINE, None, name)


def _in_a_plane(points: list[list[int]]) -> list[Point]:
    """From 0 to 100 on both axes."""
    import numpy as np
    from sklearn.manifold import TSNE  # it takes a second to import
    from sklearn.preprocessing import minmax_scale

    if len(set(map(tuple, points))) < FEWEST_ON_A_MAP or len(points[0]) < 2:
        raise Lacking("too few of its samples' features differ")
    layout = TSNE(perplexity=min(PERPLEXITY, len(points) / 4), max_iter=500, angle=0.8, random_state=0)
    plane = minmax_scale(layout.fit_transform(np.array(points, float)), (0, 100))
    return [Point(round(x, 1), round(y, 1)) for x, y in plane.tolist()]
