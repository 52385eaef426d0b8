"""What `result.json` holds: a header that is known before training, and the figures that follow it."""

from typing import Any

import numpy as np

from lnlbench.core.compute.devices import Devices
from lnlbench.core.config.experiment import Experiment
from lnlbench.core.data.variant import Variant
from lnlbench.core.engine.trainer import Trainer
from lnlbench.core.results.folder import FORMAT, Report
from lnlbench.core.results.scores import worth
from lnlbench.core.runs.environment import environment
from lnlbench.core.runs.memory import peak_memory_mb
from lnlbench.core.runs.provenance import Origin


def header_of(experiment: Experiment, variant: Variant, trainer: Trainer, devices: Devices, origin: Origin) -> Report:
    # Kept here, since a report never runs a plugin's file.
    cited = {"methods": experiment.method.kind.bibtex, "datasets": experiment.recipe.dataset.kind.bibtex}
    return {
        "format": FORMAT,
        "config": experiment.config(),
        "dataset": describe_data(variant),
        "variant": experiment.row_settings,
        "track": experiment.track,
        "protocol_id": experiment.protocol_id,
        "training_id": experiment.training_id,
        "privileged": trainer.grants.privileged,
        "environment": environment(experiment, devices),
        "origin": origin,
    } | ({"bibtex": {group: text for group, text in cited.items() if text}} if any(cited.values()) else {})


def describe_data(variant: Variant) -> dict[str, Any]:
    """The `dataset` block of a result, with what its choice of score and its interval depend on."""
    described = variant.describe()
    if (test := variant.tests.get("test")) is not None:
        described["test_counts"] = np.bincount(test.label, minlength=test.num_classes).tolist()
        if test.content is not None:
            described["test_distinct"] = len(np.unique(test.content))
        if test.group is not None:
            described["test_distinct"] = round(worth(np.zeros(len(test), int), test.group)[0])
    return described


def as_plain(chosen: dict[str, Any]) -> dict[str, Any]:
    return {name: np.asarray(value).item() for name, value in chosen.items()}


def trained_figures(trainer: Trainer, noise_metrics: dict[str, Any], chosen_before: dict[str, float]) -> Report:
    record = trainer.record
    seconds = sum(line["seconds"] for line in record.history)
    return {
        "metrics": trainer.accuracies() | noise_metrics,
        "chosen": as_plain(record.chosen | chosen_before),
        "scored_epochs": len(record.final_scores),
        "cost": {
            "seconds": seconds,
            "epochs": len(record.history),
            "images_per_second": record.backbone_images / seconds,
            "backbone_images": record.backbone_images,
            "peak_memory_mb": peak_memory_mb(trainer.method.device),
        },
    }
