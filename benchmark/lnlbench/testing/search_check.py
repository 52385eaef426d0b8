"""Whether each setting that `lnlbench tune` searches changes what the method learns."""

from collections.abc import Callable
from contextlib import suppress
from zlib import crc32

from lnlbench.bench.tuning.idle import ends_of, idle_keys
from lnlbench.bench.tuning.space import checked, declared_space
from lnlbench.core.config.experiment import Experiment
from lnlbench.core.config.words import Words
from lnlbench.core.data.variant import Variant
from lnlbench.core.engine import state
from lnlbench.core.errors import Diverged
from lnlbench.testing.checklist import Fault
from lnlbench.testing.toy import VECTOR_WORDS, toy_variant, toy_vectors
from lnlbench.testing.trial import Trial, new_trainer, usual_variant

LONGER = {"train.epochs": 20}
HARDER = (60, 40, 24, 16, 8), 0.4
"""Class sizes and a rate of wrong labels. A threshold or a late phase may never come into play in the short run."""


def searches_only_what_counts(trial: Trial) -> None:
    """Make the method use the setting, or take it out of `search`; `"train.lr": None` does that for the rate. If it
    counts only beside certain other settings or on one track, name it in `idle_settings` for the other cases."""
    tracks: dict[str, tuple[Words, Callable[[Variant], Variant]]] = {"images": ({}, lambda images: images)}
    if not trial.experiment.needs.pixels:
        tracks["vectors"] = VECTOR_WORDS, toy_vectors
    findings = []
    easy, hard = usual_variant(trial.experiment), usual_variant(trial.experiment, toy_variant(*HARDER))
    for name, (words, inputs) in tracks.items():
        dead = _dead(trial, words, inputs(easy), None)
        if dead := dead and _dead(trial, words | LONGER, inputs(hard), dead):
            findings.append(f"On {name}, nothing that is learnt depends on {' or '.join(dead)}.")
    if findings:
        raise Fault(" ".join(findings))


def _dead(trial: Trial, words: Words, variant: Variant, suspects: list[str] | None) -> list[str]:
    default = trial.experiment_with(words)
    space = checked(declared_space(default), trial.words | words)
    courses: dict[str, list[int]] = {}

    def course(values: Words) -> list[int]:
        experiment = trial.experiment_with(words | values)
        if experiment.id not in courses:
            courses[experiment.id] = _course(experiment, variant)
        return courses[experiment.id]

    def changes(key: str, beside: Words) -> bool:
        return any(course(beside | {key: value}) != course(beside) for value in ends_of(space[key]))

    def is_dead(key: str) -> bool:
        others = [{other: value} for other in space if other != key for value in ends_of(space[other])]
        contexts = [beside for beside in ({}, *others) if key not in idle_keys(default, beside)]
        return bool(contexts) and not any(changes(key, beside) for beside in contexts)

    return [key for key in suspects or space if is_dead(key)]


def _course(experiment: Experiment, variant: Variant) -> list[int]:
    """Checksums of the weights after every epoch, since a stage may end with an earlier one's, and of the verdicts."""
    sums: list[int] = []
    with suppress(Diverged), new_trainer(experiment, variant) as trainer:  # diverging is an effect too
        for _ in trainer.epochs():
            sums += [crc32(weight.cpu().numpy().tobytes()) for weight in state.weights(trainer.method).values()]
        sums += [crc32(column.tobytes()) for column in trainer.examiner.sample_table().values()]
    return sums
