"""What is pinned of a method: its defaults, its toy runs, and what it would choose for a long run."""

import sys

from lnlbench.core.config.words import parse_words
from lnlbench.core.contracts.revisions import revision_of
from lnlbench.core.engine import state
from lnlbench.testing import toy_variant, toy_votes
from tests.pinned.engine import engine_revision
from tests.pinned.measures import defaults_of, float64_trainer, prefixed, toy_run
from tests.pinned.pin import Pin

FEW_CLASSES = toy_variant((24, 16, 8))
MANY_CLASSES = toy_variant([2] * 24 + [1] * 8)
"""Several methods take other defaults above 30 classes."""
TIED_ON_MANY_CLASSES = {"prototypes"}
"""Classes without any label get equal means there, and rounding decides which is predicted."""
FULLER_CLASSES = toy_variant([4] * 32, wrong_rate=0)
TIED_ON_TINY_CLASSES = {"tabasco"}
"""Two samples are equally near their centroid, and rounding decides which is clean."""
EPOCHS, BRIEF_EPOCHS = 8, 3

OTHER_SETTINGS = {
    "cbs": ["use_noise_rate=true expansion=aligned tau_expand=0.3", "tau_expand=0.3"],
    "cores2": ["consistency=true"],
    "csa": ["threshold=0 mixup_alpha=1", "threshold=0 head=mean"],
    "dac": ["remove=abstained validation=noisy"],
    "dividemix": ["confidence_penalty=1 loss_history=2 forward_unlabelled=false"],
    "dmm": ["centroid=mean mixture=beta refine=false"],
    "elr-plus": ["plus=false"],
    "gce": ["truncated=true k=0.3"],
    "geo-reg": ["form=w"],
    "har": ["reweight_after=0.5"],
    "inlc": [
        "reading=literal",
        "score=loss strong_view=false focal_gamma=2 order=ood-first debias=false tau_clean=0.3",
    ],
    "jal": ["gamma=0.5 l1=0.001"],
    "logit-adjust": ["form=post-hoc"],
    "mdividemix": ["frozen_statistics=true encoder_lr=0.1 head_lr=2 confidence=0.4"],
    "nal": ["beta=0.1"],
    "pnp": ["weighting=hard alpha=0.1"],
    "sop": ["plus=true"],
    "promix": ["tau=0.4 confidence_penalty=1"],
    "rolt": ["drw=true"],
    "sfa": ["sample_above=2 draws=2"],
    "tscsi": ["tau_consistency=0.3"],
    "unicon": ["d_u=0.1"],
}
"""These lead into code that the defaults do not reach."""

LONG_RUNS = {
    "ten classes, long": (toy_variant([2] * 10), 600),
    "a hundred classes, long": (toy_variant([2] * 100), 3000),
}


def _numbers(named):
    """The numbers among the values, also those in tuples and dicts."""
    found = {}
    for name, value in named.items():
        if isinstance(value, int | float):
            found[str(name)] = value
        elif isinstance(value, dict | tuple):
            inner = value if isinstance(value, dict) else dict(enumerate(value))
            found |= {f"{name}.{key}": number for key, number in _numbers(inner).items()}
    return found


def constants(kind):
    """Those of the files that define the method. A toy run feels few of them, as they refer to published runs."""
    modules = [sys.modules[base.__module__] for base in kind.__mro__ if base.__module__.startswith("lnlbench_plugins")]
    return _numbers({name: value for module in modules for name, value in vars(module).items() if name.isupper()})


def choices(name, variant, epochs):
    """What `setup` and `stages` work out from the classes and the length of the run. Nothing is trained."""
    with float64_trainer({"method": name, "train.epochs": epochs}, variant) as trainer:
        stages = trainer.method.stages()
        return _numbers(state.attributes(trainer.method)) | {
            "lengths": [stage.length for stage in stages],
            "rates": [stage.train.get("lr", 0) for stage in stages],
            "clipping": [stage.clip_norm or 0 for stage in stages],
        }


def with_settings(words, settings):
    return words | parse_words([f"method.{word}" for word in settings.split()])


def revisions_of(plugin):
    return {f"method={plugin.name}": revision_of(plugin.load())} | engine_revision()


def pin_method(plugin):
    kind, words = plugin.load(), {"method": plugin.name, "train.epochs": EPOCHS, "train.lr": 0.05}
    values = prefixed("few classes", toy_run(words, FEW_CLASSES))
    briefly = words | {"train.epochs": BRIEF_EPOCHS}
    if plugin.name in TIED_ON_TINY_CLASSES:
        values |= prefixed("many fuller classes", toy_run(briefly, FULLER_CLASSES))
    elif plugin.name not in TIED_ON_MANY_CLASSES:
        values |= prefixed("many classes", toy_run(briefly, MANY_CLASSES))
    for settings in OTHER_SETTINGS.get(plugin.name, []):
        values |= prefixed(settings, toy_run(with_settings(words, settings), FEW_CLASSES))
    if kind.needs(kind.Settings()).votes:
        values |= prefixed("several voters", toy_run(briefly, toy_votes(FEW_CLASSES)))
    for title, (variant, epochs) in LONG_RUNS.items():
        values |= prefixed(title, choices(plugin.name, variant, epochs))
    return Pin(revisions_of(plugin), defaults_of(kind.Settings), values | constants(kind))
