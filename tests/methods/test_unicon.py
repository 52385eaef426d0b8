import torch

from lnlbench_plugins.methods.semi_supervised.dividemix import Division
from tests.methods.clusters import answer, digest, members, on_clusters, outputs
from tests.methods.fixed_step import assert_official, descend, fix, paired_batch, published, trust
from tests.support import assert_near, method, rows


def test_the_division_matches_the_official_code():
    unicon = on_clusters("unicon")
    answer(unicon, (outputs(0).logits.softmax(1) + outputs(1).logits.softmax(1)) / 2)
    division = unicon.divide(0)
    assert unicon.selection_rate == 0.7
    assert members(division.labelled) == "0xfdfdbedfb9c8678a256d"
    assert_official(digest(division.trust), [7.987268, -1.221179, -1.022007])


def test_a_step_matches_the_official_code():
    unicon = method("unicon", warmup=10 / 350, lambda_u=published(30))
    net, peer = unicon.nets
    fix(unicon, net, peer, epoch=14, epochs=350)
    assert_official(
        descend(net, unicon.mix_loss(net, peer, trust(), paired_batch())), [2.752533, -0.753347, 0.50706, 1.097115]
    )


def test_only_a_high_mean_lowers_the_cutoff():
    assert_near(method("unicon").cutoff(rows(0.1, 0.3, 0.5)), 0.3)
    assert_near(method("unicon").cutoff(rows(0.4, 0.65, 0.6)), 0.55 - 0.15 / 5)
    assert_near(method("unicon", d_u=1).cutoff(rows(0.4, 0.65, 0.6)), 0.55)


def test_unlabelled_batches_grow_as_fewer_are_selected():
    def sizes(rate):
        unicon = method("unicon")
        unicon.selection_rate = rate
        (batch,) = unicon.mix_pass(0, Division(torch.arange(48) < 8, torch.ones(48))).batches
        return len(batch), len(batch.other)

    assert [sizes(0.8), sizes(0.25), sizes(0.01)] == [(8, 5), (8, 16), (8, 40)]
