"""Whatever the features say of a checked row, it keeps its label and its place."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import lnlbench
from lnlbench.core.contracts.checks import AS_SUSPECT
from lnlbench.core.contracts.split import Split
from lnlbench.core.contracts.vectors import Vectors
from lnlbench.core.judging.inspection import NO_COPY, inspect

TRUTH = np.arange(120) % 3
FEATURES = (8 * np.eye(3, 6)[TRUTH] + np.random.default_rng(0).normal(size=(120, 6))).astype(np.float32)
LABELS = np.where(np.arange(120) < 6, (TRUTH + 1) % 3, TRUTH)
IS_CHECKED = np.arange(120) < 3
"""Half of the six labels that look wrong."""


def split(features, labels, checked=()):
    vectors, check = Vectors.of(features), AS_SUSPECT * np.isin(np.arange(len(labels)), checked)
    return Split(vectors, labels, None, vectors.rows, tuple("abc"), content=vectors.content, check=check)


def test_the_audit_passes_over_them(tmp_path):
    table = lnlbench.audit(FEATURES, LABELS, is_checked=IS_CHECKED, output=tmp_path, apply=True, progress=False)
    assert np.flatnonzero(table.is_label_issue).tolist() == [3, 4, 5] and (table.label_quality[:3] == 1).all()
    assert pd.read_csv(tmp_path / "corrected.csv").label[:6].tolist() == [*LABELS[:3], *TRUTH[3:6]]


def test_the_audit_answers_with_labels_that_were_checked_apart():
    stated = np.where(IS_CHECKED, LABELS, np.nan)
    for labels in (TRUTH, np.column_stack([TRUTH, TRUTH])):
        table = lnlbench.audit(FEATURES, labels, is_checked=IS_CHECKED, checked_label=stated, progress=False)
        assert table.given_label[:6].tolist() == table.suggested_label[:6].tolist() == [*LABELS[:3], *TRUTH[3:6]]


def test_of_copies_the_checked_ones_stay_unless_one_is_held_out():
    rows = np.r_[:120, 10, 11, 11]
    features, labels = FEATURES[rows], np.r_[TRUTH, 0, 0, 1]
    train, test = split(features, labels, checked=[20, 120, 121, 122]), split(FEATURES[[20]], TRUTH[[20]])
    both = Vectors.of(np.r_[features, FEATURES[[20]]])
    train, test = replace(train, images=both[np.arange(123)]), replace(test, images=both[np.array([123])])
    found = inspect(np.asarray(both), train, test)
    assert found.copy_of[[10, 20, 120, 121, 122]].tolist() == [120, 123, NO_COPY, NO_COPY, NO_COPY]
    assert np.flatnonzero(~found.applied.is_kept).tolist() == [10, 11, 20]
    assert found.applied.label[120:123].tolist() == found.drawn_label[120:123].tolist() == [0, 0, 1]


def test_checked_junk_stays():
    features = FEATURES.copy()
    features[:6] *= 30
    unchecked, checked = (inspect(features, split(features, LABELS, rows)) for rows in ((), range(6)))
    assert unchecked.is_junk[:6].any() and not checked.is_junk[:6].any() and checked.applied.is_kept.all()


def test_no_correction_reaches_them():
    assert split(FEATURES, LABELS, [0]).corrected(TRUTH).label[:2].tolist() == [LABELS[0], TRUTH[1]]


@pytest.mark.parametrize("settings", ["", "train.cleaning=relabel"])
def test_the_estimator_trusts_them(settings):
    model = lnlbench.NoisyLabelClassifier("linear", settings=settings)
    model.fit(FEATURES, LABELS, is_checked=IS_CHECKED, label_before=TRUTH)
    assert np.flatnonzero(model.is_label_issue_).tolist() == [3, 4, 5] and (model.label_quality_[:3] == 1).all()
    with pytest.raises(ValueError, match="row 2: is_checked is '2'"):
        model.fit(FEATURES, LABELS, is_checked=np.arange(120))
