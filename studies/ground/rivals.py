"""The contenders, and how each is scored on a case. All count the classes alike."""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

import lnlbench
from studies.ground.cases import Case

Answer = tuple[np.ndarray, np.ndarray | None]
"""The probabilities for the new rows, and which training rows are flagged."""
LEAST_PROBABILITY = 1e-15


def _standardised(case: Case) -> list[np.ndarray]:
    scaler = StandardScaler().fit(case.features)
    return [scaler.transform(case.features), scaler.transform(case.new_features)]


def regression(case: Case) -> Answer:
    features, new = _standardised(case)
    model = LogisticRegressionCV(class_weight="balanced", scoring="neg_log_loss").fit(features, case.given)
    return model.predict_proba(new), None


def cleanlab(case: Case) -> Answer:
    from cleanlab.classification import CleanLearning

    features, new = _standardised(case)
    model = CleanLearning(LogisticRegression(class_weight="balanced"), seed=0, find_label_issues_kwargs={"n_jobs": 1})
    model.fit(features, case.given)
    return model.predict_proba(new), model.get_label_issues().is_label_issue.to_numpy()


def ours(case: Case, *method: str) -> Answer:
    model = lnlbench.NoisyLabelClassifier(*method).fit(case.features, case.given)
    return model.predict_proba(case.new_features), model.is_label_issue_


def flagged_by_audit(case: Case) -> float:
    table = lnlbench.audit(case.features, case.given, progress=False)
    return 100 * float((table.is_label_issue | table.is_outlier_issue).mean())


def scored(contender: Callable[[Case], Answer], case: Case) -> dict[str, Any]:
    started = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        probabilities, flagged = contender(case)
    of_truth = probabilities[np.arange(len(probabilities)), case.new_truth].clip(min=LEAST_PROBABILITY)
    return {
        "seconds": time.process_time() - started,
        "accuracy": 100 * balanced_accuracy_score(case.new_truth, probabilities.argmax(1)),
        "log loss": np.average(-np.log(of_truth), weights=compute_sample_weight("balanced", case.new_truth)),
        "flagged": np.nan if flagged is None else 100 * flagged.mean(),
    }
