"""The words that suit one track only."""

from lnlbench.core.backbones import mlp
from lnlbench.core.config.experiment import Experiment, Recipe
from lnlbench.core.config.words import Words, as_word, is_none
from lnlbench.core.contracts.tracks import PROBE
from lnlbench.core.errors import UsageError

WITHOUT_EFFECT_ON_VECTORS = {"flip": False, "crop_padding": 0, "crop_share": 1, "strong_policy": "cifar10"}
WITHOUT_EFFECT_ON_PIXELS = ("weak_dropout", "strong_dropout")


def encoder_of(words: Words, recipe: Recipe) -> str | None:
    if is_none(name := words.get("encoder")):
        return None
    return recipe.kind.encoder_name(str(name), "encoder")


def check_track(experiment: Experiment) -> None:
    """Refuses whatever would have no effect on the experiment's track, or cannot work there."""
    train = experiment.train
    if train.strong_policy != "randaugment" and (strays := [key for key in train.changed() if "randaugment" in key]):
        raise UsageError(f"train.{strays[0]} has nothing to apply to: add train.strong_policy=randaugment.")
    _check_backbone(experiment)
    if experiment.track == PROBE:
        _check_probe(experiment)
    else:
        _check_pixels(experiment)


def _check_backbone(experiment: Experiment) -> None:
    """It must take what the method is handed."""
    backbone, dataset, kind = f"backbone={experiment.backbone_name}", experiment.recipe.dataset, experiment.recipe.kind
    if experiment.backbone_name == mlp.NAME:
        if kind.default_encoder and not experiment.encoder:
            raise UsageError(f"{backbone} takes feature vectors, not {kind.name}. Add protocol=probe.")
    elif not kind.has_pixels:
        raise UsageError(f"dataset={dataset.name} holds {kind.name}, and {backbone} takes images. Use protocol=probe.")
    elif experiment.encoder:
        raise UsageError(
            f"encoder={experiment.encoder} makes feature vectors, and {backbone} takes images. Use protocol=probe and "
            "choose the pretrained network with encoder=, or protocol=finetune and choose it with backbone=."
        )


def _check_probe(experiment: Experiment) -> None:
    method, dataset, kind = experiment.method, experiment.recipe.dataset, experiment.recipe.kind
    remedy = " Use protocol=finetune." * kind.has_pixels
    if reason := experiment.needs.pixels:
        raise UsageError(f"method={method.name} cannot work on feature vectors: {reason}.{remedy}")
    for field, harmless in WITHOUT_EFFECT_ON_VECTORS.items():
        if (value := getattr(experiment.train, field)) != harmless:
            raise UsageError(f"{as_word(f'train.{field}', value)} has no effect on feature vectors.{remedy}")
    if not kind.default_encoder and (experiment.encoder or experiment.train.image_size):
        raise UsageError(f"dataset={dataset.name} holds {kind.name} already. Leave out encoder= and train.image_size=.")
    if experiment.train.image_size and not kind.has_pixels:
        raise UsageError(f"train.image_size={experiment.train.image_size} has no effect on {kind.name}. Leave it out.")


def _check_pixels(experiment: Experiment) -> None:
    for field, value in experiment.train.changed().items():
        if field in WITHOUT_EFFECT_ON_PIXELS:
            raise UsageError(f"{as_word(f'train.{field}', value)} applies to feature vectors. Use protocol=probe.")
