"""Checking submitted results against themselves, today's code and the data, and by training them again."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import lnlbench_registry as registry
from lnlbench.api.rerun import rerun_faults
from lnlbench.config.backbone import own_reference
from lnlbench.config.choose import pick_from
from lnlbench.config.experiment import Choice, Experiment
from lnlbench.config.resolve import resolve
from lnlbench.config.words import FROM, GROUP_OF_KEY, Words, flatten, is_none
from lnlbench.contracts.code import code_digest
from lnlbench.contracts.revisions import FIRST, built_in_revisions, revision_of
from lnlbench.contracts.source import DatasetSource
from lnlbench.data.variant import build_variant
from lnlbench.errors import LnlbenchError
from lnlbench.results.folder import Report
from lnlbench.runs.cleaning import estimates_rate
from lnlbench.runs.consistency import inconsistencies, mismatch, of_classes
from lnlbench.runs.execute import describe_data
from lnlbench.runs.observer import Observer


@dataclass
class Verdict:
    folder: Path
    faults: list[str] = field(default_factory=list)
    unchecked: str | None = None
    """Why the checks stopped early, where that is no fault of the run."""


class _Uncheckable(Exception):
    pass


class Verifier:
    """With `rerun`, a run that cannot be trained again has a fault. `tolerance` is in points of the score."""

    def __init__(self, rerun: bool = False, tolerance: float | None = None, observer: Observer | None = None) -> None:
        self._rerun, self._tolerance, self._observer = rerun, tolerance, observer
        self._descriptions: dict[tuple[str, int], dict[str, Any]] = {}

    def verdict(self, folder: Path, report: Report) -> Verdict:
        verdict = Verdict(folder, list(inconsistencies(folder, report)))
        try:
            experiment = _experiment(report)
            verdict.faults += _against_config(report, experiment)
            if not verdict.faults:
                verdict.faults += self._against_data(report, experiment)
            if self._rerun and not verdict.faults and "metrics" in report:
                verdict.faults += rerun_faults(report, experiment, self._tolerance, self._observer)
        except _Uncheckable as reason:
            verdict.unchecked = str(reason)
            verdict.faults += [f"it cannot be trained again: {reason}."] if self._rerun else []
        except (LnlbenchError, registry.PluginError) as error:
            verdict.faults.append(str(error))
        return verdict

    def _against_data(self, report: Report, experiment: Experiment) -> Iterator[str]:
        recipe, seed = experiment.recipe, experiment.corruption_seed
        if (key := (str(recipe), seed)) not in self._descriptions:
            missing = [part.name for name, part in experiment.parts.items() if name != "method" and _is_missing(part)]
            if missing and not self._rerun:  # training again downloads what it needs, as any run does
                raise _Uncheckable(f"the data of {missing[0]} is not at hand, so the fingerprint is not checked")
            self._descriptions[key] = describe_data(build_variant(recipe, seed))
        recorded, actual = report["dataset"], self._descriptions[key]
        if recorded["fingerprint"] != actual["fingerprint"]:
            yield from mismatch("dataset.fingerprint", recorded["fingerprint"], "the recipe", actual["fingerprint"])
            return
        for name in sorted(recorded.keys() & actual.keys() - {"name", "skipped"}):
            yield from mismatch(f"dataset.{name}", recorded[name], "the recipe", actual[name])
        if "metrics" in report and "test_counts" not in recorded:
            yield from of_classes(report | {"dataset": actual})


def _experiment(report: Report) -> Experiment:
    words, origin = flatten(report["config"]), report["origin"]
    if "config" in words:
        raise LnlbenchError("its config refers to another file, which no run's config does.")
    if own_reference(words):
        raise _Uncheckable(f"backbone={words['backbone']} is not installed")
    kinds = {key: _installed(key, words) for key in GROUP_OF_KEY if not is_none(words.get(key))}
    today = {key: revision_of(kind) for key, kind in kinds.items() if key != "protocol"}
    today |= built_in_revisions(report["config"])
    older = list(_older_parts(origin["revisions"], today))
    edited = [key for key, digest in origin["code"].items() if key in kinds and digest != code_digest(kinds[key])]
    if changes := older + [f"the source code of its {key} has changed" for key in edited]:
        raise _Uncheckable(f"it is outdated, as {changes[0]}")
    # Published data lies elsewhere on this machine than on the one that made the run.
    for key in {"dataset", "ood"} & kinds.keys():
        if not _is_own(kinds[key]) and not Path(str(words.get(f"{key}.path"))).exists():
            words.pop(f"{key}.path", None)
    return resolve(words)


def _installed(key: str, words: Words) -> Any:
    """A result never makes its reader load a file that it names."""
    address = str(words.get(f"{key}.{FROM}") or words[key])
    is_file = any(registry.is_file_reference(str(name)) for name in (address, words[key]))
    if is_file or not registry.matches(GROUP_OF_KEY[key], address):
        raise _Uncheckable(f"{key}={words[key]} is not installed")
    return pick_from(key, words)[1]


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
        ("variant", report["variant"], experiment.method.settings.changed()),
        ("config.method.name", report["config"]["method"]["name"], experiment.method.name),
        ("dataset.name", report["dataset"]["name"], experiment.recipe.dataset.name),
        ("dataset.recipe", report["dataset"]["recipe"], str(experiment.recipe)),
        ("protocol_id", report["protocol_id"], experiment.protocol_id),
        ("training_id", report["training_id"], experiment.training_id),
    ):
        yield from mismatch(name, recorded, "its config", expected)
    needs = experiment.method.kind.needs(experiment.method.settings)
    privileges = {
        "noise_rate": needs.noise_rate and not estimates_rate(experiment),
        "clean_validation": "clean" in (needs.validation, experiment.tuning and experiment.tuning.labels),
        "true_labels": needs.true_labels,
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
