"""lnlbench's own engine on the first images of a real data set."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import torch

from lnlbench.core.compute.devices import Devices
from lnlbench.core.config.resolve import resolve, resolve_data
from lnlbench.core.data.variant import Variant, build_variant
from lnlbench.core.engine.trainer import Trainer
from lnlbench.testing import toy_checks

DATASET = "cifar10-idn"
ON_GPU = torch.cuda.is_available()
LONG = {"train.epochs": 1000}
"""No epoch that is timed is one of those that evaluate."""


def past_warmup(method: str) -> dict[str, Any]:
    return {"method": method, **LONG} | ({} if method == "erm" else {"method.warmup": 0})


@cache
def _whole() -> Variant:
    return build_variant(*resolve_data({"dataset": DATASET}))


def sample(images: int) -> Variant:
    """A GPU gets the whole training set."""
    variant = _whole()
    train = variant.train if ON_GPU else variant.train.take(np.arange(images))
    return replace(variant, train=train, tests={"test": variant.tests["test"].take(np.arange(128))})


def trainer(variant: Variant, words: dict[str, Any]) -> Trainer:
    experiment = resolve({"dataset": DATASET, "protocol": "small", **words})
    variant = toy_checks(variant) if experiment.needs.checks == "required" else variant
    return Trainer(experiment, variant, Devices(experiment.train))
