"""Trying the candidates in turn for as long as the budget allows, and naming the winner."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from lnlbench.core.choosing import lead_of, winner
from lnlbench.core.display.numbers import duration
from lnlbench.core.errors import LnlbenchError
from lnlbench.own_data.fitting.budget import SECONDS_TO_SAVE, Budget, OutOfTime
from lnlbench.own_data.fitting.candidates import Candidate
from lnlbench.own_data.fitting.folds import Folds
from lnlbench.toolkit.folds import FOLDS
from lnlbench.toolkit.noise_model.picking import FEWEST_CHECKS

FINAL_TRAINING = 1.2 * FOLDS / (FOLDS - 1)
"""In multiples of one fold's training, with a margin."""
MOST_SCORES_UNASKED = 500_000
"""Samples times classes. Beyond them, other methods would take many times as long as the first."""
CONFIDENCE = 0.98
"""About two standard errors. All candidates are scored on the same labels, so no fresh seed would undo a lucky win."""
HARMLESS_NOISE = 0.03


@dataclass(frozen=True)
class Trial:
    candidate: Candidate
    predicted: np.ndarray
    """For the contest's `scored` rows."""
    fold_seconds: float


class Contest:
    def __init__(self, folds: Folds, budget: Budget, note: Callable[[str], None]) -> None:
        self.folds, self._budget, self._note = folds, budget, note
        self.scored_folds = len(folds.held_out)
        self.trials: list[Trial] = []
        self.untried: dict[str, str] = {}
        """The reason for each candidate that was given up."""

    @property
    def scored(self) -> np.ndarray:
        return np.concatenate(self.folds.held_out[: self.scored_folds])

    def hold(self, candidates: list[Candidate]) -> None:
        self._enter_first(candidates[0])
        labels, first = self.folds.labels, candidates[0].experiment.method.name
        is_costly = len(labels) * (labels.max() + 1) > MOST_SCORES_UNASKED
        for candidate in candidates[1:]:
            if self._budget.is_endless and is_costly and candidate.experiment.method.name != first:
                self.untried[candidate.name] = "on so much data it is tried only with --time"
                continue
            try:
                self._enter(candidate)
            except OutOfTime:
                self.untried[candidate.name] = "too little time was left"
            except LnlbenchError as error:  # such as weights that cannot be downloaded
                self.untried[candidate.name] = str(error).rstrip(".")

    def winner(self, likely_classes: np.ndarray, noise_rate: float) -> Trial:
        """Rows weigh as in a balanced score, but by likely class: a small class's labels may be mostly wrong."""
        (default, *others), is_checked = self.trials, self.folds.is_checked[self.scored]
        # Noisy labels would favour a candidate that has learnt their errors over one that has learnt from the checks.
        decides = is_checked if is_checked.sum() >= FEWEST_CHECKS and noise_rate > HARMLESS_NOISE else slice(None)
        rows = self.scored[decides]
        labels, likely = self.folds.labels[rows], likely_classes[rows]
        sizes = np.bincount(likely)[likely].clip(min=FOLDS)
        weights = 1 / sizes if default.candidate.is_balanced else np.ones(len(rows))
        groups, group = np.unique(self.folds.group[rows], return_inverse=True)
        points = 100 * len(groups) * weights / weights.sum()  # so that the mean over the groups is the score
        baseline, *scores = (np.bincount(group, points * (trial.predicted[decides] == labels)) for trial in self.trials)
        place = winner([lead_of((own - baseline).tolist(), len(rows), CONFIDENCE) for own in scores])
        return default if place is None else others[place]

    def _enter_first(self, candidate: Candidate) -> None:
        """There must be a model. So if time is short, fewer folds are scored, and then the training is shortened."""
        while True:
            try:
                return self._enter(candidate)
            except OutOfTime as stopped:
                trainings = 0.8 * (self._budget.left - SECONDS_TO_SAVE) / max(stopped.seconds, 1e-3)
                if self.scored_folds == 1:
                    share = min(trainings / (1 + FINAL_TRAINING), 0.8)
                    candidate = self._shortened(candidate, share)
                self.scored_folds = max(1, min(self.scored_folds - 1, int(trainings - FINAL_TRAINING)))

    def _shortened(self, candidate: Candidate, share: float) -> Candidate:
        train = candidate.experiment.train
        if (epochs := int(share * train.epochs)) < 1:
            raise LnlbenchError(
                f"{duration(self._budget.seconds)} is too short to train even one model on this data. Raise --time."
            )
        experiment = replace(candidate.experiment, train=train.model_copy(update={"epochs": epochs}))
        return Candidate(candidate.words | {"train.epochs": epochs}, experiment)

    def _enter(self, candidate: Candidate) -> None:
        self._note(f"Trying {candidate.name}.")
        predicted, longest = [], 0.0
        slowest = max((trial.fold_seconds for trial in self.trials), default=0.0)
        for fold in range(self.scored_folds):

            def needs(seconds: float, folds: int = self.scored_folds - fold) -> float:
                return folds * seconds + FINAL_TRAINING * max(seconds, slowest) + SECONDS_TO_SAVE

            started, check = self._budget.spent, self._budget.watch(needs)
            check(0)
            predicted.append(self.folds.predict(candidate.experiment, fold, check))
            longest = max(longest, self._budget.spent - started)
        self.trials.append(Trial(candidate, np.concatenate(predicted), longest))
