"""Per-sample losses and their reductions. None reads a value back from the device."""

import torch
from torch import Tensor
from torch.nn import functional


def cross_entropy(logits: Tensor, target: Tensor) -> Tensor:
    """Per sample, against labels or against rows of probabilities."""
    if target.is_floating_point():
        return -(target * logits.log_softmax(1)).sum(1)
    return functional.cross_entropy(logits, target, reduction="none")


def forward_corrected(logits: Tensor, label: Tensor, transition: Tensor) -> Tensor:
    """Per sample, the cross-entropy of the label after the prediction has passed through P(given j | true i)."""
    return -(logits.log_softmax(1) + transition.T[label].clamp(min=1e-12).log()).logsumexp(1)


def focal(losses: Tensor, gamma: float) -> Tensor:
    """Cross-entropies times (1 - p)^gamma, where p = exp(-loss). The floor keeps the gradient finite at p = 1."""
    return (-torch.expm1(-losses)).clamp(min=1e-12) ** gamma * losses


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    """The mean over the mask, or a zero that still has a gradient if the mask is empty."""
    return torch.where(mask, values, 0).sum() / mask.sum().clamp(min=1)


def at_label(table: Tensor, label: Tensor) -> Tensor:
    """Each row's entry in the column of its label."""
    return table.gather(1, label[:, None]).squeeze(1)


def uniform_prior_penalty(logits: Tensor) -> Tensor:
    """KL(uniform || the batch's mean prediction), which keeps predictions from collapsing onto a few classes."""
    mean = logits.softmax(1).mean(0).clamp(min=1e-12)
    return -(mean * len(mean)).log().mean()
