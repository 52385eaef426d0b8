"""DMM. Equation numbers are the paper's."""

from typing import Literal

import numpy as np
import torch
from pydantic import Field
from scipy.spatial.distance import jensenshannon
from scipy.special import expit
from torch import Tensor
from torch.nn.functional import normalize

from lnlbench import share
from lnlbench.toolkit.centroids import cosine_to_centroid, predicted_centroids
from lnlbench.toolkit.mixtures import Mixture, fit_betas, fit_gaussians, min_max, to_host
from lnlbench_plugins.methods.semi_supervised.dividemix import DivideMix, Division

PAPER_EPOCHS = 300
EDGE = 1e-4
TOLERANCE_AND_FLOOR = {"converged": (1e-3, 1e-6), "tscsi": (0.1, 5e-4)}


def misfit(values: np.ndarray, mixture: Mixture, bins: int) -> float:
    """The Jensen-Shannon divergence between the histogram and the mixture (eq. 5, 6)."""
    counts, edges = np.histogram(values, bins)
    return float(np.nan_to_num(jensenshannon(counts, mixture.bin_masses(edges)) ** 2))


def gaussian_weight(start: float, trend: float, gaussian_misfit: float, beta_misfit: float) -> float:
    total = gaussian_misfit + beta_misfit
    fit_share = beta_misfit / total if total else 0.5  # eq. 8
    return (1 - trend) * start + trend * fit_share  # eq. 10


class Dmm(DivideMix):
    """DMM: DivideMix that divides by similarity to robust class centroids, under Gaussian and Beta mixtures."""

    revision = 1
    paper = (
        "Jiang, Zhang and Wang, A Dynamic Mixture Noise Identification Method for Learning with Instance-dependent "
        "Label Noise, Journal of Zhengzhou University (Engineering Science) 47(3), 2026."
    )

    paper_warmups = (10 / 300, 15 / 300)

    def setup(self) -> None:
        super().setup()
        self.crossings: list[int | None] = [None, None]

    def divide(self, which: int) -> Division:
        logits, features = self.data.infer(self.nets[which])
        logits = self.judged(logits)
        trust = self.clean_probability(which, self.similarities(features, logits.argmax(1)))
        labelled = trust > self.settings.tau
        if self.settings.refine:
            labelled &= self.small_loss_posterior(which, logits) > self.settings.tau
        return Division(labelled, trust)

    def similarities(self, features: Tensor, predicted: Tensor) -> Tensor:
        units, given = normalize(features, out=features), self.data.labels  # in place: a million rows are gigabytes
        refinements = self.settings.centroid_iterations if self.settings.centroid == "robust" else 0
        centroids = predicted_centroids(units, predicted, given, self.num_classes, refinements)  # eq. 1 to 3
        return cosine_to_centroid(units, centroids, given)  # eq. 4

    def clean_probability(self, which: int, similarities: Tensor) -> Tensor:
        rescale = self.settings.rescale or similarities.min() < 0
        values = to_host(min_max(similarities) if rescale else similarities).clip(EDGE, 1 - EDGE)
        if np.ptp(values) < 1e-9:
            return torch.ones_like(similarities)
        gaussians = fit_gaussians(values, self.rng, 100, *TOLERANCE_AND_FLOOR[self.settings.fit])
        betas = fit_betas(values, gaussians.posterior)
        weight = self.weigh(which, *(misfit(values, mixture, self.settings.bins) for mixture in (gaussians, betas)))
        self.log(gaussian_weight=weight)
        blend = weight * gaussians.posterior[:, 1] + (1 - weight) * betas.posterior[:, 1]  # eq. 12
        return torch.from_numpy(blend).to(similarities)

    def weigh(self, which: int, gaussian_misfit: float, beta_misfit: float) -> float:
        settings, now = self.settings, self.now
        self.log(gaussian_misfit=gaussian_misfit, beta_misfit=beta_misfit)
        if settings.mixture != "dynamic":
            return float(settings.mixture == "gaussian")
        if self.crossings[which] is None and beta_misfit < gaussian_misfit:
            self.crossings[which] = now.epoch
        if (crossing := self.crossings[which]) is None:
            return settings.gaussian_start
        self.log(crossing_epoch=crossing + 1)
        trend = float(expit(self.given_or("k", 0.2 * PAPER_EPOCHS / now.epochs) * (now.epoch - crossing)))  # eq. 7
        return gaussian_weight(settings.gaussian_start, trend, gaussian_misfit, beta_misfit)

    class Settings(DivideMix.Settings):
        centroid: Literal["robust", "mean"] = Field("robust", description="mean is the paper's ablation.")
        mixture: Literal["dynamic", "gaussian", "beta"] = Field("dynamic", description="The others are ablations.")
        rescale: bool = Field(False, description="Stretch the similarities to 0..1 even if none is negative.")
        fit: Literal["converged", "tscsi"] = Field(
            "converged", description="tscsi stops the Gaussians' fit early and keeps them wide, as that method does."
        )
        centroid_iterations: int = Field(10, ge=1, description="Most refinements of a robust centroid.")
        gaussian_start: float = share(0.8, "The Gaussian mixture's weight at first.")
        k: float | None = Field(None, gt=0, description="Steepness of the trend per epoch; none is 0.2 * 300 / epochs.")
        bins: int = Field(50, ge=2, le=10_000, description="Of the histogram that both fits are compared with.")
        refine: bool = Field(True, description="Keep only the samples that also have a small loss (Co-Divide).")

        search = {**DivideMix.Settings.search, "refine": (True, False), "fit": ("converged", "tscsi")}

    settings: Settings

    checked_against = "the paper's formulas; its authors released no code"
    departures = (
        "The trend is 0 until the Beta mixture first fits better, and then jumps to 0.5, where the paper's figure "
        "shows a gradual change. Each network has its own crossing epoch.",
        "k is the paper's 0.2 in a run of 300 epochs, and scales with the run.",
        "Centroids are refined until they move less than 1e-4. A class never predicted takes the mean over its label.",
        "Cosines are clipped into (0, 1) for both mixtures, after a min-max rescaling if any is negative.",
        "The Gaussians are scikit-learn's with its defaults. The Betas are fitted by weighted moments from them.",
        "The histogram has equal bins over the range of the similarities, and a model's mass comes from its CDF.",
        "The paper calls P a noise probability and gives no threshold: it is the clean posterior, split at tau.",
        "Co-Divide is not specified: a sample must also pass DivideMix's loss mixture. P weights the refined label.",
        *DivideMix.departures,
    )
