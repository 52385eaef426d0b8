import numpy as np

from lnlbench import NoisyLabelClassifier
from tests.support import assert_near
from tests.vectors.blobs import NAMES, blobs


def test_it_finds_noise_that_runs_one_way():
    vectors, _, truth = blobs(300, width=20)
    labels = np.where((truth == NAMES[0]) & (np.arange(900) % 5 < 2), NAMES[1], truth)
    model = NoisyLabelClassifier("prototypes").fit(vectors, labels)
    assert_near(model._model._method.transition, [[0.6, 0.4, 0], [0, 1, 0], [0, 0, 1]], 0.06)
    assert np.array_equal(model.is_label_issue_, labels != truth)


def test_with_few_features_it_tells_classes_apart_that_lie_on_one_line():
    labels = np.arange(300) % 4
    vectors = 6 * labels[:, None] + np.random.default_rng(0).standard_normal((300, 2))
    assert NoisyLabelClassifier("prototypes").fit(vectors, labels).score(vectors, labels) > 0.97
