import pytest
import torch

from lnlbench import UsageError
from lnlbench.core.engine import state
from lnlbench.testing.toy import toy_trainer, toy_variant
from lnlbench.toolkit.targets import one_hot, smooth
from tests.methods.stand_ins import move_to
from tests.support import assert_near, method, rows, train

WEAK = rows((2, 0, 0), (0, 2.5, 0), (1.5, 0.9, -1), (0.2, 0, 0.3))
STRONG = rows((1, 0.5, 0), (0, 1, 0), (0, 1, 0), (0, 0, 1))
TEACHER = rows((2.5, 0, 0), (0, 2, 0.5), (2, 0, -1), (0, 0, 1))
GIVEN = smooth(one_hot(torch.tensor([0, 0, 1, 1]), 3), 0.2)


def worked_example(**settings):
    inlc = method("inlc", **{"reading": "literal", "epsilon": 0.2, "tau_clean": 0.9, **settings})
    inlc.log_prior, inlc.thresholds = rows(0.6, 0.3, 0.1).log(), inlc.clean_thresholds()
    return inlc


def bank(inlc, prototypes, labels):
    features = torch.nn.functional.pad(prototypes, (0, inlc.net.width - 2))
    inlc.banks.push(features, torch.tensor(labels), torch.ones(len(labels), dtype=torch.bool))


def corrected(inlc):
    return inlc.corrected_labels(torch.nn.functional.pad(rows((1, 2)), (0, inlc.net.width - 2)), TEACHER[1:2])[0]


def test_samples_fall_into_the_four_groups():
    groups = worked_example().sort(WEAK, TEACHER, GIVEN)
    assert_near(groups.score, [0.999814, 0.491293, 0.775720, 0.793180])
    assert groups.clean.tolist() == [True, False, False, False]
    assert groups.noisy.tolist() == [False, True, False, False]
    assert groups.open_set.tolist() == [False, False, True, False]


def test_corrected_label_and_losses():
    inlc = worked_example()
    bank(inlc, rows((1, 0), (0, 1), (-1, 1)), [0, 1, 2])
    targets = GIVEN.clone()
    targets[1] = corrected(inlc)
    assert_near(targets[1], [0.168423, 0.658177, 0.173401])
    terms = inlc.objective(WEAK, STRONG, targets, inlc.sort(WEAK, TEACHER, GIVEN))
    assert_near(list(terms.values()), [1.684825, 0.1522463, 0.0045615])
    assert_near(sum(terms.values()), 1.841632)


def test_empty_banks_are_left_out():
    assert_near(corrected(worked_example()), TEACHER[1].softmax(0))
    semantic = worked_example(w_id=0)
    bank(semantic, rows((1, 0), (0, 1)), [0, 1])
    assert_near(corrected(semantic), [0.237222 / 0.817451, 0.580229 / 0.817451, 0])


def test_without_debiasing_the_third_sample_is_in_distribution():
    assert not worked_example(debias=False).sort(WEAK, TEACHER, GIVEN).open_set.any()


@pytest.mark.parametrize(("order", "clean"), [("ood-first", False), ("clean-first", True)])
def test_the_order_decides_a_sample_that_is_both(order, clean):
    groups = worked_example(tau_clean=0.7, order=order).sort(WEAK, TEACHER, GIVEN)
    assert (groups.clean[2], groups.open_set[2]) == (clean, not clean)


@pytest.mark.parametrize(("classes", "landmarks"), [(10, [0.809, 0.909]), (100, [0.639, 0.794])])
def test_the_literal_threshold_follows_the_number_of_classes(classes, landmarks):
    inlc = method("inlc", toy_variant([2] * classes), reading="literal")
    assert_near(inlc.landmarks, landmarks, 1e-3)
    assert_near(inlc.clean_thresholds(), [0.4 * landmarks[0] + 0.6 * landmarks[1]] * classes, 1e-3)


def test_a_run_as_long_as_the_papers_gets_its_momentum():
    assert toy_trainer({"method": "inlc", "train.epochs": 6000}).method.momentum == 0.999
    assert toy_trainer({"method": "inlc", "train.epochs": 567}).method.momentum == pytest.approx(0.99, abs=1e-4)


def test_smoothing_that_hides_the_label_is_refused():
    with pytest.raises(UsageError, match=r"below 0\.5"):
        method("inlc", toy_variant([8, 8]), epsilon=0.6)


@pytest.mark.parametrize("variant", [{"score": "loss"}, {"strong_view": False}, {"focal_gamma": 2}, {"beta": 1}])
def test_each_variant_changes_the_training(variant):
    assert not torch.equal(train("inlc", **variant).method.net.head.weight, train("inlc").method.net.head.weight)


def long_tailed(classes, **settings):
    return method("inlc", toy_variant([100] + [1] * (classes - 1), wrong_rate=0), **settings)


@pytest.mark.parametrize("classes", [2, 10, 100])
def test_debiasing_makes_an_uninformed_prediction_uniform_and_leaves_a_fitted_one_its_class(classes):
    inlc = long_tailed(classes)
    fitted = smooth(torch.eye(classes), inlc.epsilon)
    uninformed = fitted[inlc.data.labels].mean(0, keepdim=True)
    assert_near(inlc.probabilities(uninformed.log())[0], [1 / classes] * classes)
    assert inlc.debiased(fitted.log()).argmax(1).tolist() == list(range(classes))
    assert long_tailed(classes, reading="literal").debiased(fitted.log())[0].argmax() != 0


@pytest.mark.parametrize("classes", [2, 10, 100])
@pytest.mark.parametrize("epoch", [20, 99])
def test_every_class_keeps_labels_however_low_its_scores(classes, epoch):
    inlc = move_to(method("inlc", toy_variant([3] * classes, wrong_rate=0), warmup=0.2), epoch, 100)
    labels = inlc.data.labels
    inlc.scores = labels / classes + torch.rand(len(labels)) / classes
    assert len(labels[inlc.scores >= inlc.clean_thresholds()[labels]].unique()) == classes


def test_a_classs_threshold_rises_to_its_mean_score():
    inlc = method("inlc", toy_variant([2] * 10), warmup=0.2)
    inlc.scores.fill_(inlc.landmarks[0] + 0.16)
    thresholds = [move_to(inlc, epoch, 100).clean_thresholds()[0] - inlc.landmarks[0] for epoch in (20, 60, 100)]
    assert_near(thresholds, [0.12, 0.14, 0.16])


def test_a_rare_label_is_clean_where_a_common_one_with_the_same_probability_is_not():
    inlc = long_tailed(10)
    inlc.thresholds.fill_(inlc.landmarks[1])
    logits, given = rows(*[(0.16, 0.16, *[0.085] * 8)] * 2).log(), smooth(torch.eye(2, 10), 0.6)
    groups = inlc.sort(logits, logits, given)
    assert (groups.clean.tolist(), groups.noisy.tolist()) == ([False, True], [True, False])


def test_inlc_plus_trains_alike_and_predicts_with_shifted_logits():
    inlc, plus, images = train("inlc").method, train("inlc-plus").method, torch.rand(2, 3, 8, 8)
    assert torch.equal(plus.predict(images), inlc.predict(images) - plus.shift * inlc.log_prior)
    assert train("inlc-plus", prior_shift=1.5).method.shift == 1.5


@pytest.mark.parametrize("lean", [1, 0.5, 0, -0.5])
def test_inlc_plus_subtracts_as_much_of_the_prior_as_the_network_still_leans_to(lean, monkeypatch):
    plus = method("inlc-plus", toy_variant([40, 8], wrong_rate=0))
    logits = 0.01 * one_hot(plus.data.labels, 2) + lean * plus.log_prior
    monkeypatch.setattr(plus.net, "logits", lambda _: logits)
    assert plus.fairest_shift() == lean


def test_a_model_of_revision_1_keeps_its_tested_network_and_its_shift():
    inlc, images = train("inlc", reading="literal", momentum=0.9).method, torch.rand(2, 3, 8, 8)
    expected = inlc.teacher.net.logits(images) - 0.4 * inlc.log_prior
    words = {"method.tested": "teacher", "method.prior_shift": 0.4}
    state.load_weights(inlc, inlc.upgraded(state.weights(inlc), words))
    torch.testing.assert_close(inlc.predict(images), expected)
