"""A case is a set, split for training and testing, with one kind of noise on its training labels."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from sklearn.model_selection import train_test_split

from studies.ground.real import with_real_noise
from studies.ground.tables import Table

CLEAN, REAL = "clean", "real"
NOISES = {CLEAN: ("", 0.0)} | {
    f"{kind} {rate:.0%}": (kind, rate) for kind in ("even", "one-way") for rate in (0.2, 0.4)
}


class Case(NamedTuple):
    name: str
    noise: str
    seed: int
    features: np.ndarray
    given: np.ndarray
    truth: np.ndarray
    new_features: np.ndarray
    new_truth: np.ndarray


def corrupted(truth: np.ndarray, kind: str, rate: float, rng: Generator) -> np.ndarray:
    """Even: each class loses this share to all others. One-way: each loses it to the one before, and the first none."""
    classes, labels = truth.max() + 1, truth.copy()
    for label in range(kind == "one-way", classes):
        own = np.flatnonzero(truth == label)
        rows = rng.choice(own, round(rate * len(own)), replace=False)
        labels[rows] = label - 1 if kind == "one-way" else (label + rng.integers(1, classes, len(rows))) % classes
    return labels


def _halves(truth: np.ndarray, trained: float, seed: int) -> list[np.ndarray]:
    return train_test_split(np.arange(len(truth)), train_size=trained, stratify=truth, random_state=seed)


def cases_of(name: str, table: Table, seed: int) -> Iterator[Case]:
    features, truth = table.draw(rng := np.random.default_rng(seed))
    old, new = _halves(truth, table.trained, seed)
    for noise, (kind, rate) in NOISES.items():
        given = corrupted(truth[old], kind, rate, rng)
        yield Case(name, noise, seed, features[old], given, truth[old], features[new], truth[new])


def real_cases(file: Path, seed: int) -> Iterator[Case]:
    features, truth, given = with_real_noise(file)
    old, new = _halves(truth, 0.7, seed)
    for noise, labels in {CLEAN: truth, REAL: given}.items():
        yield Case(file.stem, noise, seed, features[old], labels[old], truth[old], features[new], truth[new])
