"""INLC+, this project's own addition to INLC. studies/readings.md measures what it adds."""

from collections.abc import Iterator

from pydantic import Field
from torch import Tensor

from lnlbench import Between, Pass, Progress
from lnlbench.toolkit.centroids import class_means
from lnlbench_plugins.methods.long_tail_noise.inlc import Inlc

SHIFTS = 1.0, 0.75, 0.5, 0.25, 0.0, -0.25, -0.5
"""Of equals, the first is taken. Relabelling can leave a few classes more than balanced, hence those below zero."""
CHOOSING_FROM = 0.9
"""A share of the run. Each choice costs a pass over the samples."""


class InlcPlus(Inlc):
    """Our own variant of INLC: it trains alike, and predicts as if all classes were equally common."""

    revision = 2
    renamed = {}
    paper = "This project's own variant of INLC, without a paper: see studies/readings.md."

    def setup(self) -> None:
        super().setup()
        self.shift = SHIFTS[0] if self.settings.prior_shift is None else self.settings.prior_shift

    def epoch(self, now: Progress) -> Iterator[Pass]:
        yield from super().epoch(now)
        if self.settings.prior_shift is None and now.epoch + 1 >= now.epochs_in(CHOOSING_FROM):
            self.shift = self.given_or("prior_shift", self.fairest_shift())

    def fairest_shift(self) -> float:
        """The one whose predictions agree best with the given labels, if each class counts alike."""
        offsets = self.log_prior.new_tensor(SHIFTS)[:, None] * self.log_prior
        predicted = self.data.infer(lambda images: (self.net.logits(images)[:, None] - offsets).argmax(2))
        agrees = (predicted == self.data.labels[:, None]).to(offsets)
        return SHIFTS[int(class_means(agrees, self.data.labels, self.num_classes).sum(0).argmax())]

    def predict(self, images: Tensor) -> Tensor:
        return self.net.logits(images) - self.shift * self.log_prior

    class Settings(Inlc.Settings):
        prior_shift: float | None = Field(
            None, description="The multiple of equation 2's log prior that is subtracted; none chooses one, at most 1."
        )

        search = {**Inlc.Settings.search, "prior_shift": Between(0, 2)}

    settings: Settings

    departures = ("INLC's paper predicts with the plain logits. Only the prediction differs.", *Inlc.departures)
