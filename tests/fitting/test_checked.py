import numpy as np

import lnlbench
from tests.toolkit.test_checking import FEATURES, SWAPPED, TRUTH

ROWS = 300


def fitted(folder, checked, **columns):
    is_checked = np.arange(ROWS) < checked
    data = FEATURES[:ROWS].numpy(), np.where(is_checked, TRUTH[:ROWS], SWAPPED[:ROWS])
    fit = lnlbench.fit(dataset=data, is_checked=is_checked, output=folder, progress=False, **columns)
    return fit, 100 * float((lnlbench.load_model(folder)(FEATURES[ROWS:]).argmax(1) == TRUTH[ROWS:]).float().mean())


def test_random_checks_give_the_true_accuracy_and_a_model_without_the_error(tmp_path):
    fit, accuracy = fitted(tmp_path, 60, label_before=SWAPPED[:ROWS].numpy())
    low, high = fit.report["winner"]["true_accuracy"]["interval"]
    assert accuracy > 90 and low <= accuracy <= high and fit.report["winner"]["accuracy"]["value"] < 60
    assert "on 60 labels checked at random" in str(fit) and "agreement" not in str(fit)


def test_suspects_give_no_accuracy(tmp_path):
    fit, _ = fitted(tmp_path, 10, checked_as=np.where(np.arange(ROWS) < 10, "suspect", ""), method="prototypes")
    assert fit.report["winner"]["true_accuracy"] is None and fit.report["checked"] == 10
    assert "agreement with your labels" in str(fit) and "spot check" in str(fit) and "no fair sample" in str(fit)
