"""The three ways to findings: pretrained features, a method that is trained for it, or a finished run."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet
import torch

from lnlbench.core.config.choose import pick_from
from lnlbench.core.config.experiment import Experiment, Recipe, ValidationSettings
from lnlbench.core.config.file import read_config
from lnlbench.core.config.resolve import resolve, resolve_data
from lnlbench.core.config.validation import build_settings
from lnlbench.core.config.words import Words, as_word, fields_of, is_none
from lnlbench.core.contracts.protocol import TrainSettings
from lnlbench.core.contracts.split import Split
from lnlbench.core.data.variant import Variant, build_variant
from lnlbench.core.errors import LnlbenchError, UsageError
from lnlbench.core.inputs.encoder import Encoder, Report
from lnlbench.core.inputs.kinds import kind_of
from lnlbench.core.judging.inspection import Inspection, inspect
from lnlbench.core.results.folder import RunFolder, read_report
from lnlbench.core.results.migrations.splits import as_it_was_split, was_split_without_groups
from lnlbench.own_data.findings.findings import Findings, audited_splits
from lnlbench.own_data.inference.load import finished_run, restore_model

ABOUT_TRAINING = ("method", "protocol", "backbone", "train", "validation")
ABOUT_ENCODING = ("encoder", "backbone", "train.image_size", "train.precision", "train.device", "train.workers")
ENCODING_OF_A_RUN = ("encoder", "train.image_size", "train.precision")
RUN_COLUMNS = {
    "suggested_label": "predicted_label",
    "label_quality": "label_quality",
    "is_label_issue": "is_label_issue",
    "ood_score": "ood_score",
}


def by_features(words: Words, report: Report) -> Findings:
    recipe, seed = resolve_data(words)
    encoder = _encoder_named(words, recipe)
    variant = build_variant(recipe, seed, hold_out_test=False).with_offer_taken()
    if len(np.unique(variant.train.label)) < 2:
        raise LnlbenchError(f"All training samples of {variant.name} have one label. An audit needs two or more.")
    variant.check_readable()
    judged_by = f"the features of {encoder.name}" if encoder else "their own features"
    encoding = {"encoder" if key == "backbone" else key: words[key] for key in ABOUT_ENCODING if key in words}
    return Findings(recipe, variant, _inspected(variant, encoder, report), judged_by, encoding)


def _encoder_named(words: Words, recipe: Recipe) -> Encoder | None:
    """None for embeddings. An audit trains nothing, so `backbone=` can only mean the encoder too."""
    default = recipe.kind.words_for(recipe.dataset.kind).get("encoder", recipe.kind.default_encoder)
    for key, value in words.items():
        if key in ABOUT_ENCODING and not default:
            raise UsageError(f"{as_word(key, value)} applies to images, and these are embeddings. Leave it out.")
        if key == "train.image_size" and not recipe.kind.has_pixels:
            raise UsageError(f"{as_word(key, value)} has no effect on {recipe.kind.name}. Leave it out.")
        if key.partition(".")[0] in ABOUT_TRAINING and key not in ABOUT_ENCODING:
            raise UsageError(f"{as_word(key, value)} applies to training: add method=NAME, or leave it out.")
    if not default:
        return None
    if "backbone" in words and "encoder" in words:
        raise UsageError("In an audit without method=, backbone= names the encoder too. Give only encoder=.")
    key = "backbone" if "backbone" in words else "encoder"
    name = recipe.kind.encoder_name(str(words.get(key, default)), key)
    train = build_settings(TrainSettings, "train", "train", fields_of(words, "train"))
    return recipe.kind.encoder(name, train, recipe.dataset.kind)


def _inspected(variant: Variant, encoder: Encoder | None, report: Report) -> Inspection:
    splits = audited_splits(variant).values()
    if not encoder and kind_of(variant.train).default_encoder:
        return inspect(None, *splits)
    if encoder:
        encoder.fit(variant.train.images)
    parts = (encoder.vectors(split.images, report) if encoder else split.images for split in splits)
    return inspect(np.concatenate([np.asarray(part) for part in parts]), *splits)


def experiment_for(words: Words) -> Experiment:
    """Unless the words say otherwise no image is held out for testing, so that all are judged."""
    can_keep_all = "dataset" in words and "test_size" in pick_from("dataset", words)[1].Settings.model_fields
    return resolve({"dataset.test_size": 0} | words if can_keep_all else words)


def run_to_audit(path: Path, words: Words) -> RunFolder:
    """`words` may only say where its data lies now."""
    folder = finished_run(path)
    for key, value in words.items():
        if key.partition(".")[0] not in ("dataset", "ood", "noise", "corrections") or "." not in key:
            raise UsageError(
                f"{as_word(key, value)}: a finished run takes only its data's new place, as dataset.path=."
            )
    return folder


def by_run(folder: RunFolder, recipe: Recipe, seed: int, report: Report) -> Findings:
    """The run judges the labels that it was trained on. The rest comes from its features, if it has any."""
    result = read_report(folder.result)
    try:
        table = pyarrow.parquet.read_table(folder.samples)
    except (OSError, ValueError) as error:
        raise LnlbenchError(f"{folder.samples} is missing or damaged. Repeat the run with --force.") from error
    if not (variant := _data_of(result, table, recipe, seed)):
        raise LnlbenchError(f"The data is no longer that of {folder.path}. Audit it afresh, with method= or without.")
    verdicts = {field: table[name].to_numpy().copy() for field, name in RUN_COLUMNS.items()}
    suggested, is_issue = verdicts["suggested_label"], verdicts["is_label_issue"]
    # A network that has memorised a wrong label predicts it.
    if (memorised := is_issue & (suggested == variant.train.label)).any():
        suggested[memorised] = _best_rivals(folder.path, variant.train.take(memorised))
    encoding = _encoding_of_run(read_config(folder.config))
    found = _inspected(variant, _encoder_of_run(encoding, recipe), report)
    columns: dict[str, Any] = {
        field: np.concatenate([values, getattr(found, field)[len(values) :]]) for field, values in verdicts.items()
    }
    found = replace(found, noise_rate=float(is_issue.mean()), **columns)
    return Findings(recipe, variant, found, f"method={result['config']['method']['name']}", encoding)


def _encoding_of_run(config: Words) -> Words:
    stated = {key: config[key] for key in ENCODING_OF_A_RUN if not is_none(config.get(key))}
    return stated if "encoder" in stated else {}


def _encoder_of_run(encoding: Words, recipe: Recipe) -> Encoder | None:
    if not encoding:
        return None
    train = build_settings(TrainSettings, "train", "train", fields_of(encoding, "train"))
    return recipe.kind.encoder(str(encoding["encoder"]), train, recipe.dataset.kind)


def _data_of(result: dict[str, Any], samples: pyarrow.Table, recipe: Recipe, seed: int) -> Variant | None:
    if (variant := build_variant(recipe, seed)).fingerprint == result["dataset"]["fingerprint"]:
        return variant.with_offer_taken()
    if not was_split_without_groups(result):
        return None
    whole = build_variant(replace(recipe, validation=ValidationSettings()), seed, hold_out_test=False)
    return as_it_was_split(whole, samples.to_pydict())


@torch.no_grad()
def _best_rivals(run: Path, split: Split) -> np.ndarray:
    model = restore_model(run)
    logits = torch.cat([model(batch) for batch in model.intake.plain(split.images)])
    return logits.scatter(1, torch.tensor(split.label)[:, None], -torch.inf).argmax(1).numpy()
