import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression

from lnlbench.toolkit.folds import FOLDS, NEVER_HELD_OUT, folds_of, judging_folds
from lnlbench.toolkit.logistic import Regressions
from lnlbench.toolkit.noise_model.beliefs import Beliefs
from lnlbench.toolkit.noise_model.distances import class_distances
from lnlbench.toolkit.noise_model.explanation import Evidence, Explanation, explain
from lnlbench.toolkit.noise_model.learning import Options, learn
from lnlbench.toolkit.noise_model.panel import Panel
from lnlbench.toolkit.noise_model.routes import even_routes, likeliest_routes
from tests.support import assert_near, rows


def clusters(sizes, width=20, apart=1.0, seed=0):
    rng, truth = np.random.default_rng(seed), np.arange(len(sizes)).repeat(sizes)
    centres = apart * rng.normal(size=(len(sizes), width))
    return torch.tensor(rng.normal(centres[truth])).float(), torch.tensor(truth)


def drawn(chances, seed=0):
    return chances.multinomial(1, generator=torch.Generator().manual_seed(seed))[:, 0]


@torch.no_grad()
def learnt(features, labels, groups=None, **options):
    return learn(features, labels, int(labels.max()) + 1, groups, Options(**options))


def test_the_posterior_is_bayes_rule_and_is_sharpened_only_under_noise():
    def posterior(rate, sharpness):
        noise = Explanation(None, None, torch.tensor([0.4, 0.1]), even_routes(torch.ones(2)), rate, 0, None)
        return Beliefs(rows((0.75, 0.25)).log(), torch.tensor([1]), noise).posterior(sharpness)

    assert_near(posterior(0.3, 1), [[4 / 7, 3 / 7]])
    assert_near(posterior(0.3, 2), [[0.8, 0.2]])
    assert_near(posterior(0, 2), [[4 / 7, 3 / 7]])


def test_the_trust_and_each_classs_rate_are_recovered():
    scores, rates = torch.randn(2, 6000, 3, generator=torch.Generator().manual_seed(0)), torch.tensor([0.3, 0.1, 0.2])
    routes = even_routes(rates)
    labels = drawn((3 * scores[0]).softmax(1) @ (torch.diag(1 - rates) + rates[:, None] * routes))
    evidence = Evidence.of(lambda rows: scores[:, rows], labels, 3)
    found = explain(evidence, torch.full((2,), 0.3), routes)
    assert_near(found.trust / evidence.deviations, [3, 0], 0.4)
    assert_near(found.rates, rates, 0.04)


@pytest.mark.parametrize("is_even", [True, False])
def test_routes_are_uneven_only_where_the_errors_are(is_even):
    truth, rates = torch.arange(1200) % 6, torch.full((6,), 0.3)
    routes = even_routes(rates) if is_even else torch.eye(6).roll(1, 1)
    labels, order = drawn((torch.diag(1 - rates) + 0.3 * routes)[truth]), np.random.default_rng(0).permutation(1200)
    assert_near(likeliest_routes(torch.eye(6)[truth[order]], labels[order], rates), routes, 0.07)


@pytest.mark.parametrize("width", [5, 150], ids=["narrow", "more values than rows"])
def test_no_witness_learns_from_the_labels_of_the_fold_that_it_scores(width):
    features, labels = clusters([30, 30, 30], width)
    fold, given = folds_of(labels.numpy()), torch.eye(3)[labels]
    is_held, other = torch.from_numpy(fold == 0), given.clone()
    other[is_held] = other[is_held].roll(1, 1)

    def scores(targets):
        panel = Panel(features, given, fold, (0.03, 0.5, 1), means_only=False)
        found = panel.scores(panel.hear(targets, targets), is_held.nonzero()[:, 0])
        return found / found.flatten(1).std(1)[:, None, None]

    # The held-out samples give only the spread around a mean, and the regressions share their solver's steps.
    assert_near(scores(other), scores(given), 0.15)


def test_class_means_without_shrinkage_are_a_linear_discriminant():
    features, labels = clusters([600, 600, 600], 4)
    features = features @ torch.randn(4, 4, generator=torch.Generator().manual_seed(0))
    ours = learnt(features, labels, shrinkages=[1e-4], means_only=True).classifier(features).argmax(1)
    assert (ours.numpy() == LinearDiscriminantAnalysis().fit(features, labels).predict(features)).mean() > 0.98


def test_right_labels_that_are_hard_to_predict_are_no_noise_and_the_chances_are_calibrated():
    features, labels = clusters([1500, 1500], apart=0.2)
    found = learnt(features[::2], labels[::2])
    assert (found.beliefs.verdicts().argmax(1) == labels[::2]).all()
    confidence, predicted = found.classifier(features[1::2]).softmax(1).max(1)
    assert 0.6 < confidence.mean() < 0.85
    assert_near(confidence.mean(), (predicted == labels[1::2]).float().mean(), 0.03)


@pytest.mark.parametrize("rate", [0.01, 0.15])
def test_labels_in_the_cluster_of_another_class_are_noise(rate):
    features, truth = clusters([400, 400], apart=3)
    labels = truth ^ torch.from_numpy(np.random.default_rng(1).random(800) < rate)
    assert (learnt(features, labels).beliefs.verdicts().argmax(1) == truth).all()


def test_clusters_that_one_column_of_few_values_makes_are_no_evidence_of_noise():
    rng = np.random.default_rng(0)
    features = torch.tensor(np.c_[rng.choice([-1, 1], 800), rng.normal(size=(800, 5))]).float()
    labels = torch.from_numpy(rng.random(800)) < (1.5 * features[:, 0] + 0.4 * features[:, 1]).sigmoid()
    assert (learnt(features, labels.long()).beliefs.verdicts().argmax(1) == labels).all()


def test_noise_that_runs_one_way_and_the_true_shares_are_found():
    features, truth = clusters([300, 300, 300])
    found = learnt(features, torch.where((truth == 0) & (torch.arange(900) % 5 < 2), 1, truth))
    assert_near(found.beliefs.noise.transition, [[0.6, 0.4, 0], [0, 1, 0], [0, 0, 1]], 0.06)
    assert_near(found.log_shares.exp(), [1 / 3] * 3, 0.03)
    assert (found.beliefs.verdicts().argmax(1) == truth).float().mean() > 0.98


def test_relatives_do_not_vouch_for_each_other():
    things, truth = clusters([40, 40, 40], 100, apart=0.5)
    groups = np.arange(120).repeat(6)
    features = things[groups] + 0.3 * torch.randn(720, 100, generator=torch.Generator().manual_seed(0))
    labels = torch.where(torch.arange(120) % 10 == 0, (truth + 1) % 3, truth)[groups]
    is_wrong = labels != truth[groups]
    together, alone = (
        learnt(features, labels, own).beliefs.verdicts().argmax(1) == truth[groups] for own in (groups, None)
    )
    assert together[is_wrong].float().mean() > 0.8 > 0.2 > alone[is_wrong].float().mean()
    assert together[~is_wrong].float().mean() > 0.97


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 12)), min_size=2, max_size=40))
def test_a_group_has_one_fold_and_every_class_is_learnt_in_every_fold(samples):
    labels, groups = np.array(samples).T
    fold = folds_of(labels, groups)
    assert all(len(set(fold[groups == group])) == 1 for group in groups)
    judging = judging_folds(labels, groups)
    assert ((judging == fold) | (judging == NEVER_HELD_OUT)).all()
    assert all(set(labels[judging != each]) == set(labels) for each in range(FOLDS))


@settings(max_examples=10)
@given(st.integers(0, 99), st.sampled_from([3, 60]), st.sampled_from([0.1, 10]))
def test_regressions_are_scikit_learns(seed, width, penalty):
    features, labels = clusters([20, 15, 10], width, 0.5, seed)
    regressions = Regressions(features := features.double())
    solved = regressions.solve(torch.eye(3).double()[labels, None], penalty, regressions.zeros(1, 3), 1000, 1e-14)
    reference = LogisticRegression(C=1 / penalty, tol=1e-10, max_iter=10_000).fit(features, labels)
    assert_near(regressions.plain(solved[:, 0])[0].T, reference.coef_, 2e-3)
    assert_near(regressions.logits(solved)[:, 0].softmax(1), reference.predict_proba(features), 1e-3)


def test_a_distance_is_to_the_mean_of_the_others():
    features, labels = clusters([6, 4], 3)
    expected = [(features[0] - features[own].mean(0)).norm() for own in (slice(1, 6), slice(6, 10))]
    assert_near(class_distances(features, torch.eye(2)[labels])[0], torch.stack(expected), 2e-3)
