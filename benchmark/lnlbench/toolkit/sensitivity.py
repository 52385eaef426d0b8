"""How sharply a loss reacts to a network's normalised activations, in a form that can itself be differentiated."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.modules.batchnorm import _BatchNorm
from torch.overrides import TorchFunctionMode

__all__ = ["block_norm_scales", "tapped", "twice_differentiable"]

_NORMS = (functional.batch_norm, functional.group_norm, functional.layer_norm)
_OFF_THE_MAIN_PATH = {"stem", "patch_embed", "shortcut", "downsample"}


def block_norm_scales(backbone: nn.Module) -> list[Tensor]:
    """The learnt scales of its batch, group and layer norms, but for the first and those of stems and shortcuts.

    A backbone with a single norm, such as the one for feature vectors, has no stem, so that norm counts.
    """
    kinds = (_BatchNorm, nn.GroupNorm, nn.LayerNorm)
    norms = [(name, m.weight) for name, m in backbone.named_modules() if isinstance(m, kinds) and m.weight is not None]
    return [scale for name, scale in norms[1:] or norms if _OFF_THE_MAIN_PATH.isdisjoint(name.split("."))]


class NormTaps(TorchFunctionMode):
    """Keeps the norms' outputs. A module hook would not do: timm's norm layers often include their activation."""

    def __init__(self, scales: Sequence[Tensor]) -> None:
        super().__init__()
        self._wanted = set(map(id, scales))
        self._outputs: list[Tensor] = []
        self._scales: list[Tensor] = []

    def __torch_function__(self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **(kwargs or {}))
        if function not in _NORMS or id(scale := kwargs["weight"]) not in self._wanted:
            return result
        self._outputs.append(result)
        self._scales.append(scale if function is functional.layer_norm else scale.view(-1, *[1] * (result.ndim - 2)))
        return result.clone()  # an in-place ReLU or sum that follows must not overwrite what is kept

    def gradient_norms(self, loss: Tensor, batch_size: int) -> Tensor:
        """(samples, layers): the length of the loss's gradient at each norm's output before its scale and shift."""
        slopes = torch.autograd.grad(loss, self._outputs, create_graph=True)
        scaled = (slope * scale for slope, scale in zip(slopes, self._scales, strict=True))
        return torch.stack([slope.reshape(batch_size, -1).norm(dim=1) for slope in scaled], 1)


@contextmanager
def twice_differentiable() -> Iterator[None]:
    """Switches off compiled code and fused attention, since neither has a second derivative."""
    with torch.compiler.set_stance("force_eager"), sdpa_kernel(SDPBackend.MATH):
        yield


@contextmanager
def tapped(scales: Sequence[Tensor]) -> Iterator[NormTaps]:
    """Run one forward pass in this block, with `whole=True`."""
    with twice_differentiable(), NormTaps(scales) as taps:
        yield taps
