"""SCE, NCE+RCE and JAL."""

import pytest
import torch
from torch.nn.functional import cross_entropy

from lnlbench.testing.toy import toy_trainer, toy_variant
from tests.methods.references import TWELVE_LABELS, gradient_digest, random_logits
from tests.methods.stand_ins import Echo, batch_of, echoing
from tests.support import assert_near, method


@pytest.mark.parametrize(
    ("name", "settings", "official"),
    [
        ("sce", {}, [6.068115, -0.99475]),
        ("sce", {"alpha": 6, "beta": 0.1}, [11.283373, -1.793378]),
        ("nce-rce", {}, [6.187194, -1.030012]),
        ("nce-rce", {"alpha": 10, "beta": 0.1}, [3.562182, -0.732053]),
        ("jal", {}, [293.30011, -2.138823]),
        ("jal", {"alpha": 5, "a": 2}, [2.552321, -0.43423]),
        ("jal", {"alpha": 5, "a": 2, "gamma": 0.5}, [2.547041, -0.390496]),
    ],
)
def test_the_unscaled_loss_and_its_gradient_match_the_official_code(name, settings, official):
    logits = random_logits(0)
    terms = echoing(name, scale=1, **settings).loss(batch_of(logits, TWELVE_LABELS)).values()
    assert_near([sum(terms).item(), *gradient_digest(terms, logits)], official)


@pytest.mark.parametrize("classes", [2, 10, 100])
@pytest.mark.parametrize("name", ["sce", "nce-rce", "jal"])
def test_under_adam_the_first_gradient_is_that_of_cross_entropy(name, classes):
    logits, batch = torch.zeros(2, classes, requires_grad=True), batch_of(None, [0, 1])
    batch.weak = logits
    built = toy_trainer({"method": name, "train.optimizer": "adam"}, toy_variant([2] * classes)).method
    built.net = Echo()
    loss = sum(built.loss(batch).values())
    assert_near(*(torch.autograd.grad(total, logits)[0] for total in (loss, cross_entropy(logits, batch.label))))


@pytest.mark.parametrize(
    ("name", "classes", "rate", "batch_size", "scale"),
    [
        ("nce-rce", 10, 0.01, 128, 1),
        ("jal", 100, 0.1, 128, 1),
        ("nce-rce", 10, 0.05, 32, 0.05),
        ("jal", 10, 0.04, 128, 0.25),
        ("nce-rce", 10, 0.001, 128, 1.036846),
        ("sce", 10, 0.05, 32, 0.979399),
    ],
)
def test_bounded_losses_take_no_larger_steps_than_their_authors(name, classes, rate, batch_size, scale):
    words = {"method": name, "train.optimizer": "sgd", "train.lr": rate, "train.batch_size": batch_size}
    assert_near(toy_trainer(words, toy_variant([2] * classes)).method.scale, scale)


@pytest.mark.parametrize("seed", range(3))
def test_nce_rce_sums_to_a_constant_over_all_labels(seed):
    """That is what makes a loss tolerate symmetric noise."""
    built, logits = method("nce-rce"), random_logits(seed)
    total = sum(sum(built.terms(logits, torch.full((12,), label))) for label in range(3))
    assert_near(total, torch.full((12,), 1 + 2 * 9.210340))


def test_many_classes_take_the_weights_of_cifar_100():
    built = [method(name, toy_variant([2] * 100)) for name in ("sce", "nce-rce", "jal")]
    assert [(each.alpha, each.beta) for each in built] == [(6, 0.1), (10, 0.1), (5, 1)]
    assert built[2].a == 20


def test_jals_l1_penalty_replaces_weight_decay():
    jal = method("jal", l1=0.01, scale=2)
    size = sum(parameter.abs().sum() for parameter in jal.net.parameters())
    assert_near(jal.loss(next(iter(jal.data.shuffled())))["l1"], 0.02 * size)
    assert [built.stages()[0].train for built in (jal, method("jal"))] == [{"weight_decay": 0}, {}]
