"""What is pinned of the probe track: the engine's toy run on feature vectors, and each method's."""

from lnlbench.testing.toy import VECTOR_WORDS, toy_vectors
from tests.pinned.engine import Plain, engine_revision
from tests.pinned.measures import checksum, float64_trainer, prefixed, toy_run
from tests.pinned.methods import FEW_CLASSES, revisions_of, with_settings
from tests.pinned.pin import Pin

VECTORS = toy_vectors(FEW_CLASSES)
TRAINING = {
    "epochs": 5,
    "optimizer": "sgd",
    "lr": 0.05,
    "weight_decay": 5e-4,
    "weak_dropout": 0.1,
    "strong_dropout": 0.4,
}
"""Stated here, so that a change of the protocol is laid to the protocol's own pin and not to every method's."""
WORDS = VECTOR_WORDS | {f"train.{name}": value for name, value in TRAINING.items()}
OTHER_SETTINGS = {"cores2": ["consistency=true"], "posterior": ["prototypes=0.5"], "sop": ["plus=true"]}
"""These lead into code that works otherwise on vectors."""


def pin_engine_on_vectors():
    with float64_trainer(WORDS | {"method": Plain}, VECTORS) as trainer:
        batch = next(iter(trainer.method.data.shuffled()))
        views = [checksum(view) for view in (batch.plain, batch.weak, batch.strong, batch.weak_made_strong)]
    return Pin(engine_revision(), values=toy_run(WORDS | {"method": Plain}, VECTORS) | {"views": views})


def runs_on_vectors(plugin):
    kind = plugin.load()
    return not kind.needs(kind.Settings()).pixels


def pin_method_on_vectors(plugin):
    words = WORDS | {"method": plugin.name}
    values = toy_run(words, VECTORS)
    for settings in OTHER_SETTINGS.get(plugin.name, []):
        values |= prefixed(settings, toy_run(with_settings(words, settings), VECTORS))
    return Pin(revisions_of(plugin), values=values)
