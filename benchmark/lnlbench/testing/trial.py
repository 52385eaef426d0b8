"""Toy runs of one method, and what they leave to compare."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from lnlbench.core.compute.devices import Devices
from lnlbench.core.config.experiment import Experiment
from lnlbench.core.config.resolve import resolve
from lnlbench.core.data.variant import Variant
from lnlbench.core.engine import state
from lnlbench.core.engine.handout import grant
from lnlbench.core.engine.snapshot import Snapshot, write_snapshot
from lnlbench.core.engine.trainer import Trainer
from lnlbench.testing.awkward import with_other_test_set, with_other_truth
from lnlbench.testing.toy import TOY_WORDS, toy_checks, toy_variant, toy_votes

Outcome = dict[str, np.ndarray]
"""Arrays by names that a message can quote."""

# Enough for a warm-up, a main part and a late phase each to get an epoch.
KIT_WORDS = TOY_WORDS | {"train.epochs": 5}
IN_FLOAT64 = {"train.precision": "fp64"}
ROUNDING = {np.dtype("float64"): 1e-8, np.dtype("float32"): 1e-6}


class Trial:
    def __init__(self, words: Mapping[str, Any]) -> None:
        self.words = KIT_WORDS | dict(words)
        self.experiment = self.experiment_with({})
        self.name, self.kind = self.experiment.method.name, self.experiment.method.kind

    def experiment_with(self, words: Mapping[str, Any]) -> Experiment:
        return resolve(self.words | dict(words))

    def run(self, variant: Variant | None = None, words: Mapping[str, Any] | None = None) -> Outcome:
        with new_trainer(self.experiment_with(words) if words else self.experiment, variant) as trainer:
            return finish(trainer)

    def run_resuming(self, variant: Variant | None = None, words: Mapping[str, Any] | None = None) -> Outcome:
        """Saved to disk and taken up by a new trainer after every epoch."""
        experiment = self.experiment_with(words) if words else self.experiment
        with TemporaryDirectory() as folder:
            path = Path(folder, "checkpoint.safetensors")
            while True:
                with new_trainer(experiment, variant) as trainer:
                    if path.exists():
                        trainer.resume(Snapshot(path))
                    if next(trainer.epochs(), None) is None:
                        return finish(trainer)
                    write_snapshot(path, trainer.method, trainer.state())

    @cached_property
    def reference(self) -> Outcome:
        return self.run()

    @cached_property
    def reference_in_float64(self) -> Outcome:
        return self.run(words=IN_FLOAT64)

    def with_other_truth(self) -> Variant:
        """Other true labels, but for what a method may declare: noise rate, clean validation and checks."""
        variant = usual_variant(self.experiment)
        grants = grant(self.experiment, variant)
        hidden = grants.train if "clean_validation" in grants.privileged else variant.train
        return with_other_truth(variant, len(hidden))

    @cached_property
    def scrambled(self) -> tuple[Variant, Trainer, Outcome]:
        """A run with other true labels and another test set."""
        variant = with_other_test_set(self.with_other_truth())
        with new_trainer(self.experiment, variant) as trainer:
            return variant, trainer, finish(trainer)


def usual_variant(experiment: Experiment, variant: Variant | None = None) -> Variant:
    """With several voters if the method reads votes, and with checked labels if it asks for them."""
    variant = toy_checks(variant) if experiment.needs.checks else variant or toy_variant()
    return toy_votes(variant) if experiment.needs.votes else variant


@contextmanager
def new_trainer(experiment: Experiment, variant: Variant | None = None) -> Iterator[Trainer]:
    devices, variant = Devices(experiment.train), variant or usual_variant(experiment)
    with devices.default_dtype():
        yield Trainer(experiment, toy_checks(variant) if experiment.needs.checks == "required" else variant, devices)


def finish(trainer: Trainer) -> Outcome:
    """Train the epochs that remain. The history comes first, so that a comparison finds the earliest difference."""
    list(trainer.epochs())
    outcome: Outcome = {}
    for line in trainer.record.history:
        figures = {name: value for name, value in line.items() if name not in ("seconds", "stage")}
        outcome |= {f"epoch {line['epoch']}'s '{name}'": value for name, value in _figures(figures)}
    outcome |= {f"weight '{name}'": value.cpu().numpy().copy() for name, value in state.weights(trainer.method).items()}
    outcome |= {f"sample column '{name}'": column for name, column in trainer.examiner.sample_table().items()}
    return outcome | {f"metric '{name}'": value for name, value in _figures(trainer.accuracies())}


def _figures(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
    for name, value in tree.items():
        if isinstance(value, Mapping):
            yield from _figures(value, f"{prefix}{name}.")
        else:
            yield prefix + name, np.array(value, float)


def learned(outcome: Outcome) -> Outcome:
    """The part that is the method's own work, without the figures that compare it with the truth."""
    return {name: value for name, value in outcome.items() if name.startswith(("weight", "sample"))}


def difference(expected: Outcome, actual: Outcome, *, to_rounding: bool = False) -> str | None:
    """The first difference, in words."""
    for name in expected | actual:
        if name not in expected or name not in actual or expected[name].shape != actual[name].shape:
            return f"{name} is missing from one run, or has another shape"
        tolerance = ROUNDING.get(expected[name].dtype, 0) if to_rounding else 0
        first, second = expected[name].astype(float), actual[name].astype(float)
        if (apart := ~np.isclose(first, second, tolerance, tolerance, equal_nan=True)).any():
            return f"{name} differs by {np.abs(first[apart] - second[apart]).max():.2g}"
    return None
