"""A trained method as a plain module."""

import os
from collections.abc import Callable, Sequence
from typing import Self

import torch
from PIL.Image import Image
from torch import Tensor, nn

from lnlbench.contracts.method import Method
from lnlbench.engine import state
from lnlbench.engine.hardware import has_fast_bf16
from lnlbench.views.viewer import Preprocessing


class LoneExecutor:
    """Runs backbones in one process, wherever their weights are."""

    def __init__(self, build: Callable[[], nn.Module], bf16: bool) -> None:
        self.device = torch.device("cpu")
        self._build = build
        self._bf16 = bf16

    def new_backbone(self) -> nn.Module:
        return self._build().to(memory_format=torch.channels_last)

    def run(self, forward: Callable[[Tensor], Tensor], images: Tensor, whole: bool = False) -> Tensor:
        images, device = images.contiguous(memory_format=torch.channels_last), images.device
        if not (self._bf16 and device.type in ("cpu", "cuda") and has_fast_bf16(device)):
            return forward(images)
        with torch.autocast(device.type, torch.bfloat16):
            return forward(images).to(images.dtype)


class Model(nn.Module):
    """From preprocessed images, (N, C, H, W), to the logits of the method's own prediction rule, (N, classes)."""

    def __init__(
        self, method: Method, executor: LoneExecutor, class_names: Sequence[str], preprocessing: Preprocessing
    ) -> None:
        super().__init__()
        self.class_names = list(class_names)
        self.preprocessing = preprocessing
        self._method, self._executor = method, executor
        parts = [part for _, part in state.learnables(state.attributes(method))]
        self.networks = nn.ModuleList(part for part in parts if isinstance(part, nn.Module))
        self.loose_parameters = nn.ParameterList(part for part in parts if isinstance(part, nn.Parameter))
        self.eval()

    def forward(self, images: Tensor) -> Tensor:
        return self._method.predict(images)

    def preprocess(self, image: str | os.PathLike[str] | bytes | Image) -> Tensor:
        """A file's path, its content or a PIL image as the network saw its test images: (C, H, W)."""
        return self.preprocessing.prepare([os.fspath(image) if isinstance(image, os.PathLike) else image])[0]

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        """`to` and its kin also reach the method's plain tensors, such as a prior that shifts the logits."""
        self._executor.device = fn(torch.empty(0, device=self._executor.device)).device
        vars(self._method).update(state.with_tensors_changed(state.attributes(self._method), fn))
        return super()._apply(fn, recurse)
