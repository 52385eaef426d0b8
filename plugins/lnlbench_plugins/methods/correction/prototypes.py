from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from torch import Tensor

from lnlbench import Between
from lnlbench.toolkit.noise_model.learning import Options
from lnlbench_plugins.methods.correction.modelled import Modelled
from lnlbench_plugins.methods.correction.stored_means import with_classifier


class Prototypes(Modelled):
    """Whitened class means, fitted together with a model of the noise: Posterior with its simplest witnesses alone."""

    revision = 2
    renamed = {"means": None, "method.scale": None}
    paper = "This project's own method, without a paper: see docs/posterior.md."

    def options(self) -> Options:
        return replace(super().options(), means_only=True)

    @classmethod
    def upgraded(cls, weights: dict[str, Tensor], words: Mapping[str, Any]) -> dict[str, Tensor]:
        return with_classifier(weights, "means", float(words["method.scale"])) if "means.weight" in weights else weights

    class Settings(Modelled.Settings):
        search = {"sharpness": Between(1, 2.5), "shrinkage": (None, 0.2, 0.67, 0.95)}

    settings: Settings

    checked_against = "scikit-learn's linear discriminant, and known transition matrices"
    departures = (
        "It has no backbone and takes no gradient step. It reads standardised vectors on the probe track, else pixels.",
        "Its boundaries are nearly straight, so it cannot follow a curved one or a class of several clusters.",
        "Inputs are not whitened if there are more than 4,096 of them, each of more than 4,096 values.",
    )
