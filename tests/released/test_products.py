"""What `fit`, `tune` and the estimator of 0.2 left."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import lnlbench
from lnlbench.toolkit.pickles import ArraysOnly
from tests.own.photos import say
from tests.released.stored import EXPECTED, assert_predicts_as_it_did, first_engine, has_been_revised

THEN = EXPECTED["0.2.0"]


class EstimatorsOnly(ArraysOnly):
    def find_class(self, module, name):
        is_estimator = (module, name) == ("lnlbench.api.estimator", "NoisyLabelClassifier")
        return pickle.Unpickler.find_class(self, module, name) if is_estimator else super().find_class(module, name)


@pytest.mark.parametrize("method", THEN["estimators"])
def test_a_pickled_estimator_predicts_as_it_did(method, take):
    take("0.2.0", "estimators")
    with Path("estimators", f"{method}.pickle").open("rb") as file:
        estimator, expected = EstimatorsOnly(file).load(), THEN["estimators"][method]
    new = np.load(expected["vectors"])
    np.testing.assert_allclose(estimator.predict_proba(new), expected["probabilities"], atol=1e-4)
    assert estimator.predict(new).tolist() == expected["labels"]
    assert estimator.get_params()["method"] == method
    assert len(estimator.label_quality_) == 150


def test_a_fitted_model_predicts_as_it_did_and_is_evaluated_and_audited(take):
    take("0.2.0", "fit")
    assert_predicts_as_it_did("fit", THEN["fit"])
    rows = json.loads(say(f"predict fit {THEN['fit']['vectors']} --format json"))
    assert [int(row["label"]) for row in rows] == np.argmax(THEN["fit"]["logits"], 1).tolist()
    np.savez("checked.npz", features=np.load(THEN["fit"]["vectors"]), label=[int(row["label"]) for row in rows])
    assert "100" in say("evaluate fit dataset=embeddings dataset.path=checked.npz")
    say("audit fit dataset.path=vectors/wide.npz --output audit")


def test_a_tuning_is_ranked_and_not_repeated(take):
    take("0.2.0", "tuning")
    expected = THEN["tuning"]
    assert_predicts_as_it_did(expected["folder"], expected)
    assert "tuned, 2 trials" in say("leaderboard tuning tuned=true")
    assert "kept the defaults" in say("leaderboard tuning")
    assert "passed" in say("verify tuning")
    with first_engine():
        if has_been_revised(expected):
            return
        results = {file: file.read_bytes() for file in Path("tuning").rglob("result.json")}
        [tuned] = lnlbench.tune(expected["words"], trials=2, output="tuning", progress=False)
        assert tuned.verdict == expected["verdict"]
        assert {file: file.read_bytes() for file in Path("tuning").rglob("result.json")} == results
