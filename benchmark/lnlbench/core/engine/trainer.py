"""The training loop: stages of epochs of passes. Between two epochs all of it can be saved and taken up again."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import torch

from lnlbench.core.compute.devices import Devices
from lnlbench.core.config.experiment import Experiment
from lnlbench.core.contracts.ledger import Means
from lnlbench.core.contracts.stage import Progress, Stage, share_in_epochs
from lnlbench.core.data.variant import Variant
from lnlbench.core.engine import metrics
from lnlbench.core.engine.best import Best
from lnlbench.core.engine.examiner import Examiner
from lnlbench.core.engine.handout import Handout, grant
from lnlbench.core.engine.optimizers import Optimizers
from lnlbench.core.engine.passes import run_pass
from lnlbench.core.engine.snapshot import Snapshot
from lnlbench.core.engine.stages import passes_of, start_stage
from lnlbench.core.inputs.kinds import kind_of
from lnlbench.core.results.migrations.models import renamed_checkpoint

SCORED_SHARE = 5 / 200
"""Of the protocol's epochs: the last five of a paper's 200."""
SPARSE_EVALUATIONS = 10


@dataclass
class Record:
    """What has happened so far."""

    history: list[dict[str, Any]] = field(default_factory=list)
    final_scores: list[dict[str, Any]] = field(default_factory=list)
    backbone_images: int = 0
    chosen: dict[str, Any] = field(default_factory=dict)
    looks: list[dict[str, Any]] = field(default_factory=list)
    """Without that at the finished model."""
    calibration: dict[str, Any] | None = None


class Trainer:
    """Build and use it inside `devices.default_dtype()`. On the probe track the variant must hold vectors."""

    def __init__(self, experiment: Experiment, variant: Variant, devices: Devices) -> None:
        self.grants = grant(experiment, variant)
        pretrained = experiment.backbone_name if experiment.backbone.pretrained else None
        feed = kind_of(variant.train).feed(variant.train, experiment.train, pretrained)
        self.handout = Handout(experiment, self.grants, feed, devices)
        self.method, self._context = self.handout.method, self.handout.context
        self.examiner = Examiner(variant.with_offer_taken() if experiment.needs.checks else variant, self.handout)
        self.record = Record()
        self._devices = devices
        self._plan = self.handout.plan
        self._scored_epochs = share_in_epochs(SCORED_SHARE, self._context.protocol.epochs)
        self._best = Best()
        self._optimizers = Optimizers(self.method, self._plan[0].stage, devices)

    @property
    def total_epochs(self) -> int:
        return len(self._plan)

    def epochs(self, on_step: Callable[[], None] = lambda: None) -> Iterator[dict[str, Any]]:
        """Train the epochs that remain, yielding each one's line of the history."""
        while len(self.record.history) < len(self._plan):
            line = self._epoch(len(self.record.history), on_step)
            self.record.history.append(line)
            yield line

    def accuracies(self) -> dict[str, Any]:
        scores = self.record.final_scores
        evaluated = [line["accuracy"] for line in self.record.history if line["accuracy"] is not None]
        means = metrics.mean_over(scores)
        extremes = {"accuracy_last": scores[-1]["accuracy"], "accuracy_oracle": max(evaluated, default=None)}
        return {"accuracy": means["accuracy"], **extremes, **means}

    def state(self) -> dict[str, Any]:
        """All that a checkpoint needs beside the method's own attributes."""
        return {
            "record": vars(self.record),
            "optimizers": self._optimizers.state(),
            "best": vars(self._best),
            "verdicts": self._context.ledger.verdicts,
            "support": self.examiner.support,
            "surveys": self.examiner.surveys,
        }

    def resume(self, snapshot: Snapshot) -> None:
        snapshot.restore(self.method)
        saved = renamed_checkpoint(snapshot.extras(self._devices.device), self.method.renamed)
        self.record, self._best = Record(**saved["record"]), Best(**saved["best"])
        self._context.now = self._plan[len(self.record.history) - 1]
        self._optimizers = Optimizers(self.method, self._context.now.stage, self._devices, saved["optimizers"])
        self._context.ledger.verdicts = saved["verdicts"]
        self.examiner.support, self.examiner.surveys = saved["support"], saved["surveys"]

    def _epoch(self, number: int, on_step: Callable[[], None]) -> dict[str, Any]:
        now = self._context.now = self._plan[number]
        started, terms = time.perf_counter(), Means()
        self._context.streams.move_to("epoch", number)
        self._context.ledger.scalars.clear()
        self.handout.executor.images = 0
        # Gradients are on only inside a pass, so a method's bookkeeping never builds a graph.
        with torch.no_grad():
            if now.epoch == 0:
                self._start(now.stage)
            for work in passes_of(self.method, now):
                run_pass(work, self.handout, self._optimizers, terms, on_step)
            if now.stage.keep_best:
                self.method.log(validation_score=self._best.offer(self.method))
            if now.epoch == now.epochs - 1:
                self._end(now.stage)
        logged = self._context.ledger.scalars.read()
        self.record.backbone_images += self.handout.executor.images
        self.record.chosen |= self._context.ledger.chosen
        scores = self._evaluate(number, now)
        return {
            "epoch": number + 1,
            "stage": now.stage.name,
            "lr": self._optimizers.rate(now.fraction),
            "loss": terms.read(),
            **{name: scores.get(name) for name in ("accuracy", "val_accuracy", *metrics.SHOT_GROUPS)},
            **self.examiner.selections(),
            "log": {name: value if math.isfinite(value) else None for name, value in logged.items()},
            "seconds": time.perf_counter() - started,
        }

    def _start(self, stage: Stage) -> None:
        start_stage(self.method, stage)
        self._optimizers = Optimizers(self.method, stage, self._devices)
        if stage.keep_best and stage.start_competes:
            self._best.offer(self.method)

    def _end(self, stage: Stage) -> None:
        self._best.restore(self.method)
        self._best = Best()
        self.method.end_stage(stage)

    def _evaluate(self, number: int, now: Progress) -> dict[str, Any]:
        if now.epoch in now.switches:
            self.record.final_scores.clear()  # they are of a phase that is over
        remaining = len(self._plan) - number
        counts = remaining <= self._scored_epochs and remaining == now.epochs - now.epoch
        is_sampled = (number + 1) % math.ceil(len(self._plan) / SPARSE_EVALUATIONS) == 0
        if not (counts or is_sampled):
            return {}
        with self._best.in_place(self.method):
            scores, self.record.calibration = self.examiner.test()
            beliefs = self.examiner.survey() if is_sampled else None
            if is_sampled and remaining > 1:
                self.record.looks.append(self.examiner.look(number + 1, beliefs))
        if counts:
            self.record.final_scores.append(scores)
        return scores
