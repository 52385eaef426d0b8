"""The runs behind this project's own leaderboard."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import lnlbench_registry as registry
from lnlbench import Needs, Suite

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
CHECKED_SIZES = (25, 50, 100, 200, 400)


def needs_of(method: str) -> Needs:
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


class BoardDigits(Suite):
    """Every built-in method but those for crowds on digits-lt and digits-idn, with three seeds."""

    def runs(self) -> Iterator[dict[str, Any]]:
        for seed, dataset, method in product(range(3), ("digits-lt", "digits-idn"), methods_for_one_voter()):
            yield {"method": method, "dataset": dataset, "seed": seed}


class BoardCifar(Suite):
    """Eight methods on cifar10-lt and five on cifar10-idn, under protocols that a CPU can afford."""

    def runs(self) -> Iterator[dict[str, Any]]:
        for method in ("erm", "logit-adjust", "co-teaching", "dividemix", "jo-src", "cbs", "inlc", "posterior"):
            yield {"method": method, "dataset": "cifar10-lt", "protocol": "small"}
        for method in ("erm", "gce", "co-teaching", "dividemix", "dmm"):
            yield {"method": method, "dataset": "cifar10-idn", "protocol": "quick"}


class BoardProbe(Suite):
    """Every built-in method for vectors but those for crowds, on six kinds of noisy CIFAR, with three seeds."""

    def runs(self) -> Iterator[dict[str, Any]]:
        for seed, data, method in product(range(3), PROBE_DATA, filter(works_on_vectors, methods_for_one_voter())):
            yield {"method": method, **data, "protocol": "probe", "seed": seed}


class BoardReal(Suite):
    """Every built-in method for vectors, and the true labels, on eight sets with real noise, with three seeds."""

    def runs(self) -> Iterator[dict[str, Any]]:
        for seed, data, method in product(range(3), REAL_DATA, filter(works_on_vectors, built_in_methods())):
            yield {"method": method, **data, "protocol": "probe", "seed": seed}


class BoardChecked(Suite):
    """The methods for checked labels, with 25 to 400 of them, on the sets of board-real, with three seeds."""

    def runs(self) -> Iterator[dict[str, Any]]:
        without = product([0], ("erm", "true-labels", "posterior"))
        rows = [*without, *product(CHECKED_SIZES, ("checked-only", "glc", "l2rw", "mw-net", "posterior"))]
        for seed, data, (size, method) in product(range(3), REAL_DATA, rows):
            yield {"method": method, **data, "checked.size": size, "protocol": "probe", "seed": seed}
