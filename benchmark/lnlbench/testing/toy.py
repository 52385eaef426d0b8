"""A method on a few generated images, trained in memory in a fraction of a second."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lnlbench.core.compute.devices import Devices
from lnlbench.core.config.resolve import resolve
from lnlbench.core.contracts.split import Split
from lnlbench.core.contracts.vectors import Vectors
from lnlbench.core.contracts.votes import NO_VOTE
from lnlbench.core.data.offer import with_offer
from lnlbench.core.data.variant import Variant
from lnlbench.core.engine.trainer import Trainer
from lnlbench.toolkit.shares import share_of

TOY_WORDS = {
    "dataset": "digits",
    "backbone": "tiny-resnet",
    "train.epochs": 4,
    "train.batch_size": 16,
    "train.image_size": 8,
    "train.device": "cpu",
    "train.precision": "fp32",  # so that a test's numbers do not depend on whether the CPU has bf16
}
VECTOR_WORDS = {"protocol": "probe", "backbone": "mlp", "train.image_size": None}
"""With these, a toy run takes `toy_vectors`."""


def toy_variant(class_sizes: Sequence[int] = (24, 16, 8), wrong_rate: float = 0.25, seed: int = 0) -> Variant:
    """Each class is a colour and a coarse pattern under noise, easy enough to learn in a few steps."""
    rng, classes = np.random.default_rng(seed), len(class_sizes)
    looks = rng.uniform(40, 160, (classes, 1, 1, 3)) + rng.uniform(0, 60, (classes, 2, 2, 3)).repeat(4, 1).repeat(4, 2)

    def split(sizes: Sequence[int], rate: float) -> Split:
        truth = rng.permutation(np.arange(classes).repeat(sizes))
        images = rng.normal(looks[truth], 12).clip(0, 255).astype(np.uint8)
        label, wrong = truth.copy(), rng.choice(len(truth), share_of(len(truth), rate), replace=False)
        label[wrong] = (label[wrong] + rng.integers(1, classes, len(wrong))) % classes
        return Split(images, label, truth, np.arange(len(truth)), tuple(map(str, range(classes))))

    return Variant("toy", "toy", split(class_sizes, wrong_rate), None, False, {"test": split([8] * classes, 0)})


def toy_vectors(images: Variant | None = None) -> Variant:
    """As the probe track would hand it over: a coarse grid of each image's pixels stands for its features."""

    def encoded(split: Split) -> Split:
        grids = np.asarray(split.images)[:, ::2, ::2]
        return replace(split, images=Vectors.of((grids / 255).reshape(len(split), -1)))

    images = images or toy_variant()
    return replace(images, train=encoded(images.train), tests={"test": encoded(images.tests["test"])})


def toy_votes(variant: Variant | None = None, voters: int = 5) -> Variant:
    """Each training sample has its label as a first vote, and up to two more by other voters, a quarter of which are
    drawn at random."""
    variant, rng = variant or toy_variant(), np.random.default_rng(0)
    train, shape = variant.train, (len(variant.train), min(3, voters))
    assert train.true_label is not None
    votes = np.where(rng.random(shape) < 0.25, rng.integers(train.num_classes, size=shape), train.true_label[:, None])
    votes[:, 0] = train.label
    who = np.stack([rng.choice(voters, shape[1], replace=False) for _ in votes])
    is_gap = np.arange(shape[1]) > rng.integers(shape[1], size=(len(train), 1))
    votes[is_gap] = who[is_gap] = NO_VOTE
    return replace(variant, train=replace(train, votes=votes, voters=who, voter_names=tuple(map(str, range(voters)))))


def toy_checks(variant: Variant | None = None) -> Variant:
    """A quarter of the training samples are on offer, as with `checked.size`, unless some are checked already."""
    variant = variant or toy_variant()
    if variant.train.check is not None:
        return variant
    return replace(variant, train=with_offer(variant.train, len(variant.train) // 4, seed=0))


def toy_trainer(words: Mapping[str, Any], variant: Variant | None = None) -> Trainer:
    """`words` name the method and override `TOY_WORDS`. `list(trainer.epochs())` trains; `trainer.method` is set up."""
    experiment = resolve({**TOY_WORDS, **words})
    variant = toy_checks(variant) if experiment.needs.checks == "required" else variant or toy_variant()
    return Trainer(experiment, variant, Devices(experiment.train))
