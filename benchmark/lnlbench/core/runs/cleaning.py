"""What a run takes from the audit before it trains: `train.cleaning` and `method.noise_rate=auto`."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lnlbench.core.compute.devices import Devices
from lnlbench.core.config.experiment import Experiment
from lnlbench.core.contracts.settings import AUTO
from lnlbench.core.contracts.split import Split, votes_of
from lnlbench.core.data.encoded import Inputs, inputs_for
from lnlbench.core.data.related import with_relatives
from lnlbench.core.data.variant import Variant
from lnlbench.core.inputs.encoder import Report
from lnlbench.core.judging.inspection import Inspection, inspect
from lnlbench.core.judging.scoring import Verdicts, judge

HIGHEST_RATE = 0.99


@dataclass(frozen=True)
class Cleaned:
    inputs: Inputs
    """What the method trains on."""
    found: Inspection | None = None
    """For all training rows, if any may have been set aside or relabelled."""

    @property
    def chosen(self) -> dict[str, float]:
        rate = self.inputs.variant.estimated_noise_rate
        return {} if rate is None else {"noise_rate": rate}

    def table_for(self, original: Split, table: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """The run's table of samples, for all rows as they were given. The audit speaks for those that it changed."""
        if (found := self.found) is None:
            return table
        is_kept = found.applied.is_kept
        is_as_given = table["given_label"] == original.label[is_kept]
        audited: dict[str, Any] = {
            "predicted_label": found.suggested_label,
            "label_quality": found.label_quality,
            "is_label_issue": found.is_label_issue | found.is_junk,
            "confidence": np.full(len(original), np.nan),
            "ood_score": found.ood_score,
        }
        whole = {name: values.astype(table[name].dtype) for name, values in audited.items()}
        for name, values in whole.items():
            values[np.flatnonzero(is_kept)[is_as_given]] = table[name][is_as_given]
        given = {
            "index": np.arange(len(original)),
            "source_index": original.source_index,
            "given_label": original.label,
        }
        return given | whole | {"is_set_aside": ~is_kept} | ({} if original.path is None else {"path": original.path})


def estimates_rate(experiment: Experiment) -> bool:
    return getattr(experiment.method.settings, "noise_rate", None) == AUTO


def clean(
    experiment: Experiment,
    variant: Variant,
    inputs: Inputs,
    report: Report = lambda *_: None,
    found: Inspection | None = None,
) -> Cleaned:
    """Only the training set changes, so no score rests on a label that the audit wrote. `found` is that set's audit."""
    if experiment.train.cleaning != "none":
        variant, inputs = variant.with_offer_taken(), replace(inputs, variant=inputs.variant.with_offer_taken())
    cleaning, train = experiment.train.cleaning, inputs.variant.train
    is_own = train.picture is not None
    if cleaning == "none" and not estimates_rate(experiment):
        if is_own and inputs.encoder:
            train = replace(train, group=with_relatives(replace(train, picture=None)).group)  # those that features show
        return Cleaned(replace(inputs, variant=replace(inputs.variant, train=train)))
    encoded = inputs if experiment.encoder else _by_default_encoder(experiment, variant, report)
    features = np.asarray(encoded.variant.train.images)
    with Devices(experiment.train.model_copy(update={"precision": "fp32"})).default_dtype():
        found = found or inspect(features, variant.train)
        grouped = replace(inputs.variant, train=found.with_groups(train) if is_own else train)
        cleaned = with_verdicts(experiment, grouped, found, features)
    return Cleaned(replace(inputs, variant=cleaned), None if cleaning == "none" else found)


def with_verdicts(experiment: Experiment, variant: Variant, verdicts: Verdicts, features: np.ndarray) -> Variant:
    """As far as the experiment asks for them. They and the `features` are those of the training rows."""
    cleaning, train, applied = experiment.train.cleaning, variant.train, verdicts.applied
    if cleaning == "relabel":
        train = train.corrected(applied.label)
    if cleaning != "none":
        train = train.take(applied.is_kept)
    if not estimates_rate(experiment):
        return replace(variant, train=train)
    remaining = judged(features[applied.is_kept], train) if cleaning == "relabel" else verdicts
    return replace(variant, train=train, estimated_noise_rate=min(remaining.noise_rate, HIGHEST_RATE))


def judged(features: np.ndarray, split: Split) -> Verdicts:
    """Its labels, each by the rows that are not its relatives."""
    group = None if split.group is None else pd.factorize(split.group)[0]
    return judge(features, split.label, group=group, votes=votes_of(split), checks=split.checks())


def _by_default_encoder(experiment: Experiment, variant: Variant, report: Report) -> Inputs:
    train = experiment.train.model_copy(update={"image_size": None, "precision": "auto"})
    with Devices(train).default_dtype():
        only_training = replace(variant, validation=None, tests={})
        encoder = experiment.recipe.kind.default_encoder
        return inputs_for(replace(experiment, encoder=encoder, train=train), only_training, report)
