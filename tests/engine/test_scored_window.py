"""Which epochs a run's score is the mean of."""

from statistics import fmean

import pytest

from lnlbench import Method, Stage
from lnlbench.testing.toy import VECTOR_WORDS, toy_trainer, toy_variant, toy_vectors

VECTORS = toy_vectors(toy_variant((8, 4, 4)))


class Idle(Method):
    """Trains nothing, so that long runs are quick."""

    def epoch(self, now):
        return iter(())


class ShortLastStage(Idle):
    def stages(self):
        return [Stage("first"), Stage("second", length=0.01)]


class LateSwitch(Idle):
    def epoch(self, now):
        now.reached(now.epochs - 2)
        return super().epoch(now)


def finished(method, epochs, **words):
    trainer = toy_trainer(
        VECTOR_WORDS | {"method": method, "train.epochs": epochs, "train.min_steps": 1} | words, VECTORS
    )
    list(trainer.epochs())
    return trainer


@pytest.mark.parametrize(
    ("method", "epochs", "scored"),
    [(Idle, 1, 1), (Idle, 15, 1), (Idle, 120, 3), (Idle, 200, 5), (ShortLastStage, 200, 2), (LateSwitch, 200, 2)],
)
def test_the_window_is_a_fortieth_of_the_run_within_its_last_phase(method, epochs, scored):
    assert len(finished(method, epochs).record.final_scores) == scored


def test_a_switch_in_the_loss_ends_the_window():
    trainer = finished("ldam", 120, **{"method.reweight_after": 118 / 120})
    assert len(trainer.record.final_scores) == 2
    assert trainer.accuracies()["accuracy"] == pytest.approx(fmean(e["accuracy"] for e in trainer.record.history[-2:]))
