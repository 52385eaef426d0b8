from tests.methods.fixed_step import weights
from tests.methods.references import TWELVE_LABELS, gradient_digest, random_logits
from tests.methods.stand_ins import batch_of, echoing
from tests.support import assert_near, train


def test_two_visits_match_the_official_code():
    elr = echoing("elr", beta=0.7, weight=3, weight_ramp=0)
    for seed, official in enumerate([[1.138232, -0.32286], [0.553121, -0.528773]]):
        logits = random_logits(seed)
        terms = elr.loss(batch_of(logits, TWELVE_LABELS)).values()
        assert_near([sum(terms).item(), *gradient_digest(terms, logits)], official)


def test_it_is_elr_plus_without_the_plus():
    assert_near(weights(train("elr").method.net), weights(train("elr-plus", plus=False).method.nets[0]))
