import numpy as np

from lnlbench.toolkit import parts
from lnlbench.toolkit.parts import part_matrices, part_weights
from tests.support import assert_near


def test_one_iteration_of_the_factorisation():
    features, weights = np.array([(1.0, 0, 2), (0, 3, 1), (2, 1, 0)]), np.array([(0.6, 0.4), (0.3, 0.7), (0.5, 0.5)])
    found = part_weights(features, weights, np.array([(1, 0.5, 1), (0.5, 1, 0.5)]), 1)
    assert_near(found, [(0.766469, 0.233531), (0.207419, 0.792581), (0.539275, 0.460725)])


def test_ten_iterations_match_the_official_code():
    draw = np.random.RandomState(0).random
    found = part_weights(np.random.default_rng(0).random((6, 4)), draw((6, 2)), draw((2, 4)), 10)
    assert_near(found[:, 0], [0.995327, 0.535823, 0.546186, 0.61829, 0.741582, 0.002135])


def test_a_sample_without_positive_features_mixes_all_parts_alike():
    draw = np.random.default_rng(0).random
    assert_near(part_weights(np.array([(1.0, 2), (0, -1)]), draw((2, 4)), draw((4, 2)), 3)[1], [0.25] * 4)


def test_part_matrices_match_the_official_code():
    truth = [[(0.8, 0.15, 0.05), (0.1, 0.7, 0.2), (0.2, 0.1, 0.7)], [(0.6, 0.2, 0.2), (0.3, 0.6, 0.1), (0.1, 0.4, 0.5)]]
    rng = np.random.default_rng(0)
    weights = rng.dirichlet([1] * 2, (3, 2))
    found = part_matrices(weights, np.einsum("cak,kcj->caj", weights, truth), rng.normal(0, 0.1, (2, 3, 3)), 0.02)
    assert_near(found[0], [(0.640922, 0.090512, 0.268566), (0.272408, 0.727589, 3e-06), (0.168006, 0.274111, 0.557883)])
    assert_near(
        found[1], [(0.634673, 0.271483, 0.093844), (0.343071, 0.379137, 0.277792), (0.214889, 0.303352, 0.481759)]
    )


def test_a_class_is_fitted_alike_whichever_others_share_its_block(monkeypatch):
    rng = np.random.default_rng(0)
    problem = rng.dirichlet([1] * 3, (5, 3)), rng.dirichlet([1] * 5, (5, 3)), rng.normal(0, 0.1, (3, 5, 5))
    together = part_matrices(*problem, 0.04, passes=100)
    monkeypatch.setattr(parts, "CACHED_VALUES", 1)
    assert_near(part_matrices(*problem, 0.04, passes=100), together)
