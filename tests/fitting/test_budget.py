"""On a clock that only the stand-in trainings move."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from lnlbench import LnlbenchError, UsageError
from lnlbench.core.config.resolve import resolve
from lnlbench.own_data.fitting import budget
from lnlbench.own_data.fitting.candidates import Candidate
from lnlbench.own_data.fitting.contest import Contest

LABELS = np.arange(200) % 2


def candidate(method):
    return Candidate({}, resolve({"dataset": "digits", "protocol": "probe", "method": method, "train.epochs": 20}))


CANDIDATES = [candidate("erm"), candidate("gce")]


class TimedFolds:
    labels, group, held_out = LABELS, np.arange(200), np.arange(200).reshape(5, 40)
    is_checked = np.zeros(200, bool)

    def __init__(self, clock, epoch_seconds):
        self.clock, self.epoch_seconds = clock, epoch_seconds

    def predict(self, experiment, fold, on_step):
        steps = 50 * experiment.train.epochs
        for step in range(steps):
            self.clock.now += self.epoch_seconds[experiment.method.name] / 50
            on_step((step + 1) / steps)
        return LABELS[self.held_out[fold]]


def held(seconds, erm, gce):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(budget, "time", clock)
        folds = TimedFolds(clock, {"erm": erm, "gce": gce})
        contest = Contest(folds, budget.Budget(seconds), lambda _: None)
        contest.hold(CANDIDATES)
    return contest, clock.now


@given(st.floats(60, 3000), st.floats(0.01, 10), st.floats(0.01, 30))
@example(60, 10, 1)
def test_whichever_candidate_wins_can_be_trained_in_the_time_that_is_left(seconds, erm, gce):
    contest, spent = held(seconds, erm, gce)
    assert spent + 1.25 * max(trial.fold_seconds for trial in contest.trials) + budget.SECONDS_TO_SAVE <= seconds


def test_less_time_costs_candidates_then_folds_then_epochs():
    def outcome(seconds):
        contest, _ = held(seconds, 1, 2)
        return len(contest.trials), contest.scored_folds, contest.trials[0].candidate.experiment.train.epochs

    assert list(map(outcome, (400, 200, 120, 30))) == [(2, 5, 20), (1, 5, 20), (1, 3, 20), (1, 1, 7)]
    with pytest.raises(LnlbenchError, match="too short to train even one model"):
        outcome(5)


@pytest.mark.parametrize(("mistakes", "winner"), [(20, "erm"), (19, "erm"), (10, "gce")])
def test_a_later_candidate_must_be_clearly_better(mistakes, winner):
    contest, _ = held(None, 0, 0)
    for trial, wrong in zip(contest.trials, (np.arange(20), 15 + np.arange(mistakes)), strict=True):
        trial.predicted[wrong] ^= 1
    assert contest.winner(LABELS, 0).candidate.experiment.method.name == winner


@pytest.mark.parametrize(("rows", "relatives", "winner"), [(4, 1, "erm"), (5, 1, "gce"), (40, 10, "erm")])
def test_it_takes_five_unrelated_samples_to_displace_the_default(rows, relatives, winner):
    contest, _ = held(None, 0, 0)
    contest.folds.group = np.arange(200) // relatives
    contest.trials[0].predicted[:rows] ^= 1
    assert contest.winner(LABELS, 0).candidate.experiment.method.name == winner


@pytest.mark.parametrize(("checked", "noise_rate", "winner"), [(40, 0.2, "erm"), (40, 0.01, "gce"), (5, 0.2, "gce")])
def test_among_noisy_labels_the_checked_ones_decide(checked, noise_rate, winner):
    contest, _ = held(None, 0, 0)
    contest.folds.is_checked = np.arange(200) < checked
    contest.trials[0].predicted[-40:] ^= 1
    assert contest.winner(LABELS, noise_rate).candidate.experiment.method.name == winner


def test_lengths_of_time():
    assert list(map(budget.seconds_in, ["90s", "10m", "10 MIN", "1h30m", "0.5h", 45])) == [90, 600, 600, 5400, 1800, 45]
    for text in ("10", "0m", "-1m", "soon", "", float("nan")):
        with pytest.raises(UsageError, match="with its unit"):
            budget.seconds_in(text)
