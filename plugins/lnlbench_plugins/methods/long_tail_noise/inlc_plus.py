"""INLC+, this project's own addition to INLC. studies/readings.md measures what it adds."""

from pydantic import Field
from torch import Tensor

from lnlbench import Between
from lnlbench_plugins.methods.long_tail_noise.inlc import Inlc


class InlcPlus(Inlc):
    """Our own variant of INLC: it trains alike, and predicts as if all classes were equally common."""

    revision = 1
    renamed = {}
    paper = "This project's own variant of INLC, without a paper: see studies/readings.md."

    def predict(self, images: Tensor) -> Tensor:
        return self.net.logits(images) - self.settings.prior_shift * self.log_prior

    class Settings(Inlc.Settings):
        prior_shift: float = Field(1, ge=0, description="The multiple of equation 2's log prior that is subtracted.")

        search = {**Inlc.Settings.search, "prior_shift": Between(0, 2)}

    settings: Settings

    departures = ("INLC's paper predicts with the plain logits. Only the prediction differs.", *Inlc.departures)
