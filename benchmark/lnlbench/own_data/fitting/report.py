"""What `fit` found, as `fit.json` holds it."""

from typing import Any

import numpy as np
import pandas as pd

from lnlbench.core.config.words import as_word
from lnlbench.core.contracts.split import Split
from lnlbench.core.inputs.kinds import kind_of
from lnlbench.core.judging.inspection import Inspection
from lnlbench.core.results.scores import Figure
from lnlbench.core.results.uncertainty import headline, interval
from lnlbench.own_data.fitting.contest import Contest, Trial
from lnlbench.own_data.fitting.lottery import sign_of_picking
from lnlbench.toolkit.tables import csv_text

OUTLIER = "unlike every class"
REASONS = "blank", OUTLIER, "spare copy"


def _reasons(found: Inspection) -> np.ndarray:
    """For each row that was set aside, the first that applies."""
    masks = [found.is_surely_junk & found.is_low_information, found.is_surely_junk, found.is_spare_copy]
    return np.select(masks, REASONS, OUTLIER)[~found.applied.is_kept]


def set_aside_csv(train: Split, found: Inspection) -> str:
    gone = train.take(~found.applied.is_kept)
    names = (gone.source_index if gone.path is None else gone.path).tolist()
    labels, cells = (train.class_names[label] for label in gone.label), kind_of(train).cells(gone.images)
    rows = zip(names, labels, _reasons(found).tolist(), *cells.values(), strict=True)
    return csv_text(["index" if gone.path is None else "path", "given_label", "reason", *cells], sorted(rows))


def report_of(found: Inspection, contest: Contest, winner: Trial, result: dict[str, Any]) -> dict[str, Any]:
    is_kept, reasons, rows = found.applied.is_kept, _reasons(found), contest.scored
    drawn, held_out, group = contest.folds.labels, contest.folds.labels[rows], contest.folds.group[rows]
    outliers = found.given_label[~is_kept][reasons == OUTLIER]
    outliers = outliers[: round(len(outliers) * len(rows) / len(drawn))]
    chance_right = found.label_quality[is_kept].astype(float)
    relabelled = int((found.applied.label != found.given_label)[is_kept].sum())
    all_labels, all_groups = np.r_[held_out, outliers], np.r_[group, -1 - np.arange(len(outliers))]
    sign = sign_of_picking(contest.folds.is_spot_check[rows], contest.folds.is_corrected[rows], winner.predicted)
    is_spot_check = contest.folds.is_spot_check[rows] & (sign is None)

    def scores(trial: Trial) -> dict[str, Any]:
        """An outlier may be a hard sample of its class. So at an interval's lower end, each counts as a mistake."""
        hits = trial.predicted == held_out
        at_worst = np.r_[hits, np.zeros(len(outliers), bool)]
        return {
            "name": trial.candidate.name,
            "words": [as_word(key, value) for key, value in trial.candidate.words.items()],
            "accuracy": _widened(Figure.of(hits, group), Figure.of(at_worst, all_groups)),
            "balanced": _widened(
                Figure.balanced(hits, held_out, group), Figure.balanced(at_worst, all_labels, all_groups)
            ),
            "true_accuracy": _stated(hits[is_spot_check], group[is_spot_check]),
        }

    metric = headline(result)
    limits = interval([result], metric)
    return {
        "samples": len(is_kept),
        "left_out": result["dataset"]["skipped"],
        "set_aside": {reason: int((reasons == reason).sum()) for reason in REASONS},
        "noise_rate": found.noise_rate,
        "relabelled": relabelled if winner.candidate.experiment.train.cleaning == "relabel" else 0,
        "held_out": len(held_out),
        "held_out_groups": len(np.unique(group)),
        "checked": int(found.is_checked.sum()),
        "spot_checks": int(is_spot_check.sum()),
        "sign_of_picking": sign,
        "winner": scores(winner),
        "candidates": list(map(scores, contest.trials)),
        "untried": contest.untried,
        # A faultless model agrees with the labels that are right.
        "ceiling": {
            "accuracy": 100 * chance_right.mean(),
            "balanced": 100 * pd.Series(chance_right).groupby(drawn).mean().mean(),
        },
        "test": limits
        and {
            "metric": metric.name,
            "value": result["metrics"][metric.name],
            "interval": limits,
            "is_noisy": result["dataset"]["test_is_noisy"],
        },
    }


def _stated(hits: np.ndarray, group: np.ndarray) -> dict[str, Any] | None:
    if not len(hits):
        return None
    figure = Figure.of(hits, group)
    return {"value": figure.value, "interval": list(figure.interval)}


def _widened(figure: Figure, at_worst: Figure) -> dict[str, Any]:
    return {"value": figure.value, "interval": [at_worst.interval[0], figure.interval[1]]}
