import pytest
import torch

from lnlbench.testing.toy import toy_variant
from lnlbench_plugins.methods.semi_supervised.dividemix import Division
from tests.methods.fixed_step import assert_official, descend, fix, paired_batch, published, trust, wave
from tests.methods.stand_ins import move_to, terms_by_epoch
from tests.support import assert_near, method, rows, train


def test_worked_example():
    learner = method("sv-learner", toy_variant([4, 4]))
    learner.bank = rows((1, 0), (-0.6, 0.8))
    points = rows((4, 0), (3, 1), (4, 3), (0, 2), (-1, 3), (0, 4), (1, 4))
    support = learner.update_bank(points, torch.tensor([0, 0, 0, 1, 1, 1, 1]))
    assert_near(support, [[0.8, 0.6], [0.242536, 0.970143]])
    assert_near(learner.bank, [[0.99, 0.03], [-0.557873, 0.808507]])
    assert_near(learner.support_loss(rows((1, 0), (0.6, 0.8)), torch.tensor([0, 1]), points[:2], support), 9.554920)


def test_an_absent_class_keeps_its_bank_vector_and_falls_back_on_the_peer():
    learner = method("sv-learner", margin=1)
    learner.bank = rows((1, 0), (1, 0), (0, 2))
    support = learner.update_bank(rows((1, 0), (2, 0)), torch.tensor([0, 1]))
    assert_near(learner.bank, [[1, 0], [1, 0], [0, 2]])
    assert_near(learner.support_loss(rows((0, 1)), torch.tensor([2]), rows((4, 3)), support), (0.4 + 0) / 2)


@pytest.mark.parametrize(
    ("epoch", "expected", "bank"),
    [
        (14, [2.56232, -0.885753, 0.839399, 1.425789], wave(3, 128, phase=1)[:, 0]),
        (40, [13.043296, -0.436668, 0.578022, 1.533106], [0.265313, 0.646702, 0.8145]),
    ],
)
def test_a_step_matches_the_repaired_official_code(epoch, expected, bank):
    learner = method("sv-learner", confidence=0.92, lambda_sv=1, warmup=10 / 350, lambda_u=published(25))
    fix(learner, *learner.nets, epoch=epoch, epochs=350).bank = wave(3, 128, phase=1)
    assert_official(descend(learner.nets[0], learner.mix_loss(*learner.nets, trust(), paired_batch())), expected)
    assert_official(learner.bank[:, 0], bank)


def test_every_label_gets_the_same_quota():
    learner = method("sv-learner")
    learner.data.labels = torch.tensor([0, 0, 0, 0, 1, 1, 1, 2])
    chosen = learner.within_quota(rows(0.7, 0.9, 0.6, 0.8, 0.55, 0.1, 0.95, 0))
    assert chosen.nonzero().flatten().tolist() == [1, 3, 4, 6, 7]


def test_an_empty_bank_vector_matches_nothing():
    learner, labels = method("sv-learner"), torch.arange(3)
    assert not learner.bank_agrees(wave(3, 128), labels).any()
    learner.bank = rows((0, 0), (9, 0), (0, 1))
    assert learner.bank_agrees(rows((-1, -1), (-1, -2), (1, 2)), labels).tolist() == [False, True, True]


def test_both_networks_start_from_the_same_bank():
    learner, everything = (
        move_to(method("sv-learner"), 3, 4),
        Division(torch.ones(48, dtype=torch.bool), torch.ones(48)),
    )
    for change, _ in zip((1, 3), learner.co_train(everything, everything), strict=True):
        learner.bank = learner.bank + change
    assert (learner.bank == 2).all()


def test_a_run_goes_through_all_phases():
    trainer, base = train("sv-learner", epochs=3), {"labelled", "unlabelled", "prior"}
    assert terms_by_epoch(trainer) == [{"warmup"}, base | {"contrastive"}, base | {"support"}]
    assert trainer.method.bank.any(1).all()
