from collections.abc import Iterator

import torch
from pydantic import Field
from torch import Tensor, nn

from lnlbench import Batch, Between, Method, Part, Step
from lnlbench_plugins.methods.checked.looking_ahead import SHARED_DEPARTURES, LooksAhead

HIDDEN, WEIGHER_DECAY = 100, 1e-4


class MwNet(LooksAhead):
    """Meta-Weight-Net: a small network learns from the checked samples what weight a sample's loss deserves."""

    revision = 1
    paper = (
        "Shu, Xie, Yi, Zhao, Zhou, Xu and Meng, Meta-Weight-Net: Learning an Explicit Mapping For Sample Weighting, "
        "NeurIPS 2019."
    )

    def setup(self) -> None:
        self.net = self.new_network()
        self.weigher = nn.Sequential(nn.Linear(1, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 1), nn.Sigmoid())

    def loss(self, batch: Batch) -> Iterator[Step]:
        losses = self.losses(batch)
        rate = self.protocol.lr * self.protocol.lr_factor(self.now.fraction)
        checked_loss = self.checked_loss_after(rate * (self.weights(losses) * losses).mean(), batch.other)
        adam = {"optimizer": "adam", "lr": self.settings.weigher_lr, "momentum": 0.9, "weight_decay": WEIGHER_DECAY}
        yield Step(Part(self.weigher, train=adam, schedule=lambda _: 1), {"checked": checked_loss})
        with torch.no_grad():
            weights = self.weights(losses)
        self.log(mean_weight=weights.mean())
        yield Step(self.net, {"weighted": (weights * losses).mean()})

    def weights(self, losses: Tensor) -> Tensor:
        return self.weigher(losses.detach()[:, None])[:, 0]

    class Settings(Method.Settings):
        weigher_lr: float = Field(1e-3, gt=0, description="Learning rate of the network that gives the weights.")

        search = {"weigher_lr": Between(1e-4, 1e-2)}

    settings: Settings

    checked_against = "both networks after training steps of xjtushujun/meta-weight-net"
    departures = (
        "The paper was not read. This follows MW-Net.py, which the authors call the stable version: unlike their first "
        "script, it does not scale a batch's weights to a sum of one.",
        *SHARED_DEPARTURES,
        "The trial step is plain gradient descent at the protocol's present rate, also where the protocol uses Adam.",
        "The weighing network has its own Adam at a constant rate, as in the code.",
    )
