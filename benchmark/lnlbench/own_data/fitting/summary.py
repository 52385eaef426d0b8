"""What `fit` found, in plain lines."""

from collections.abc import Iterator
from typing import Any

from lnlbench.core.display.numbers import counted, duration, span

Line = tuple[str, str]


def summary(report: dict[str, Any]) -> str:
    winner, test = report["winner"], report["test"]
    gone = ", ".join(f"{count:,} {reason}" for reason, count in report["set_aside"].items() if count)
    changed = f"; it changed {counted(report['relabelled'], 'label')}" if report["relabelled"] else ""
    left_out = f"{report['left_out']:,} of the files and rows, before the audit"
    lines = [
        *[("left out", left_out)] * bool(report["left_out"]),
        ("set aside", f"{sum(report['set_aside'].values()):,} of {report['samples']:,}" + (gone and f": {gone}")),
        ("winner", f"{winner['name']}, of {counted(len(report['candidates']), 'candidate')}{changed}"),
        *(("not tried", f"{name}: {reason}") for name, reason in report["untried"].items()),
        *(_accuracy(report) if winner.get("true_accuracy") else _agreement(report)),
    ]
    if (groups := report["held_out_groups"]) < report["held_out"]:
        lines.append(("relatives", f"The samples form {groups:,} groups. Each was held out whole, and counts as one."))
    if test:
        lines.append(
            ("test", f"{test['metric']} {_figure(test)}" + ", on labels that are noisy too" * test["is_noisy"])
        )
    return "\n".join(f"{name:<11}{text}" for name, text in [*lines, ("time", duration(report["seconds"]))])


def _accuracy(report: dict[str, Any]) -> Iterator[Line]:
    winner, checks = report["winner"], counted(report["spot_checks"], "label")
    yield "accuracy", f"{_figure(winner['true_accuracy'])}, with a 95% interval, on {checks} checked at random."
    yield "", "Each was predicted by a model that had not learnt from it. More checks narrow the interval."
    agreement = f"The model agrees with {winner['accuracy']['value']:.1f}% of your labels."
    yield "labels", f"About {report['noise_rate']:.1%} look wrong. {agreement}"


def _agreement(report: dict[str, Any]) -> Iterator[Line]:
    plain, balanced = (_figure(report["winner"][name]) for name in ("accuracy", "balanced"))
    yield "score", f"agreement with your labels {plain}, and balanced over the classes {balanced}"
    yield "", f"The 95% intervals are from {report['held_out']:,} held-out labels. This is not the model's accuracy."
    if (ceiling := report["ceiling"])["accuracy"] < 99.5:
        yield "", f"About {report['noise_rate']:.1%} of the labels look wrong. If so,"
        yield "", "a faultless model would score about {accuracy:.0f}%, and balanced {balanced:.0f}%.".format(**ceiling)
    if sign := report.get("sign_of_picking"):
        yield "", f"The checked labels are no fair sample, since they do not look drawn by lot: {sign}."
    elif report.get("checked"):
        yield "", "No held-out label was checked at random, and suspects are no fair sample."
    yield "", "To get the accuracy, do the spot check in `lnlbench audit`'s gallery, and run the command that it shows."


def _figure(figure: dict[str, Any]) -> str:
    return f"{figure['value']:.1f}% ({span(figure['interval'])})"
