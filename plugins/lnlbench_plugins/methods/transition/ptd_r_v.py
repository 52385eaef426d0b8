import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import normalize

from lnlbench import Between
from lnlbench.toolkit.anchors import spread_anchors
from lnlbench.toolkit.mixtures import to_host
from lnlbench.toolkit.parts import part_matrices, part_weights
from lnlbench_plugins.methods.transition.reweighting import Reweighting


class PtdRV(Reweighting):
    """PTD-R-V: mixes a transition matrix for each image from those of its parts, then reweights and revises."""

    revision = 1
    paper = (
        "Xia, Liu, Han, Wang, Gong, Liu, Niu, Tao and Sugiyama, Part-dependent Label Noise: Towards Instance-dependent "
        "Label Noise, NeurIPS 2020."
    )

    revision_steps = 17_248

    def estimate(self) -> None:
        train, held_out = self.data.infer(self.net), self.validation.infer(self.net)
        features, posteriors = to_host(torch.cat([train.features, held_out.features])), train.logits.softmax(1)
        parts, classes = self.settings.parts, self.num_classes
        guess = self.rng.random((len(features), parts)), self.rng.random((parts, self.net.width))
        weights = part_weights(features, *guess, self.settings.iterations)
        anchors = spread_anchors(posteriors, parts).cpu().numpy()
        start = self.rng.normal(0, 0.1, (parts, classes, classes))
        matrices = part_matrices(weights[anchors], to_host(posteriors)[anchors], start, tolerance=0.2 / classes)
        self.weights, self.matrices = (torch.from_numpy(array).to(posteriors) for array in (weights, matrices))
        self.log(mean_diagonal=self.matrices.diagonal(dim1=1, dim2=2).mean())

    def revised(self, index: Tensor) -> Tensor:
        return normalize((torch.tensordot(self.weights[index], self.matrices, 1) + self.slack).abs(), p=1, dim=2)

    def noise_estimates(self) -> dict[str, Tensor]:
        """A class's row is the mean of that row over the samples with its label, or over all if there are none."""
        rows, weights = [], self.weights[: len(self.data)]
        for label, count in enumerate(self.data.class_counts.tolist()):
            own = weights[self.data.labels == label] if count else weights
            rows.append(normalize((own @ self.matrices[:, label] + self.slack[label]).abs(), p=1).mean(0))
        return {"transition": torch.stack(rows), "part_transitions": self.matrices, "slack": self.slack}

    class Settings(Reweighting.Settings):
        parts: int = Field(20, ge=1, le=100, description="Number of parts, and of anchors for each class.")
        iterations: int = Field(10, ge=1, le=1000, description="Of the factorisation that finds the parts.")

        search = {**Reweighting.Settings.search, "parts": Between(10, 20)}

    settings: Settings

    checked_against = (
        "the factorisation, anchors, fit of the part matrices, losses and gradients of the official code, "
        "xiaoboxia/Part-dependent-label-noise"
    )
    departures = (
        "The paper's text could not be read: this follows the official code.",
        "Training shuffles and augments, as the protocol says; the code does neither. Parts come from plain images.",
        "The code has no recipe beyond ten classes. A class predicted for under 5% of the samples takes its anchors "
        "nearer the top than the 97th to 99th percentile, and the fit stops at an error of 0.2 / classes.",
        "Negative features count as 0, the factorisation never stops early, and entries below 1e-6 are not zeroed.",
        "Each class is fitted with a new Adam, and its rows are normalised after the last step too.",
        "Validation uses the same part matrices as training, where the code's second stage fits others.",
        *Reweighting.departures,
    )
