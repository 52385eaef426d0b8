import pytest
import torch

from lnlbench.testing.toy import toy_trainer, toy_variant
from tests.methods.fixed_step import FixedBatch, assert_official, descend, fix, weights
from tests.methods.stand_ins import first_batch, fix_draws, move_to, replay
from tests.support import assert_near, method, rows, train

LOGITS = rows((2, 1, 0), (0.5, -0.5, 1.5))


def test_plain_elr_accumulates_its_own_predictions():
    elr = method("elr-plus", plus=False, beta=0.7, weight=3, weight_ramp=0)
    replay(elr.nets[0], LOGITS, LOGITS)
    for loss, target in ((0.908865, [0.199572, 0.073419, 0.027009]), (0.502762, [0.339273, 0.124812, 0.045916])):
        assert_near(sum(elr.loss(first_batch(elr, 0, 1)).values()), loss)
        assert_near(elr.targets[0][0], target)


@pytest.mark.parametrize(
    ("settings", "loss"),
    [({}, 1.102852), ({"refine": True}, 1.144076), ({"refine": True, "weight_ramp": 0.5}, 1.361516)],
)
def test_targets_come_from_the_other_networks_average(settings, loss):
    elr = move_to(method("elr-plus", beta=0.7, weight=3, **{"weight_ramp": 0, **settings}), 50, 200)
    fix_draws(elr, 0.25, shift=3)
    replay(elr.nets[0], LOGITS)
    replay(elr.averages[1].net, rows((1, 0, -1), (0, 2, 0)))
    assert_near(sum(elr.plus_loss(0, first_batch(elr, 0, 1)).values()), loss)


def test_a_plain_step_matches_the_official_code():
    elr = method("elr-plus", plus=False, beta=0.7, weight=3, weight_ramp=0)
    fix(elr, elr.nets[0], epoch=0, epochs=200).loss(FixedBatch())
    assert_official(descend(elr.nets[0], elr.loss(FixedBatch())), [1.55561, -1.868783, 2.128749, 1.543784])


@pytest.mark.parametrize(
    ("refine", "expected"),
    [(False, [2.425754, -1.60763, 2.417984, 1.763949]), (True, [2.144015, -1.318071, 2.619132, 1.792156])],
)
def test_a_step_matches_the_official_code(refine, expected):
    elr = method("elr-plus", beta=0.7, weight=3, refine=refine, weight_ramp=0.5)
    fix(elr, elr.nets[0], elr.averages[1].net, epoch=50, epochs=200)
    assert_official(descend(elr.nets[0], elr.plus_loss(0, FixedBatch())), expected)


@pytest.mark.parametrize(
    ("classes", "epochs", "expected"),
    [(2, 200, [0.7, 1 / 3, 0]), (10, 200, [0.7, 3, 0]), (100, 250, [0.9, 7, 1]), (100, 20, [0.606531, 7, 1])],
)
def test_defaults_follow_the_classes_and_the_run(classes, epochs, expected):
    chosen = toy_trainer({"method": "elr-plus", "train.epochs": epochs}, toy_variant([2] * classes)).method.chosen
    assert_near([chosen[name] for name in ("beta", "weight", "refine")], expected)


@pytest.mark.parametrize("plus", [True, False])
def test_a_run_fills_every_table_once_an_epoch(plus):
    elr = train("elr-plus", plus=plus, beta=0.5, gamma=0).method
    assert_near(torch.stack(elr.targets).sum(2), torch.full((1 + plus, 48), 1 - 0.5**4))
    for net, average in zip(elr.nets, elr.averages, strict=plus):
        assert_near(weights(average), weights(net))
