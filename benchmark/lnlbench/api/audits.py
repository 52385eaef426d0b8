"""`lnlbench.audit`, and an audit from its words to its files."""

import logging
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lnlbench.api.arguments import as_words
from lnlbench.api.given_checks import with_samples
from lnlbench.api.training import Run
from lnlbench.core.config.experiment import Recipe
from lnlbench.core.config.file import read_config
from lnlbench.core.config.resolve import resolve_data
from lnlbench.core.config.stored import stored_data
from lnlbench.core.config.words import Words, is_word, merge
from lnlbench.core.data.places import places_of
from lnlbench.core.errors import UsageError
from lnlbench.core.outputs import OutputFile
from lnlbench.core.readers.ballots import array_ballots, votes_by_text
from lnlbench.core.readers.roles import CHECKED_LABEL, LABEL_BEFORE
from lnlbench.core.results.folder import RunFolder
from lnlbench.core.runs.launch import launch
from lnlbench.core.runs.lock import reserving
from lnlbench.core.runs.observer import Log, Observer
from lnlbench.own_data.findings import judges
from lnlbench.own_data.findings.corrected import LabelTable
from lnlbench.own_data.findings.findings import Findings, as_csv
from lnlbench.own_data.findings.gallery import gallery
from lnlbench.own_data.findings.originals import with_originals

ISSUES, GALLERY, CORRECTED = "issues.csv", "gallery.html", "corrected.csv"
ANNOTATORS, CONFUSIONS = "annotators.csv", "confusions.csv"


@dataclass(frozen=True)
class Outputs:
    folder: Path
    shown: int
    apply: bool

    def check(self, recipe: Recipe) -> None:
        for name in (ISSUES, GALLERY, CORRECTED)[: 3 if self.apply else 2]:
            self._file(name, recipe).check()

    def write(self, findings: Findings) -> None:
        self._file(ISSUES, findings.recipe).write(findings.issues_csv())
        table = LabelTable.of(findings)
        self._file(GALLERY, findings.recipe).write(gallery(findings, table, self.shown, self.folder))
        if self.apply:
            self._file(CORRECTED, findings.recipe).write(table.unreviewed(findings))
        if (voting := findings.voting) and len(voting.annotators):
            self._file(ANNOTATORS, findings.recipe).write(as_csv(voting.annotators))
            self._file(CONFUSIONS, findings.recipe).write(as_csv(voting.confusions))

    def _file(self, name: str, recipe: Recipe) -> OutputFile:
        return OutputFile(self.folder / name, "audit", places_of(recipe))


def carry_out(
    run: Path | None,
    words: Words,
    outputs: Outputs | None,
    force: bool,
    watching: Callable[[], AbstractContextManager[Observer]],
) -> Findings:
    """Of a finished run, or else of the data that the words name. `watching` shows the progress."""
    stated = merge(read_config(Path(words["config"])), words) if "config" in words and not run else words
    finished = judges.run_to_audit(run, words) if run else None
    recipe, seed = resolve_data(stored_data(read_config(finished.config)) | words if finished else stated)
    if outputs:
        outputs.check(recipe)
    with reserving(outputs.folder) if outputs else nullcontext():
        if not finished and "method" in stated:
            experiment, runs = judges.experiment_for(words), (outputs.folder if outputs else Path()) / "runs"
            with watching() as observer:
                finished = RunFolder(launch(experiment, runs, force, observer).folder)
            recipe, seed = replace(experiment.recipe, checked=recipe.checked), experiment.corruption_seed
        with watching() as observer:
            report = observer.encoded
            findings = judges.by_run(finished, recipe, seed, report) if finished else judges.by_features(stated, report)
        if outputs:
            outputs.write(findings := with_originals(findings))
    return findings


def audit(
    *data: Any,
    groups: Any = None,
    output: str | os.PathLike[str] | None = None,
    apply: bool = False,
    shown: int = 1000,
    force: bool = False,
    progress: bool = True,
    **settings: Any,
) -> pd.DataFrame:
    """The columns of `issues.csv`, with the rows in the data's own order. `attrs["noise_rate"]` is the estimate.

        audit(features, labels)
        audit(texts, labels)  # a list of strings
        audit(features, votes)  # (N, A), with -1 or NaN where an annotator gave none
        audit(features, labels, groups=patients)  # what related samples share
        audit(features, labels, is_checked=mask)  # also checked_as=, label_before= and checked_label=
        audit(images, labels, encoder="resnet50")  # an array of bytes, or a list of paths or PIL images
        audit("dataset=folder dataset.path=photos", output="audit")  # settings as for `run`
        audit(finished_run)  # a Run, or its folder

    With votes, `pd.DataFrame(table.attrs["annotators"])` is `annotators.csv`, and likewise for `"confusions"`.
    Only with `output` does it write the table and the gallery, and with `apply` the corrected table too.
    """
    if apply and output is None:
        raise UsageError("apply=True writes corrected.csv, so it needs a folder: add output=.")
    outputs = None if output is None else Outputs(Path(output).expanduser(), shown, apply)
    run, labels, checked_labels = _run_among(data), None, settings.get(CHECKED_LABEL)
    if run:
        data = data[1:]
    elif data and not isinstance(data[0], str | Mapping):
        if len(data) < 2 or isinstance(data[1], str | Mapping) or "dataset" in settings:
            raise UsageError("Give the labels after the samples, as audit(samples, labels), or else only dataset=.")
        settings, labels, data = with_samples(settings, data[0], data[1], groups), data[1], data[2:]
    if groups is not None and labels is None:
        raise UsageError("groups= goes with samples and labels. Name those of other data with dataset.group_column=.")
    log = Log(sys.stderr) if progress else Observer()
    words = as_words(data, settings)
    findings = carry_out(run, words, outputs, force, lambda: nullcontext(log))
    for note in findings.notes(apply):
        logging.getLogger("lnlbench").warning(note)
    table = findings.table() if labels is None else _in_callers_terms(findings, labels, checked_labels)
    table.attrs["noise_rate"] = findings.inspection.noise_rate
    if voting := findings.voting:  # pandas cannot join or save tables whose attrs are tables
        table.attrs |= {
            "annotators": voting.annotators.to_dict("list"),
            "confusions": voting.confusions.to_dict("list"),
        }
    return table


def _run_among(data: tuple[Any, ...]) -> Path | None:
    first = data[0] if data else None
    if isinstance(first, Run):
        return first.folder
    is_path = isinstance(first, os.PathLike) or (isinstance(first, str) and not is_word(first))
    return Path(data[0]).expanduser() if is_path else None


def _in_callers_terms(findings: Findings, labels: Any, checked_labels: Any) -> pd.DataFrame:
    """Numbered as the samples were, and with labels of their type in place of class names."""
    table = findings.table().set_axis(findings.source_index[findings.source_order])
    is_corrected = findings.inspection.is_checked.any() or findings.recipe.corrections.path
    if (are_votes := array_ballots(labels, "The given labels")) or is_corrected:
        label_of = votes_by_text([[] if checked_labels is None else np.asarray(checked_labels, object)])
        label_of |= votes_by_text(labels if are_votes else [np.asarray(labels, object)])
        names = [name for name in ("given_label", "suggested_label", "consensus_label", LABEL_BEFORE) if name in table]
        return table.assign(**{name: table[name].map(lambda text: label_of.get(text, text)) for name in names})
    given = np.asarray(labels)[table.index]
    label_of = dict(zip(table["given_label"], given, strict=True))
    return table.assign(given_label=given, suggested_label=table["suggested_label"].map(label_of))
