"""Checking submitted results against themselves, today's code and the data, and by training them again."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import lnlbench_registry as registry
from lnlbench.bench.verification.consistency import inconsistencies, mismatch, of_classes, of_samples
from lnlbench.bench.verification.rerun import has_same_arithmetic, rerun_faults, train_again
from lnlbench.bench.verification.stand_ins import StandIns
from lnlbench.core.backbones.own import find_maker
from lnlbench.core.config.backbone import own_reference
from lnlbench.core.config.choose import pick_from
from lnlbench.core.config.experiment import CheckedSettings, Choice, Experiment
from lnlbench.core.config.resolve import resolve
from lnlbench.core.config.words import FROM, GROUP_OF_KEY, Words, flatten, is_none
from lnlbench.core.contracts.revisions import FIRST, built_in_revisions, revision_of
from lnlbench.core.contracts.source import DatasetSource
from lnlbench.core.contracts.split import Split
from lnlbench.core.data.offer import with_offer
from lnlbench.core.data.variant import build_variant
from lnlbench.core.errors import LnlbenchError
from lnlbench.core.results.folder import Report
from lnlbench.core.results.migrations.records import track_of
from lnlbench.core.runs.cleaning import estimates_rate
from lnlbench.core.runs.observer import Observer
from lnlbench.core.runs.provenance import code_of
from lnlbench.core.runs.record import describe_data


@dataclass
class Verdict:
    faults: list[str]
    unchecked: str | None = None
    """Why the checks stopped early, where that is no fault of the run."""


class _Uncheckable(Exception):
    pass


class Verifier:
    """With `rerun`, a run that cannot be trained again has a fault. `tolerance` is in points."""

    def __init__(
        self,
        rerun: bool = False,
        tolerance: float | None = None,
        observer: Observer | None = None,
        stand_ins: StandIns | None = None,
    ) -> None:
        self._rerun, self._tolerance, self._observer = rerun, tolerance, observer
        self._stand_ins = stand_ins or StandIns()
        self._data: dict[tuple[str, int], tuple[dict[str, Any], Split]] = {}

    def verdict(self, folder: Path, report: Report) -> Verdict:
        verdict = Verdict(list(inconsistencies(folder, report)))
        try:
            experiment = _experiment(report, self._stand_ins)
            verdict.faults += _against_config(report, experiment)
            if not verdict.faults:
                verdict.faults += self._against_data(folder, report, experiment)
            if self._rerun and not verdict.faults and "metrics" in report:
                again = train_again(report, experiment, self._observer)
                verdict.faults += rerun_faults(report, again, self._tolerance)
                if self._tolerance is None and not has_same_arithmetic(report, again):
                    verdict.unchecked = (
                        "this machine rounds otherwise, so only accuracy, balanced and top5 were compared with the new "
                        "run. --tolerance POINTS compares more"
                    )
        except _Uncheckable as reason:
            verdict.unchecked = str(reason)
            verdict.faults += [f"it cannot be trained again: {reason}."] if self._rerun else []
        except LnlbenchError as error:
            verdict.faults.append(str(error))
        return verdict

    def _against_data(self, folder: Path, report: Report, experiment: Experiment) -> Iterator[str]:
        recipe, seed = experiment.recipe, experiment.corruption_seed
        if (key := (str(recipe), seed)) not in self._data:
            missing = [part.name for name, part in experiment.parts.items() if name != "method" and _is_missing(part)]
            if missing and not self._rerun:  # training again downloads what it needs, as any run does
                raise _Uncheckable(f"the data of {missing[0]} is not at hand, so the fingerprint is not checked")
            variant = build_variant(replace(recipe, checked=CheckedSettings()), seed)
            labels = replace(variant.train, images=np.empty((len(variant.train), 0, 0, 0), np.uint8))
            self._data[key] = describe_data(variant), labels
        recorded, (actual, labels) = report["dataset"], self._data[key]
        if recorded["fingerprint"] != actual["fingerprint"]:
            yield from mismatch("dataset.fingerprint", recorded["fingerprint"], "the recipe", actual["fingerprint"])
            return
        for name in sorted(recorded.keys() & actual.keys() - {"name", "skipped"}):
            yield from mismatch(f"dataset.{name}", recorded[name], "the recipe", actual[name])
        if "metrics" in report and "test_counts" not in recorded:
            yield from of_classes(report | {"dataset": actual})
        if "metrics" in report:
            yield from of_samples(folder, report, with_offer(labels, recipe.checked.size, seed).with_offer_taken())


def _experiment(report: Report, stand_ins: StandIns) -> Experiment:
    words, origin = flatten(report["config"]), report["origin"]
    if "config" in words:
        raise LnlbenchError("its config refers to another file, which no run's config does.")
    named = stand_ins.words_for(words)
    if "backbone" in named and find_maker(named["backbone"])[0] != words["backbone"]:
        raise _Uncheckable("it is outdated, as the source code of its backbone has changed")
    if "backbone" not in named and own_reference(words):
        raise _Uncheckable(f"backbone={words['backbone']} is not installed. Name it with --backbone FILE.py:NAME")
    words |= named
    keys = [key for key in GROUP_OF_KEY if not is_none(words.get(key))]
    picked = {key: pick_from(key, words) if key in named else _installed(key, words) for key in keys}
    kinds = {key: kind for key, (_, kind) in picked.items()}
    today = {key: revision_of(kind) for key, kind in kinds.items() if key != "protocol"}
    today |= built_in_revisions(report["config"])
    older = list(_older_parts(origin["revisions"], today))
    edited = [key for key, digest in origin["code"].items() if key in kinds and digest != code_of(*picked[key])]
    if changes := older + [f"the source code of its {key} has changed" for key in edited]:
        raise _Uncheckable(f"it is outdated, as {changes[0]}")
    # Published data lies elsewhere on this machine than on the one that made the run.
    for key in {"dataset", "ood"} & kinds.keys():
        if not _is_own(kinds[key]) and not Path(str(words.get(f"{key}.path"))).exists():
            words.pop(f"{key}.path", None)
    return resolve(words)


def _installed(key: str, words: Words) -> tuple[registry.Plugin, Any]:
    """A result never makes its reader load a file that it names."""
    address = str(words.get(f"{key}.{FROM}") or words[key])
    is_file = any(registry.is_file_reference(str(name)) for name in (address, words[key]))
    if is_file or not registry.matches(GROUP_OF_KEY[key], address):
        option = "--method" if key == "method" else "--plugin"
        raise _Uncheckable(f"{key}={words[key]} is not installed. Install it, or name it with {option} FILE.py:CLASS")
    return pick_from(key, words)


def _older_parts(recorded: dict[str, int], today: dict[str, int]) -> Iterable[str]:
    for part in sorted(recorded.keys() | today.keys()):
        if not FIRST <= recorded.get(part, 0) <= today.get(part, 0):
            raise LnlbenchError(
                f"the revision of its {part} is {recorded.get(part)}, but this installation has {today.get(part)}."
            )
        if recorded[part] < today[part]:
            yield f"its {part} has risen from revision {recorded[part]} to {today[part]}"


def _against_config(report: Report, experiment: Experiment) -> Iterator[str]:
    for name, recorded, expected in (
        ("variant", report["variant"], experiment.row_settings),
        ("config.method.name", report["config"]["method"]["name"], experiment.method.name),
        ("dataset.name", report["dataset"]["name"], experiment.recipe.dataset.name),
        ("dataset.recipe", report["dataset"]["recipe"], str(experiment.recipe)),
        ("track", track_of(report), experiment.track),
        ("protocol_id", report["protocol_id"], experiment.protocol_id),
        ("training_id", report["training_id"], experiment.training_id),
    ):
        yield from mismatch(name, recorded, "its config", expected)
    needs = experiment.needs
    privileges = {
        "noise_rate": needs.noise_rate and not estimates_rate(experiment),
        "clean_validation": "clean" in (needs.validation, experiment.tuning and experiment.tuning.labels),
        "true_labels": needs.true_labels,
        "checked_labels": experiment.recipe.checked.size,
    }
    for name, is_needed in privileges.items():
        if is_needed and name not in report["privileged"]:
            yield f"privileged leaves out {name}, which the method is given."


def _is_own(kind: type[DatasetSource]) -> bool:
    return issubclass(kind.Settings, DatasetSource.OwnSettings)


def _is_missing(part: Choice[Any]) -> bool:
    """Whether loading it would need a download, or a file that is not here."""
    if path := getattr(part.settings, "path", None):
        return not Path(path).expanduser().exists()
    if not issubclass(part.kind, DatasetSource):
        return False
    return _is_own(part.kind) or part.kind.location() in (None, DatasetSource.location())
