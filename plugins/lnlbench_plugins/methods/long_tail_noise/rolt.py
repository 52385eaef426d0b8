from collections.abc import Iterator
from functools import partial

import torch
from pydantic import Field
from torch import Tensor

from lnlbench import Batch, Between, Loss, Method, Pass, Progress, share
from lnlbench.toolkit.centroids import class_means
from lnlbench.toolkit.class_weights import effective_number_weights, weighted_mean
from lnlbench.toolkit.losses import at_label, cross_entropy
from lnlbench.toolkit.prototypes import centred_units, chosen_or_all, near_posterior, nearness, prototypes_of
from lnlbench.toolkit.targets import one_hot

VOTES = {"classifier": 0.4, "prototypes": 0.2, "label": 0.2, "uniform": 0.2}
"""The shares in a noisy sample's target."""
LATE_SMOOTHING = 0.5


class Rolt(Method):
    """RoLT: finds wrong labels by the distance to their class's prototype, and gives them soft pseudo-labels."""

    revision = 1
    paper = "Wei, Shi, Tu and Li, Robust Long-Tailed Learning under Label Noise, arXiv:2108.11569, 2021."

    def setup(self) -> None:
        self.net = self.new_network()
        self.averages: Tensor | None = None  # (2, N, C): the classifier's logits, and the nearness to the prototypes
        self.settled: Tensor | None = None  # the labels from which the reweighting counts the classes

    def epoch(self, now: Progress) -> Iterator[Pass]:
        loss = self.warmup_loss
        if not now.before(self.settings.warmup):
            clean, guesses = self.inspect()
            loss = partial(self.soft_loss, clean, guesses)
            if self.settings.drw and not now.before(self.settings.reweight_after):
                if self.settled is None:
                    self.settled = torch.where(clean, self.data.labels, guesses[0])
                weights = effective_number_weights(
                    self.settled.bincount(minlength=self.num_classes), self.settings.beta
                )
                loss = partial(self.reweighted_loss, clean, self.settled, weights)
        yield Pass(self.net, self.data.shuffled(), loss)

    def inspect(self) -> tuple[Tensor, Tensor]:
        """Which labels are clean, and the classes that the classifier and the prototypes guess, (2, N)."""
        logits, features = self.data.infer(self.net)
        units, labels = centred_units(features), self.data.labels
        inner = near_posterior(nearness(units, class_means(units, labels, self.num_classes)), labels) > 0.5
        refined = nearness(units, prototypes_of(units, labels, inner, self.num_classes))
        trust, scores = near_posterior(refined, labels), torch.stack([logits, refined])
        self.averages = scores if self.averages is None else scores.lerp_(self.averages, self.settings.momentum)
        clean = chosen_or_all(trust > 0.5, labels, self.num_classes)
        self.judge(clean=clean, quality=trust)
        return clean, self.averages.argmax(2)

    def warmup_loss(self, batch: Batch) -> Loss:
        return {"warmup": cross_entropy(self.net.logits(batch.weak), batch.label).mean()}

    def soft_loss(self, clean: Tensor, guesses: Tensor, batch: Batch) -> Loss:
        by_classifier, by_prototypes = (one_hot(each, self.num_classes) for each in guesses[:, batch.index])
        soft = VOTES["classifier"] * by_classifier + VOTES["prototypes"] * by_prototypes
        soft += VOTES["label"] * batch.one_hot + VOTES["uniform"] / self.num_classes
        targets = torch.where(clean[batch.index, None], batch.one_hot, soft)
        return {"soft": cross_entropy(self.net.logits(batch.weak), targets).mean()}

    def reweighted_loss(self, clean: Tensor, settled: Tensor, weights: Tensor, batch: Batch) -> Loss:
        """Weighted means: one over the settled labels, and one for each class that all noisy samples might have."""
        losses, kept, labels = -self.net.logits(batch.weak).log_softmax(1), clean[batch.index], settled[batch.index]
        kept_weights = weights[batch.label] * kept
        totals = (kept_weights * at_label(losses, batch.label)).sum() + weights * (losses * ~kept[:, None]).sum(0)
        return {
            "settled": (1 - LATE_SMOOTHING) * weighted_mean(at_label(losses, labels), weights[labels]),
            "smoothed": LATE_SMOOTHING * (totals / (kept_weights.sum() + weights * (~kept).sum())).mean(),
        }

    class Settings(Method.Settings):
        warmup: float = share(0.4, "Share of the run on plain cross-entropy.")
        momentum: float = share(0.6, "Per epoch, of the averages behind both guesses.", one=False)
        drw: bool = Field(False, description="Reweight the classes late in the run: the paper's RoLT-DRW.")
        reweight_after: float = share(0.8, "With drw: the share of the run before that.")
        beta: float = share(0.9999, "With drw: towards 1 the weights approach the inverse class sizes.", one=False)

        search = {"warmup": Between(0.1, 0.6), "drw": (False, True), "reweight_after": Between(0.4, 0.9)}

    settings: Settings

    @classmethod
    def idle_settings(cls, settings: Settings, is_vectors: bool) -> tuple[str, ...]:
        return () if settings.drw else ("reweight_after", "beta")

    checked_against = "the official code's selection, guesses, losses and gradients, with and without reweighting"
    departures = (
        "It follows the authors' code; the paper's body was not read. RoLT+, their variant of DivideMix, is not here.",
        "The averages behind the guesses start when warm-up ends, where the original's start with the run. Its "
        "correction of their bias changes no guess by then, and is left out.",
        "Each class's mixture starts from the best split into two clusters, in place of a seeded k-means. A class "
        "without two distinct distances is clean.",
        "Lengths are shares of the run. The original's reweighting begins as its rate drops; here the protocol has the "
        "schedule. The classifier predicts, and the last epochs count, where it reports its best on the test set.",
    )
