import math
from collections.abc import Iterator
from typing import Literal

import torch
from pydantic import Field
from torch import Tensor

from lnlbench import Batch, Between, Loss, Pass, Progress, share
from lnlbench.toolkit.dense import mlp
from lnlbench.toolkit.divergences import LN2, entropy, jensen_shannon, symmetric_kl
from lnlbench.toolkit.losses import cross_entropy, masked_mean
from lnlbench.toolkit.smoothing import clean_score
from lnlbench.toolkit.targets import one_hot, smooth
from lnlbench_plugins.methods.open_set.smoothed import SmoothedLabelMethod

CLEAN, MISLABELLED, OPEN_SET = range(3)


class Pnp(SmoothedLabelMethod):
    """PNP: a second head predicts whether a sample is clean, mislabelled or open-set, and weighs a loss for each."""

    revision = 1
    paper = "Sun et al., PNP: Robust Learning from Noisy Labels by Probabilistic Noise Prediction, CVPR 2022."

    def setup(self) -> None:
        super().setup()
        self.type_head = mlp(self.net.width, 3, expansion=1)

    def epoch(self, now: Progress) -> Iterator[Pass]:
        yield Pass([self.net, self.type_head], self.data.shuffled(), self.loss)

    def loss(self, batch: Batch) -> Loss:
        given = smooth(batch.one_hot, self.epsilon)
        (first, features), second = self.net(batch.weak), self.net.logits(batch.draw("weak"))
        if self.now.before(self.warmup):
            return {"warmup": (cross_entropy(first, given) + cross_entropy(second, given)).mean() / 2}
        # Both squashings are the authors': they keep every weight between 0.16 and 0.58.
        types = self.type_head(features).sigmoid().softmax(1)
        likeliest = types.argmax(1)
        self.judge(batch.index, clean=likeliest == CLEAN, quality=types[:, CLEAN])
        self.judge(batch.index, open_set=likeliest == OPEN_SET, ood_score=types[:, OPEN_SET])
        return self.objective(first, second, self.net.logits(batch.strong), types, given)

    def objective(self, first: Tensor, second: Tensor, strong: Tensor, types: Tensor, given: Tensor) -> Loss:
        settings = self.settings
        with torch.no_grad():
            p, q = first.softmax(1), second.softmax(1)
            blend = (p + q + given) / 3
            doubt = entropy(first) / math.log(self.num_classes)
            ood_score = torch.lerp(doubt, jensen_shannon(p, q) / LN2, settings.eta)
        on_first, on_second = (cross_entropy(view, given) + settings.alpha * entropy(view) for view in (first, second))
        if_mislabelled = cross_entropy(strong, (blend / settings.temperature).softmax(1))
        if_open_set = settings.beta * cross_entropy(strong, (blend * settings.temperature).softmax(1))
        losses = torch.stack([(on_first + on_second) / 2, if_mislabelled, if_open_set], 1)
        divergence = symmetric_kl(first, second) / LN2
        if settings.weighting == "soft":
            weights, consistency = types, ((1 - types[:, OPEN_SET]) * divergence).mean()
        else:
            weights, consistency = one_hot(types.argmax(1), 3), masked_mean(divergence, types.argmax(1) != OPEN_SET)
        errors = (types[:, CLEAN] - clean_score(p, given)).abs() + (types[:, OPEN_SET] - ood_score).abs()
        return {
            "classification": (weights * losses).sum(1).mean(),
            "types": settings.gamma * errors.mean(),
            "consistency": settings.omega * consistency,
        }

    class Settings(SmoothedLabelMethod.Settings):
        weighting: Literal["soft", "hard"] = Field("soft", description="hard gives each sample its likeliest type.")
        temperature: float = Field(0.1, gt=0, description="Sharpens mislabelled targets and flattens open-set ones.")
        eta: float = share(0.5, "The views' share of the open-set score; the rest is entropy.")
        alpha: float = Field(0, ge=0, description="Weight of the entropy in the clean loss.")
        beta: float = Field(1, ge=0, description="Weight of the open-set loss.")
        gamma: float = Field(1, ge=0, description="Weight of the type head's regression loss.")
        omega: float = Field(1, ge=0, description="Weight of the consistency loss.")

        search = {"weighting": ("soft", "hard"), "beta": Between(0.1, 2), "omega": Between(0.1, 2)}

    settings: Settings

    checked_against = "the official code's training step, with soft weights: loss and gradients"
    departures = (
        *SmoothedLabelMethod.shared_departures,
        "With hard weights the original adds the mislabelled weight to its loss; here it multiplies, as with soft.",
        "Warm-up leaves out the strong view, which in the original only moves batch norm's statistics.",
        "The strong view is AutoAugment on all data; the original uses RandAugment on large images.",
        "Of two unequal classes it favours the larger more than plain training does, even on clean labels. Its "
        "consistency term adds to that, and is kept as published: omega=0 leaves it out.",
    )
