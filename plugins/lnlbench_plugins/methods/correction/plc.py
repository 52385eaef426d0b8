from collections.abc import Iterator

import torch
from pydantic import Field
from torch import Tensor

from lnlbench import Batch, Between, Method, Pass, Progress, share
from lnlbench.toolkit.losses import at_label, cross_entropy

FEW_CORRECTIONS = 0.001
HIGHEST_DELTA = 0.9


class Plc(Method):
    """PLC: replaces the labels that recent predictions find unlikely, by a test that loosens as training goes on."""

    revision = 1
    paper = "Zhang et al., Learning with Feature-Dependent Label Noise: A Progressive Approach, ICLR 2021."

    def setup(self) -> None:
        super().setup()
        self.labels = self.data.labels.clone()
        self.window = self.data.table(self.now.epochs_in(self.settings.window), self.num_classes)
        self.delta = self.settings.delta

    def epoch(self, now: Progress) -> Iterator[Pass]:
        yield from super().epoch(now)
        if not now.before(self.settings.warmup) or now.epoch + 1 == now.epochs_in(self.settings.warmup):
            self.correct()

    def loss(self, batch: Batch) -> Tensor:
        logits = self.net.logits(batch.weak)
        self.window[batch.index, self.now.epoch % self.window.shape[1]] = logits.detach().softmax(1)
        return cross_entropy(logits, self.labels[batch.index]).mean()

    def correct(self) -> None:
        recent = self.window.sum(1)
        top, likeliest = recent.max(1)
        ratios = recent / top[:, None]
        is_replaced = at_label(ratios, self.labels) < self.delta
        self.labels = torch.where(is_replaced, likeliest, self.labels)
        corrections, smallest_class = int(is_replaced.sum()), self.labels.bincount(minlength=self.num_classes).min()
        self.judge(
            clean=self.labels == self.data.labels, quality=at_label(recent / recent.sum(1, True), self.data.labels)
        )
        self.log(corrections=corrections, delta=self.delta, smallest_class=int(smallest_class))
        if corrections < FEW_CORRECTIONS * len(self.labels):
            self.delta = min(self.delta + self.settings.delta_step, HIGHEST_DELTA)

    class Settings(Method.Settings):
        warmup: float = share(0.41, "Share of the run trained before the first correction.")
        window: float = share(0.1, "Share of the run over which predictions are averaged.", zero=False)
        delta: float = Field(
            0.3, ge=0, le=HIGHEST_DELTA, description="A label is replaced below this share of the top probability."
        )
        delta_step: float = share(0.1, "Added to delta after an epoch with few corrections.")

        search = {"warmup": Between(0.1, 0.6), "delta": Between(0.1, 0.7)}

    settings: Settings

    checked_against = "labels and thresholds from the official code's correction"
    departures = (
        "It follows the official code for CIFAR and Animal-10N; the paper's body was not read.",
        "Warm-up and window are shares of the run, by default those of the Animal-10N recipe. CIFAR's (0.05 and 0.028) "
        "go with a low learning rate, and would let a barely trained network relabel the data in a short run.",
        "On CIFAR the original picks a checkpoint on clean validation data; here the last epochs are scored.",
        "The Clothing1M script has another rule, which overwrites every label from 26 classes on. It is not included.",
    )
