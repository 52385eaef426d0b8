"""Precedence: defaults < preset < protocol < config file < words."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from lnlbench.core.backbones import mlp
from lnlbench.core.backbones.catalogue import has_weights
from lnlbench.core.config.backbone import choose_backbone
from lnlbench.core.config.choose import choose, choose_optional, pick_from
from lnlbench.core.config.corrections import CorrectionsSettings
from lnlbench.core.config.experiment import (
    CheckedSettings,
    Experiment,
    Recipe,
    Seeds,
    SubsetSettings,
    ValidationSettings,
    VotesSettings,
)
from lnlbench.core.config.file import read_config
from lnlbench.core.config.track import check_track, encoder_of
from lnlbench.core.config.tuning import TuningSettings
from lnlbench.core.config.validation import build_settings
from lnlbench.core.config.words import Words, check_keys, fields_of, flatten, is_none, merge, picks_same
from lnlbench.core.contracts.protocol import BackboneSettings, TrainSettings
from lnlbench.core.contracts.renaming import with_present_settings
from lnlbench.core.contracts.source import DatasetSource
from lnlbench.core.errors import UsageError
from lnlbench.core.inputs.kind import Kind
from lnlbench.core.inputs.kinds import kind_held_by
from lnlbench_registry import is_file_reference, normalize


def resolve(words: Mapping[str, Any]) -> Experiment:
    """Checks every word, and touches neither data nor network. Values may be text or of their settings' types.

    A plugin is picked by its name, by `file.py:Class` or by its class.
    """
    words = _with_present_settings(_layered(flatten(words)), flatten(words))
    method, recipe, protocol = choose("method", words), _recipe(words), choose("protocol", words)
    train = build_settings(TrainSettings, "train", "train", fields_of(words, "train"))
    seeds = _seeds(words)
    name, backbone = choose_backbone(words)
    if backbone.frozen and (reason := method.kind.needs(method.settings).learning_backbone):
        raise UsageError(f"method={method.name} cannot work on a frozen backbone: {reason}. Use protocol=finetune.")
    experiment = Experiment(
        method, recipe, protocol, name, backbone, train, seeds.seed, seeds.data_seed, encoder_of(words, recipe)
    )
    check_track(experiment)
    if not experiment.takes_offer:  # it is then the very run that it would be without the word
        experiment = replace(experiment, recipe=replace(recipe, checked=CheckedSettings()))
    return _with_tuning(experiment, fields_of(words, "tuning"))


def _with_present_settings(layered: Words, typed: Words) -> Words:
    """A saved config may have a method's former settings. One that is typed is refused, not dropped in silence."""
    saved = {key: value for key, value in layered.items() if key not in typed}
    own = {key: value for key, value in layered.items() if key in typed}
    return with_present_settings(saved, pick_from("method", layered)[1].renamed) | own


def _with_tuning(experiment: Experiment, fields: Words) -> Experiment:
    """Words that alter the config of a tuned run give an ordinary run, which must not join the tuned row."""
    if not fields:
        return experiment
    tuning = build_settings(TuningSettings, "tuning", "a tuned run", fields)
    tuned = replace(experiment, tuning=tuning)
    return tuned if tuning.chosen == tuned.choice_id else experiment


def resolve_recipe(words: Mapping[str, Any]) -> Recipe:
    return _recipe(_layered(flatten(words)))


def resolve_data(words: Mapping[str, Any]) -> tuple[Recipe, int]:
    """The recipe, and the seed that corrupts it."""
    words = _layered(flatten(words))
    seeds = _seeds(words)
    return _recipe(words), seeds.seed if seeds.data_seed is None else seeds.data_seed


def _seeds(words: Words) -> Seeds:
    return build_settings(Seeds, "", "a run", {key: words[key] for key in Seeds.model_fields if key in words})


def _recipe(words: Words) -> Recipe:
    return Recipe(
        choose("dataset", words),
        choose_optional("imbalance", words),
        choose_optional("ood", words),
        choose_optional("noise", words),
        build_settings(ValidationSettings, "validation", "validation", fields_of(words, "validation")),
        build_settings(SubsetSettings, "subset", "subset", fields_of(words, "subset")),
        build_settings(VotesSettings, "votes", "votes", fields_of(words, "votes")),
        build_settings(CorrectionsSettings, "corrections", "corrections", fields_of(words, "corrections")),
        build_settings(CheckedSettings, "checked", "checked", fields_of(words, "checked")),
        build_settings(TrainSettings, "train", "train", {"device": words.get("train.device", "auto")}).device,
    )


def _layered(words: Words) -> Words:
    from_file = read_config(Path(words.pop("config"))) if "config" in words else {}
    check_keys(from_file | words, [f"train.{field}" for field in TrainSettings.model_fields])
    if "protocol" in words and not is_none(from_file.get("protocol")):
        from_file = _without_its_protocol(from_file, words["protocol"])
    given = merge(from_file, words)
    if is_none(given.get("dataset")) and "method" in given:
        pick_from("method", given)
    _, source = pick_from("dataset", given)
    stated = {field: value for field, value in fields_of(given, "dataset").items() if not is_none(value)}
    implied = source.implied_settings(stated)
    kind = kind_held_by(source, stated | implied)
    default = {"protocol": _default_protocol(source, kind, given)}
    _, protocol = pick_from("protocol", default | given)
    merged = merge({**default, **source.preset}, protocol.words, kind.words_for(source), from_file, words)
    merged |= flatten({"dataset": implied})
    return _kept_for_any_backbone(protocol.words, str(merged.get("backbone"))) | merged


def _default_protocol(source: type[DatasetSource], kind: Kind, given: Words) -> str:
    """Whoever names a backbone or an encoder wants a protocol that has one."""
    if not is_none(given.get("encoder")):
        return "probe"
    names_backbone = any(key.startswith("backbone") for key in given) and given.get("backbone") != mlp.NAME
    can_fine_tune = source.protocol == "probe" and kind.has_pixels
    return "finetune" if names_backbone and can_fine_tune else source.protocol


def _kept_for_any_backbone(protocol: Mapping[str, Any], backbone: str) -> Words:
    """Naming another backbone must not turn fine-tuning into training from scratch, unless it has no weights."""
    kept = {key: value for key, value in protocol.items() if key.startswith("backbone.")}
    if is_file_reference(backbone):
        return {key: value for key, value in kept.items() if key != "backbone.pretrained"}
    return kept if kept and (kept.get("backbone.frozen") or has_weights(backbone)) else {}


def _without_its_protocol(from_file: Words, wanted: Any) -> Words:
    """A run's own config spells its protocol out in full, which must not mask another that the words ask for."""
    if picks_same("protocol", wanted, from_file):
        return from_file
    inherited = pick_from("protocol", from_file)[1].words
    implied = {"backbone": normalize(str(inherited.get("backbone")))}
    stated = {"backbone": normalize(str(from_file.get("backbone")))}
    for values, source in ((implied, inherited), (stated, from_file)):
        values["encoder"] = "" if is_none(source.get("encoder")) else normalize(str(source["encoder"]))
    for key, kind in (("train", TrainSettings), ("backbone", BackboneSettings)):
        for values, source in ((implied, inherited), (stated, from_file)):
            values |= {f"{key}.{name}": v for name, v in build_settings(kind, key, key, fields_of(source, key))}
    return {key: value for key, value in from_file.items() if key not in implied or implied[key] != stated[key]}
