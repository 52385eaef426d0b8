"""What `posterior` and `prototypes` share: the toolkit's model of the noise, as a method's state and report."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import normalize

from lnlbench import Method, Needs, Stage, share
from lnlbench.toolkit.losses import at_label
from lnlbench.toolkit.noise_model.beliefs import Beliefs
from lnlbench.toolkit.noise_model.classifier import Classifier
from lnlbench.toolkit.noise_model.distances import strangeness
from lnlbench.toolkit.noise_model.learning import Learnt, Options, learn
from lnlbench.toolkit.targets import one_hot
from lnlbench_plugins.methods.solved import ClassWeight, single_step


class Modelled(Method):
    @classmethod
    def needs(cls, settings: Any) -> Needs:
        return Needs(votes=True, checks="wanted")

    @classmethod
    def idle_settings(cls, settings: Any, is_vectors: bool) -> Collection[str]:
        return ("train.lr",)

    def setup(self) -> None:
        self.classifier = Classifier(self.num_classes)
        self.targets = one_hot(self.data.labels, self.num_classes)
        self.log_prior = self.data.class_shares.log()
        self.transition = torch.eye(self.num_classes)

    def stages(self) -> Sequence[Stage]:
        return [single_step(self.fit_to_inputs)]

    def options(self) -> Options:
        shrinkages = (self.settings.shrinkage,) if self.settings.shrinkage else Options.shrinkages
        return Options(sharpness=self.settings.sharpness, shrinkages=shrinkages, doubt=self.settings.doubt)

    def fit_to_inputs(self) -> None:
        inputs = self.data.infer(lambda inputs: inputs.flatten(1))
        learnt = self.fit_to(inputs, self.options())
        self.report(learnt.beliefs)
        self.judge(ood_score=strangeness(inputs, self.targets))

    def fit_to(self, features: Tensor, options: Options, targets: Tensor | None = None) -> Learnt:
        # Features that were trained on the checked labels would flatter every clue to them.
        data, checks = self.data, self.checks if targets is None else None
        learnt = learn(features, data.labels, self.num_classes, data.groups, options, targets, self.votes, checks)
        self.classifier, self.log_prior = learnt.classifier, learnt.log_shares
        self.transition = learnt.beliefs.noise.transition
        if not self.votes.are_plain_labels:  # that matrix holds only the errors which the voters share
            given = one_hot(self.data.labels, self.num_classes)
            self.transition = normalize(learnt.beliefs.posterior(1).T @ given + 1e-6, p=1)
        return learnt

    def report(self, beliefs: Beliefs) -> None:
        self.targets, verdicts = (
            torch.where(self.checks.is_checked[:, None], one_hot(self.data.labels, self.num_classes), posterior)
            for posterior in (beliefs.posterior(self.settings.sharpness), beliefs.verdicts())
        )
        quality = at_label(verdicts, self.data.labels).clamp(max=1)
        self.judge(clean=verdicts.argmax(1) == self.data.labels, quality=quality)
        self.log(noise_rate=self.noise_estimates()["noise_rate"])

    def noise_estimates(self) -> Mapping[str, Tensor]:
        rate = 1 - at_label(self.targets, self.data.labels).mean()
        return {"noise_rate": rate, "transition": self.transition, "class_shares": self.log_prior.softmax(0)}

    def balanced_logits(self, inputs: Tensor) -> Tensor:
        return self.classifier(inputs.flatten(1))

    def predict(self, images: Tensor) -> Tensor:
        logits = self.balanced_logits(images)
        return logits if self.settings.class_weight else logits + self.log_prior

    class Settings(Method.Settings):
        class_weight: ClassWeight = "balanced"
        sharpness: float = Field(1.5, gt=0, le=10, description="Above 1, a sample counts for more against its label.")
        shrinkage: float | None = share(None, "Weakens the whitening; 1 leaves it out, none weighs three.", zero=False)
        doubt: float | None = Field(
            None, gt=0, le=1e6, description="Evens out where wrong labels are taken to go; none asks the data."
        )

    settings: Settings
