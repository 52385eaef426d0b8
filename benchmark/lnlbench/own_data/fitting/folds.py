"""Cross-validation. A fold's labels stay as they were given, and no training or correction for it has seen them."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.model_selection import PredefinedSplit

from lnlbench.core.compute.devices import Devices
from lnlbench.core.config.experiment import Experiment
from lnlbench.core.contracts.checks import UNKNOWN
from lnlbench.core.contracts.split import Split
from lnlbench.core.data.variant import Variant
from lnlbench.core.errors import LnlbenchError
from lnlbench.core.judging.scoring import Verdicts
from lnlbench.core.runs.cleaning import estimates_rate, judged, with_verdicts
from lnlbench.core.runs.in_memory import train_in_memory
from lnlbench.toolkit.folds import FOLDS, folds_of

ENOUGH_HELD_OUT = 5000


class Folds:
    def __init__(self, images: Split, vectors: Split) -> None:
        """The same rows twice, in random order and without copies. Relatives share a fold."""
        self.labels, self._images, self._vectors = images.label, images, vectors
        self.group = np.arange(len(images)) if images.group is None else pd.factorize(images.group)[0]
        checks = images.checks()
        self.is_checked, self.is_spot_check = images.is_checked, checks.is_random.numpy()
        self.is_corrected = (checks.before.numpy() != UNKNOWN) & (checks.before.numpy() != self.labels)
        enough = math.ceil(ENOUGH_HELD_OUT * FOLDS / (self.group.max() + 1))
        worth_scoring = FOLDS if self.is_spot_check.any() else enough
        splits = list(PredefinedSplit(folds_of(self.labels, self.group)).split())[:worth_scoring]
        self._trained, self.held_out = zip(*splits, strict=True)
        self._verdicts: dict[int, Verdicts] = {}

    def predict(self, experiment: Experiment, fold: int, on_step: Callable[[float], None]) -> np.ndarray:
        """The classes of one fold's rows, by a model of all the others."""
        split, rows = self._vectors if experiment.encoder else self._images, self._trained[fold]
        if experiment.needs.checks == "required" and not self.is_checked[rows].any():
            raise LnlbenchError(
                f"To score method={experiment.method.name}, fit holds out a part of the data, and that leaves no "
                "checked label to learn from. Check more samples that are not related, or train without a score: "
                "lnlbench run ..."
            )
        variant = Variant("fold", "", replace(split, label=split.unaided_label).take(rows), None, False, {})
        if experiment.train.cleaning == "relabel" or estimates_rate(experiment):
            features = np.asarray(self._vectors.take(rows).images)
            if fold not in self._verdicts:
                self._verdicts[fold] = judged(features, variant.train)
            variant = with_verdicts(experiment, variant, self._verdicts[fold], features)
        trainer = train_in_memory(experiment, variant, on_step)
        with Devices(experiment.train).default_dtype():
            held_out = trainer.handout.samples(split.take(self.held_out[fold]))
            return held_out.infer(lambda inputs: trainer.method.predict(inputs).argmax(1)).cpu().numpy()
