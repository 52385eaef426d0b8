"""The runs behind this project's own leaderboard."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import TYPE_CHECKING, Any

import lnlbench_registry as registry
from lnlbench import Suite

if TYPE_CHECKING:  # reports load every suite, and this would import torch
    from lnlbench import Needs

TEN_THOUSAND = {"subset.train": 10_000}
PROBE_DATA: list[dict[str, Any]] = [
    {"dataset": "cifar10-lt"},
    {"dataset": "cifar100-lt"},
    {"dataset": "cifar10n", "dataset.labels": "worst", **TEN_THOUSAND},
    {"dataset": "cifar10-idn", **TEN_THOUSAND},
    {"dataset": "cifar100", "noise": "symmetric", "noise.rate": 0.5, **TEN_THOUSAND},
    {"dataset": "cifar10", "noise": "asymmetric", "noise.rate": 0.4, **TEN_THOUSAND},
]
REAL_DATA: list[dict[str, Any]] = [
    *({"dataset": name} for name in ("labelme", "sentiment-polarity", "noisyag-news", "hausa")),
    *({"dataset": name} for name in ("music-genre", "yoruba", "wrench-trec")),
    {"dataset": "fashion-mnist-h", "subset.test": 2000},
]
ONLY_FOR_REAL_NOISE = ("vote-shares", "crowd-layer", "conal", "geo-reg", "annot-mix", "true-labels")
"""The other boards have one voter and no ceiling."""
LITERAL_INLC = {"method": "inlc", "method.reading": "literal"}
LONG_TAIL_METHODS = (
    *("erm", "focal", "logit-adjust", "ldam", "mixup", "mislas", "har", "dsos", "posterior", "co-teaching"),
    *("inlc", "inlc-plus", "csa", "pnp", "cbs", "jo-src", "elr-plus", "mdividemix", "dividemix"),
)
"""The 14 baselines of INLC's paper and five more methods, cheapest first."""
CHECKED_SIZES = (25, 50, 100, 200, 400)


def needs_of(method: str) -> "Needs":
    kind = registry.find("methods", method).load()
    return kind.needs(kind.Settings())


def built_in_methods() -> list[str]:
    """But for those that cannot run without checked labels."""
    methods = [plugin.address for plugin in registry.plugins("methods") if plugin.distribution == "lnlbench"]
    return [method for method in methods if needs_of(method).checks != "required"]


def methods_for_one_voter() -> list[str]:
    return [method for method in built_in_methods() if method.rpartition(":")[2] not in ONLY_FOR_REAL_NOISE]


def works_on_vectors(method: str) -> bool:
    return not needs_of(method).pixels


def rows_of(methods: Iterable[str]) -> Iterator[dict[str, Any]]:
    for method in methods:
        yield {"method": method}
        if method == "inlc":
            yield LITERAL_INLC


class BoardDigits(Suite):
    """Every built-in method but those for crowds on digits-lt and digits-idn, with three seeds."""

    def runs(self) -> Iterator[dict[str, Any]]:
        for seed, dataset, row in product(range(3), ("digits-lt", "digits-idn"), rows_of(methods_for_one_voter())):
            yield {**row, "dataset": dataset, "seed": seed}


class BoardCifar(Suite):
    """From pixels on a CPU: DMM beside five methods on cifar10-idn, and INLC beside its baselines under a long tail."""

    def runs(self) -> Iterator[dict[str, Any]]:
        few_images = {"dataset": "cifar10-idn", "subset.train": 4000, "protocol": "memorising"}
        for method, seed in product(("erm", "gce", "posterior", "co-teaching", "dividemix", "dmm"), range(3)):
            yield {"method": method, **few_images, "seed": seed}
        for row in rows_of(LONG_TAIL_METHODS):
            yield {**row, "dataset": "cifar10-lt", "protocol": "small", "seed": 0}
        for method, (dataset, seed) in product(("erm", "inlc", "inlc-plus"), (("cifar10-lt", 1), ("cifar100-lt", 0))):
            yield {"method": method, "dataset": dataset, "protocol": "small", "seed": seed}


class BoardProbe(Suite):
    """Every built-in method for vectors but those for crowds, on six kinds of noisy CIFAR, with three seeds."""

    def runs(self) -> Iterator[dict[str, Any]]:
        rows = rows_of(filter(works_on_vectors, methods_for_one_voter()))
        for seed, data, row in product(range(3), PROBE_DATA, rows):
            yield {**row, **data, "protocol": "probe", "seed": seed}


class BoardReal(Suite):
    """Every built-in method for vectors, and the true labels, on eight sets with real noise, with three seeds."""

    def runs(self) -> Iterator[dict[str, Any]]:
        for seed, data, row in product(range(3), REAL_DATA, rows_of(filter(works_on_vectors, built_in_methods()))):
            yield {**row, **data, "protocol": "probe", "seed": seed}


class BoardChecked(Suite):
    """The methods for checked labels, with 25 to 400 of them, on the sets of board-real, with three seeds."""

    def runs(self) -> Iterator[dict[str, Any]]:
        without = product([0], ("erm", "true-labels", "posterior"))
        rows = [*without, *product(CHECKED_SIZES, ("checked-only", "glc", "l2rw", "mw-net", "posterior"))]
        for seed, data, (size, method) in product(range(3), REAL_DATA, rows):
            yield {"method": method, **data, "checked.size": size, "protocol": "probe", "seed": seed}
