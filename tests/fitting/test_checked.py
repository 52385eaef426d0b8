import numpy as np
import pandas as pd
import pytest

import lnlbench
from lnlbench.core.errors import LnlbenchError
from lnlbench.core.runs.in_memory import train_in_memory
from lnlbench.own_data.fitting.lottery import sign_of_picking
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


def test_a_list_of_corrections_is_no_random_sample(tmp_path):
    fit, _ = fitted(tmp_path, 20, label_before=(TRUTH[:ROWS].numpy() + 1) % 3, method="linear")
    assert "do not look drawn by lot: nearly all of them changed their label" in str(fit)
    assert "agreement with your labels" in str(fit) and "checked at random" not in str(fit)
    assert [entry["true_accuracy"] for entry in (fit.report["winner"], *fit.report["candidates"])] == [None] * 3


@pytest.mark.parametrize("classes", [2, 200])
def test_checks_of_one_class_are_no_random_sample(classes):
    rng, no = np.random.default_rng(0), np.zeros(5000, bool)
    predicted = rng.integers(classes, size=len(no))
    assert "one class" in sign_of_picking((predicted == 1) & (rng.random(len(no)) < 0.5), no, predicted)
    for share in (0, 0.001, 0.02, 1):
        assert sign_of_picking(rng.random(len(no)) < share, no, predicted) is None


def test_a_method_that_needs_checks_is_refused_before_the_encoding(tmp_path, monkeypatch):
    monkeypatch.delattr("lnlbench.own_data.fitting.procedure.inputs_for")
    with pytest.raises(LnlbenchError, match="no training sample has one"):
        fitted(tmp_path, 0, method="glc")


def test_a_fold_that_holds_all_checks_is_named_as_the_cause(tmp_path):
    with pytest.raises(LnlbenchError, match="leaves no checked label to learn from"):
        fitted(tmp_path, 1, method="glc", train={"epochs": 1, "min_steps": 1})


def test_what_an_audit_drew_from_the_spot_check_stays_out_of_the_models_that_it_scores(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    truth, given, is_checked = TRUTH[:ROWS].numpy(), SWAPPED[:ROWS].numpy(), np.arange(ROWS) < 60
    data = FEATURES[:ROWS].numpy(), np.where(is_checked, truth, given)
    lnlbench.audit(dataset=data, is_checked=is_checked, label_before=given, output="first", apply=True, progress=False)
    corrected = {"dataset": data, "corrections": {"path": "first/corrected.csv"}, "progress": False}
    lnlbench.audit(**corrected, output="second", apply=True)
    table = pd.read_csv("second/corrected.csv").query("not is_checked")
    is_changed = table.label != given[table["index"]]
    assert is_changed.any() and table.label_before.notna().equals(is_changed)

    seen = {}

    def recording(experiment, variant, on_step):
        if experiment.train.cleaning != "relabel":  # that candidate draws on the fold's own checks
            seen.update(zip(variant.train.source_index.tolist(), variant.train.label.tolist(), strict=True))
        return train_in_memory(experiment, variant, on_step)

    monkeypatch.setattr("lnlbench.own_data.fitting.folds.train_in_memory", recording)
    lnlbench.fit(**corrected | {"corrections": {"path": "second/corrected.csv"}}, output="model", method="posterior")
    assert len(seen) > 250 and all(label == data[1][row] for row, label in seen.items())
