"""The part of a run's history that reports draw."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lnlbench.core.errors import LnlbenchError
from lnlbench.core.results.folder import RunFolder

SELECTIONS = ("clean", "clean_few", "open_set")


def read_history(folder: Path) -> list[dict[str, Any]]:
    """Every line, as it was written."""
    path = RunFolder(folder).history
    try:
        return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
    except OSError as error:
        raise LnlbenchError(f"{path.name} cannot be read: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise LnlbenchError(f"{path.name} is damaged: {error}.") from error


def evaluated_epochs(folder: Path) -> list[dict[str, Any]]:
    """The epochs with a test accuracy, and their selections. Empty if the run has no history."""
    epochs = _slim_epochs(folder, lambda line: b'"accuracy": null' not in line)
    return [line for line in epochs if line["accuracy"] is not None]


def selecting_epochs(folder: Path) -> list[dict[str, Any]]:
    """The epochs from the method's first clean set on."""
    return [line for line in _slim_epochs(folder, lambda line: b'"clean":' in line) if "clean" in line]


def _slim_epochs(folder: Path, is_wanted: Callable[[bytes], bool]) -> list[dict[str, Any]]:
    path = RunFolder(folder).history
    try:
        # Parsing the other epochs would be most of a large report's time.
        lines = [line for line in path.read_bytes().split(b"\n") if line.strip() and is_wanted(line)]
        return [
            {"epoch": int(line["epoch"]), "accuracy": _rounded(line["accuracy"], 100)} | _selections(line)
            for line in json.loads(b"[%b]" % b",".join(lines))
        ]
    except FileNotFoundError:
        return []
    except (OSError, ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise LnlbenchError(f"{path} is damaged: {error}") from error


def _rounded(value: float | None, parts: int) -> float | None:
    """Unlike `round(value, digits)`, this refuses what is not finite."""
    return None if value is None else round(float(value) * parts) / parts


def _selections(line: dict[str, Any]) -> dict[str, Any]:
    return {
        name: {key: _rounded(line[name][key], 10_000) for key in ("precision", "recall")}
        for name in SELECTIONS
        if name in line
    }
