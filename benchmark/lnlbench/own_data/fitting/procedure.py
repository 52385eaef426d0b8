"""From words to a model's folder: encode, audit, compare, and train the winner on everything."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lnlbench.core.config.experiment import Experiment
from lnlbench.core.config.identity import digest
from lnlbench.core.config.words import Words
from lnlbench.core.contracts.split import Split
from lnlbench.core.contracts.tracks import PROBE
from lnlbench.core.data.encoded import Inputs, inputs_for
from lnlbench.core.data.variant import Variant, build_variant
from lnlbench.core.device import choose_device
from lnlbench.core.display.numbers import duration
from lnlbench.core.engine.handout import refuse_without_checks
from lnlbench.core.errors import LnlbenchError
from lnlbench.core.judging.inspection import inspect
from lnlbench.core.outputs import data_places
from lnlbench.core.results.folder import RunFolder
from lnlbench.core.runs.execute import execute
from lnlbench.core.runs.lock import reserving
from lnlbench.core.runs.observer import Observer
from lnlbench.own_data.fitting.budget import SECONDS_TO_SAVE, Budget, OutOfTime
from lnlbench.own_data.fitting.candidates import Candidate, candidates_for
from lnlbench.own_data.fitting.contest import Contest
from lnlbench.own_data.fitting.folds import Folds
from lnlbench.own_data.fitting.output import FitFolder
from lnlbench.own_data.fitting.report import report_of, set_aside_csv
from lnlbench.toolkit.folds import FOLDS


def fit_model(words: Words, output: Path, budget: Budget, force: bool, observer: Observer) -> dict[str, Any]:
    """The report. The observer hears of the encoding, of each candidate in a note, and of the final run."""
    candidates = candidates_for(words)
    first = candidates[0].experiment
    if budget.is_endless and choose_device(first.train.device).type == "cpu":
        candidates = [candidate for candidate in candidates if candidate.experiment.track == PROBE]
    folder = FitFolder(output, data_places(first.config()))
    with reserving(output):
        return _fit(candidates, folder, budget, force, observer)


def _fit(
    candidates: list[Candidate], folder: FitFolder, budget: Budget, force: bool, observer: Observer
) -> dict[str, Any]:
    first = candidates[0].experiment
    variant = build_variant(first.recipe, first.corruption_seed)
    request = digest([variant.fingerprint, str(budget.seconds), [candidate.experiment.id for candidate in candidates]])
    if not force and (report := folder.finished(request)):
        observer.note("This model is fitted already. Add --force to fit it again.")
        return report
    folder.check_free(force)
    _check_size(variant.train)
    refuse_without_checks(first, variant.train)
    inputs = _encoded(first, variant, budget, observer)

    observer.note("Looking for junk, copies and wrong labels.")
    images, vectors = (each.train.with_offer_taken() for each in (variant, inputs.variant))
    found = inspect(np.asarray(vectors.images), images)
    is_kept = found.applied.is_kept
    images, vectors = (found.with_groups(x).corrected(found.drawn_label).take(is_kept) for x in (images, vectors))
    _check_size(images)
    contest = Contest(Folds(images, vectors), budget, observer.note)
    contest.hold(candidates)
    winner = contest.winner(found.suggested_label[is_kept], found.noise_rate)

    experiment = winner.candidate.experiment
    handed = inputs if experiment.encoder else Inputs(variant)
    outcome = execute(
        experiment, folder.workplace, force, observer, build=lambda *_: variant, encode=lambda *_: handed, found=found
    )
    report = report_of(found, contest, winner, outcome.result) | {"seconds": budget.spent, "request": request}
    folder.adopt(RunFolder(outcome.folder), report, set_aside_csv(variant.train, found))
    return report


def _check_size(train: Split) -> None:
    remedy = "train without a comparison: lnlbench run method=linear ..."
    if (is_large := np.bincount(train.label) >= FOLDS).sum() < 2:
        raise LnlbenchError(
            f"To compare models, fit needs two classes with at least {FOLDS} distinct samples each. Add samples, or "
            + remedy
        )
    if train.group is not None:
        groups = pd.Series(train.group).groupby(train.label).nunique()
        if (groups[is_large[groups.index]] > 1).sum() < 2:
            raise LnlbenchError(
                "To compare models, fit needs two classes with at least two groups of related samples each, since a "
                f"model cannot be scored on relatives of its training samples. Add unrelated samples, or {remedy}"
            )


def _encoded(experiment: Experiment, variant: Variant, budget: Budget, observer: Observer) -> Inputs:
    if experiment.encoder:
        experiment.recipe.kind.fetch_weights(experiment.encoder)
    variant.check_readable()
    watches: dict[int, Any] = {}

    def report(done: int, total: int) -> None:
        """The pace counts from the first batch on, which also builds the encoder."""
        observer.encoded(done, total)
        if total not in watches or done <= watches[total][0]:
            watches[total] = done, budget.watch(lambda seconds: seconds + SECONDS_TO_SAVE)
        start, check = watches[total]
        check((done - start) / max(1, total - start))

    try:
        return inputs_for(experiment, variant, report)
    except OutOfTime as stopped:
        remedy = "lower train.image_size" if experiment.recipe.kind.has_pixels else "choose a smaller encoder"
        raise LnlbenchError(
            f"Computing the features takes about {duration(stopped.seconds)} here, which does not fit into "
            f"--time {duration(budget.seconds)}. Raise it, or {remedy}."
        ) from None
