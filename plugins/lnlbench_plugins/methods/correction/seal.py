from collections.abc import Iterator, Sequence
from functools import partial

from pydantic import Field
from torch import Tensor
from torch.special import entr

from lnlbench import Batch, Between, Method, Pass, Progress, Stage
from lnlbench.toolkit.losses import at_label, cross_entropy
from lnlbench.toolkit.targets import one_hot


class Seal(Method):
    """SEAL: each new network learns from the previous one's predictions, averaged over all its epochs."""

    revision = 1
    paper = (
        "Chen et al., Beyond Class-Conditional Assumption: A Primary Attempt to Combat Instance-Dependent Label Noise, "
        "AAAI 2021."
    )

    def setup(self) -> None:
        super().setup()
        self.targets = one_hot(self.data.labels, self.num_classes)
        self.average = self.data.table(self.num_classes)

    def stages(self) -> Sequence[Stage]:
        retraining, last = partial(Stage, start=self.adopt_average, fresh=True), self.settings.rounds
        return [
            Stage("round 0", epoch=self.averaging_epoch),
            *(retraining(f"round {number}", epoch=self.averaging_epoch) for number in range(1, last)),
            retraining(f"round {last}"),
        ]

    def adopt_average(self) -> None:
        self.targets, self.average = self.average, self.data.table(self.num_classes)
        self.judge(clean=self.targets.argmax(1) == self.data.labels, quality=at_label(self.targets, self.data.labels))

    def epoch(self, now: Progress) -> Iterator[Pass]:
        self.log(target_entropy=entr(self.targets).sum(1).mean())
        yield from super().epoch(now)

    def averaging_epoch(self, now: Progress) -> Iterator[Pass]:
        yield from self.epoch(now)
        self.average.lerp_(self.data.infer(self.net.logits, view="weak").softmax(1), 1 / (now.epoch + 1))

    def loss(self, batch: Batch) -> Tensor:
        return cross_entropy(self.net.logits(batch.weak), self.targets[batch.index]).mean()

    class Settings(Method.Settings):
        rounds: int = Field(3, ge=1, le=100, description="Trainings on averaged labels, after one on the given labels.")

        search = {"rounds": Between(1, 4)}

    settings: Settings

    checked_against = "averaged labels, loss and gradient of the official code"
    departures = (
        "It follows the official code for CIFAR-10; the paper's body was not read.",
        "Every round gets the protocol's epochs, so the default costs four trainings.",
        "Each round draws new weights. The official rounds share a seed, and so start from the same ones.",
        "The official code clears the optimiser's momentum after every epoch; here it carries on.",
        "On Clothing1M the original starts each round from the best checkpoint of the last; that is not included.",
        "Of two unequal classes it favours the larger more than plain training does, even on clean labels: each round "
        "learns from the last one's predictions. That is kept as published; rounds=1 does less of it.",
    )
