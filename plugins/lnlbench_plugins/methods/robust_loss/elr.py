"""ELR, and what ELR+ takes from it."""

import math

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import normalize

from lnlbench import Batch, Between, Loss, Method, Progress, share
from lnlbench.toolkit.losses import cross_entropy
from lnlbench.toolkit.warmup import sufficient_warmup

FEW_CLASSES_DEPARTURE = (
    "Below ten classes the default weight is (classes - 1) / 3. At the published 3, the regulariser outweighs the "
    "labels of the smaller of two classes. It still favours the larger, as it rewards what was predicted early."
)


def clipped_softmax(logits: Tensor) -> Tensor:
    return logits.softmax(1).clamp(1e-4, 1 - 1e-4)


def regularised(logits: Tensor, labels: Tensor, targets: Tensor, weight: float) -> Loss:
    agreement = (targets * clipped_softmax(logits)).sum(1)
    return {
        "classification": cross_entropy(logits, labels).mean(),
        "early_learning": weight * (1 - agreement).log().mean(),
    }


def rise(now: Progress, length: float) -> float:
    """From nearly 0 to 1 over this share of the run, along a bell curve."""
    return math.exp(-5 * (1 - now.ramp(0, length)) ** 2)


def usual_settings(method: Method) -> dict[str, float]:
    """The authors' for the number of classes, fitted to the length of the run."""
    many, epochs = method.num_classes > 30, method.protocol.epochs
    # Near chance the regulariser pulls weight / (classes - 1) as hard as cross-entropy: never more than on CIFAR-10.
    weight = 7 if many else 3 * min(1, (method.num_classes - 1) / 9)
    return {
        "beta": min(0.9 if many else 0.7, math.exp(-10 / epochs)),
        "weight": weight,
        "weight_ramp": 2 * sufficient_warmup(0, method.data.steps * epochs),
    }


class Elr(Method):
    """Early-learning regularisation: draws each prediction towards its own average over earlier epochs."""

    revision = 2
    paper = (
        "Liu, Niles-Weed, Razavian and Fernandez-Granda, Early-Learning Regularization Prevents Memorization of Noisy "
        "Labels, NeurIPS 2020."
    )

    def setup(self) -> None:
        self.net = self.new_network()
        self.targets = self.data.table(self.num_classes)
        self.chosen = {name: self.given_or(name, value) for name, value in usual_settings(self).items()}

    def loss(self, batch: Batch) -> Loss:
        logits = self.net.logits(batch.weak)
        latest = normalize(clipped_softmax(logits.detach()), p=1)
        self.targets[batch.index] = targets = torch.lerp(latest, self.targets[batch.index], self.chosen["beta"])
        weight = self.chosen["weight"] * rise(self.now, self.chosen["weight_ramp"])
        return regularised(logits, batch.label, targets, weight)

    class Settings(Method.Settings):
        beta: float | None = share(None, "The targets' momentum per epoch; none is 0.7 or 0.9.", one=False)
        weight: float | None = Field(
            None, ge=0, description="The paper's lambda; none suits the classes, from 1/3 to 7."
        )
        weight_ramp: float | None = share(None, "Share of the run over which the weight rises; none is 600 steps.")

        search = {"beta": Between(0.3, 0.95), "weight": Between(1, 10)}

    settings: Settings

    checked_against = "the official code's loss with its targets: values and gradients"
    departures = (
        "It follows the authors' code; the paper's body was not read.",
        "Up to 30 classes the defaults are the authors' for CIFAR-10 with symmetric noise, and above for CIFAR-100. "
        "For asymmetric noise on CIFAR-10, which a method cannot see, they use beta=0.9 and weight=1.",
        FEW_CLASSES_DEPARTURE,
        "By default the regulariser rises over 600 steps, up to two thirds of the run; the code has no ramp. On small "
        "data the targets would otherwise fill with the predictions of a network that knows only the frequent classes.",
        "The default beta is lowered where targets would otherwise remember more than a tenth of the run.",
    )
