import torch
from pydantic import Field
from torch import Tensor

from lnlbench import Batch, Between, Loss, Network, Pass, share
from lnlbench.toolkit.dense import TwinHead
from lnlbench.toolkit.divergences import entropy
from lnlbench.toolkit.losses import at_label, cross_entropy
from lnlbench.toolkit.mixmatch import mixmatch_loss
from lnlbench.toolkit.prototypes import centred_units, class_sizes, near_posterior, nearness, prototypes_of
from lnlbench.toolkit.rates import momentum_for
from lnlbench_plugins.methods.semi_supervised.dividemix import CIFAR10_CLASSES, DivideMix, Division

PAPER_EPOCHS = 200


class Sfa(DivideMix):
    """SFA: DivideMix that divides by the distance to centroids drawn about their average, with a balanced head."""

    revision = 2
    paper = (
        "Li, Wei, Yang, Hu, Peng, Sun, Cai and Zhang, Stochastic Feature Averaging for Learning with Long-Tailed "
        "Noisy Labels, IJCAI 2023."
    )

    paper_warmups = (30 / PAPER_EPOCHS, 30 / PAPER_EPOCHS)
    head = TwinHead  # the twin is the balanced classifier

    def setup(self) -> None:
        super().setup()
        self.momentum = self.given_or("momentum", momentum_for(0.99, PAPER_EPOCHS, self.protocol.epochs))
        self.moments: list[Tensor | None] = [None, None]  # each network's averages of its centroids and their squares
        self.log_sizes = self.data.class_shares.log()

    def divide(self, which: int) -> Division:
        net, labels = self.nets[which], self.data.labels
        features = self.data.infer(net.features)
        confident = at_label(net.head.twin(features).softmax(1), labels) > self.threshold()
        units = centred_units(features)
        centroids = prototypes_of(units, labels, confident, self.num_classes)
        is_large = class_sizes(labels, confident, self.num_classes) > self.settings.sample_above
        trust = near_posterior(nearness(units, self.draw_centroids(which, centroids, is_large)), labels)
        return Division(trust > self.settings.tau, trust)

    def threshold(self) -> float:
        """A growing multiple of chance, which with few classes would pass certainty."""
        chance = 1 / self.num_classes
        grown = self.settings.phi ** (PAPER_EPOCHS * (self.now.epoch + 1) / self.now.epochs) / self.num_classes
        return min(grown, (1 + chance) / 2) if self.num_classes < CIFAR10_CLASSES else grown

    def draw_centroids(self, which: int, centroids: Tensor, is_large: Tensor) -> Tensor:
        """From a Gaussian with the moments of the centroids so far. Small classes take its mean."""
        moments, earlier = torch.stack([centroids, centroids.square()]), self.moments[which]
        self.moments[which] = moments = moments if earlier is None else moments.lerp(earlier, self.momentum)
        mean, deviation = moments[0], (moments[1] - moments[0].square()).clamp(min=0).sqrt()
        # Summed distances to several draws order a class's samples as the distance to the mean draw does.
        noise = torch.from_numpy(self.rng.standard_normal((self.settings.draws, *mean.shape)).mean(0)).to(mean.dtype)
        self.log(sampled_classes=is_large.sum())
        return mean + deviation * noise.to(mean.device) * is_large[:, None]

    def warmup_loss(self, net: Network, batch: Batch) -> Loss:
        plain, balanced = net.head.both(net.features(batch.weak))
        penalty = -self.settings.confidence_penalty * entropy(plain)
        return {
            "warmup": (cross_entropy(plain, batch.label) + penalty).mean(),
            "balanced": cross_entropy(balanced + self.data.class_shares.log(), batch.label).mean(),
        }

    def mix_pass(self, which: int, division: Division) -> Pass:
        sizes = class_sizes(self.data.labels, division.labelled, self.num_classes)
        self.log_sizes = sizes.clamp(min=1).to(self.log_sizes.dtype).log()
        return super().mix_pass(which, division)

    def mix_loss(self, net: Network, peer: Network, trust: Tensor, batch: Batch) -> Loss:
        images, targets = self.mixed_rows(net, peer, trust, batch)
        plain, balanced = net.head.both(net.features(images))
        terms = mixmatch_loss(plain, targets, 2 * len(batch), self.unlabelled_weight())
        again = mixmatch_loss(balanced + self.log_sizes, targets, 2 * len(batch), self.unlabelled_weight())
        return terms | {"balanced": again["labelled"] + again["unlabelled"]}

    def predict(self, images: Tensor) -> Tensor:
        return torch.cat([net.head.both(net.features(images)) for net in self.nets]).mean(0)

    class Settings(DivideMix.TrainingSettings):
        ramp: float = share(16 / PAPER_EPOCHS, "Share of the run over which lambda_u rises.")
        tau: float = share(0.5, "Clean probability above which a sample stays labelled.", one=False)
        phi: float = Field(
            1.005, ge=1, le=1.1, description="A centroid's samples need a confidence of phi^t / C, t running to 200."
        )
        momentum: float | None = share(None, "Of the centroids, per epoch; none scales 0.99 to the run.", one=False)
        draws: int = Field(1, ge=1, le=100, description="Centroids drawn for each class and division.")
        sample_above: int = Field(300, ge=0, description="Confident samples that a class needs for a random centroid.")

        search = {"lambda_u": Between(0, 100), "momentum": Between(0.5, 0.99), "phi": Between(1, 1.01)}

    settings: Settings  # type: ignore[assignment]

    checked_against = "the official code's divisions, with its averages handed on, and steps: losses and gradients"
    departures = (
        "It follows the authors' CIFAR code; of the paper only the abstract was read.",
        "The release drops its averages after each epoch, so that it draws about a hundredth of the present centroid. "
        "Here they are kept, as the abstract describes. Their momentum and the threshold's growth scale with the run.",
        "As in the release, only a class with over 300 confident samples gets a random centroid. On small data none "
        "does, and all take the average: the history gives their number as sampled_classes.",
        "A class without a confident sample has the centroid of all its samples, and one without a labelled sample "
        "counts as one sample in the balanced loss. The original gives NaN in both cases.",
        "Below ten classes the threshold stops half way between chance and certainty. With two it would pass 1.",
        "Each class's mixture starts from the best split into two clusters, in place of a seeded k-means.",
        *DivideMix.training_departures,
    )
