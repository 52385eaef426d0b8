"""Gathering `diagnostics.json` when training has ended. Every process takes part, since samples pass a network."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from lnlbench.core.contracts.split import OPEN_SET, Split
from lnlbench.core.engine.examiner import Beliefs
from lnlbench.core.engine.looks import some_of
from lnlbench.core.engine.trainer import Trainer
from lnlbench.core.runs.estimates import confusion
from lnlbench.core.saving.familiarity import features_of

MATRIX_CLASSES = 100
MAP_CLASSES, MAP_SAMPLES, MAP_AXES = 10, 500, 16


def diagnostics_of(trainer: Trainer, beliefs: Beliefs, is_doubted: np.ndarray) -> dict[str, Any]:
    """`beliefs` are those of the finished model."""
    record, train = trainer.record, trainer.examiner.split
    return {
        "looks": [*record.looks, trainer.examiner.look(len(record.history), beliefs)],
        "calibration": record.calibration,
        "noise": _noise(trainer.method.noise_estimates().get("transition"), train, beliefs.predicted),
        "features": _features(trainer, train, is_doubted),
    }


def _noise(own: Tensor | None, train: Split, predicted: np.ndarray) -> dict[str, Any]:
    """A method without a matrix of its own implies one: its predictions against the given labels."""
    shown = min(train.num_classes, MATRIX_CLASSES)

    def thousandths(matrix: np.ndarray) -> list[list[int]]:
        shares = matrix / matrix.sum(1, keepdims=True).clip(min=1e-9)
        return np.rint(1000 * np.nan_to_num(shares[:, :shown]).clip(0, 1)).astype(int).tolist()

    if own is not None and own.shape != (train.num_classes, train.num_classes):
        own = None
    return {
        "classes": train.class_names[:shown],
        "is_own": own is not None,
        "estimated": thousandths(confusion(predicted, train, shown) if own is None else np.array(own[:shown].tolist())),
        "true": None if train.true_label is None else thousandths(confusion(train.true_label, train, shown)),
    }


def _features(trainer: Trainer, train: Split, is_doubted: np.ndarray) -> dict[str, Any]:
    """Equally many samples of some classes from head to tail, and of the open set."""
    label = train.label if train.true_label is None else train.true_label
    sizes = np.bincount(label[label != OPEN_SET], minlength=train.num_classes)
    by_size = (-sizes).argsort(kind="stable")[: np.count_nonzero(sizes)]
    classes = by_size[np.linspace(0, len(by_size) - 1, min(len(by_size), MAP_CLASSES)).round().astype(int)]
    members = [some_of(np.flatnonzero(label == each), MAP_SAMPLES // max(1, len(classes))) for each in classes]
    rows = np.concatenate([*members, some_of(np.flatnonzero(label == OPEN_SET), MAP_SAMPLES // MAP_CLASSES)])
    features = trainer.examiner.train.infer(lambda inputs: features_of(trainer.method, inputs), rows)
    is_marked = is_doubted if train.true_label is None else train.true_label != train.label
    return {
        "classes": [train.class_names[each] for each in classes],
        "sizes": [len(own) for own in members],
        "marked": np.flatnonzero(is_marked[rows]).tolist(),
        "points": _main_axes(features.cpu().float().nan_to_num(0, 0, 0)),
    }


def _main_axes(features: Tensor) -> list[list[int]]:
    """In two digits. Laying them out in a plane takes a second, so that is left to the chart."""
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(0)
        directions, lengths, _ = torch.pca_lowrank(features, min(MAP_AXES, *features.shape))
    points = directions * lengths
    return (99 * points / points.abs().max().clamp(min=1e-9)).round().int().tolist()
