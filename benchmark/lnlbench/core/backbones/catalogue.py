"""Checking and building a backbone by its name."""

from functools import cache
from typing import Any, Literal, NamedTuple

import timm
import torch
from torch import nn

from lnlbench.core.backbones import dinov2, mlp, resnets  # noqa: F401  (registers them with timm)
from lnlbench.core.backbones.checkpoint import Checkpoint
from lnlbench.core.backbones.own import OwnBackbone, create_own
from lnlbench.core.backbones.weights import weights_file
from lnlbench.core.errors import UsageError
from lnlbench_registry import is_file_reference, suggest


def _timm_name(name: str) -> str:
    architecture, dot, tag = name.lower().partition(".")
    return architecture.replace("-", "_") + dot + tag


@cache  # timm goes through all its models, which takes longer than the rest of resolving a run
def has_weights(name: str) -> bool:
    return bool(timm.list_pretrained(_timm_name(name)))


def check_backbone(name: str, pretrained: bool, key: str = "backbone") -> str:
    """The name in timm's spelling, if timm can build it."""
    known = _timm_name(name)
    architecture, _, tag = known.partition(".")
    if not timm.is_model(architecture):
        raise UsageError(f"{key}={name}: timm has no such model. {suggest(known, timm.list_models())}")
    if tag and known not in (tagged := timm.list_models(f"{architecture}.*", include_tags=True)):
        raise UsageError(f"{key}={name}: '{architecture}' has no weights '{tag}'. {suggest(known, tagged)}")
    if pretrained and not has_weights(known):
        word = "backbone.pretrained=true" if key == "backbone" else f"{key}={name}"
        raise UsageError(f"{word}: '{name}' has no pretrained weights. Try {key}=resnet18.")
    return known


class PretrainedInput(NamedTuple):
    """The images that a network's weights were trained on."""

    size: int
    mean: tuple[float, ...]
    std: tuple[float, ...]
    resampling: Literal["bilinear", "bicubic"]


def pretrained_input(name: str) -> PretrainedInput:
    config = timm.models.get_pretrained_cfg(name)
    return PretrainedInput(config.input_size[-1], tuple(config.mean), tuple(config.std), config.interpolation)


def create_backbone(
    name: str,
    pretrained: bool,
    channels: int,
    image_size: int,
    frozen: bool = False,
    checkpoint: Checkpoint | None = None,
) -> nn.Module:
    """`name` is timm's, or FILE.py:NAME. A checkpoint takes the place of the pretrained weights."""
    if is_file_reference(name):
        backbone: nn.Module = create_own(name, channels, image_size)
    else:
        backbone = _create_with_timm(name, pretrained and not checkpoint, channels, image_size)
    if checkpoint:
        checkpoint.load_into(backbone.net if isinstance(backbone, OwnBackbone) else backbone)
    return backbone.requires_grad_(False) if frozen else backbone


def _create_with_timm(name: str, pretrained: bool, channels: int, image_size: int) -> nn.Module:
    defaults = timm.models.get_pretrained_cfg(name)
    options: dict[str, Any] = {"img_size": image_size} if defaults and defaults.fixed_input_size else {}
    if pretrained and (file := weights_file(name)):
        options["pretrained_cfg_overlay"] = {"file": file, "custom_load": False}
    backbone = timm.create_model(name, pretrained=pretrained, num_classes=0, in_chans=channels, **options)
    if defaults and image_size < (own_size := defaults.input_size[-1]) and not _takes(backbone, channels, image_size):
        enough = next(
            (size for size in (32, 64, 128) if size > image_size and _takes(backbone, channels, size)), own_size
        )
        raise UsageError(f"{name} cannot take images as small as {image_size} pixels. Add train.image_size={enough}.")
    return backbone


@torch.no_grad()
def _takes(backbone: nn.Module, channels: int, size: int) -> bool:
    try:
        backbone.eval()(torch.zeros(1, channels, size, size))
    except (RuntimeError, AssertionError):
        return False
    finally:
        backbone.train()
    return True
