import numpy as np
import pytest
import torch
from sklearn.linear_model import Ridge

from lnlbench.core.contracts.checks import Checks
from lnlbench.core.contracts.votes import Votes
from lnlbench.core.judging.scoring import judge
from lnlbench.toolkit.noise_model import checking as regression
from lnlbench.toolkit.noise_model import neighbours
from lnlbench.toolkit.noise_model.learning import Options, learn
from lnlbench.toolkit.noise_model.picking import instructive
from tests.support import assert_near
from tests.toolkit.test_noise_model import clusters


def shuffled(sizes=(200, 200, 200)):
    features, truth = clusters(sizes, apart=0.7)
    order = torch.randperm(len(truth), generator=torch.Generator().manual_seed(0))
    return features[order], truth[order]


FEATURES, TRUTH = shuffled()
SWAPPED = torch.tensor([1, 0, 2])[TRUTH]
"""An error that no look at the labels alone can find."""


def checking(given, count, knows_before=True, is_random=True):
    is_checked = torch.arange(len(given)) < count
    checks = Checks(is_checked, is_checked & is_random, torch.where(is_checked & knows_before, given, -1))
    return torch.where(is_checked, TRUTH, given), checks


@torch.no_grad()
def learnt(labels, checks, votes=None):
    return learn(FEATURES, labels, 3, None, Options(), votes=votes, checks=checks)


def accuracy(model):
    return float((model.classifier(FEATURES).argmax(1) == TRUTH).float().mean())


@pytest.mark.parametrize("knows_before", [True, False])
def test_sixty_checks_undo_two_classes_that_are_always_swapped(knows_before):
    labels, checks = checking(SWAPPED, 60, knows_before)
    model = learnt(labels, checks)
    assert accuracy(learnt(labels, None)) < 0.4 and accuracy(model) > 0.9
    assert_near(model.beliefs.verdicts()[:60], torch.eye(3)[TRUTH[:60]])
    assert model.beliefs.noise.transition.argmax(1).tolist() == [1, 0, 2]
    assert model.beliefs.noise.rate == pytest.approx(2 / 3 if knows_before else 0.6, abs=0.12)


def test_a_class_that_only_the_checks_name_is_learnt():
    assert accuracy(learnt(*checking(TRUTH.clamp(max=1), 60))) > 0.9


def test_checks_overrule_what_all_voters_agree_on():
    votes = Votes(SWAPPED[:, None].repeat(1, 3), torch.arange(3).repeat(len(TRUTH), 1), 3, 3)
    assert accuracy(learnt(*checking(SWAPPED, 60), votes)) > 0.9


@pytest.mark.parametrize("knows_before", [True, False])
def test_right_labels_stay_right(knows_before):
    model = learnt(*checking(TRUTH, 60, knows_before))
    assert (model.beliefs.verdicts().argmax(1) != TRUTH).sum() <= 3
    assert accuracy(model) >= accuracy(learnt(TRUTH, None)) - 0.005


@pytest.mark.parametrize("is_random", [True, False])
def test_marking_only_the_corrections_does_not_discredit_the_other_labels(is_random):
    given = torch.where(torch.arange(len(TRUTH)) < 30, (TRUTH + 1) % 3, TRUTH)
    assert (learnt(*checking(given, 30, is_random=is_random)).beliefs.verdicts().argmax(1) != TRUTH).sum() <= 6


def test_a_handful_of_checks_teaches_nothing():
    labels, checks = checking(SWAPPED, 5)
    assert torch.equal(learnt(labels, checks).classifier.weight, learnt(labels, None).classifier.weight)


def test_checking_only_one_class_does_not_draw_the_others_into_it():
    is_checked = (TRUTH == 0) & (torch.arange(len(TRUTH)) < 300)
    checks = Checks(is_checked, is_checked, torch.full_like(TRUTH, -1))
    assert torch.equal(learnt(TRUTH, checks).classifier.weight, learnt(TRUTH, None).classifier.weight)
    mostly_one = torch.where(torch.arange(len(TRUTH)) < 590, 0, TRUTH)
    assert instructive(checks, mostly_one) is checks


def test_checking_the_folder_of_one_class_does_no_harm():
    features, truth = clusters((500, 500), apart=0.3)
    given = torch.where(torch.arange(1000) % 5 == 0, 1 - truth, truth)
    is_checked = (given == 0) & ((given == 0).cumsum(0) % 5 == 0)
    checks, labels = Checks(is_checked, is_checked, torch.full_like(truth, -1)), truth.where(is_checked, given)
    with torch.no_grad():
        models = [learn(features, labels, 2, None, Options(), checks=told) for told in (None, checks)]
    without, with_checks = ((model.classifier(features).argmax(1) == truth).float().mean() for model in models)
    assert with_checks > without - 0.015


def test_the_posterior_is_the_same_in_parts(monkeypatch):
    whole = learnt(*checking(SWAPPED, 60)).beliefs.settled
    monkeypatch.setattr(regression, "ROWS_AT_ONCE", 250)
    assert_near(learnt(*checking(SWAPPED, 60)).beliefs.settled, whole)


def test_the_audit_learns_from_checks_whatever_the_classes_numbers():
    labels, checks = checking(SWAPPED, 60)
    checks = Checks(checks.is_checked, checks.is_random, torch.where(checks.is_checked, 3 * checks.before + 1, -1))
    verdicts = judge(FEATURES.numpy(), 3 * labels.numpy() + 1, checks=checks)
    assert (verdicts.is_label_issue == (labels != TRUTH).numpy()).mean() > 0.9
    assert (verdicts.suggested_label == 3 * TRUTH.numpy() + 1).mean() > 0.9


def test_a_checked_row_is_scored_by_a_ridge_regression_that_lacks_it():
    rows, truths = torch.arange(25), torch.eye(3)[TRUTH[:25]]
    places, targets = neighbours._neighbourhoods(FEATURES, 3).numpy(), (truths - truths.mean(0)).numpy()
    ridge = Ridge(neighbours.PENALTY, fit_intercept=False)
    expected = ridge.fit(places[:25], targets).predict(places)
    for row in range(25):
        others = np.delete(np.arange(25), row)
        expected[row] = ridge.fit(places[others], targets[others]).predict(places[[row]])[0]
    np.testing.assert_allclose(neighbours.scores_from_few(FEATURES, rows, truths), expected / expected.std(), atol=2e-3)
