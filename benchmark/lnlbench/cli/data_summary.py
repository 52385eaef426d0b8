"""What `lnlbench data` prints."""

from collections.abc import Iterable, Sequence

import numpy as np
from rich import box
from rich.table import Column, Table

from lnlbench.cli.console import console
from lnlbench.core.data.statistics import (
    describe_checks,
    describe_votes,
    label_counts,
    open_set_counts,
    transition_shares,
    transitions,
    unrecoverable_classes,
    wrong_counts,
)
from lnlbench.core.data.variant import Variant
from lnlbench.core.inputs.kinds import kind_of
from lnlbench.core.inputs.left_out import listed

MOST_CLASSES_LISTED = 100
MOST_CLASSES_IN_MATRIX = 15
TRANSITIONS_LISTED = 15
MOST_LEFT_OUT_LISTED = 20
MOST_ANNOTATORS_LISTED = 20


def print_overview(variant: Variant, seed: int) -> None:
    data = variant.describe()
    sizes = ", ".join(f"{len(split):,} {name}" for name, split in variant.splits.items())
    rates = (f"{name} {data[name]:.4f}" for name in ("id_noise_rate", "ood_rate", "wrong_rate"))
    left_out = listed(variant.skipped, MOST_LEFT_OUT_LISTED)
    kind = kind_of(variant.train)
    size, read_as = kind.describe(variant.train)
    entries = {
        "data": f"{variant.name}: {variant.recipe} seed={seed}",
        kind.name: f"{sizes}; {variant.train.num_classes:,} classes; {size}",
        "read as": read_as,
        "votes": _votes_in_words(variant),
        "checked": _checks_in_words(variant),
        "rates": "not known, since there are no true labels" if variant.wrong_rate is None else "  ".join(rates),
        "test": "held out of the training data, so its labels are noisy too" if variant.test_is_noisy else "",
        "fingerprint": variant.fingerprint,
        "left out": variant.skipped and f"{len(variant.skipped):,} of the files and rows:\n{left_out}",
    }
    console().print("\n".join(f"{name:<13}{text}" for name, text in entries.items() if text))


def print_labels(variant: Variant, seed: int) -> None:
    print_overview(variant, seed)
    _print_classes(variant)
    _print_annotators(variant)
    train, names = variant.train, variant.train.class_names
    if len(names) <= MOST_CLASSES_IN_MATRIX and (shares := transition_shares(train)) is not None:
        rows = (
            [f"{index} {name}", *(f"{100 * share:.0f}" if share else "." for share in shares[index])]
            for index, name in enumerate(names)
        )
        print_table("Percent of each true class by given label", ["true", *map(str, range(len(names)))], rows)
    elif (found := transitions(train)) is not None:
        _print_commonest(found, names)
    if lost := unrecoverable_classes(train):
        title = "Unrecoverable classes, whose samples carry another label at least as often as their own"
        console().print(f"\n{title}", style="bold")
        console().print(listed([f"{names[own]} -> {names[other]}" for own, other in lost.items()], MOST_CLASSES_LISTED))


def _checks_in_words(variant: Variant) -> str:
    return "; ".join(
        f"{checks['count']:,} in {name}: {checks['random']:,} at random, {checks['changed']:,} known to have changed"
        for name, split in variant.splits.items()
        if (checks := describe_checks(split))
    )


def _votes_in_words(variant: Variant) -> str:
    if not (votes := describe_votes(train := variant.train)):
        return ""
    named = sum(bool(name and count) for name, count in zip(votes["annotators"], votes["votes"], strict=True))
    return (
        f"{votes['count']:,} in training, {votes['count'] / len(train):.1f} a sample, from {named or 'nameless'} "
        f"annotator{'s' * (named != 1)}; they disagree on {votes['disputed_samples']:,} samples"
    )


def _print_annotators(variant: Variant) -> None:
    if not (votes := describe_votes(variant.train)) or not any(names := votes["annotators"]):
        return
    counts, shares = votes["votes"], {"% like the label": votes["like_the_label"], "% right": votes["right"]}
    shares = {heading: column for heading, column in shares.items() if column}
    busiest = sorted(np.flatnonzero(counts), key=lambda voter: -counts[voter])
    rows = (
        [names[v] or "(no name)", f"{counts[v]:,}", *(f"{100 * part[v] / counts[v]:.1f}" for part in shares.values())]
        for v in busiest[:MOST_ANNOTATORS_LISTED]
    )
    title = "Annotators" if len(busiest) <= MOST_ANNOTATORS_LISTED else "The busiest annotators; --json has all"
    print_table(title, ["annotator", "votes", *shares], rows)


def _print_commonest(found: np.ndarray, names: Sequence[str]) -> None:
    class_sizes, wrong = np.bincount(found[:, 0], found[:, 2]), found[found[:, 0] != found[:, 1]]
    rows = [
        [f"{names[true]} -> {names[given]}", f"{count:,}", f"{100 * count / class_sizes[true]:.1f}"]
        for true, given, count in wrong[np.argsort(-wrong[:, 2], kind="stable")[:TRANSITIONS_LISTED]]
    ]
    if rows:
        print_table("Commonest transitions; --json has all", ["true -> given", "images", "% of true"], rows)


def _print_classes(variant: Variant) -> None:
    train, title = variant.train, f"Training {kind_of(variant.train).noun}s by class"
    columns = {"labelled so": label_counts(train)}
    if train.true_label is not None:
        columns = {"before noise": variant.class_counts, **columns, "wrongly": wrong_counts(train)}
        columns["open-set"] = open_set_counts(train)
    shown = np.arange(train.num_classes)
    if train.num_classes > MOST_CLASSES_LISTED:
        by_size = np.argsort(-variant.class_counts, kind="stable")
        shown, title = np.r_[by_size[:10], by_size[-10:]], "The largest and smallest classes; --json has all"
    rows = ([f"{c} {train.class_names[c]}", *(f"{column[c]:,}" for column in columns.values())] for c in shown)
    print_table(title, ["class", *columns], rows)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    figures = (Column(heading, justify="right", no_wrap=True) for heading in header[1:])
    first = Column(header[0], overflow="fold")
    table = Table(first, *figures, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*row)
    out = console()
    out.print(f"\n{title}", style="bold")
    out.print(table)
