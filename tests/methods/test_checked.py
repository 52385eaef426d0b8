"""The methods for checked labels. The figures are those of their official code on the same network and batches."""

from dataclasses import replace

import torch
from torch import nn

from lnlbench import Checks
from lnlbench.core.contracts.passes import parts_of
from lnlbench.core.data.offer import with_offer
from lnlbench.testing import toy_trainer, toy_variant
from lnlbench_plugins.methods.checked.glc import gold_matrix
from tests.methods.references import fill_with_waves, waves
from tests.methods.stand_ins import Echo, batch_of
from tests.support import assert_near, method, rows

NOISY, CHECKED = (0, 1, 2, 0, 1, 0, 2, 2), (2, 1, 0, 0, 1)
MATRIX = rows((0.243758, 0.582532, 0.17371), (0.453103, 0.375553, 0.171344), (0.020169, 0.132743, 0.847088))


def on_a_small_network(name):
    """The method in training mode, and a batch with checked samples as its other."""
    built = toy_trainer({"method": name, "train.lr": 0.1, "train.schedule": "constant"}).method
    built.net.backbone = nn.Sequential(nn.Flatten(), nn.Linear(4, 5), nn.BatchNorm1d(5), nn.ReLU())
    built.net.head = nn.Linear(5, 3)
    fill_with_waves(built.net.train(), getattr(built, "weigher", nn.Identity()))
    checked = batch_of(2 * waves(5, 4, 1, 1, phase=30), CHECKED)
    return built, batch_of(2 * waves(8, 4, 1, 1, phase=20), NOISY, other=checked)


def first_pass(built):
    return next(built.epoch(built.now))


def test_glc_has_the_official_matrix_loss_and_gradient():
    assert_near(gold_matrix((2 * waves(5, 3, phase=30)).softmax(1), torch.tensor(CHECKED)), MATRIX)
    glc, logits, is_gold = method("glc"), (2 * waves(8, 3, phase=20)).requires_grad_(), torch.arange(8) % 3 == 0
    glc.net, glc.matrix = Echo(), MATRIX
    glc._context.granted["checks"] = Checks(is_gold, is_gold, torch.full((8,), -1))
    assert_near(loss := glc.loss(batch_of(logits, NOISY)), 1.176405)
    assert_near(torch.autograd.grad(loss, logits)[0].sum(0), [-0.01034, 0.0813, -0.070961])


def test_glc_trusts_the_labels_of_a_class_without_a_checked_sample():
    assert_near(gold_matrix(rows((0.6, 0.3, 0.1)), torch.tensor([1])), [(1, 0, 0), (0.6, 0.3, 0.1), (0, 0, 1)])


def test_glc_measures_its_matrix_on_samples_that_the_first_network_has_not_seen():
    glc = method("glc")
    assert torch.equal(glc.stages()[0].subset(), ~glc.checks.is_checked)


def test_l2rw_has_the_official_weights():
    l2rw, batch = on_a_small_network("l2rw")
    losses = l2rw.losses(batch)
    l2rw.losses = lambda batch: losses
    assert_near(loss := l2rw.loss(batch), 1.529911)
    weights, slopes = torch.autograd.grad(loss, [losses, l2rw.net.head.bias])
    assert_near(weights, [0.263098, 0.132053, 0, 0.258748, 0.112514, 0.233588, 0, 0])
    assert_near(slopes, [-0.544313, 0.001682, 0.542631])


def test_mw_net_takes_the_official_steps():
    mw_net, batch = on_a_small_network("mw-net")
    net, weigher = mw_net.net, mw_net.weigher
    optimizers = {
        net: torch.optim.SGD(net.parameters(), 0.1),
        weigher: torch.optim.Adam(weigher.parameters(), 1e-3, weight_decay=1e-4),
    }
    slopes = []
    for step in (step for _ in range(3) for step in mw_net.loss(batch)):
        trained = parts_of(step.trains)[0].module
        trained.zero_grad()
        sum(step.loss.values()).backward(inputs=[*trained.parameters()])
        slopes.append(1000 * weigher[2].weight.grad[0, :4])
        optimizers[trained].step()
    assert_near(slopes[0], [-0.267381, -4.110812, 0, -0.460861], 1e-4)
    assert_near(mw_net.weights(rows(0, 1, 3)), [0.986827, 0.843995, 0.035711], 1e-4)
    assert_near(net.head.bias, [-0.467117, 0.042932, 0.393259], 1e-4)
    assert_near(net.backbone[2].running_mean, [0.193844, 0.236977, -0.086431, 0.018944, -0.144737], 1e-4)


def test_checked_samples_judge_the_steps_and_are_trained_on_only_if_there_are_no_others():
    l2rw, variant = method("l2rw"), toy_variant()
    batches, is_checked = list(first_pass(l2rw).batches), l2rw.checks.is_checked
    assert sorted(torch.cat([batch.index for batch in batches])) == list(torch.nonzero(~is_checked)[:, 0])
    assert all(is_checked[batch.other.index].all() for batch in batches)
    assert len(first_pass(method("l2rw", replace(variant, train=with_offer(variant.train, 48, 0)))).batches) == 3


def test_the_baseline_takes_all_its_steps_on_the_checked_samples():
    baseline = method("checked-only")
    batches = list(first_pass(baseline).batches)
    assert len(batches) == baseline.data.steps
    assert {row for batch in batches for row in batch.index.tolist()} == set(baseline.checks.index.tolist())


def test_the_trial_step_works_in_bf16():
    trainer = toy_trainer({"method": "mw-net", "train.precision": "bf16", "train.epochs": 1})
    assert 0 < next(trainer.epochs())["log"]["mean_weight"] < 1
