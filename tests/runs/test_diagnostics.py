import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from lnlbench.core.config.resolve import resolve
from lnlbench.core.engine import looks
from lnlbench.core.engine.examiner import Examiner
from lnlbench.core.results.folder import RunFolder
from lnlbench.core.runs.execute import execute
from lnlbench.testing.toy import TOY_WORDS, toy_variant
from tests.runs.support import weights


def run(output, method, variant):
    words = TOY_WORDS | {"method": method, "train.epochs": 3}
    outcome = execute(resolve(words), output, build=lambda *_: variant)
    return outcome, json.loads(RunFolder(outcome.folder).diagnostics.read_text())


def test_they_agree_with_the_figures_of_the_result(unbroken):
    found, result = json.loads(RunFolder(unbroken.folder).diagnostics.read_text()), unbroken.result
    data, metrics, last = result["dataset"], result["metrics"], found["looks"][-1]["all"]
    assert [look["epoch"] for look in found["looks"]] == [1, 2, 3, 4]
    sizes = {kind: sum(tally["losses"]) for kind, tally in last.items()}
    assert sum(sizes.values()) == data["train_size"]
    assert sizes["wrong"] == round(data["id_noise_rate"] * data["train_size"])
    assert 100 * last["wrong"]["fitted"] / sizes["wrong"] == pytest.approx(metrics["memorization"])
    samples, right, confidence = (np.array(found["calibration"][key]) for key in ("samples", "right", "confidence"))
    assert 100 * right.sum() / samples.sum() == pytest.approx(metrics["accuracy"])
    assert 100 * np.abs(confidence - right).sum() / samples.sum() == pytest.approx(metrics["ece"], abs=0.02)
    assert np.sum(found["noise"]["true"], 1) == pytest.approx(1000, abs=5)
    assert len(found["features"]["points"]) > sum(found["features"]["sizes"]), "the open set comes last"


def test_a_look_at_a_panel_changes_nothing_that_is_learnt(tmp_path, monkeypatch):
    monkeypatch.setattr(looks, "PANEL", 10)
    watched, found = run(tmp_path / "watched", "dividemix", toy_variant())
    assert sum(sum(tally["losses"]) for tally in found["looks"][1]["all"].values()) == 10
    assert sum(sum(tally["scores"]) for tally in found["looks"][1]["all"].values()) == len(toy_variant().train)
    monkeypatch.setattr(Examiner, "look", lambda *_: {})
    unwatched, _ = run(tmp_path / "unwatched", "dividemix", toy_variant())
    torch.testing.assert_close(weights(watched.folder), weights(unwatched.folder), rtol=0, atol=0)


def test_without_true_labels_or_a_test_set_they_hold_what_is_left(tmp_path):
    variant = toy_variant()
    _, found = run(tmp_path, "erm", replace(variant, train=replace(variant.train, true_label=None), tests={}))
    assert list(found["looks"][-1]["all"]) == ["given"]
    assert (found["calibration"], found["noise"]["true"]) == (None, None)
    assert len(found["features"]["points"]) == len(variant.train)
