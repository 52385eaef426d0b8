import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from lnlbench.testing.toy import VECTOR_WORDS, toy_trainer, toy_variant, toy_vectors
from tests.support import assert_near


def trained(variant, **settings):
    trainer = toy_trainer(VECTOR_WORDS | {"method": {"name": "linear", **settings}}, variant)
    [line] = trainer.epochs()
    return trainer.method, line["log"]["penalty"]


@pytest.mark.parametrize("class_weight", ["balanced", None])
@pytest.mark.parametrize("penalty", [0.3, 0.001])
def test_it_ends_at_scikit_learns_solution(penalty, class_weight):
    linear, _ = trained(toy_vectors(), penalties=[penalty], class_weight=class_weight)
    inputs = linear.data.infer(lambda vectors: vectors.flatten(1))
    reference = LogisticRegression(C=1 / (penalty * len(inputs)), class_weight=class_weight, tol=1e-8, max_iter=5000)
    reference.fit(inputs.double().numpy(), linear.data.labels.numpy())
    assert_near(linear.regression.weight, reference.coef_, 1e-2)
    assert_near(linear.predict(inputs).softmax(1), reference.predict_proba(inputs.numpy()), 5e-3)


def test_noisier_labels_get_a_stronger_penalty():
    penalties = [trained(toy_vectors(toy_variant((60, 40, 20), rate)))[1] for rate in (0, 0.5)]
    assert np.divide(*penalties) < 0.01
