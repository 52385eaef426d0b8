"""The readings of INLC that `method=inlc` does not take. readings.md compares them."""

from typing import Literal

import torch
from pydantic import Field
from torch import Tensor

from lnlbench.toolkit.smoothing import landmarks
from lnlbench.toolkit.targets import smooth
from lnlbench_plugins.methods.long_tail_noise.inlc import Inlc

JO_SRC_THRESHOLDS = 0.75, 0.95


class InlcVariants(Inlc):
    """INLC with a setting for each other reading. With its defaults it is `method=inlc`."""

    revision = 1
    renamed = {}

    def setup(self) -> None:
        super().setup()
        shares = self.data.class_shares
        if self.settings.smoothing == "all":
            self.epsilon *= 1 - 1 / self.num_classes
            self.landmarks = landmarks(self.num_classes, self.epsilon, self.score)
        is_plain = self.is_literal or self.settings.prior == "plain"
        self.log_prior = (shares if is_plain else smooth(shares[None], self.epsilon)[0]).log()

    def probabilities(self, logits: Tensor) -> Tensor:
        return logits.softmax(1) if self.settings.judged == "plain" else super().probabilities(logits)

    def clean_thresholds(self) -> Tensor:
        first, last = JO_SRC_THRESHOLDS
        rising = first + (last - first) * self.now.ramp(self.warmup, 1 - self.warmup)
        shared = {"jo-src": rising, "uniform": self.landmarks[1]}.get(self.settings.threshold)
        return super().clean_thresholds() if shared is None else torch.full_like(self.thresholds, shared)

    def predict(self, images: Tensor) -> Tensor:
        return (self.teacher.net if self.settings.tested == "teacher" else self.net).logits(images)

    class Settings(Inlc.Settings):
        prior: Literal["smoothed", "plain"] = Field("smoothed", description="The labels whose prior is subtracted.")
        judged: Literal["debiased", "plain"] = Field("debiased", description="The logits of all but equation 3.")
        threshold: Literal["own", "uniform", "jo-src"] = Field(
            "own", description="uniform is a uniform prediction's score; jo-src rises from 0.75 to 0.95."
        )
        smoothing: Literal["others", "all"] = Field("others", description="The classes that epsilon is spread over.")
        tested: Literal["student", "teacher"] = Field("student", description="The network that predicts.")

    settings: Settings
