"""Suites behind the tables of docs/posterior.md. No run has a test split."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from lnlbench import Suite
from lnlbench.config.words import parse_words

ON_VALIDATION_DATA = {"subset.test": 0, "validation.unused": 200, "seed": 10}
CONTROLS = ("method=linear", "method=erm")
PARTS = (
    "method.doubt=1e6",
    "method.sharpness=1",
    "method.shrinkage=1",
    "method.prototypes=0",
    "method.prototypes=1",
    "method.adjustment=0",
    "method.alpha=0",
    "method.memory=0",
)
RANDOM_80 = "noise=symmetric noise.rate=0.8 noise.inclusive=true"


def runs_of(settings: tuple[str, ...], variants: tuple[str, ...]) -> Iterator[dict[str, Any]]:
    """Posterior and then each variant, in each setting."""
    for setting, variant in product(settings, ("", *variants)):
        yield {"method": "posterior"} | ON_VALIDATION_DATA | parse_words(f"{setting} {variant}".split())


class Ablation(Suite):
    """Posterior without each of its parts, on features of three kinds of noisy CIFAR-10."""

    def runs(self) -> Iterator[dict[str, Any]]:
        settings = (
            "dataset=cifar10-lt",
            "dataset=cifar10n subset.train=10000",
            "dataset=cifar10 subset.train=8000 imbalance=exp imbalance.ratio=50 noise=pair-flip noise.rate=0.3",
        )
        yield from runs_of(tuple(f"{words} protocol=probe" for words in settings), PARTS + CONTROLS)


class Unseen(Suite):
    """Posterior on kinds of data that played no part in choosing its defaults."""

    def runs(self) -> Iterator[dict[str, Any]]:
        features = "dataset=cifar10 subset.train=10000 protocol=probe"
        yield from runs_of((features, f"{features} {RANDOM_80}"), CONTROLS)
        pixels = "dataset=fashion-mnist subset.train=3000 protocol=digits"
        tail = "imbalance=exp imbalance.ratio=10 noise=symmetric noise.rate=0.3"
        yield from runs_of((pixels, f"{pixels} {RANDOM_80}", f"{pixels} {tail}"), CONTROLS)
        yield from runs_of(("dataset=digits subset.train=1000 validation.unused=25",), CONTROLS)
