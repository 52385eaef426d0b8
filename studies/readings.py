"""Suites that compare readings of papers, and the benchmark's own departures, from pixels.

No run has a test split, and none has a seed of the boards. readings.md has the commands.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lnlbench import Suite
from lnlbench.core.config.words import parse_words

ORACLE = f"{Path(__file__).with_name('oracle.py')}:InlcOracle"
VARIANTS = f"{Path(__file__).with_name('inlc_variants.py')}:InlcVariants"
ON_VALIDATION_DATA = {"protocol": "small", "subset.test": 0, "validation.unused": 300, "seed": 10}
LONG_TAIL = {"dataset": "cifar10-lt"}
INSTANCE_NOISE = {"dataset": "cifar10", "subset.train": 10_000, "noise": "cal-idn", "noise.rate": 0.4}

JO_SRC_OPTIMISER = "train.optimizer=adam train.lr=0.001 train.weight_decay=0"
TSCSI_FIT = "method.rescale=true method.fit=tscsi method.tau=0.4"


def runs_of(data: dict[str, Any], method: str, *variants: str) -> Iterator[dict[str, Any]]:
    """The method's defaults, and then each variant."""
    for variant in ("", *variants):
        yield {"method": method, **data, **ON_VALIDATION_DATA, **parse_words(variant.split())}


class Inlc(Suite):
    """The readings of INLC, with ERM and the oracles, on long-tailed CIFAR-10."""

    def runs(self) -> Iterator[dict[str, Any]]:
        yield from runs_of(LONG_TAIL, "erm", JO_SRC_OPTIMISER)
        yield from runs_of(LONG_TAIL, ORACLE, "method.knows=open-set-too")
        yield from runs_of(LONG_TAIL, "inlc-plus")
        yield from runs_of(
            LONG_TAIL,
            VARIANTS,
            "method.reading=literal",
            "method.prior=plain",
            "method.judged=plain",
            "method.threshold=uniform",
            "method.tau_id=0.4",
            "method.order=ood-first",
            "method.threshold=jo-src",
            "method.smoothing=all",
            "method.tested=teacher",
        )


class Dmm(Suite):
    """The readings of DMM, with ERM and DivideMix, on a fifth of CIFAR-10 with CAL's labels at 0.4."""

    def runs(self) -> Iterator[dict[str, Any]]:
        yield from runs_of(INSTANCE_NOISE, "erm")
        yield from runs_of(INSTANCE_NOISE, "dividemix")
        yield from runs_of(
            INSTANCE_NOISE,
            "dmm",
            TSCSI_FIT,
            "method.refine=false",
            f"{TSCSI_FIT} method.refine=false",
            "method.warmup=0.2",
        )


class Departures(Suite):
    """Jo-SRC with and without its rescaled threshold, and CAL and peer loss at the protocol's rate and their own."""

    def runs(self) -> Iterator[dict[str, Any]]:
        yield from runs_of(LONG_TAIL, "jo-src", "method.rescale=true")
        yield from runs_of(INSTANCE_NOISE, "jo-src", "method.rescale=false")
        for method in ("erm", "cal", "peer-loss"):
            yield from runs_of(INSTANCE_NOISE, method, "train.lr=0.1")
