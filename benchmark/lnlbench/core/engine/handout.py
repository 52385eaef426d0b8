"""Building a method together with all that it may see of a variant, and nothing more."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch

from lnlbench.core.compute.devices import Devices
from lnlbench.core.compute.executor import BackboneExecutor
from lnlbench.core.config.experiment import Experiment
from lnlbench.core.contracts.batch import Batch, Batches
from lnlbench.core.contracts.checks import ON_OFFER
from lnlbench.core.contracts.samples import Samples
from lnlbench.core.contracts.settings import AUTO
from lnlbench.core.contracts.split import Split, votes_of
from lnlbench.core.contracts.votes import Votes
from lnlbench.core.data.holding import lineage
from lnlbench.core.data.variant import Variant, hold_out, with_true_labels
from lnlbench.core.engine.assembly import Assembly, Blueprint
from lnlbench.core.errors import UsageError
from lnlbench.core.inputs.intake import Feed


@dataclass(frozen=True)
class Grants:
    """What a method's declared needs come to on one variant."""

    train: Split
    """The variant's training set, or its leading rows if the method's validation set is cut from its end."""
    validation: Split | None
    noise_rate: float | None
    privileged: list[str]
    scored: Split | None
    """The rows behind the run's validation scores."""


def shared_validation(experiment: Experiment, variant: Variant) -> tuple[Split | None, Split | None]:
    """What the method may have of the run's validation split, and what is scored."""
    whole = variant.validation
    if whole is None or not experiment.recipe.validation.hidden:
        return whole, whole
    needs = experiment.needs
    if needs.validation != "clean" or variant.train.true_label is not None or not variant.validation_is_clean:
        return None, whole
    # No other row has a true label, so every second one goes to the method, with its relatives.
    numbers = np.arange(len(whole)) if whole.content is None else np.unique(lineage(whole), return_inverse=True)[1]
    return whole.take(numbers % 2 == 1), whole.take(numbers % 2 == 0)


def refuse_without_checks(experiment: Experiment, train: Split) -> None:
    if experiment.needs.checks == "required" and not train.with_offer_taken().is_checked.any():
        raise UsageError(
            f"method={experiment.method.name} needs checked labels, and no training sample has one. Add "
            "checked.size=100 where the true labels are known, or mark the rows that you have checked in a column "
            "is_checked."
        )


def grant(experiment: Experiment, variant: Variant) -> Grants:
    choice, needs = experiment.method, experiment.needs
    asked_by, size = f"method={choice.name}", experiment.recipe.checked.size
    train, validation, noise_rate, privileged = variant.train, None, None, []
    offered, scored = shared_validation(experiment, variant)
    if needs.noise_rate:
        noise_rate = getattr(choice.settings, "noise_rate", None)
        noise_rate = variant.wrong_rate if noise_rate is None else noise_rate
        is_estimated = noise_rate == AUTO
        noise_rate = variant.estimated_noise_rate if is_estimated else noise_rate
        if noise_rate is None:
            raise UsageError(
                f"{asked_by} needs the share of wrong labels, which is unknown: add method.noise_rate=auto or a share."
            )
        privileged += ["noise_rate"] * (not is_estimated)
    if needs.validation:
        validation, is_clean = offered, variant.validation_is_clean
        if validation is None:
            (train, validation), is_clean = hold_out(train, needs.validation_size), False
            if needs.checks and np.any(validation.check == ON_OFFER):
                raise UsageError(f"{asked_by} holds out validation samples, and checked.size={size} leaves too few.")
        if needs.validation == "clean" and not is_clean:
            validation, is_clean = with_true_labels(validation, asked_by), True
        if not len(validation):
            raise UsageError(f"{asked_by} needs validation samples, and none are left: raise validation.size.")
        privileged += ["clean_validation"] * is_clean
    if needs.true_labels:
        with_true_labels(train, asked_by)
        privileged.append("true_labels")
    if needs.checks:
        refuse_without_checks(experiment, train)
        train = train.with_offer_taken()
    privileged += ["checked_labels"] * bool(size)
    if experiment.tuning and experiment.tuning.labels == "clean" and "clean_validation" not in privileged:
        privileged.append("clean_validation")
    return Grants(train, validation, noise_rate, privileged, scored)


class Handout(Assembly):
    def __init__(self, experiment: Experiment, grants: Grants, feed: Feed, devices: Devices) -> None:
        train = experiment.train
        executor_for = partial(BackboneExecutor, devices=devices, compiled=train.compile, bf16=feed.gains_from_bf16)
        super().__init__(Blueprint.of(experiment), feed, len(grants.train), executor_for)
        self.scored = grants.scored
        self._devices, self._workers, self._training = devices, train.workers, grants.train.images
        granted: dict[str, Any] = {}
        if grants.noise_rate is not None:
            granted["noise_rate"] = grants.noise_rate
        if grants.validation is not None:
            granted["validation"] = self.samples(grants.validation)
        if "true_labels" in grants.privileged:
            granted["true_labels"] = torch.tensor(grants.train.true_label, device=devices.device)
        data = self.samples(grants.train)
        if experiment.needs.votes:
            votes = votes_of(grants.train) or Votes.of_one_voter(data.labels.clone(), data.num_classes)
            granted["votes"] = votes.to(devices.device)
        if experiment.needs.checks:
            granted["checks"] = grants.train.checks(devices.device)
        self.set_up(data, granted)

    def deliver(self, batches: Batches) -> Iterator[Batch]:
        return self.feed.deliver(batches, self.viewer, self._training, self._devices.device)

    def samples(self, split: Split) -> Samples:
        pixels = self.feed.reader(split.images, self._devices, self._workers)
        return self.samples_of(pixels, split.label, split.num_classes, split.group)
