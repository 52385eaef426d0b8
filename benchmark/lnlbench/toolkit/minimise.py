"""SciPy's L-BFGS, for a function of a tensor on any device."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy import optimize
from torch import Tensor

Objective = Callable[[Tensor], tuple[Tensor, Tensor]]
"""Gives its value and its gradient."""
Bounds = Sequence[tuple[float, float]]


def minimise(objective: Objective, start: Tensor, steps: int, tolerance: float, bounds: Bounds | None = None) -> Tensor:
    """It stops once a step gains less than the share `tolerance` of the value."""

    def as_tensor(point: np.ndarray) -> Tensor:
        return torch.tensor(point, dtype=start.dtype).to(start.device).view(start.shape)

    def on_host(point: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = objective(as_tensor(point))
        return float(value), gradient.cpu().double().flatten().numpy()

    options = {"maxiter": steps, "ftol": tolerance, "gtol": 0}
    first = start.cpu().double().flatten().numpy()
    return as_tensor(optimize.minimize(on_host, first, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x)
