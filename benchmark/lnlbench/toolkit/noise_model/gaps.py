"""Whether the classes form clusters with gaps between them."""

from collections.abc import Callable

import torch
from torch import Tensor

SAMPLED = 1000
FEW_VALUES = 5
APART_FROM = 2.0
"""The mean margin between the two likeliest classes, in deviations. Where classes overlap widely it is about 1.3."""


def classes_lie_apart(features: Tensor, logits_of: Callable[[Tensor, Tensor], Tensor]) -> bool:
    """`logits_of` takes row numbers, and features for those rows.

    A column of few values splits any data into clusters, with right labels of all classes in each. It does not count.
    """
    rows = torch.randperm(len(features), generator=torch.Generator().manual_seed(0))[:SAMPLED].to(features.device)
    some = features[rows]
    is_continuous = (some.sort(0).values.diff(dim=0) != 0).sum(0) >= FEW_VALUES
    likeliest = logits_of(rows, some).topk(2).indices
    first, second = logits_of(rows, torch.where(is_continuous, some, some.mean(0))).gather(1, likeliest).T
    _, cluster, sizes = likeliest[:, 0].unique(return_inverse=True, return_counts=True)
    margins = first - second
    usual = margins.new_zeros(len(sizes)).index_add_(0, cluster, margins) / sizes
    variance = (margins / usual[cluster].clamp(min=1e-6) - 1).square().sum() / (len(rows) - len(sizes))
    return len(sizes) > 1 and bool(variance < APART_FROM**-2)
