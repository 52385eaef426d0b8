"""Which epochs of a run will be dearer than others, found by taking its method through a miniature of the run."""

from dataclasses import replace
from typing import Any

import numpy as np
from torch import Tensor

from lnlbench.core.backbones import mlp
from lnlbench.core.compute.devices import Devices, launched_processes
from lnlbench.core.config.experiment import Experiment
from lnlbench.core.contracts.network import Network
from lnlbench.core.contracts.protocol import BackboneSettings
from lnlbench.core.contracts.split import Split
from lnlbench.core.contracts.vectors import Vectors
from lnlbench.core.data.offer import with_offer
from lnlbench.core.data.variant import Variant
from lnlbench.core.device import keeping_generators
from lnlbench.core.engine import state
from lnlbench.core.engine.trainer import Trainer

MOST_EPOCHS = 30
SAMPLES, CLASSES, WIDTH, BATCH, WRONG = 192, 4, 8, 48, 0.25
BACKWARD = 2
"""A backward pass costs about as much as so many forward passes."""


def with_warmup_as_chosen(experiment: Experiment, chosen: dict[str, Any]) -> Experiment:
    """A miniature has so few steps that its method would lengthen the warm-up."""
    if "warmup" not in chosen:
        return experiment
    settings = experiment.method.settings.model_copy(update={"warmup": chosen["warmup"]})
    return replace(experiment, method=replace(experiment.method, settings=settings))


def epoch_costs(experiment: Experiment, epochs: int) -> np.ndarray | None:
    """For each of the run's `epochs`, in no unit. None if the method cannot be rehearsed."""
    if launched_processes() > 1:  # the others would not join in
        return None
    try:
        with keeping_generators():
            costs = _rehearsed(experiment)
    except Exception:  # as from a method that needs pixels; an estimate must never end a run
        return None
    return np.array(costs)[((np.arange(epochs) + 0.5) * len(costs) / epochs).astype(int)].clip(min=SAMPLES / 10)


def _rehearsed(experiment: Experiment) -> list[int]:
    """By the samples that pass through a backbone."""
    small = {"epochs": min(experiment.train.epochs, MOST_EPOCHS), "batch_size": BATCH, "min_steps": 1}
    train = experiment.train.model_copy(update=small | {"device": "cpu", "precision": "fp32", "compile": False})
    miniature = replace(experiment, train=train, backbone_name=mlp.NAME, backbone=BackboneSettings())
    devices, learning, costs = Devices(train), [], []
    with devices.default_dtype():
        trainer = Trainer(miniature, _toy_data(), devices)

        def count(_: Any, __: Any, features: Tensor) -> None:
            learning.append(len(features) * (features.requires_grad and not experiment.backbone.frozen))

        for _, part in state.learnables(state.attributes(trainer.method)):
            for network in (module for module in getattr(part, "modules", tuple)() if isinstance(module, Network)):
                network.backbone.register_forward_hook(count)
        for _ in trainer.epochs():
            costs.append(trainer.record.backbone_images + BACKWARD * sum(learning))
    return np.diff(costs, prepend=0).tolist()


def _toy_data() -> Variant:
    rng, rows = np.random.default_rng(0), np.arange(SAMPLES)
    truth = rows % CLASSES
    vectors = (2 * rng.standard_normal((CLASSES, WIDTH))[truth] + rng.standard_normal((SAMPLES, WIDTH))).astype("f4")
    given = np.where(rng.random(SAMPLES) < WRONG, (truth + rng.integers(1, CLASSES, SAMPLES)) % CLASSES, truth)
    train = Split(Vectors.distinct(vectors), given, truth, rows, tuple(map(str, range(CLASSES))))
    return Variant("rehearsal", "", with_offer(train, BATCH, 0), None, False, {}, estimated_noise_rate=WRONG)
