from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from pydantic import Field
from scipy import stats
from torch import Tensor

from lnlbench import Batch, Between, Loss, Method, Pass, Progress, share
from lnlbench.toolkit.divergences import LN2, entropy
from lnlbench.toolkit.losses import cross_entropy
from lnlbench.toolkit.mixing import draw_mix
from lnlbench.toolkit.mixtures import fit_betas, min_max, to_host
from lnlbench.toolkit.targets import one_hot

EDGE = 1e-4


def collision_entropy(probabilities: Tensor, given: Tensor) -> Tensor:
    """Of the midpoint: under ln 2 if the two agree, near it if both are sure and differ, above it if one is unsure."""
    return -((probabilities + given) / 2).square().sum(1).log()


def noise_types(entropies: Tensor) -> Tensor:
    """(N, 2): the probabilities of being mislabelled and of being open-set. Both are 0 for a clean sample."""
    types, suspect = entropies.new_zeros(len(entropies), 2), entropies >= LN2
    if len(entropies[suspect].unique()) < 2:
        return types
    values = to_host(min_max(entropies[suspect])).clip(EDGE, 1 - EDGE)
    start = stats.beta([1, 2], [3, 2]).pdf(values[:, None])
    mixture = fit_betas(values, start / start.sum(1, keepdims=True), iterations=100, tolerance=0, sort=False)
    a, b = mixture.components.args
    has_mode = np.abs(a - b) < 1.2 * np.abs(a + b - 2)  # (a - 1) / (a + b - 2) lies in (-0.1, 1.1)
    fallback = np.stack([values < 0.5, values], 1)
    types[suspect] = torch.from_numpy(np.where(has_mode, mixture.posterior, fallback)).to(types)
    return types


class Dsos(Method):
    """DSOS: mixup that relabels mislabelled images and softens the targets of open-set ones towards uniform."""

    revision = 1
    paper = (
        "Albert, Ortego, Arazo, O'Connor and McGuinness, Addressing Out-of-Distribution Label Noise in "
        "Webly-Labelled Data, WACV 2022."
    )

    def setup(self) -> None:
        self.net = self.new_network()
        self.labels = self.data.labels.clone()
        self.belonging = self.data.table(fill=1)

    def epoch(self, now: Progress) -> Iterator[Pass]:
        yield Pass(self.net, self.data.shuffled(), self.loss)
        if now.epoch + 1 >= now.epochs_in(self.settings.warmup):
            # In training mode on purpose: it also fits batch norm's statistics to unmixed images.
            self.detect(self.data.infer(partial(self.net.logits, mode="train"), shuffled=True))

    def detect(self, logits: Tensor) -> None:
        entropies = collision_entropy(logits.softmax(1), one_hot(self.data.labels, self.num_classes))
        mislabelled, open_set = noise_types(entropies).T
        self.labels = torch.where(mislabelled > self.settings.tau, logits.argmax(1), self.data.labels)
        self.belonging = 1 - open_set
        self.judge(clean=entropies < LN2, quality=(-entropies).exp(), open_set=open_set > 0.5, ood_score=open_set)
        self.log(relabelled=(self.labels != self.data.labels).sum() / len(self.data))

    def softened(self, index: Tensor) -> Tensor:
        labels = one_hot(self.labels[index], self.num_classes)
        return (labels * self.belonging[index, None] / self.settings.temperature).softmax(1)

    def loss(self, batch: Batch) -> Loss:
        settings, warming = self.settings, self.now.before(self.settings.warmup)
        alpha = 0 if warming and not settings.warmup_mixup else settings.mixup_alpha
        mix = draw_mix(batch.weak, alpha, self.rng, own_dominates=True)
        logits, targets = self.net.logits(mix(batch.weak)), batch.one_hot if warming else self.softened(batch.index)
        return {
            "classification": cross_entropy(logits, mix(targets)).mean(),
            "entropy": settings.entropy_weight * entropy(logits).mean(),
        }

    class Settings(Method.Settings):
        warmup: float = share(0.5, "Share of the run that trains on the given labels.")
        warmup_mixup: bool = Field(True, description="Use mixup in warm-up too.")
        mixup_alpha: float = Field(1, ge=0, description="Mixup draws its weight from Beta(alpha, alpha).")
        temperature: float = Field(0.05, gt=0, description="Of the softening; the paper's alpha.")
        entropy_weight: float = Field(0.4, ge=0, description="Weight of the predictions' entropy, which is minimised.")
        tau: float = share(0.9, "Probability of a wrong label above which it is replaced.")

        search = {"warmup": Between(0.1, 0.7), "entropy_weight": Between(0, 0.8), "tau": Between(0.5, 0.95)}

    settings: Settings

    checked_against = "the official code's detection, and its training step: loss and gradients"
    departures = (
        "It follows the authors' code, in which the entropy's weight is constant; the paper's body was not read.",
        "Correction starts half way, where the authors first lower the rate, whatever the protocol's schedule.",
        "The batch size is the protocol's throughout; the authors halve theirs to 32 after warm-up.",
        "The authors switch mixup off in warm-up under the heaviest noise, which a method cannot see: warmup_mixup.",
        "The Beta components have floors on variance and shape. With fewer than two distinct suspects "
        "no target changes; the original fails there.",
        "One network is tested; the published WebVision figures are of an ensemble.",
        "Of two unequal classes it favours the larger more than plain training does, even on clean labels. It does so "
        "already in warm-up, through its mixup and its entropy term, which are kept as published.",
    )
