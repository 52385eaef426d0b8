"""What a run prints at its start and at its end."""

from pathlib import Path
from typing import Any

from lnlbench.cli.console import console
from lnlbench.core.config.experiment import Experiment
from lnlbench.core.config.words import as_word
from lnlbench.core.display.numbers import counted, duration, span
from lnlbench.core.results.metrics import ACCURACY, Metric
from lnlbench.core.results.uncertainty import headline, interval
from lnlbench.core.runs.execute import Outcome


def _lines(entries: dict[str, str]) -> str:
    return "\n".join(f"{name:<10}{text}" for name, text in entries.items() if text)


def _figures(metrics: dict[str, Any], names: str, digits: int = 2) -> str:
    return "  ".join(f"{name} {metrics[name]:.{digits}f}" for name in names.split() if metrics.get(name) is not None)


def _test_warning(data: dict[str, Any]) -> str:
    if not data["test_size"]:
        return "none, so no accuracy is measured"
    if data["test_is_noisy"]:
        return f"{data['test_size']:,} samples whose labels are noisy too: accuracy is agreement with those labels"
    return ""


def describe_start(experiment: Experiment, header: dict[str, Any], folder: Path) -> str:
    data, train, machine = header["dataset"], experiment.train, header["environment"]
    settings = [as_word(name if "." in name else f"method.{name}", v) for name, v in header["variant"].items()]
    privileges = [f"(privileged: {', '.join(header['privileged'])})"] if header["privileged"] else []
    shown = {"epochs", "batch_size", "lr", "schedule", *train.changed()}
    words = [as_word(f"train.{name}", value) for name, value in train if name in shown]
    words += [as_word(f"backbone.{name}", value) for name, value in experiment.backbone.changed().items()]
    network = f"encoder={experiment.encoder}" if experiment.encoder else f"backbone={experiment.backbone_name}"
    return _lines(
        {
            "method": " ".join([experiment.method.name, *settings, f"seed={experiment.seed}", *privileges]),
            "data": f"{data['name']}: {data['recipe']}",
            "": f"{data['train_size']:,} samples  {_figures(data, 'id_noise_rate ood_rate wrong_rate', 3)}",
            "test": _test_warning(data),
            "protocol": f"{experiment.protocol.name}: {network} {' '.join(words)}",
            "caveat": experiment.protocol.kind.caveat,
            "device": f"{machine['processes']} x {machine['device_name']}, {machine['precision']}",
            "folder": str(folder),
        }
    )


def _score(result: dict[str, Any], metric: Metric) -> str:
    if (score := result["metrics"][metric.name]) is None:
        return "not measured"
    return f"{score:.2f}" + (" (on noisy test labels)" if result["dataset"].get("test_is_noisy") else "")


def _test_set(result: dict[str, Any], metric: Metric) -> str:
    limits, size = interval([result], metric), result["dataset"].get("test_size")
    facts = [f"95% interval {span(limits)} from {counted(size, 'sample')}"] if limits else []
    if metric is not ACCURACY:
        facts.append("its classes are unequal, so the score is the mean of their accuracies")
    return "; ".join(facts)


def print_outcome(outcome: Outcome) -> None:
    metrics, cost = outcome.result["metrics"], outcome.result["cost"]
    if outcome.was_finished:
        console(errors=True).print("This run is finished already. Add --force to repeat it.")
    metric = headline(outcome.result)
    details = "many medium few val_accuracy" if metric is ACCURACY else "accuracy many medium few val_balanced"
    entries = {
        metric.name: f"{_score(outcome.result, metric)}  {_figures(metrics, details)}".strip(),
        "test": _test_set(outcome.result, metric),
        "noise": f"{_figures(metrics, 'memorization')}  {_figures(metrics, 'noise_auroc ood_auroc', 3)}".strip(),
        "cost": f"{duration(cost['seconds'])}, {cost['epochs']} epochs, {cost['images_per_second']:,.0f} images/s",
        "folder": str(outcome.folder),
    }
    console().print(_lines(entries))
