import math
from collections.abc import Iterator
from functools import partial

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import normalize

from lnlbench import Batch, Network, Pass, Step, share
from lnlbench.toolkit.centroids import cosine_to_centroid, predicted_centroids
from lnlbench.toolkit.dense import RowNorm
from lnlbench.toolkit.divergences import entropy
from lnlbench.toolkit.losses import cross_entropy
from lnlbench.toolkit.mixmatch import mixmatch_loss
from lnlbench.toolkit.mixtures import low_posterior, min_max
from lnlbench_plugins.methods.semi_supervised.dividemix import DivideMix, Division

REDUCED_WIDTH = 128


class TwinHeads(nn.Module):
    """The main classifier, and two auxiliary ones on a shared reduction of the features."""

    def __init__(self, width: int, num_classes: int) -> None:
        super().__init__()
        self.main = nn.Linear(width, num_classes)
        self.reduce = nn.Linear(width, REDUCED_WIDTH)
        self.twins = nn.ModuleList(
            nn.Sequential(RowNorm(REDUCED_WIDTH), nn.ReLU(), nn.Linear(REDUCED_WIDTH, num_classes)) for _ in range(2)
        )

    def forward(self, features: Tensor) -> Tensor:
        return self.main(features)

    def auxiliary(self, features: Tensor) -> list[Tensor]:
        reduced = self.reduce(features)
        return [twin(reduced) for twin in self.twins]


def discrepancy(first: Tensor, second: Tensor) -> Tensor:
    return (first.softmax(1) - second.softmax(1)).abs().sum(1)


class Tscsi(DivideMix):
    """TSCSI: DivideMix that keeps samples near their class's centre on which two opposed classifiers agree."""

    revision = 1
    paper = (
        "Zhao, Li, Qin, Liu and Yu, Centrality and Consistency: Two-Stage Clean Samples Identification for Learning "
        "with Instance-Dependent Noisy Labels, ECCV 2022."
    )

    paper_warmups = (30 / 300, 30 / 300)
    head = TwinHeads

    def warmup_loss(self, net: Network, batch: Batch) -> Iterator[Step]:
        logits = net.logits(batch.weak)
        losses = cross_entropy(logits, batch.label) - self.settings.confidence_penalty * entropy(logits)
        yield Step([net.backbone, net.head.main], {"warmup": losses.mean()})
        first, second = (cross_entropy(twin, batch.label) for twin in self.twins_alone(net, batch.weak))
        yield Step([net.head.reduce, net.head.twins], {"twins": (first + second).mean()})

    def twins_alone(self, net: Network, images: Tensor) -> list[Tensor]:
        with torch.no_grad():
            features = net.features(images)
        return net.head.auxiliary(features)

    def divide(self, which: int) -> Division:
        head, features = self.nets[which].head, self.data.infer(self.nets[which].features)
        similarity = self.centrality(head.reduce(features), torch.add(*head.auxiliary(features)).argmax(1))
        trust = low_posterior(self.recent_mean(which, -similarity), self.rng, iterations=100, tolerance=0.1)
        return Division(trust > self.settings.tau, trust)

    def centrality(self, reduced: Tensor, predicted: Tensor) -> Tensor:
        units, given = normalize(reduced), self.data.labels
        return cosine_to_centroid(units, predicted_centroids(units, predicted, given, self.num_classes), given)

    def co_train(self, first: Division, second: Division) -> Iterator[Pass]:
        divisions = [first, second]
        for learner, judge in ((0, 1), (1, 0)):
            net, (central, trust) = self.nets[judge], divisions[judge]
            if central.any():
                yield self.ascent_pass(net, central)
                divisions[judge] = Division(self.consistent(net, central), trust)
            yield self.mix_pass(learner, divisions[judge])
        self.report(*divisions)

    def ascent_pass(self, net: Network, central: Tensor) -> Pass:
        size, counts = self.data.batch_size // 2, self.data.labels[central].bincount(minlength=self.num_classes)
        steps = math.ceil(self.settings.ascent * len(self.data) / size)
        return Pass(net, self.data.shuffled(central, batch_size=size, steps=steps), partial(self.ascend, net, counts))

    def ascend(self, net: Network, counts: Tensor, batch: Batch) -> Iterator[Step]:
        # The authors take a mean although these weights already sum to 1.
        weighted = counts[batch.label] / counts[batch.label].sum() * discrepancy(*self.twins_alone(net, batch.weak))
        yield Step(net.head.twins, {"ascent": -self.settings.lambda_max * weighted.mean()})

    def consistent(self, net: Network, central: Tensor) -> Tensor:
        if not self.settings.tau_consistency:
            return central
        gaps = self.data.infer(lambda images: discrepancy(*self.twins_alone(net, images)), central, view="weak")
        labels, agreement = self.data.labels[central], torch.ones_like(gaps)
        for label in labels.unique():
            agreement[labels == label] = low_posterior(min_max(gaps[labels == label]), self.rng)
        return central.masked_scatter(central, agreement >= self.settings.tau_consistency)

    def mix_loss(self, net: Network, peer: Network, trust: Tensor, batch: Batch) -> Iterator[Step]:
        images, targets = self.mixed_rows(net, peer, trust, batch)
        terms = partial(
            mixmatch_loss, targets=targets, labelled=2 * len(batch), unlabelled_weight=self.unlabelled_weight()
        )
        main, (logits, features) = [net.backbone, net.head.main], net(images)
        yield Step(main, terms(logits))
        twins = [terms(twin) for twin in net.head.auxiliary(features.detach())]
        first, second = (twin["labelled"] + twin["unlabelled"] + twin["prior"] / 2 for twin in twins)
        yield Step([net.head.reduce, net.head.twins], {"twins": first + second})
        logits, features = net(images)
        gap = self.settings.lambda_min * discrepancy(*net.head.auxiliary(features)).mean()
        # A zero gradient lets momentum and decay move the main classifier too, as under the authors' PyTorch.
        yield Step(main, {"discrepancy": gap + 0 * logits.sum()})

    class Settings(DivideMix.MixtureSettings):
        tau: float = share(0.4, "Probability of being central that the first stage asks for.", one=False)
        tau_consistency: float = share(0, "Probability of agreement that the second asks for.")
        loss_history: int = Field(1, ge=1, description="Epochs of distances averaged before the mixture is fitted.")
        ascent: float = Field(0.128, ge=0, le=10, description="Images that drive the twins apart, per training image.")
        lambda_max: float = Field(0.1, ge=0, description="Weight of the discrepancy that the twins raise.")
        lambda_min: float = Field(0.1, ge=0, description="Weight of the discrepancy that the backbone lowers.")

    settings: Settings  # type: ignore[assignment]

    checked_against = "the official code's warm-up, ascent and training steps: the change of all weights"
    departures = (
        "It follows the authors' CIFAR script; the paper's body was not read. The merging of rare classes that its "
        "abstract describes is in none of their scripts, and their Clothing1M variant is not offered.",
        "The thresholds are theirs for CIFAR-10, where the second stage rejects nothing. On CIFAR-100 they choose by "
        "noise rate: tau=0.5 at 40%, and tau=0.3 with tau_consistency=0.3 at 60%.",
        "Their 100 ascent steps are a share of the training set. Batches of one sample are not skipped.",
        "A class never predicted takes the mean over its label. A label with too few samples for a mixture passes the "
        "second stage. The original fails in both cases.",
        *DivideMix.departures,
    )
