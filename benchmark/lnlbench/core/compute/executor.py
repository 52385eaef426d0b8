"""Builds backbones and runs them: in the run's precision, channels-last, each process on its slice of the batch."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import torch
from torch import Tensor, nn

from lnlbench.core.compute.collectives import SynchronisedBatchNorm, averaged, gather_rows
from lnlbench.core.compute.devices import Devices
from lnlbench.core.compute.hardware import has_amx, has_fast_bf16, has_only_avx2
from lnlbench.core.compute.narrow_maps import stack_narrow_maps
from lnlbench.core.compute.winograd import use_winograd
from lnlbench.core.contracts.randomness import derive_seed
from lnlbench.core.device import without_tf32


class LoneExecutor:
    """Runs backbones in one process, wherever their weights are. With `bf16`, in that precision where it is faster."""

    def __init__(self, build: Callable[[], nn.Module], bf16: bool) -> None:
        self.device = torch.device("cpu")
        self.images = 0
        self._build = build
        self._bf16 = bf16

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Copies of a network share their executor."""
        return self

    def new_backbone(self) -> nn.Module:
        return self._build().to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def run(self, forward: Callable[[Tensor], Tensor], images: Tensor, whole: bool = False) -> Tensor:
        return self._forward(forward, images)

    def of_whole_batch(self, gradients: Sequence[Tensor]) -> Sequence[Tensor]:
        return gradients

    def _uses_bf16(self, device: torch.device) -> bool:
        return self._bf16 and not torch.onnx.is_in_onnx_export() and has_fast_bf16(device)  # ONNX has little bf16

    def _forward(self, forward: Callable[[Tensor], Tensor], images: Tensor) -> Tensor:
        images = images.contiguous(memory_format=torch.channels_last)
        if not self._uses_bf16(images.device):
            with without_tf32(images.device):
                return forward(images)
        with torch.autocast(images.device.type, torch.bfloat16):
            return forward(images).to(torch.promote_types(images.dtype, torch.float32))


class BackboneExecutor(LoneExecutor):
    """With `bf16=False` it keeps to float32 even where the run's precision is bf16."""

    def __init__(self, build: Callable[[], nn.Module], devices: Devices, compiled: bool, bf16: bool = True) -> None:
        super().__init__(build, bf16 and devices.precision == "bf16")
        self.device = devices.device
        self._devices = devices
        self._compiled = compiled

    def new_backbone(self) -> nn.Module:
        backbone = super().new_backbone()
        if self._compiled:
            backbone.compile()
        elif self._bf16 and has_amx(self.device):
            stack_narrow_maps(backbone)
        elif self._devices.precision == "fp32" and has_only_avx2(self.device):
            use_winograd(backbone)
        return backbone

    def run(self, forward: Callable[[Tensor], Tensor], images: Tensor, whole: bool = False) -> Tensor:
        total, devices = len(images), self._devices
        self.images += total
        if devices.processes == 1 or whole or total < devices.processes:
            return self._forward(forward, images)
        start, stop = (total * rank // devices.processes for rank in (devices.rank, devices.rank + 1))
        # Dropout must differ between slices, yet leave the global generator alike on all processes.
        with torch.random.fork_rng([self.device] if self.device.type == "cuda" else []), SynchronisedBatchNorm(devices):
            self._generator.manual_seed(derive_seed(torch.initial_seed(), self.images, devices.rank))
            rows = self._forward(forward, images[start:stop])
        return gather_rows(rows, start, total, devices)

    def of_whole_batch(self, gradients: Sequence[Tensor]) -> Sequence[Tensor]:
        return gradients if self._devices.processes == 1 else averaged(gradients, self._devices)

    @property
    def _generator(self) -> torch.Generator:
        if self.device.type == "cuda":
            return torch.cuda.default_generators[torch.cuda.current_device()]
        return torch.default_generator

    def _uses_bf16(self, device: torch.device) -> bool:
        return self._bf16
