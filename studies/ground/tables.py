"""Small tables of many kinds, bundled or generated."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from sklearn import datasets

Rows = tuple[np.ndarray, np.ndarray]
TESTED = 3000
"""Rows that a generated table has beyond those for training."""


class Table(NamedTuple):
    draw: Callable[[Generator], Rows]
    trained: int
    """The rows for training. The rest are for testing."""


TABLES: dict[str, Table] = {
    "iris": Table(lambda _: datasets.load_iris(return_X_y=True), 75),
    "wine": Table(lambda _: datasets.load_wine(return_X_y=True), 89),
    "breast cancer": Table(lambda _: datasets.load_breast_cancer(return_X_y=True), 284),
    "digits": Table(lambda _: datasets.load_digits(return_X_y=True), 900),
}


def generated(trained: int) -> Callable[[Callable[[Generator, int], Rows]], None]:
    def add(draw: Callable[[Generator, int], Rows]) -> None:
        TABLES[draw.__name__.replace("_", " ")] = Table(lambda rng: draw(rng, trained + TESTED), trained)

    return add


def _seed(rng: Generator) -> int:
    return int(rng.integers(2**31))


def _blobs(rng: Generator, labels: np.ndarray, width: int, apart: float) -> Rows:
    """Round clusters of deviation 1, whose centres lie about `apart` from each other."""
    centres = rng.normal(size=(labels.max() + 1, width)) * apart / np.sqrt(2 * width)
    return centres[labels] + rng.normal(size=(len(labels), width)), labels


def _drawn_from(rng: Generator, logits: np.ndarray) -> np.ndarray:
    return (logits + rng.gumbel(size=logits.shape)).argmax(1)


def _one_digit(_: Generator) -> Rows:
    pixels, digits = datasets.load_digits(return_X_y=True)
    rows = np.r_[np.flatnonzero(digits == 2)[:80], np.flatnonzero(digits != 2)]
    return pixels[rows], (digits[rows] == 2).astype(int)


def _diabetes(_: Generator) -> Rows:
    columns, progress = datasets.load_diabetes(return_X_y=True, scaled=False)
    return columns, np.digitize(progress, np.quantile(progress, [1 / 3, 2 / 3]))


TABLES |= {"one digit against nine": Table(_one_digit, 850), "diabetes in thirds": Table(_diabetes, 221)}


@generated(700)
def two_moons(rng: Generator, count: int) -> Rows:
    return datasets.make_moons(count, noise=0.1, random_state=_seed(rng))


@generated(500)
def two_rings(rng: Generator, count: int) -> Rows:
    return datasets.make_circles(count, noise=0.12, factor=0.5, random_state=_seed(rng))


@generated(900)
def three_spirals(rng: Generator, count: int) -> Rows:
    labels, radius = np.arange(count) % 3, rng.uniform(0.15, 1, count)
    angle = 2 * np.pi * labels / 3 + 5 * radius + rng.normal(0, 0.25, count)
    return radius[:, None] * np.c_[np.cos(angle), np.sin(angle)], labels


@generated(600)
def classes_along_a_line(rng: Generator, count: int) -> Rows:
    labels = np.arange(count) % 3
    return np.c_[6 * labels, 0 * labels] + rng.normal(size=(count, 2)), labels


@generated(1000)
def one_large_class(rng: Generator, count: int) -> Rows:
    return _blobs(rng, (np.arange(count) % 20 == 0).astype(int), 64, 7)


@generated(1000)
def a_small_class_that_overlaps(rng: Generator, count: int) -> Rows:
    return _blobs(rng, (np.arange(count) % 10 == 0).astype(int), 20, 2)


@generated(800)
def two_classes_that_overlap(rng: Generator, count: int) -> Rows:
    return _blobs(rng, np.arange(count) % 2, 30, 1.2)


@generated(1000)
def classes_of_three_clusters(rng: Generator, count: int) -> Rows:
    shape = {"n_informative": 8, "n_classes": 4, "n_clusters_per_class": 3, "class_sep": 2}
    return datasets.make_classification(count, 20, flip_y=0, random_state=_seed(rng), **shape)


@generated(1400)
def a_rare_kind_within_a_class(rng: Generator, count: int) -> Rows:
    columns, kinds = _blobs(rng, np.where(np.arange(count) % 40 == 0, 2, np.arange(count) % 2), 64, 17)
    return columns, kinds % 2


@generated(1000)
def a_linear_rule(rng: Generator, count: int) -> Rows:
    columns = rng.normal(size=(count, 10))
    return columns, (columns @ rng.normal(size=(10, 5))).argmax(1)


@generated(800)
def categories(rng: Generator, count: int) -> Rows:
    columns = [np.eye(levels)[rng.choice(levels, count, p=rng.dirichlet([2] * levels))] for levels in (2, 3, 5, 8, 20)]
    one_hot = np.concatenate(columns, 1)
    return one_hot, _drawn_from(rng, (one_hot - one_hot.mean(0)) @ rng.normal(0, 2, (one_hot.shape[1], 3)))


@generated(1000)
def six_questions(rng: Generator, count: int) -> Rows:
    answers = rng.integers(2, size=(count, 6)).astype(float)
    return answers, _drawn_from(rng, np.c_[np.zeros(count), 1.5 * (answers @ [2, 2, 1.5, 1, 0.5, 0] - 3.5)])


@generated(600)
def one_telling_column(rng: Generator, count: int) -> Rows:
    """Two clusters with mixed labels, as noise would leave them. But here all labels are right."""
    columns = np.c_[rng.integers(2, size=count), rng.normal(size=(count, 5))]
    return columns, _drawn_from(rng, np.c_[np.zeros(count), columns @ [3, 0.5, 0.3, 0.2, 0, 0] - 1.5])


@generated(600)
def mixed_units(rng: Generator, count: int) -> Rows:
    z, labels = _blobs(rng, np.arange(count) % 3, 8, 4)
    skewed = 3e4 * np.exp(z[:, :3])
    return np.c_[skewed, 1e-4 * z[:, 3:5], 2000 + z[:, 5], rng.poisson(np.exp(z[:, 6])), z[:, 7] > 0], labels


@generated(500)
def mostly_useless_columns(rng: Generator, count: int) -> Rows:
    columns, labels = _blobs(rng, np.arange(count) % 3, 4, 5)
    return np.c_[columns, rng.normal(size=(count, 100))], labels


@generated(600)
def word_counts(rng: Generator, count: int) -> Rows:
    labels, topics = np.arange(count) % 4, np.exp(rng.normal(0, 0.6, (4, 400))) / np.arange(5, 405)
    lengths = rng.lognormal(3.5, 0.6, (count, 1))
    return rng.poisson(lengths * (topics / topics.sum(1, keepdims=True))[labels]).astype(float), labels


@generated(120)
def more_columns_than_rows(rng: Generator, count: int) -> Rows:
    columns, labels = _blobs(rng, np.arange(count) % 3, 1000, 7)
    return columns + 0.3 * rng.normal(size=(count, 5)) @ rng.normal(size=(5, 1000)), labels


@generated(50)
def fifty_rows(rng: Generator, count: int) -> Rows:
    return _blobs(rng, np.arange(count) % 2, 10, 4)


@generated(1000)
def a_long_tail(rng: Generator, count: int) -> Rows:
    shares = np.geomspace(30, 1, 20)
    return _blobs(rng, np.searchsorted(shares.cumsum() / shares.sum(), (np.arange(count) + 0.5) / count), 40, 6)


@generated(1600)
def two_hundred_classes(rng: Generator, count: int) -> Rows:
    return _blobs(rng, np.arange(count) % 200, 32, 8)
