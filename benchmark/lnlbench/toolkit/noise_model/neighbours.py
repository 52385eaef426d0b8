"""What a few true labels say of all samples, once each sample is replaced by the mean of its neighbourhood."""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lnlbench.toolkit.noise_model.classifier import ROWS_AT_ONCE

POOL, MOST_NEIGHBOURS, FEWEST_NEIGHBOURS = 2048, 30, 3
SHARE_OF_A_CLASS = 0.25
"""The neighbours are at most so many, or the classes would blur."""
STEPS = 3
PENALTY = 1.0


def scores_from_few(features: Tensor, rows: Tensor, truths: Tensor) -> Tensor:
    """(N, C), with a deviation of 1. `truths` are one-hot, and each of the `rows` is scored without its own."""
    places, targets = _neighbourhoods(features, truths.shape[1]), truths - truths.mean(0)
    known = places[rows]
    inverse = (known @ known.T + PENALTY * torch.eye(len(rows), device=rows.device)).inverse()
    duals = inverse @ targets
    scores = places @ (known.T @ duals)
    scores[rows] = targets - duals / inverse.diagonal()[:, None]
    return scores / scores.std().clamp(min=1e-6)


def _neighbourhoods(features: Tensor, num_classes: int) -> Tensor:
    """The unlabelled samples show which directions matter, as a hundred labels could not."""
    directions = normalize(features)
    pool = torch.randperm(len(features), generator=torch.Generator().manual_seed(0))[:POOL].to(features.device)
    wanted = max(FEWEST_NEIGHBOURS, int(SHARE_OF_A_CLASS * len(pool) / num_classes))
    count, of_pool = min(wanted, MOST_NEIGHBOURS, len(pool) - 1), directions[pool]

    def links(rows: Tensor) -> Tensor:
        likeness = (directions[rows] @ of_pool.T).masked_fill_(rows[:, None] == pool, 0)
        nearest = likeness.topk(count)
        return normalize(likeness.zero_().scatter_(1, nearest.indices, nearest.values.clamp(min=0)), p=1)

    among_pool, means = links(pool), of_pool
    for _ in range(STEPS - 1):
        means = among_pool @ means
    parts = torch.arange(len(features), device=features.device).split(ROWS_AT_ONCE)
    means = torch.cat([links(rows) @ means for rows in parts])
    return normalize(means - means.mean(0))
