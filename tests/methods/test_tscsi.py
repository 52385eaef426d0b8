import torch

from lnlbench.testing.toy import toy_variant
from tests.methods.fixed_step import FixedBatch, assert_official, descend, fix, paired_batch, published, trust, wave
from tests.methods.stand_ins import first_batch, move_to, terms_by_epoch
from tests.support import assert_near, method, rows, train


def test_centrality():
    tscsi = method("tscsi", toy_variant([2, 2]))
    tscsi.data.labels = torch.tensor([0, 1, 1, 0])
    similarity = tscsi.centrality(rows((2, 0), (4, 3), (0, 1), (-3, 4)), torch.tensor([0, 0, 1, 1]))
    assert_near(similarity, [0.948683, 0.316228, 0.948683, -0.316228])


def test_the_first_stage_trusts_central_samples():
    tscsi, central = method("tscsi"), torch.arange(48) < 30
    tscsi.centrality = lambda *_: 0.7 * central + wave(48) / 10
    assert torch.equal(tscsi.divide(0).labelled, central)


def test_ascent_loss():
    tscsi = method("tscsi")
    first = rows((0.7, 0.2, 0.1), (0.5, 0.4, 0.1), (0.1, 0.3, 0.6))
    second = rows((0.6, 0.3, 0.1), (0.2, 0.6, 0.2), (0.3, 0.3, 0.4))
    tscsi.twins_alone = lambda *_: (first.log(), second.log())
    (step,) = tscsi.ascend(tscsi.nets[0], torch.tensor([5, 3, 2]), first_batch(tscsi, 0, 0, 2))
    assert_near(step.loss["ascent"], -0.013333)


def test_the_second_stage_drops_disagreements_within_each_label():
    tscsi, index = method("tscsi", tau_consistency=0.3), torch.arange(48)
    tscsi.data.labels = labels = torch.where(index == 5, 2, index % 2)
    central, disputed = index >= 5, index >= 40
    tscsi.data.infer = lambda *_, view: (labels + 0.3 * disputed + wave(48) / 100)[central]
    assert torch.equal(tscsi.consistent(tscsi.nets[0], central), central & ~disputed)


def fixed(epoch):
    tscsi = method("tscsi", warmup=30 / 300, lambda_u=published(25))
    return fix(tscsi, *tscsi.nets, epoch=epoch, epochs=300), *tscsi.nets


def test_a_warm_up_step_matches_the_official_code():
    tscsi, net, _ = fixed(0)
    assert_official(descend(net, tscsi.warmup_loss(net, FixedBatch())), [3.013217, 1.54564, -5.801239, -3.571963])


def test_an_ascent_step_matches_the_official_code():
    tscsi, net, _ = fixed(0)
    assert_official(
        descend(net, tscsi.ascend(net, torch.tensor([3, 2, 1]), FixedBatch())),
        [-0.006281, 0.074363, -0.03687, -0.101168],
    )


def test_a_training_step_matches_the_official_code():
    tscsi, net, peer = fixed(34)
    assert_official(
        descend(net, tscsi.mix_loss(net, peer, trust(), paired_batch())), [2.630674, 5.311746, -8.924231, -4.424226]
    )


def test_the_judge_ascends_before_the_other_network_learns():
    tscsi = move_to(method("tscsi"), 1, 4)
    with torch.no_grad():
        assert [tscsi.nets.index(work.trains) for work in tscsi.epoch(tscsi.now)] == [1, 0, 0, 1]


def test_a_run_goes_through_both_stages():
    main = {"ascent", "labelled", "unlabelled", "prior", "twins", "discrepancy"}
    assert terms_by_epoch(train("tscsi", epochs=3, tau_consistency=0.3)) == [{"warmup", "twins"}, main, main]
