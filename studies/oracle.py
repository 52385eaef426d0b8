"""INLC that is told which labels are right. It shows what any selection could achieve with a network."""

from typing import Literal

from pydantic import Field
from torch import Tensor

from lnlbench import OPEN_SET, Batch, Loss, Needs
from lnlbench_plugins.methods.long_tail_noise.inlc import Groups, Inlc


class InlcOracle(Inlc):
    """INLC with the true clean mask. It still has to find each wrong label's replacement."""

    revision = 2

    def loss(self, batch: Batch) -> Loss:
        self.truth = self.true_labels[batch.index]
        return super().loss(batch)

    def sort(self, student: Tensor, teacher: Tensor, given: Tensor) -> Groups:
        own, clean = super().sort(student, teacher, given), self.truth == given.argmax(1)
        open_set = self.truth == OPEN_SET if self.settings.knows == "open-set-too" else own.open_set & ~clean
        is_confident = self.probabilities(student).amax(1) > self.tau_id
        return Groups(clean, ~clean & ~open_set & is_confident, open_set, own.score)

    class Settings(Inlc.Settings):
        knows: Literal["clean", "open-set-too"] = Field("clean", description="The masks that it is given.")

    settings: Settings

    @classmethod
    def needs(cls, settings: Settings) -> Needs:
        return Needs(true_labels=True)
