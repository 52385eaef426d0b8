import math

import torch
from pydantic import Field
from torch import Tensor

from lnlbench import Batch, Between, Stage
from lnlbench.toolkit.targets import one_hot
from lnlbench_plugins.methods.robust_loss.two_terms import CLIP_NORM, TwoTerms, normalised


class Jal(TwoTerms):
    """Joint asymmetric loss: normalised cross-entropy, plus the squared error to a label that is magnified."""

    revision = 2
    paper = "Wang, Liu, Zhou, Hu, Zhai, Jiang and Ji, Joint Asymmetric Loss for Learning with Noisy Labels, ICCV 2025."

    published = ((1, 1), (5, 1))
    highest_rates = (0.01, 0.1)

    def setup(self) -> None:
        self.a = self.given_or("a", 30.0 if self.num_classes <= 30 else 20.0)
        super().setup()

    def terms(self, logits: Tensor, label: Tensor) -> tuple[Tensor, Tensor]:
        log_p = logits.log_softmax(1)
        p = log_p.exp()
        active = normalised(-((1 - p.detach()) ** self.settings.gamma) * log_p, label)
        return active, (p - self.a * one_hot(label, self.num_classes)).square().mean(1)

    def slopes(self) -> tuple[float, float]:
        return 1 / (self.num_classes * math.log(self.num_classes)), 2 * self.a / self.num_classes**2

    def stages(self) -> list[Stage]:
        return [Stage(clip_norm=CLIP_NORM, train={"weight_decay": 0} if self.settings.l1 else {})]

    def loss(self, batch: Batch) -> dict[str, Tensor]:
        terms = super().loss(batch)
        if self.settings.l1:
            sizes = torch.stack([parameter.abs().sum() for parameter in self.net.parameters()])
            terms["l1"] = self.scale * self.settings.l1 * sizes.sum()
        return terms

    class Settings(TwoTerms.Settings):
        a: float | None = Field(None, ge=1, description="Magnifies the label; none is 30, or 20 above 30 classes.")
        gamma: float = Field(0, ge=0, description="Above 0, JAL-FL with this focal exponent; the authors use 0.5.")
        l1: float = Field(0, ge=0, description="Above 0, the weight of an L1 penalty that replaces weight decay.")

        search = {"alpha": Between(0.1, 50), "a": Between(5, 40)}

    settings: Settings

    checked_against = "losses and gradients of both forms in the official code, cswjl/joint-asymmetric-loss"
    departures = (
        "It follows the official code; the paper was not read. The default is JAL-CE, and gamma=0.5 is JAL-FL.",
        "As in the code, the focal factor passes no gradient.",
        *TwoTerms.shared_departures,
        TwoTerms.limited_steps,
        "Weight decay is the protocol's, as for every method. On CIFAR the code has an L1 penalty in its place: "
        "l1=5e-5 for ten classes and l1=5e-6 for a hundred.",
    )
