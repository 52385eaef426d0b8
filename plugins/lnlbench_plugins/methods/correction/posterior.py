"""Posterior, this project's own method. docs/posterior.md explains each part and measures what it adds."""

from collections.abc import Iterator
from typing import Literal

import torch
from pydantic import Field
from torch import Tensor, nn

from lnlbench import Batch, Between, Method, Pass, Progress, share
from lnlbench.toolkit.averaging import MovingAverage
from lnlbench.toolkit.discriminant import Blocks, ClassMeans, transition_from, uniform_noise
from lnlbench.toolkit.losses import at_label, cross_entropy
from lnlbench.toolkit.mixing import draw_mix
from lnlbench.toolkit.targets import one_hot

FIRST_NOISE_RATE, FIRST_SCALE, LARGEST_SCALE = 0.3, 15.0, 40.0
LEAST_CURVATURE = 0.3
"""The likelihood is not concave in the scale, so Newton's step needs a floor under its curvature."""
MANY_VECTORS = 5000
BLOCK = 2048


def posterior(logits: Tensor, label_log_likelihoods: Tensor, sharpness: float) -> Tensor:
    """Bayes' rule for the true class, from what the sample suggests and what its label does."""
    return (sharpness * logits + label_log_likelihoods).softmax(1)


def log_counts(targets: Tensor) -> Tensor:
    return (targets.sum(0) + 1).log()


def in_blocks(features: Tensor, weights: Tensor) -> Blocks:
    return lambda: zip(features.split(BLOCK), weights.split(BLOCK), strict=True)


class NoiseModel(nn.Module):
    """How the labels arose: `transition[k, y]` is the chance that class k is labelled y, and `scale` turns cosines
    into logits. Each `fit` takes both a step towards the likeliest values for the given labels."""

    transition: Tensor
    scale: Tensor
    rate: Tensor

    def __init__(self, num_classes: int) -> None:
        super().__init__()
        self.register_buffer("rate", torch.tensor(FIRST_NOISE_RATE))
        self.register_buffer("scale", torch.tensor(FIRST_SCALE))
        self.register_buffer("transition", uniform_noise(FIRST_NOISE_RATE, torch.eye(num_classes)))

    def log_likelihoods(self, labels: Tensor) -> Tensor:
        """(N, C): of each sample's label under each true class."""
        return self.transition.log().T[labels]

    def slopes(self, cosines: Tensor, log_prior: Tensor, of_label: Tensor) -> Tensor:
        """The labels' log-likelihood has this gradient by the scale, and the curvature `after - before`."""
        logits = self.scale * cosines + log_prior
        beliefs = torch.stack([logits, logits + of_label]).softmax(2)
        means = (beliefs * cosines).sum(2)
        before, after = (beliefs * cosines.square()).sum((1, 2)) - means.square().sum(1)
        return torch.stack([(means[1] - means[0]).sum(), before, after])

    def fit(self, joint: Tensor, slopes: Tensor, doubt: float) -> None:
        """From soft counts of true class by label. `doubt` made-up samples an entry draw the rows to uniform noise."""
        self.rate = 1 - joint.trace() / joint.sum()
        self.transition = transition_from(joint, doubt)
        gradient, before, after = slopes
        newton = self.scale + gradient / torch.maximum(before - after, LEAST_CURVATURE * before).clamp(min=1e-12)
        self.scale = newton.clamp(self.scale / 2, self.scale * 2).clamp(1, LARGEST_SCALE)


class Posterior(Method):
    """Learns each sample's posterior class, from a teacher, prototypes that leave it out, and the estimated noise."""

    revision = 2
    paper = "lnlbench's own method, which has no paper. The manual's page docs/posterior.md describes it."

    def setup(self) -> None:
        self.net = self.new_network()
        self.teacher = MovingAverage(self.net)
        self.prototypes = ClassMeans(self.net.width, self.num_classes)
        self.targets = one_hot(self.data.labels, self.num_classes)
        self.log_prior = log_counts(self.targets)
        self.noise = NoiseModel(self.num_classes)
        self.strangeness = self.data.table()
        is_slow_to_memorise = self.data.is_vectors and len(self.data) >= MANY_VECTORS
        self.view = self.given_or("view", "weak" if is_slow_to_memorise else "strong")

    def epoch(self, now: Progress) -> Iterator[Pass]:
        yield Pass(self.net, self.data.shuffled(), self.loss, after_step=self.update_teacher)
        if (round_number := now.epoch + 2 - max(1, now.epochs_in(self.settings.warmup))) > 0:
            nearness = self.update_targets()
            self.strangeness.lerp_((1 - nearness).clamp(0, 2) / 2, 1 / round_number)
            quality = at_label(self.targets, self.data.labels)
            self.judge(clean=quality >= self.targets.amax(1), quality=quality, ood_score=self.strangeness)
            self.log(noise_rate=self.noise.rate, scale=self.noise.scale)

    def loss(self, batch: Batch) -> Tensor:
        images = batch.strong if self.view == "strong" else batch.weak
        mix = draw_mix(images, self.settings.alpha, self.rng)
        logits = self.net.logits(mix(images)) + self.settings.adjustment * self.log_prior
        return cross_entropy(logits, mix(self.targets[batch.index])).mean()

    def update_teacher(self) -> None:
        now = self.now
        memory = min(now.epoch * now.steps + now.step + 1, self.settings.memory * now.epochs * now.steps)
        self.teacher.update(1 - 1 / max(1, memory))

    def belief(self, logits: Tensor, cosines: Tensor) -> Tensor:
        """The logits of the true class from the sample alone, as if all classes were equally common."""
        return torch.lerp(logits, self.noise.scale * cosines, self.settings.prototypes)

    def update_targets(self) -> Tensor:
        """One round of expectation and maximisation. Returns each sample's cosine to its nearest class."""
        settings, (logits, features) = self.settings, self.data.infer(self.teacher.net)
        # Prototypes and prior are tied to the labels. If they follow the targets alone, a rare class can be taken over
        # by other images, or shrink with each round until nothing is left of it.
        given = one_hot(self.data.labels, self.num_classes)
        members, log_prior = self.targets * given, log_counts(given)
        self.prototypes.fit(in_blocks(features, self.targets), settings.shrinkage, in_blocks(features, members))
        sharpness = 1 + (settings.sharpness - 1) * self.now.fraction
        joint, slopes, nearness = torch.zeros_like(self.noise.transition), logits.new_zeros(3), self.data.table()
        for rows in (slice(start, start + BLOCK) for start in range(0, len(features), BLOCK)):
            cosines = self.prototypes.left_out(features[rows], members[rows])
            of_label = self.noise.log_likelihoods(self.data.labels[rows])
            self.targets[rows] = posterior(self.belief(logits[rows], cosines) + log_prior, of_label, sharpness)
            # The teacher has learnt the labels and would find too many right, so the noise is estimated without it.
            unseen = posterior(self.noise.scale * cosines + log_prior, of_label, settings.sharpness)
            joint += unseen.T @ given[rows]
            slopes += self.noise.slopes(cosines, log_prior, of_label)
            nearness[rows] = cosines.amax(1)
        self.noise.fit(joint, slopes, settings.doubt)
        self.log_prior = log_counts(self.targets)
        return nearness

    def noise_estimates(self) -> dict[str, Tensor]:
        shares = self.log_prior.softmax(0)
        return {"noise_rate": self.noise.rate, "transition": self.noise.transition, "class_shares": shares}

    def predict(self, images: Tensor) -> Tensor:
        logits, features = self.teacher.net(images)
        return self.belief(logits, self.prototypes(features))

    class Settings(Method.Settings):
        warmup: float = share(0.1, "Share of the run on the given labels.")
        prototypes: float = share(0.5, "The prototypes' share in targets and predictions; the rest is the teacher's.")
        shrinkage: float = share(0.5, "Weakens the whitening; 1 leaves it out.", zero=False)
        sharpness: float = Field(1.5, gt=0, le=10, description="Above 1, a sample counts for more against its label.")
        doubt: float = Field(3, gt=0, le=1e6, description="Draws the transition matrix towards uniform noise.")
        memory: float = share(0.01, "Share of the run that the teacher averages; 0 makes it the network itself.")
        alpha: float = Field(1, ge=0, description="Mixup draws its weight from Beta(alpha, alpha); 0 mixes nothing.")
        view: Literal["weak", "strong"] | None = Field(
            None, description=f"What it learns from; none is strong, or weak from {MANY_VECTORS:,} vectors up."
        )
        adjustment: float = Field(1, ge=0, description="Multiple of the log prior that is added in training.")

        search = {"sharpness": Between(1, 2.5), "prototypes": Between(0.2, 0.8), "view": ("weak", "strong")}

    settings: Settings

    checked_against = "its own formulas: Bayes' rule by enumeration, prototypes refitted without each sample"
    departures = (
        "It joins known ideas: EM with a transition matrix (Dawid and Skene), a mean teacher (Tarvainen and Valpola), "
        "logit adjustment (Menon et al.), mixup (Zhang et al.), and a Gaussian classifier on features (Lee et al.).",
        "Its defaults were chosen on validation images: the digits, and CIFAR as pixels and encoded by DINOv2.",
        "It predicts as if all classes were equally common.",
        f"From {MANY_VECTORS:,} feature vectors up it learns from the weak view, which already drops many values.",
    )
