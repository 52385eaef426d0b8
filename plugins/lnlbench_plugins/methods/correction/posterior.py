"""Posterior, this project's own method. docs/posterior.md explains each part and measures what it adds."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import torch
from pydantic import Field
from torch import Tensor

from lnlbench import Batch, Between, Pass, Progress, Stage, share
from lnlbench.toolkit.averaging import MovingAverage
from lnlbench.toolkit.losses import cross_entropy
from lnlbench.toolkit.mixing import draw_mix
from lnlbench.toolkit.noise_model.distances import strangeness
from lnlbench_plugins.methods.correction.modelled import Modelled
from lnlbench_plugins.methods.correction.stored_means import with_classifier

PROTOTYPES_ON_PIXELS = 0.5
OF_THE_NETWORK = "train.lr", "warmup", "memory", "alpha", "view", "adjustment"


class Posterior(Modelled):
    """Learns each sample's posterior class, from classifiers that have not seen it and from the estimated noise."""

    revision = 3
    renamed = {"prototypes": None, "noise": None, "view": None}
    paper = "lnlbench's own method, which has no paper. The manual's page docs/posterior.md describes it."

    @classmethod
    def idle_settings(cls, settings: Any, is_vectors: bool) -> Collection[str]:
        return OF_THE_NETWORK if is_vectors and settings.prototypes is None else ()

    @property
    def learns_features(self) -> bool:
        return not self.data.is_vectors or self.settings.prototypes is not None

    def setup(self) -> None:
        super().setup()
        if self.learns_features:
            self.net = self.new_network()
            self.teacher = MovingAverage(self.net)
            self.strangeness = self.data.table()

    def stages(self) -> Sequence[Stage]:
        return [Stage()] if self.learns_features else super().stages()

    def epoch(self, now: Progress) -> Iterator[Pass]:
        yield Pass(self.net, self.data.shuffled(), self.loss, after_step=self.update_teacher)
        if (round_number := now.epoch + 2 - max(1, now.epochs_in(self.settings.warmup))) > 0:
            logits, features = self.data.infer(self.teacher.net)
            options = replace(self.options(), rounds=0, means_only=True)
            learnt = self.fit_to(features, options, self.targets)
            balanced = self.blend(logits, learnt.beliefs.logits - learnt.log_shares)
            # The prior is tied to the labels. If it followed the targets, a class could shrink with each epoch.
            self.report(learnt.beliefs._replace(logits=balanced + self.data.class_shares.log()))
            self.log_prior = (self.targets.sum(0) + 1).log().log_softmax(0)
            self.judge(ood_score=self.strangeness.lerp_(strangeness(features, self.targets), 1 / round_number))

    def loss(self, batch: Batch) -> Tensor:
        images = batch.weak if self.settings.view == "weak" else batch.strong
        mix = draw_mix(images, self.settings.alpha, self.rng)
        logits = self.net.logits(mix(images)) + self.settings.adjustment * self.log_prior
        return cross_entropy(logits, mix(self.targets[batch.index])).mean()

    def update_teacher(self) -> None:
        now = self.now
        memory = min(now.epoch * now.steps + now.step + 1, self.settings.memory * now.epochs * now.steps)
        self.teacher.update(1 - 1 / max(1, memory))

    def blend(self, of_teacher: Tensor, of_prototypes: Tensor) -> Tensor:
        given = self.settings.prototypes
        return torch.lerp(of_teacher, of_prototypes, PROTOTYPES_ON_PIXELS if given is None else given)

    def balanced_logits(self, inputs: Tensor) -> Tensor:
        if not self.learns_features:
            return super().balanced_logits(inputs)
        logits, features = self.teacher.net(inputs)
        return self.blend(logits, self.classifier(features))

    @classmethod
    def upgraded(cls, weights: dict[str, Tensor], words: Mapping[str, Any]) -> dict[str, Tensor]:
        return with_classifier(weights, "prototypes", weights["noise.scale"]) if "noise.scale" in weights else weights

    class Settings(Modelled.Settings):
        prototypes: float | None = share(
            None, "The class means' share beside the network; none is half on pixels, and trains no network on vectors."
        )
        warmup: float = share(0.1, "With a network: share of the run on the given labels.")
        memory: float = share(0.01, "With a network: share of the run that the teacher averages; 0 averages nothing.")
        alpha: float = Field(1, ge=0, description="With a network: mixup's Beta(alpha, alpha); 0 mixes nothing.")
        view: Literal["weak", "strong"] | None = Field(None, description="What a network learns from; none is strong.")
        adjustment: float = Field(1, ge=0, description="With a network: multiple of the log prior added in training.")

        search = {"sharpness": Between(1, 2.5), "prototypes": (None, 0.3, 0.7)}

    settings: Settings

    checked_against = "its own formulas: Bayes' rule by enumeration, known noise, and scikit-learn's classifiers"
    departures = (
        "It joins known ideas: EM with a transition matrix (Dawid and Skene), stacking (Wolpert), a mean teacher "
        "(Tarvainen and Valpola), logit adjustment (Menon et al.), mixup (Zhang et al.), and a Gaussian classifier on "
        "features (Lee et al.).",
        "Its defaults were chosen on validation data: small tables, texts, the digits, and CIFAR encoded by DINOv2.",
        "On feature vectors it trains no network, so the protocol's epochs, optimiser and views have no effect.",
    )
