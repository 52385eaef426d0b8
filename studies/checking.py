"""The wrong labels that a reviewer finds in the gallery's order, in cleanlab's and in a random one.

Each argument is the words for a data set with true labels. Votes are dropped, so all orders rest on the same labels.
"""

import argparse
import shlex
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import normalize

from lnlbench import Split
from lnlbench.core.config.resolve import resolve
from lnlbench.core.config.words import parse_words
from lnlbench.core.data.encoded import inputs_for
from lnlbench.core.data.offer import with_offer
from lnlbench.core.data.related import with_relatives
from lnlbench.core.data.variant import build_variant
from lnlbench.core.judging.inspection import inspect
from lnlbench.own_data.findings.kinds import views_of
from lnlbench.own_data.findings.spot_check import WORTH_CHECKING

SETS = ("dataset=labelme", "dataset=noisyag-news", "dataset=sentiment-polarity", "dataset=hausa")
PENALTIES = (0.3, 1, 3, 10, 30)
DRAWS = 3


def _encoded(words: str) -> Split:
    experiment = resolve(parse_words(["method=linear", "subset.test=0", *shlex.split(words)]))
    train = inputs_for(experiment, build_variant(experiment.recipe, 0, hold_out_test=False)).variant.train
    return with_relatives(replace(train.relabel(train.label), content=train.images.content))


def found(train: Split, penalty: float) -> Iterator[tuple[str, list[float]]]:
    """For each order, the wrong labels among its first 100, 200 and 10%. An order that runs out finds no more."""
    features, is_wrong = np.asarray(train.images), train.label != train.true_label
    lengths = [100, 200, len(train) // 10]
    views = [view for view in views_of(inspect(features, train), "row") if view.id in ("labels", "milder")]
    chances = cross_val_predict(LogisticRegression(C=penalty), normalize(features), train.label, method="predict_proba")
    theirs = get_label_quality_scores(train.label, chances).argsort()
    yield "random", [is_wrong[~train.is_checked].mean() * length for length in lengths]
    yield "cleanlab", [is_wrong[theirs[~train.is_checked[theirs]]][:length].sum() for length in lengths]
    yield "gallery", [is_wrong[[card[0] for view in views for card in view.cards]][:n].sum() for n in lengths]


def compared(words: str) -> pd.DataFrame:
    """cleanlab's classifier has the penalty that predicts the given labels best."""
    train = _encoded(words)
    search = LogisticRegressionCV(Cs=PENALTIES, cv=3, scoring="neg_log_loss")
    penalty = np.ravel(search.fit(normalize(np.asarray(train.images)), train.label).C_)[0]
    checked = (with_offer(train, WORTH_CHECKING, seed).with_offer_taken() for seed in range(DRAWS))
    rows = [
        (split.is_checked.sum(), order, *counts)
        for split in (train, *checked)
        for order, counts in found(split, penalty)
    ]
    print(f"\n{words}: {len(train):,} samples, {(train.label != train.true_label).mean():.1%} wrong")
    table = pd.DataFrame(rows, columns=["checked", "order", "100", "200", "10%"])
    return table.groupby(["checked", "order"], sort=False).mean()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS)
    for each in parser.parse_args().sets:
        print(compared(each).round(1).to_string())
