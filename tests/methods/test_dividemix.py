import numpy as np
import pytest
import torch

from lnlbench.testing.toy import toy_trainer, toy_variant
from lnlbench.toolkit.mixing import Mix
from lnlbench.toolkit.mixmatch import mean_softmax, mixmatch_loss, refine
from lnlbench.toolkit.targets import one_hot, sharpen
from lnlbench_plugins.methods.semi_supervised.dividemix import Division
from tests.methods.fixed_step import FixedBatch, assert_official, descend, fix, paired_batch, published, trust, wave
from tests.methods.stand_ins import first_batch, move_to, replay, terms_by_epoch
from tests.support import assert_near, method, rows, train

LOGITS = rows((2, 1, 0), (1, 0, 0), (0, 1, 1), (0, 0, 2))


def test_worked_example():
    views = rows((0.2, 0.7, 0.1), (0.4, 0.5, 0.1), (0.1, 0.3, 0.6), (0.2, 0.2, 0.6), (0.3, 0.3, 0.4), (0.2, 0.4, 0.4))
    logits = views.log()[:, None]
    refined = refine(rows((1, 0, 0)), mean_softmax(logits[:2]), rows(0.6), 0.5)
    guessed = sharpen(mean_softmax(logits[2:]), 0.5)
    assert_near(refined, [[0.897507, 0.099723, 0.002770]])
    assert_near(guessed, [[0.105263, 0.236842, 0.657895]])
    targets = Mix(0.75, torch.tensor([2, 0, 3, 1]))(torch.cat([refined, refined, guessed, guessed]))
    terms = mixmatch_loss(
        LOGITS,
        targets,
        2,
        move_to(method("dividemix", warmup=10 / 300, lambda_u=published(25)), 14, 300).unlabelled_weight(),
    )
    assert_near(list(terms.values()), [0.764325, 6.25 * 0.037691, 0.019029])
    assert_near(sum(terms.values()), 1.018922)


def test_confidence_penalty():
    def loss(weight):
        dividemix = method("dividemix", confidence_penalty=weight)
        replay(dividemix.nets[0], LOGITS)
        return dividemix.warmup_loss(dividemix.nets[0], first_batch(dividemix, 0, 1, 2, 0))["warmup"]

    assert_near(loss(1) - loss(0), -0.872663)


def test_steps_match_the_official_code():
    dividemix = method("dividemix", confidence_penalty=1, warmup=10 / 300, lambda_u=published(25))
    net, peer = dividemix.nets
    fix(dividemix, net, peer, epoch=14, epochs=300)
    assert_official(
        descend(net, dividemix.mix_loss(net, peer, trust(), paired_batch())), [2.630674, -1.447245, 0.717487, 1.610454]
    )
    fix(dividemix, net, peer, epoch=0, epochs=300)
    assert_official(descend(net, dividemix.warmup_loss(net, FixedBatch())), [2.575387, -2.554114, 1.486321, 2.281559])


def test_small_losses_are_trusted_and_history_averages_them():
    dividemix = method("dividemix", loss_history=2)
    fits = torch.arange(48) < 30
    logits = one_hot(dividemix.data.labels, 3) * torch.where(fits, 4, -4)[:, None] + wave(48, 3) / 4
    assert torch.equal(dividemix.small_loss_posterior(0, logits) > 0.5, fits)
    dividemix.recent_mean(1, rows(9, 0, 0))
    dividemix.recent_mean(1, rows(0, 2, 4))
    assert_near(dividemix.recent_mean(1, rows(1, 3, 2)), [0, 0.75, 0.75])


def test_each_network_learns_from_the_others_division():
    dividemix, index = method("dividemix"), torch.arange(48)
    passes = dividemix.co_train(Division(index < 10, torch.ones(48)), Division(index >= 30, torch.ones(48)))
    for work, net, labelled in zip(passes, dividemix.nets, (range(30, 48), range(10)), strict=True):
        assert work.trains is net
        assert sorted(np.concatenate(work.batches.rows)) == list(labelled)
        assert not any(set(batch.other.index.tolist()) & set(labelled) for batch in work.batches)


@pytest.mark.parametrize("name", ["dividemix", "dmm", "tscsi", "sv-learner"])
@pytest.mark.parametrize("labelled", [0, 1, 47, 48])
def test_empty_and_nearly_empty_divisions(name, labelled):
    trainer = toy_trainer({"method": name, "train.epochs": 3})
    trainer.method.divide = lambda which: Division(torch.arange(48) < labelled, torch.ones(48))
    last = list(trainer.epochs())[-1]["loss"]
    assert ("warmup" in last) == (labelled == 0)
    assert (last.get("unlabelled", 0) > 0) == (0 < labelled < 48)


@pytest.mark.parametrize("forwarded", [True, False])
def test_a_run_warms_up_and_then_divides(forwarded):
    trainer = train("dividemix", forward_unlabelled=forwarded)
    assert terms_by_epoch(trainer) == [{"warmup"}] + [{"labelled", "unlabelled", "prior"}] * 3
    assert (trainer.record.history[-1]["loss"]["unlabelled"] > 0) == forwarded
    assert "clean" in trainer.record.history[-1]


@pytest.mark.parametrize("name", ["dividemix", "sv-learner"])
@pytest.mark.parametrize(("classes", "weight"), [(2, 1), (10, 25), (100, 25)])
def test_the_unlabelled_weight_falls_below_ten_classes(name, classes, weight):
    assert move_to(method(name, toy_variant([2] * classes)), 299, 300).unlabelled_weight() == pytest.approx(weight)


@pytest.mark.parametrize("name", ["dividemix", "dmm"])
def test_debiasing_divides_as_if_the_prior_had_not_been_learnt(name):
    plain, debiased = method(name), method(name, debias=True)
    debiased.nets[0].load_state_dict(plain.nets[0].state_dict())
    with torch.no_grad():
        debiased.nets[0].head.bias += debiased.data.class_shares.log()
        assert_near(debiased.divide(0).trust, plain.divide(0).trust, 1e-3)
