"""The data and sizes that all parts share, for real or in a rehearsal."""

import traceback
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from lnlbench.core.compute.devices import Devices
from lnlbench.core.config.experiment import Experiment
from lnlbench.core.config.resolve import resolve, resolve_data
from lnlbench.core.data.variant import Variant, build_variant
from lnlbench.core.engine.trainer import Trainer
from lnlbench.core.errors import UsageError
from lnlbench.core.runs.execute import Outcome, execute
from lnlbench.core.runs.observer import Observer
from lnlbench.testing import second_device, toy_checks
from lnlbench.toolkit.export_record import read_record
from perf.timing import Row

DATASET, FAILED = "cifar100-lt", "FAILED"
IN_REHEARSAL = {"backbone": "tiny_resnet", "train.epochs": 2}
REHEARSED_IMAGES = 192


@dataclass(frozen=True)
class Setting:
    variant: Variant
    seed: int
    output: Path
    is_rehearsal: bool

    @classmethod
    def of(cls, export: Path, output: Path, is_rehearsal: bool) -> Self:
        """The export has the preset's very pixels and labels, so its runs may stand in the preset's table."""
        record, recipe = read_record(export), str(resolve_data({"dataset": DATASET})[0])
        if record is None or record.dataset["recipe"] != recipe:
            raise UsageError(f"{export} is no export of {DATASET} with its own settings.")
        variant = build_variant(*resolve_data({"dataset": "hf", "dataset.path": str(export)}))
        if variant.fingerprint != record.dataset["fingerprint"]:
            raise UsageError(f"{export} no longer holds the images and labels that were exported.")
        setting = cls(replace(variant, name=DATASET, recipe=recipe), record.seed, output, is_rehearsal)
        return setting.cut_to(REHEARSED_IMAGES) if is_rehearsal else setting

    def cut_to(self, images: int) -> Self:
        train, test = self.variant.train, self.variant.tests["test"]
        train, test = (split.take(np.arange(min(images, len(split)))) for split in (train, test))
        return replace(self, variant=replace(self.variant, train=train, tests={"test": test}))

    def device(self) -> AbstractContextManager[object]:
        return second_device() if self.is_rehearsal else nullcontext()

    def experiment(self, words: dict[str, Any]) -> Experiment:
        return resolve({"dataset": DATASET, "seed": self.seed, **(IN_REHEARSAL if self.is_rehearsal else {}), **words})

    def trainer(self, words: dict[str, Any]) -> Trainer:
        experiment = self.experiment(words)
        variant = toy_checks(self.variant) if experiment.needs.checks == "required" else self.variant
        return Trainer(experiment, variant, Devices(experiment.train))

    def run(self, words: dict[str, Any], output: Path, observer: Observer | None = None) -> Outcome:
        return execute(self.experiment(words), output, observer=observer, build=lambda *_: self.variant)


def attempt(name: str, rows: Iterator[Row]) -> Iterator[Row]:
    """A failure becomes a row, so that it does not cost the rest of the time on the GPU."""
    try:
        yield from rows
    except Exception:
        yield Row(name, FAILED, "\n" + traceback.format_exc())
