"""What every method must do. Each docstring is the advice that follows a failure."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from torch import Tensor

from lnlbench.core.contracts.samples import Samples
from lnlbench.core.contracts.split import Split
from lnlbench.core.data.offer import with_offer
from lnlbench.core.data.variant import Variant
from lnlbench.core.engine import state
from lnlbench.testing import awkward
from lnlbench.testing.checklist import Checklist, Fault, NotApplicable, has_help
from lnlbench.testing.device import second_device
from lnlbench.testing.pair import on_two_processes
from lnlbench.testing.reach import reachable
from lnlbench.testing.search_check import searches_only_what_counts
from lnlbench.testing.toy import VECTOR_WORDS, toy_variant, toy_vectors, toy_votes
from lnlbench.testing.trial import IN_FLOAT64, Trial, difference, learned, new_trainer, usual_variant

METHOD_CHECKS = Checklist()
check = METHOD_CHECKS.add
TWO_STEPS = {"train.batch_size": 24, "train.min_steps": 1}
"""In an epoch. On the simulated device a step is slow whatever its size."""
ON_DEVICE = {"train.device": "auto", "train.precision": "fp32", "train.compile": False} | TWO_STEPS
EPOCHS_TO_LEARN = 6, 24
"""A method that is only slow gets a second, longer run."""
LARGE_STEPS = {"train.batch_size": 128, "train.min_steps": 1, "train.lr": 0.01}
LEAST_BALANCED_ACCURACY = 65
"""Far from both the 50 of a collapse and the 84 that is possible."""

check("help")(has_help)


@check("trains")
def trains(trial: Trial) -> None:
    """Return a finite scalar that has a gradient: reduce with `.mean()`, detach only targets, and clamp what goes into
    a logarithm or a denominator."""
    outcome = trial.reference
    with new_trainer(trial.experiment) as untrained:
        start = state.weights(untrained.method)
        parameters = [name for name in start if name.endswith(("weight", "bias"))]
        if all(np.array_equal(start[name].cpu(), outcome[f"weight '{name}'"]) for name in parameters):
            raise Fault("Training changed no parameter.")


@check("scores", "trains")
def scores_lie_in_range(trial: Trial) -> None:
    """Give `self.judge` a `quality` and an `ood_score` between 0 and 1; `toolkit.mixtures.min_max` rescales any."""
    for name in ("label_quality", "ood_score"):
        scores = trial.reference[f"sample column '{name}'"]
        if scores.min() < -1e-5 or scores.max() > 1 + 1e-5:
            raise Fault(f"The samples' {name} runs from {scores.min():.3g} to {scores.max():.3g}.")


@check("same-seed", "trains")
def is_repeatable(trial: Trial) -> None:
    """Draw from `self.rng` or torch's global generator, not from `numpy.random` or `random`, and seed libraries with
    `self.rng.integers(2**31)`. Keep state in attributes set in `setup`, not in the class or its module."""
    if found := difference(trial.reference, trial.run()):
        raise Fault(f"In a second run with the same seed, {found}.")


@check("resume", "same-seed", "trains")
def resumes_exactly(trial: Trial) -> None:
    """Keep all that outlives an epoch in attributes of the method, or in the parameters and buffers of its modules.
    Create every module in `setup`. Two attributes that name one tensor come back as two tensors."""
    if found := difference(trial.reference, trial.run_resuming()):
        raise Fault(f"In a run stopped and resumed after every epoch, {found}.")


def _is_oracle(trial: Trial) -> bool:
    return trial.experiment.needs.true_labels


def _effect_of(trial: Trial, changed: Variant) -> str | None:
    """One run changes all that is hidden. Only if that has an effect does another tell whether this change has."""
    expected, (*_, scrambled) = learned(trial.reference), trial.scrambled
    return difference(expected, learned(scrambled)) and difference(expected, learned(trial.run(changed)))


@check("hidden-truth", "same-seed", "trains")
def ignores_the_truth(trial: Trial) -> None:
    """Learn from `self.data` alone. An oracle returns `Needs(true_labels=True)` from `needs` and reads
    `self.true_labels`, which marks its row."""
    if _is_oracle(trial):
        raise NotApplicable("The method declares that it uses the true labels.")
    if found := _effect_of(trial, trial.with_other_truth()):
        raise Fault(f"With the hidden true labels scrambled, {found}.")


@check("hidden-test-set", "same-seed", "trains")
def ignores_the_test_set(trial: Trial) -> None:
    """`predict` meets the test images, so it must change nothing: no attribute, and no running statistics as a
    forward pass in mode 'train' does."""
    if found := _effect_of(trial, awkward.with_other_test_set(usual_variant(trial.experiment))):
        raise Fault(f"With another test set, {found}.")


@check("out-of-reach", "trains")
def holds_no_secret(trial: Trial) -> None:
    """Keep no reference to the engine or to data that did not come through `self.data`, `self.validation` or
    `self.true_labels`."""
    # A scrambled truth cannot be learned, so an array that equals it is a leak.
    variant, trainer, _ = trial.scrambled
    test = variant.tests["test"]
    secrets: dict[str, Any] = {"The test images": test.images, "The test labels": test.label}
    if not _is_oracle(trial):
        secrets["The true labels"] = trainer.grants.train.true_label
    handed = [trainer.method.data, trainer.handout.context.granted.get("validation")]
    for item in reachable(trainer.method):
        if isinstance(item, Split | Variant) or (isinstance(item, Samples) and item not in handed):
            raise Fault(f"A {type(item).__name__} that was not handed to the method can be reached from it.")
        for name, secret in secrets.items():
            if (
                isinstance(item, Tensor | np.ndarray)
                and item.shape == secret.shape
                and item.tolist() == secret.tolist()
            ):
                raise Fault(f"{name} can be reached from the method.")


def _survives(name: str, data: Callable[[], Variant], advice: str, words: dict[str, Any] | None = None) -> None:
    def survives(trial: Trial) -> None:
        trial.run(data(), {"train.epochs": min(3, trial.experiment.train.epochs)} | (words or {}))

    survives.__doc__ = advice
    check(name, "trains")(survives)


_survives(
    "two-classes",
    partial(toy_variant, (16, 12)),
    "Take sizes from `self.num_classes`, and limit any top-k or count of components to it.",
)
_survives(
    "class-of-one",
    partial(awkward.with_rare_class, 1),
    "One sample has no deviation, neighbour or mixture: fall back on a figure for all classes.",
)
_survives(
    "empty-class",
    partial(awkward.with_rare_class, 0),
    "Clamp class counts before dividing by them; `self.data.class_shares` is never zero.",
)
_survives(
    "last-batch-of-one",
    partial(toy_variant, (16, 11, 6)),
    "A remainder of one sample joins the batch before it: use `len(batch)`, not the protocol's batch size.",
    {"train.batch_size": 16},
)
_survives(
    "tiny-data",
    partial(toy_variant, (4, 3, 2)),
    "Limit counts of neighbours, anchors and steps to `len(self.data)`, which may be less than one batch.",
)
_survives(
    "one-epoch",
    toy_variant,
    "State lengths as shares of the run (`now.before`, `now.ramp`, `now.fraction`), never dividing by `epochs - 1`, "
    "and give all that `predict` uses a value in `setup`.",
    {"train.epochs": 1},
)
_survives(
    "no-noise",
    partial(toy_variant, awkward.FEW, wrong_rate=0),
    "The noise rate may be 0 and a selection may be empty; `toolkit.losses.masked_mean` is safe with one.",
)
_survives("grey-images", awkward.in_grey, "Take the number of channels from the images: digits have one.")


@check("many-voters", "trains")
def copes_with_idle_voters(trial: Trial) -> None:
    """A voter may have one vote or none among the training rows: clamp counts before dividing by them. Leave out the
    gaps with `self.votes.is_cast`."""
    if trial.experiment.needs.votes:
        trial.run(toy_votes(toy_variant((16, 12)), voters=2000), {"train.epochs": 3})


@check("few-checks", "trains")
def copes_with_few_checks(trial: Trial) -> None:
    """The checked samples may lack a class, and there may be only one. If they are just wanted, there may be none."""
    if wish := trial.experiment.needs.checks:
        variant = toy_variant(awkward.FEW)
        for size in (1,) if wish == "required" else (0, 1):
            trial.run(replace(variant, train=with_offer(variant.train, size, seed=0)), {"train.epochs": 3})


@check("frozen-backbone", "trains")
def works_frozen_or_says_why_not(trial: Trial) -> None:
    """Under `protocol=frozen` only heads learn. If the method cannot work so, return
    `Needs(learning_backbone="the reason")` from `needs`."""
    if not trial.experiment.needs.learning_backbone:
        trial.run(toy_variant(awkward.FEW), {"train.epochs": 3, "backbone.frozen": True})


@check("vectors", "trains")
def works_on_vectors_or_says_why_not(trial: Trial) -> None:
    """Under `protocol=probe` a view is a feature vector, (N, D, 1, 1), and `self.data.is_vectors` is true. If the
    method needs pixels or feature maps, return `Needs(pixels="the reason")` from `needs`."""
    if not trial.experiment.needs.pixels:
        trial.run(toy_vectors(usual_variant(trial.experiment)), VECTOR_WORDS)


def _learns(name: str, class_sizes: tuple[int, int], advice: str) -> None:
    def learns(trial: Trial) -> None:
        if trial.experiment.needs.pixels:
            return
        for epochs in EPOCHS_TO_LEARN:
            words = VECTOR_WORDS | LARGE_STEPS | {"train.epochs": epochs}
            score = trial.run(awkward.overlapping(class_sizes), words)["metric 'balanced'"]
            if score >= LEAST_BALANCED_ACCURACY:
                return
        raise Fault(
            f"On {class_sizes[0]} and {class_sizes[1]} vectors with right labels, the balanced accuracy is "
            f"{score:.0f}%, where chance is 50% and plain training has over 80%."
        )

    learns.__doc__ = advice
    check(name, "vectors", "trains")(learns)


_learns(
    "learns-equal-classes",
    (128, 128),
    "A constant may suit only ten or a hundred classes. A mean over classes is larger with two, and no confidence is "
    "under 0.5: derive weights and thresholds from `self.num_classes`.",
)
_learns(
    "learns-unequal-classes",
    (192, 64),
    "The smaller class has the larger losses even where its labels are right. Select within each class, and let no "
    "term that rewards the network's own predictions outweigh the labels.",
)


@check("second-device", "resume", "vectors", "trains")
def works_on_a_second_device(trial: Trial) -> None:
    """On a GPU this would fail too. Make tensors with `device=self.device`, or from others as `x.new_zeros` does; those
    that `setup` stores are moved for you. Call `.cpu()` before `.numpy()`, and take float64 from
    `toolkit.precision.in_float64` and its result from `brought_back`."""
    with second_device():
        if trial.experiment.needs.pixels:
            trial.run_resuming(words=ON_DEVICE)
        else:  # resuming is cheaper with the smaller network
            trial.run(words=ON_DEVICE)
            trial.run_resuming(toy_vectors(usual_variant(trial.experiment)), ON_DEVICE | VECTOR_WORDS)


@check("float64", "trains")
def runs_in_float64(trial: Trial) -> None:
    """Make tensors in torch's default dtype: `x.to(logits.dtype)` in place of `x.float()`."""
    trial.reference_in_float64  # noqa: B018


@check("two-processes", "float64", "same-seed", "trains")
def agrees_on_two_processes(trial: Trial) -> None:
    """Send images through the Network, never its `backbone`, and pass `whole=True` where hooks watch its layers.
    Decide nothing by the process, the clock or the order of a set of strings, and compute nothing in float32."""
    if not trial.experiment.method.plugin.is_portable:
        raise NotApplicable("Another process cannot import the class: define it at the top level of a module.")
    expected = trial.reference_in_float64
    for outcome in on_two_processes(trial.experiment_with(IN_FLOAT64)):
        if found := difference(expected, outcome, to_rounding=True):
            raise Fault(f"On two processes in float64, {found}.")


check("search", "same-seed", "vectors", "trains")(searches_only_what_counts)
