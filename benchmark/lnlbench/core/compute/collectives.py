"""Differentiable exchange between processes that each hold a slice of one batch.

Every process computes the same loss on the gathered batch. A slice's gradient therefore comes back multiplied by the
number of processes, and the mean of the processes' gradients is that of one process on the whole batch.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from lnlbench.core.compute.devices import Devices


class _Sum(torch.autograd.Function):
    """Its backward is itself, so it is twice differentiable."""

    @staticmethod
    def forward(context: Any, tensor: Tensor, devices: Devices) -> Tensor:
        context.devices = devices
        return devices.sum(tensor)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _Sum.apply(gradient, context.devices), None


def gather_rows(rows: Tensor, start: int, total: int, devices: Devices) -> Tensor:
    padding = (0, 0) * (rows.ndim - 1) + (start, total - start - len(rows))
    return _Sum.apply(functional.pad(rows, padding), devices)


def averaged(gradients: Sequence[Tensor], devices: Devices) -> list[Tensor]:
    """Over the processes, in one exchange."""
    mean = _Sum.apply(torch.cat([gradient.flatten() for gradient in gradients]), devices) / devices.processes
    return [values.view_as(g) for g, values in zip(gradients, mean.split([g.numel() for g in gradients]), strict=True)]


def average_gradients(parameters: Sequence[Tensor], devices: Devices) -> None:
    if gradients := [parameter.grad for parameter in parameters if parameter.grad is not None]:
        for gradient, mean in zip(gradients, averaged(gradients, devices), strict=True):
            gradient.copy_(mean)


class SynchronisedBatchNorm(TorchFunctionMode):
    """Batch statistics over all processes. Replacing the function, not the modules, also covers timm's own layers."""

    def __init__(self, devices: Devices) -> None:
        super().__init__()
        self.devices = devices

    def __torch_function__(self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return (self._batch_norm if function is functional.batch_norm else function)(*args, **(kwargs or {}))

    def _batch_norm(
        self,
        x: Tensor,
        running_mean: Tensor | None,
        running_var: Tensor | None,
        weight: Tensor | None = None,
        bias: Tensor | None = None,
        training: bool = False,
        momentum: float = 0.1,
        eps: float = 1e-5,
    ) -> Tensor:
        if not training:
            return functional.batch_norm(x, running_mean, running_var, weight, bias, False, momentum, eps)
        values = x.to(torch.promote_types(x.dtype, torch.float32))
        axes, per_channel = [0, *range(2, x.ndim)], (1, -1) + (1,) * (x.ndim - 2)
        local_count = values.new_full((x.shape[1],), x.numel() // x.shape[1])
        # Sums about the local mean, merged in double precision: E[x^2] - E[x]^2 would cancel in float32.
        local_variance, local_mean = (part.double() for part in torch.var_mean(values, axes, correction=0))
        moments = torch.stack([torch.ones_like(local_mean), local_mean, local_variance + local_mean**2]) * local_count
        count, total, squares = _Sum.apply(moments, self.devices)
        mean = total / count
        variance = (squares / count - mean**2).clamp(min=0)
        if running_mean is not None and running_var is not None:
            with torch.no_grad():
                running_mean.lerp_(mean.to(running_mean), momentum)
                running_var.lerp_((variance * count / (count - 1)).to(running_var), momentum)
        scale = (variance + eps).rsqrt().to(values.dtype) * (1 if weight is None else weight)
        result = (values - mean.to(values.dtype).view(per_channel)) * scale.view(per_channel)
        return (result if bias is None else result + bias.view(per_channel)).to(x.dtype)
