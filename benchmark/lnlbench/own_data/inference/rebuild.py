"""Rebuilding a trained method from its run's words and its model's file, without the data."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor

from lnlbench.core.compute.executor import LoneExecutor
from lnlbench.core.config.backbone import stored_backbone
from lnlbench.core.config.choose import choose, pick_from
from lnlbench.core.config.experiment import Choice
from lnlbench.core.config.stored import remember_stand_in, stored_method
from lnlbench.core.config.validation import build_settings
from lnlbench.core.config.words import FROM, Words, fields_of
from lnlbench.core.contracts.checks import Checks
from lnlbench.core.contracts.method import Method
from lnlbench.core.contracts.protocol import TrainSettings
from lnlbench.core.contracts.renaming import with_present_settings
from lnlbench.core.contracts.votes import Votes
from lnlbench.core.device import keeping_generators
from lnlbench.core.engine.assembly import Assembly, Blueprint
from lnlbench.core.engine.snapshot import Snapshot
from lnlbench.core.errors import LnlbenchError, UsageError
from lnlbench.core.inputs.intake import Feed
from lnlbench.core.inputs.kinds import stored_intakes
from lnlbench.core.results.migrations.models import upgraded_model
from lnlbench.core.saving.familiarity import Familiarity
from lnlbench.own_data.inference.model import Model


class BlankPixels:
    """Stands for the training samples while `setup` runs. What it makes of them is then replaced by the saved state."""

    device = torch.device("cpu")

    def __init__(self, feed: Feed) -> None:
        self._shape, self._type = (feed.side, feed.side, feed.channels), feed.dtype

    def read(self, batches: Sequence[np.ndarray], indices: Sequence[Tensor]) -> Iterator[Tensor]:
        return (torch.zeros(len(rows), *self._shape, dtype=self._type) for rows in batches)


def rebuild(
    words: Words,
    snapshot: Snapshot,
    method: str | type[Method] | None = None,
    bf16: bool = False,
    backbone: str | None = None,
) -> Model:
    """From a model's file or a checkpoint. Without its encoder, if the run had one."""
    extras = snapshot.extras()
    saved, epoch = (extras["model"], epochs_in(extras)) if "record" in extras else (extras, 0)
    saved = upgraded_model(saved, snapshot.format)
    intakes = stored_intakes(saved, words)
    feed = cast(Feed, intakes[-1])
    labels, names = saved["given_labels"].numpy(), saved["class_names"]
    executor_for = partial(LoneExecutor, bf16=bf16 and feed.gains_from_bf16)
    with keeping_generators(), torch.no_grad():
        assembly = Assembly(_blueprint(words, method, backbone), feed, len(labels), executor_for)
        data = assembly.samples_of(BlankPixels(feed), labels, len(names))
        votes = replace(Votes.of_one_voter(data.labels, len(names)), num_voters=saved.get("num_voters", 1))
        granted: dict[str, Any] = {"validation": data, "true_labels": data.labels, "votes": votes}
        granted |= {"checks": Checks.none_among(data.labels), "noise_rate": saved["noise_rate"] or 0.0}
        assembly.set_up(data, granted)
        assembly.context.now = assembly.plan[min(epoch, len(assembly.plan)) - 1]
        snapshot.restore(assembly.method, words)
    familiarity = Familiarity(**known) if (known := saved.get("familiarity")) else None
    model = Model(assembly.method, assembly.executor, names, intakes[0], feed.front(), familiarity)
    if (seen := saved.get("trained_on")) is not None:
        model.trained_on = seen.view(np.uint64)
    model.traces = saved.get("traces")
    return model.to(torch.get_default_dtype())


def epochs_in(checkpoint: dict[str, Any]) -> int:
    return len(checkpoint["record"]["history"])


def _blueprint(words: Words, method: str | type[Method] | None, backbone: str | None) -> Blueprint:
    name, settings = stored_backbone(words, backbone)
    train = build_settings(TrainSettings, "train", "train", fields_of(words, "train"))
    return Blueprint(_method_of(words, method), name, settings, train, int(words.get("seed", 0)))


def _method_of(stored: Words, given: str | type[Method] | None) -> Choice[Method]:
    words = stored_method(stored) if given is None else stored | {"method": given, f"method.{FROM}": None}
    try:
        _, kind = pick_from("method", words)
    except UsageError as error:
        if given is not None:
            raise
        raise LnlbenchError(
            f"The run's method is not at hand. {error}\nInstall it, or name it with --method FILE.py:CLASS "
            "(in Python, method=CLASS)."
        ) from error
    try:
        choice = choose("method", with_present_settings(words, kind.renamed))
    except UsageError as error:
        raise LnlbenchError(
            f"The run's settings do not fit {kind.__name__}. {error}\n"
            f"If a setting has a new name or is gone, say so in {kind.__name__}.renamed."
        ) from error
    if given is not None:
        remember_stand_in(stored, choice.plugin)
    return choice
