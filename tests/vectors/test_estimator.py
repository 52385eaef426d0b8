import pickle

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.utils.estimator_checks import check_estimator

import lnlbench
from lnlbench import NoisyLabelClassifier
from tests.vectors.blobs import BRIEF, blobs

X, Y, TRUTH = blobs(wrong=0.25)
NEW, _, NEW_TRUTH = blobs(10, seed=1)


def test_scikit_learns_own_checks():
    results = check_estimator(NoisyLabelClassifier(settings="train.epochs=2"), on_fail=None, on_skip=None)
    assert {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"} == {}


def test_in_a_pipeline_and_through_a_pickle():
    before = torch.get_rng_state()
    pipeline = make_pipeline(Normalizer(), NoisyLabelClassifier(settings=BRIEF)).fit(X, Y)
    assert torch.equal(torch.get_rng_state(), before)
    assert pipeline.score(NEW, NEW_TRUTH) > 0.9
    assert roc_auc_score(Y == TRUTH, pipeline[-1].label_quality_) > 0.9
    assert (Y != TRUTH)[pipeline[-1].is_label_issue_].mean() > 0.7
    assert b"torch" not in (stored := pickle.dumps(pipeline))
    assert np.array_equal(pickle.loads(stored).predict_proba(NEW), pipeline.predict_proba(NEW))


def test_it_trains_as_a_run_does():
    estimator = NoisyLabelClassifier("gce", settings=BRIEF, random_state=3).fit(X, Y)
    data = {"features": X, "label": Y, "test_size": 0}
    run = lnlbench.run(BRIEF, method="gce", dataset=data, seed=3, progress=False)
    assert np.array_equal(run.samples().sort_values("source_index").label_quality, estimator.label_quality_)


def test_refusals():
    with pytest.raises(lnlbench.UsageError, match=r"under method\. and train\."):
        NoisyLabelClassifier(settings="noise=symmetric").fit(X, Y)
    with pytest.raises(lnlbench.UsageError, match="dividemix"):
        NoisyLabelClassifier("dividemx").fit(X, Y)
    with pytest.raises(ValueError, match="row 3: value 0"):
        NoisyLabelClassifier().fit(np.where(np.arange(120)[:, None] == 3, np.nan, X), Y)


def test_columns_are_matched_by_name():
    table = pd.DataFrame(X, columns=list("abcdefgh"))
    model = NoisyLabelClassifier().fit(table, Y)
    assert np.array_equal(model.predict_proba(table.iloc[:, ::-1]), model.predict_proba(table))
