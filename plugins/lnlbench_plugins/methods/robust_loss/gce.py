from collections.abc import Iterator

import torch
from pydantic import Field
from torch import Tensor

from lnlbench import Batch, Between, Method, Needs, Pass, Progress, share
from lnlbench.toolkit.averaging import MovingAverage
from lnlbench.toolkit.losses import at_label, cross_entropy


class Gce(Method):
    """Generalised cross-entropy: (1 - p^q) / q, between cross-entropy and the noise-tolerant absolute error."""

    revision = 1
    paper = (
        "Zhang and Sabuncu, Generalized Cross Entropy Loss for Training Deep Neural Networks with Noisy Labels, "
        "NeurIPS 2018."
    )

    def setup(self) -> None:
        self.net = self.new_network()
        self.kept = self.data.table(fill=True, dtype=torch.bool)
        if self.settings.truncated:
            self.best, self.best_score = MovingAverage(self.net), -1.0

    def epoch(self, now: Progress) -> Iterator[Pass]:
        since_start = now.epoch - now.epochs_in(self.settings.prune_start)
        if (
            self.settings.truncated
            and not now.before(self.settings.prune_start)
            and since_start % now.epochs_in(self.settings.prune_period) == 0
        ):
            self.prune(self.data.infer(self.best.net.logits))
        yield Pass(self.net, self.data.shuffled(), self.loss)
        if self.settings.truncated and (score := self.validation_score()) > self.best_score:
            self.best_score = score
            self.best.update(momentum=0)

    def loss(self, batch: Batch) -> Tensor:
        log_p = -cross_entropy(self.net.logits(batch.weak), batch.label)
        return (self.kept[batch.index] * -torch.expm1(self.settings.q * log_p)).mean() / self.settings.q

    def prune(self, logits: Tensor) -> None:
        support = at_label(logits.softmax(1), self.data.labels)
        if (kept := support > self.settings.k).any():
            self.kept = kept
        self.judge(clean=self.kept, quality=support)

    class Settings(Method.Settings):
        q: float = share(0.7, "Near 0 is cross-entropy; 1 is the mean absolute error.", zero=False)
        truncated: bool = Field(
            False, description="Prune unlikely labels from time to time. Holds out validation data."
        )
        k: float = share(0.5, "Truncated: a label must be likelier than this to be kept.", zero=False, one=False)
        prune_start: float = share(0.5, "Truncated: share of the run before the first pruning.", zero=False)
        prune_period: float = share(1 / 12, "Truncated: share of the run between prunings.", zero=False)

        search = {"q": Between(0.1, 1)}

    settings: Settings

    @classmethod
    def needs(cls, settings: Settings) -> Needs:
        return Needs(validation="noisy" if settings.truncated else None)

    @classmethod
    def idle_settings(cls, settings: Settings, is_vectors: bool) -> tuple[str, ...]:
        return () if settings.truncated else ("k", "prune_start", "prune_period")

    checked_against = "losses, gradients and mask of the unofficial AlanChou/Truncated-Loss; no official code was found"
    departures = (
        "Only the paper's opening could be read: the defaults are those of the unofficial code.",
        "Pruning starts half way. The published start is the first drop of the rate: a third of the run on CIFAR-10, "
        "0.53 on CIFAR-100.",
        "The mask comes from plain images and the best network so far on noisy validation labels, where the "
        "unofficial code uses test accuracy. A mask that would keep nothing is ignored.",
    )
