"""The diagnoses that follow a run through its epochs: losses, selection and memorisation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from statistics import fmean
from typing import Any

from lnlbench.bench.reports.charts.evidence import Evidence, Lacking, some
from lnlbench.bench.reports.charts.model import Axis, Point, percent_axis
from lnlbench.bench.reports.charts.panels import Layer, Panel
from lnlbench.core.results.diagnostics import LOSS_BINS, MOST_LOSS, SCORE_BINS, Look, Scope

SCOPES = {"all": "All classes", "rare": "Rare classes"}
WORTHS: dict[str, tuple[str, Any, int | None]] = {
    "right": ("right labels", "filled", 0),
    "wrong": ("wrong labels", "outlined", 1),
    "open_set": ("open set", "dotted", None),
    "given": ("given labels", "filled", 0),
}
PROGRESS = percent_axis("Share of the run (%)")
SHARE = Axis("Share (%)", ticks=[0, 10, 40, 100], limits=(0, 100), root=True)
ENOUGH_FOR_FINE_BINS = 1000
MOST_POINTS = 100


def losses(scope: Scope, evidence: Evidence) -> list[Panel]:
    early, late = [run.early for run in evidence.diagnostics if run.early], [r.looks[-1] for r in evidence.diagnostics]
    some((getattr(look, scope) for look in late), "the data has no rare classes")
    before, after = (_histograms(looks, scope, "losses", LOSS_BINS, MOST_LOSS) for looks in (early, late))
    scores = _histograms(late, scope, "scores", SCORE_BINS, 1)
    most = max((layer.points[-1].x for layer in (*before, *after)), default=MOST_LOSS)
    loss, score = Axis("Loss", limits=(0, most)), Axis("Trust in the label", ticks=[0, 0.5, 1], limits=(0, 1))
    return [
        Panel(f"Epoch {early[0].epoch}" if early else "Early", loss, SHARE, before, blank="" if early else "one epoch"),
        Panel(f"Epoch {late[0].epoch}", loss, SHARE, after),
        Panel("Its own score", score, SHARE, scores, blank="" if scores else "it has none"),
    ]


def _histograms(looks: list[Look], scope: Scope, field: str, bins: int, most: float) -> list[Layer]:
    """Each kind of label adds up to 100%, so that a small kind shows too."""
    counts = {
        worth: _summed(getattr(own[worth], field) for look in looks if worth in (own := getattr(look, scope)))
        for worth in WORTHS
    }
    joined, layers = 1 if sum(map(sum, counts.values())) >= ENOUGH_FOR_FINE_BINS else 2, []
    for worth, (name, mark, colour) in WORTHS.items():
        if total := sum(own := counts[worth]):
            heights = [sum(own[start : start + joined]) for start in range(0, len(own) + joined, joined)]
            points = [Point(i * joined * most / bins, round(100 * n / total, 1)) for i, n in enumerate(heights)]
            layers.append(Layer(mark, points, name, colour))
    return layers


def _summed(histograms: Iterable[list[int]]) -> list[int]:
    return [sum(column) for column in zip_longest(*histograms, fillvalue=0)]


def selection(evidence: Evidence) -> list[Panel]:
    lines = some(evidence.selections, "its history records no selection")
    some((line["clean"]["recall"] is not None for line in lines), "the data has no true labels")
    if len({line["epoch"] for line in lines}) < 2:
        raise Lacking("only the last selection is on record")
    last, panels = max(line["epoch"] for line in lines), []
    for key in ("precision", "recall"):
        for name, title in zip(("clean", "clean_few"), SCOPES.values(), strict=True):
            shares = [(line["epoch"], line[name][key]) for line in lines if name in line]
            panels.append(_over_epochs(title, percent_axis(f"{key.capitalize()} (%)"), shares, last))
    return panels


def memorisation(evidence: Evidence) -> list[Panel]:
    looks = [look for run in evidence.diagnostics for look in run.looks]
    last = max(look.epoch for look in looks)

    def fitted(scope: str, worth: str) -> Iterator[tuple[int, float]]:
        tallies = ((look.epoch, getattr(look, scope).get(worth)) for look in looks)
        return ((epoch, tally.fitted / tally.size) for epoch, tally in tallies if tally and tally.size)

    return [
        _over_epochs(title, Axis(f"{worth.capitalize()}, fitted (%)"), fitted(scope, worth), last)
        for worth in ("right", "wrong", "given")
        for scope, title in SCOPES.items()
    ]


def _over_epochs(title: str, y: Axis, shares: Iterable[tuple[int, float | None]], last: int) -> Panel:
    """The mean over the seeds."""
    by_epoch = defaultdict(list)
    for epoch, share in shares:
        if share is not None:
            by_epoch[epoch].append(100 * share)
    points = [Point(round(100 * e / (last or 1), 1), round(fmean(own), 1)) for e, own in sorted(by_epoch.items())]
    points[:-1] = points[: -1 : 1 + len(points) // MOST_POINTS]
    return Panel(title, PROGRESS, y, [Layer("line", points)] * bool(points))
