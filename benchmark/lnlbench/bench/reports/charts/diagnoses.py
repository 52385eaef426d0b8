"""The charts that show why a method failed. A new one is a function from evidence to panels, and a line here."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from lnlbench.bench.reports.charts import of_the_model, over_training
from lnlbench.bench.reports.charts.evidence import Evidence
from lnlbench.bench.reports.charts.panels import Panel


class Diagnosis(NamedTuple):
    title: str
    about: str
    panels: Callable[[Evidence], list[Panel]]
    """Raises `Lacking` for a row that it cannot draw."""
    is_overlaid: bool = False
    """Whether several rows share its panels, as lines. If not, each row has its own."""


DIAGNOSES = {
    "classes": Diagnosis(
        "Classes", "Accuracy from head to tail. Many classes are averaged in ten groups.", of_the_model.classes, True
    ),
    "calibration": Diagnosis(
        "Calibration", "Below the diagonal, the model is surer than it is right.", of_the_model.calibration, True
    ),
    "features": Diagnosis(
        "Features", "A t-SNE map of some training samples of up to ten classes.", of_the_model.features
    ),
    "losses": Diagnosis(
        "Losses",
        "Where right and wrong labels overlap, no threshold tells them apart. Heights are on a square-root scale.",
        partial(over_training.losses, "all"),
    ),
    "losses:rare": Diagnosis(
        "Losses of the rare classes",
        "The same, for the samples that are labelled as a rare class.",
        partial(over_training.losses, "rare"),
    ),
    "selection:epochs": Diagnosis(
        "Selection",
        "Precision is the share of the kept labels that are right, and recall that of the right labels that are kept.",
        over_training.selection,
        True,
    ),
    "memorization:epochs": Diagnosis(
        "Memorisation",
        "The share of the labels that the model predicts, among up to 2,000 fixed training samples.",
        over_training.memorisation,
        True,
    ),
    "noise:matrix": Diagnosis(
        "Noise", "How each true class is labelled. Shades are on a square-root scale.", of_the_model.noise
    ),
}
"""By the name that --chart takes, in the order of the page."""


def overlaid(rows: dict[str, list[Panel]]) -> list[Panel]:
    """The panels of several rows as one, with each line named by its row's key. Those without a line are left out."""
    panels = []
    for alike in zip(*rows.values(), strict=True):
        lines = [replace(line, name=key) for key, own in zip(rows, alike, strict=True) for line in own.layers]
        panels += [replace(alike[0], layers=lines)] * bool(lines)
    return panels
