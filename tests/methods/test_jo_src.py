import pytest

from lnlbench import UsageError
from lnlbench.testing.toy import toy_variant
from tests.methods.fixed_step import FixedBatch, assert_official, descend, fix, weights
from tests.methods.stand_ins import first_batch, move_to, replay, terms_by_epoch
from tests.support import assert_near, method, rows, train

FIRST = rows((0.7, 0.2, 0.1), (0.1, 0.8, 0.1), (0.1, 0.3, 0.6)).log()
SECOND = rows((0.6, 0.3, 0.1), (0.2, 0.7, 0.1), (0.2, 0.5, 0.3)).log()
TEACHER = rows((0.8, 0.1, 0.1), (0.1, 0.7, 0.2), (0.2, 0.3, 0.5)).log()


def worked_example(epoch, tau=0.75):
    jo_src = move_to(method("jo-src", epsilon=0.2, warmup=0.05), epoch, 200)
    jo_src.threshold = lambda: tau
    replay(jo_src.net, FIRST, SECOND)
    replay(jo_src.teacher.net, TEACHER, TEACHER)
    return jo_src.loss(first_batch(jo_src, 0, 0, 0)), jo_src._context.ledger.verdicts


def test_worked_example():
    terms, verdicts = worked_example(10)
    assert_near(verdicts["quality"][:3], [0.985338, 0.552933, 0.595807])
    assert verdicts["clean"][:3].tolist() == [1, 0, 0]
    assert verdicts["open_set"][:3].tolist() == [0, 0, 1]
    assert_near(list(terms.values()), [1.883995 / 2, -0.115798 / 2])


@pytest.mark.parametrize(("tau", "loss"), [(0.75, 1.435859), (1, 0)])
def test_warm_up_learns_from_what_passes(tau, loss):
    assert_near(worked_example(9, tau)[0]["warmup"], loss)


@pytest.mark.parametrize(
    ("epoch", "expected"),
    [(9, [2.257434, -0.21406, -0.089433, 0.453067]), (105, [1.036116, 0.082534, 0.14162, -0.365208])],
)
def test_a_step_matches_the_official_code(epoch, expected):
    jo_src = method("jo-src", epsilon=0.2, warmup=0.05, rescale=False)
    fix(jo_src, jo_src.net, jo_src.teacher.net, epoch=epoch, epochs=200)
    assert_official(descend(jo_src.net, jo_src.loss(FixedBatch())), expected)


@pytest.mark.parametrize(("classes", "expected"), [(100, [0, 0.75, 0.95]), (10, [0, 0.881, 0.978])])
def test_thresholds_follow_the_number_of_classes(classes, expected):
    jo_src = method("jo-src", toy_variant([2] * classes), warmup=0.05)
    assert_near([move_to(jo_src, epoch, 200).threshold() for epoch in (0, 10, 200)], expected, 1e-3)


@pytest.mark.parametrize(("largest", "words", "tau"), [(9, {}, 0.881), (10, {}, 0.75), (10, {"rescale": True}, 0.881)])
def test_a_long_tail_keeps_the_published_thresholds(largest, words, tau):
    jo_src = method("jo-src", toy_variant([largest] + [2] * 9, 0), warmup=0.05, **words)
    assert_near(move_to(jo_src, 10, 200).threshold(), tau, 1e-3)


def test_smoothing_that_hides_the_label_is_refused():
    with pytest.raises(UsageError, match=r"below 0\.5"):
        method("jo-src", toy_variant([8, 8]), epsilon=0.6)


def test_the_teacher_trails_the_student_through_a_run():
    trainer = train("jo-src", momentum=0.5)
    assert terms_by_epoch(trainer) == [{"warmup"}] + [{"classification", "consistency"}] * 3
    start, student, teacher = map(weights, (method("jo-src").net, trainer.method.net, trainer.method.teacher))
    assert 0 < (teacher - student).norm() < (start - student).norm() / 10
