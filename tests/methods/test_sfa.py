import torch
from torch import nn

from lnlbench.testing.toy import toy_variant
from tests.methods.clusters import answer, digest, members, on_clusters, outputs
from tests.methods.fixed_step import FixedBatch, assert_official, descend, fix, paired_batch, published, trust, wave
from tests.methods.stand_ins import fix_draws, move_to
from tests.support import assert_near, method, rows


def test_two_divisions_match_the_official_code():
    """The official mixtures were started from the optimum of k-means."""
    sfa = on_clusters("sfa", momentum=0.7, sample_above=15)
    fix_draws(sfa, 0.5)
    sfa.rng.standard_normal = lambda shape: 3 * wave(*shape).numpy()
    sfa.nets[0].head.twin = nn.Identity()
    for phase, epoch in enumerate((30, 31)):
        logits, features = outputs(phase)
        sfa.nets[0].head.twin.forward = lambda _, logits=logits: logits
        answer(move_to(sfa, epoch, 200), features)
        division = sfa.divide(0)
    assert members(division.labelled) == "0xdddddfdddddd5dddcdcd"
    assert_official(digest(division.trust), [7.642537, 3.30614, -0.713676])


def test_steps_match_the_official_code():
    sfa = method("sfa", warmup=30 / 200, lambda_u=published(25))
    net, peer = sfa.nets
    fix(sfa, net, peer, epoch=34, epochs=200).log_sizes = rows(20, 5, 2).log()
    assert_official(
        descend(net, sfa.mix_loss(net, peer, trust(), paired_batch())), [4.844252, -0.495051, -1.17046, -1.757327]
    )
    fix(sfa, net, peer, epoch=0, epochs=200)
    assert_official(descend(net, sfa.warmup_loss(net, FixedBatch())), [4.62797, -2.225919, -0.681211, -3.297284])


def test_the_average_outlives_the_epoch_and_small_classes_take_it():
    sfa, is_large = method("sfa", momentum=0.75), torch.tensor([False, True])
    sfa.draw_centroids(0, rows((1, 0), (1, 0)), is_large)
    small, large = sfa.draw_centroids(0, rows((0, 1), (0, 1)), is_large)
    assert_near(small, [0.75, 0.25])
    assert not torch.allclose(large, small)


def test_the_threshold_stays_within_reach_of_two_classes():
    at_end = [move_to(method("sfa", toy_variant([2] * classes)), 199, 200).threshold() for classes in (2, 10)]
    assert_near(at_end, [0.75, 1.005**200 / 10])
