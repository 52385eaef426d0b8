"""Figures of merit, as pure functions of predictions and labels."""

from typing import Any

import numpy as np

CALIBRATION_BINS = 15
SHOT_GROUPS = ("many", "medium", "few")
CLASSIFICATION = ("accuracy", "balanced", "top5", *SHOT_GROUPS, "per_class", "ece")


def shot_groups(class_counts: np.ndarray) -> dict[str, np.ndarray]:
    """Masks over the classes; all empty for data whose classes are within a factor of two of each other."""
    if class_counts.max() < 2 * class_counts.min():
        return {name: np.zeros(len(class_counts), bool) for name in SHOT_GROUPS}
    many, few = class_counts > 100, class_counts < 20
    if len(class_counts) <= 10:
        rank, edge = (-class_counts).argsort(kind="stable").argsort(), max(1, round(0.3 * len(class_counts)))
        many, few = rank < edge, rank >= len(rank) - edge
    return {"many": many, "medium": ~many & ~few, "few": few}


def share(hits: np.ndarray) -> float | None:
    return float(hits.mean()) if hits.size else None


def percent(hits: np.ndarray) -> float | None:
    return share(100.0 * hits)


def _bins(confidence: np.ndarray) -> np.ndarray:
    return (np.ceil(confidence * CALIBRATION_BINS).astype(int) - 1).clip(0, CALIBRATION_BINS - 1)


def calibration_error(confidence: np.ndarray, correct: np.ndarray) -> float:
    return float(100 * np.abs(np.bincount(_bins(confidence), confidence - correct)).sum() / len(correct))


def reliability(probabilities: np.ndarray, labels: np.ndarray) -> dict[str, Any]:
    """For each bin of confidence: its samples, how many of them are right, and the sum of their confidences."""
    predicted = probabilities.argmax(1)
    bins = _bins(confidence := probabilities[np.arange(len(labels)), predicted])
    return {
        "samples": np.bincount(bins, minlength=CALIBRATION_BINS).tolist(),
        "right": np.bincount(bins[predicted == labels], minlength=CALIBRATION_BINS).tolist(),
        "confidence": np.bincount(bins, confidence, CALIBRATION_BINS).round(2).tolist(),
    }


def classification(probabilities: np.ndarray, labels: np.ndarray, groups: dict[str, np.ndarray]) -> dict[str, Any]:
    num_classes = probabilities.shape[1]
    correct = probabilities.argmax(1) == labels
    support = np.bincount(labels, minlength=num_classes)
    recall, present = np.bincount(labels, correct, num_classes) / support.clip(min=1), support > 0
    own, is_earlier = np.take_along_axis(probabilities, labels[:, None], 1), np.arange(num_classes) < labels[:, None]
    top5 = ((probabilities > own) | ((probabilities == own) & is_earlier)).sum(1) < 5
    return {
        "accuracy": percent(correct),
        "balanced": percent(recall[present]),
        "top5": percent(top5) if num_classes > 5 else None,
        **{name: percent(recall[members & present]) for name, members in groups.items()},
        "per_class": [100 * float(value) if seen else None for value, seen in zip(recall, present, strict=True)],
        "ece": calibration_error(probabilities.max(1), correct),
    }


def selection(chosen: np.ndarray, deserving: np.ndarray | None) -> dict[str, Any]:
    return {
        "size": int(chosen.sum()),
        "precision": None if deserving is None else share(deserving[chosen]),
        "recall": None if deserving is None else share(chosen[deserving]),
    }


def auroc(scores: np.ndarray, positive: np.ndarray) -> float | None:
    """The share of pairs that are in the right order, a tie counting half. Importing scikit-learn's takes a second."""
    positives, negatives = scores[positive], np.sort(scores[~positive])
    if not (pairs := len(positives) * len(negatives)):
        return None
    return float(sum(negatives.searchsorted(positives, side).sum() for side in ("left", "right")) / (2 * pairs))


def mean_over(epochs: list[Any]) -> Any:
    """The mean of like-shaped metrics, entry by entry."""
    first = epochs[0]
    if isinstance(first, dict):
        return {key: mean_over([epoch[key] for epoch in epochs]) for key in first}
    if isinstance(first, list):
        return [mean_over(list(column)) for column in zip(*epochs, strict=True)]
    return None if first is None else float(np.mean(epochs))
