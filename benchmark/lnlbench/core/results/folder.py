"""The files of one run."""

import io
import json
import math
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import UnionType
from typing import TYPE_CHECKING, Any

import yaml
from pydantic import ValidationError

from lnlbench.core.config.tuning import TuningSettings
from lnlbench.core.errors import LnlbenchError
from lnlbench.core.results.migrations.records import migrated_report, with_all_revisions
from lnlbench.toolkit.files import remove_drafts, write_json, write_whole

if TYPE_CHECKING:
    from lnlbench.core.config.experiment import Experiment

FORMAT = 2
RESULT, FAILURE = "result.json", "failed.json"
REPLACEMENT = ".replacement"
TRIALS = ".trials"
"""Below an output folder: the runs of its tunings' searches, which belong on no board."""

Report = dict[str, Any]
"""The content of either. That of a failed run has no `metrics`."""

_REQUIRED: dict[str, type | UnionType] = {
    "config.method.name": str,
    "config.protocol.name": str,
    "config.backbone.name": str,
    "config.train.epochs": int,
    "config.seed": int,
    "dataset.name": str,
    "dataset.recipe": str,
    "dataset.fingerprint": str,
    "protocol_id": str,
    "variant": dict,
    "privileged": list,
}
_REQUIRED_OF_ORIGIN = {"training_id": str, "origin.revisions.method": int, "origin.code": dict}
# A run without a test set has no accuracy.
_REQUIRED_IF_FINISHED = {"metrics.accuracy": int | float | None, "cost.seconds": int | float}


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number


_decode = json.JSONDecoder(parse_float=_finite, parse_constant=_finite).decode


def read_report(path: Path) -> Report:
    try:
        report = _decode(path.read_bytes().decode("utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise LnlbenchError(f"{path} is damaged: {error}") from error
    if isinstance(at(report, "format"), int) and report["format"] > FORMAT:
        raise LnlbenchError(f"{path} has format {report['format']}, which needs a newer lnlbench.")
    _require(path, report, {**_REQUIRED, **({} if path.name == FAILURE else _REQUIRED_IF_FINISHED)})
    if report.get("format", 1) == 1:
        _require(path, report, {"origin.source": str})
        report = migrated_report(report)
    _require(path, report, _REQUIRED_OF_ORIGIN)
    for key, values, kind in (
        ("privileged", report["privileged"], str),
        ("origin.revisions", report["origin"]["revisions"].values(), int),
        ("origin.code", report["origin"]["code"].values(), str),
    ):
        if not all(isinstance(value, kind) for value in values):
            raise LnlbenchError(f"{path} is damaged: it has no valid '{key}'.")
    if (tuning := report["config"].get("tuning")) is not None:
        try:
            TuningSettings.model_validate(tuning)
        except ValidationError as error:
            raise LnlbenchError(f"{path} is damaged: it has no valid 'config.tuning'.") from error
    return with_all_revisions(report)


def _require(path: Path, report: Any, kinds: Mapping[str, type | UnionType]) -> None:
    for key, kind in kinds.items():
        if not isinstance(at(report, key, missing=...), kind):
            raise LnlbenchError(f"{path} is damaged: it has no valid '{key}'.")


def at(content: Any, dotted: str, missing: Any = None) -> Any:
    for key in dotted.split("."):
        content = content.get(key, missing) if isinstance(content, dict) else missing
    return content


def number_at(content: Any, dotted: str) -> float | None:
    return value if type(value := at(content, dotted)) in (int, float) else None


def _folder_name(name: str) -> str:
    return re.sub(r"[^\w+-]+", "-", name).strip("-") or "unnamed"


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def of(cls, experiment: "Experiment", output: Path) -> "RunFolder":
        dataset, method = (_folder_name(choice.name) for choice in (experiment.recipe.dataset, experiment.method))
        return cls(output / dataset / method / experiment.id)

    config = property(lambda self: self.path / "config.yaml")
    history = property(lambda self: self.path / "history.jsonl")
    samples = property(lambda self: self.path / "samples.parquet")
    estimates = property(lambda self: self.path / "estimates.json")
    diagnostics = property(lambda self: self.path / "diagnostics.json")
    model = property(lambda self: self.path / "model.safetensors")
    encoder = property(lambda self: self.path / "encoder.safetensors")
    checkpoint = property(lambda self: self.path / "checkpoint.safetensors")
    previous_checkpoint = property(lambda self: self.path / "checkpoint.previous.safetensors")
    result = property(lambda self: self.path / RESULT)
    failure = property(lambda self: self.path / FAILURE)

    @property
    def products(self) -> tuple[Path, ...]:
        """What training leaves between the config and the result."""
        return self.history, self.samples, self.estimates, self.diagnostics, self.encoder, self.model

    @property
    def replacement(self) -> "RunFolder":
        """Where a finished run is trained again. The finished run stays whole until this one is."""
        return RunFolder(self.path / REPLACEMENT)

    @property
    def is_being_replaced(self) -> bool:
        """A replacement that diverged is given up."""
        return self.replacement.path.is_dir() and not self.replacement.failure.exists()

    @property
    def is_finished(self) -> bool:
        return self.result.exists() and not self.is_being_replaced

    @property
    def working(self) -> "RunFolder":
        """The folder that training writes to."""
        return self.replacement if self.is_being_replaced else self

    def read_result(self) -> dict[str, Any]:
        try:
            return read_report(self.result)
        except LnlbenchError as error:
            raise LnlbenchError(f"{error} Add --force to run it afresh.") from error

    def start_afresh(self) -> None:
        """Discards what is unfinished. The next training starts from nothing, with or without --force."""
        self.adopt_replacement()
        if self.result.exists() or self.replacement.path.is_dir():
            self.replacement.path.mkdir(exist_ok=True)
            self.replacement._clear()
        else:
            self._clear()

    def _clear(self) -> None:
        for file in (self.previous_checkpoint, self.checkpoint, *self.products, self.failure):
            file.unlink(missing_ok=True)

    def adopt_replacement(self) -> None:
        """Moves it in if it is whole. The result goes first and comes last, so a mixed folder never looks finished.

        If this is interrupted, calling it again completes it.
        """
        new = self.replacement
        if not new.result.exists():
            return
        if self.result.exists():  # nothing has moved yet, and the new run may lack some of these
            for file in (self.estimates, self.diagnostics, self.encoder, self.result):
                file.unlink(missing_ok=True)
        for file in filter(Path.exists, (new.config, *new.products, new.result)):
            file.replace(self.path / file.name)
        shutil.rmtree(new.path)

    def start(self, config: dict[str, Any]) -> None:
        remove_drafts(self.path)
        write_whole(self.config, yaml.safe_dump(config, sort_keys=False, allow_unicode=True))
        self.failure.unlink(missing_ok=True)

    def write_history(self, history: list[dict[str, Any]], *, durable: bool = True) -> None:
        lines = "".join(json.dumps(line, allow_nan=False) + "\n" for line in history)
        write_whole(self.history, lines, durable=durable)

    def write_diagnostics(self, diagnostics: dict[str, Any]) -> None:
        write_whole(self.diagnostics, json.dumps(diagnostics, separators=(",", ":"), allow_nan=False) + "\n")

    def finish(self, history: list[dict[str, Any]], samples: dict[str, Any], result: dict[str, Any]) -> None:
        import pyarrow
        import pyarrow.parquet

        buffer = io.BytesIO()
        pyarrow.parquet.write_table(pyarrow.table(samples), buffer)
        write_whole(self.samples, buffer.getvalue())
        self.write_history(history)
        write_json(self.result, result)
        self.previous_checkpoint.unlink(missing_ok=True)
        self.checkpoint.unlink(missing_ok=True)
