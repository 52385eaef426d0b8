"""What a result depends on beyond its settings."""

import hashlib
import inspect
import platform
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from lnlbench.config.experiment import Experiment
from lnlbench.engine.devices import Devices
from lnlbench.engine.hardware import device_name
from lnlbench.errors import LnlbenchError

LIBRARIES = ("lnlbench", "torch", "torchvision", "timm", "accelerate", "datasets", "scikit-learn", "numpy")


def source_hash(kind: type) -> str:
    """Of the files that define a method and the methods that it builds on."""
    digest = hashlib.sha256()
    for ancestor in kind.__mro__:
        if ancestor.__module__.partition(".")[0] in ("lnlbench", "builtins", "abc", "typing", "__main__"):
            continue
        with suppress(OSError, TypeError):  # a class without a file is covered by its plugin's digest
            digest.update(Path(inspect.getfile(ancestor)).read_text("utf-8").encode())
    return digest.hexdigest()[:16]


def environment(experiment: Experiment, devices: Devices) -> dict[str, Any]:
    plugin = experiment.method.plugin
    return {
        "versions": {"python": platform.python_version(), **{name: version(name) for name in LIBRARIES}},
        "plugin": {"distribution": plugin.distribution, "version": plugin.version},
        "device": devices.device.type,
        "device_name": device_name(devices.device),
        "threads": torch.get_num_threads(),
        "precision": devices.precision,
        "processes": devices.processes,
    }


def origin(experiment: Experiment, fingerprint: str) -> dict[str, str]:
    method = experiment.method
    return {"source": source_hash(method.kind) + method.plugin.digest, "fingerprint": fingerprint}


def refuse_if_stale(folder: Path, then: dict[str, str], now: dict[str, str]) -> None:
    for key, what in (("source", "The method's source code"), ("fingerprint", "The data")):
        if then.get(key) != now[key]:
            raise LnlbenchError(
                f"{what} has changed since {folder} was run. "
                "Add --force to run it afresh, or choose another --output to keep both."
            )
