"""Learning from a few checked labels how far to trust each clue to a sample's true class.

A regression predicts the checked labels from the clues, and starts from what was believed without them. It is told the
sample and its former label, so it stays valid for samples that were checked because those looked wrong.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from lnlbench.core.contracts.checks import UNKNOWN, Checks
from lnlbench.toolkit.folds import FOLDS
from lnlbench.toolkit.minimise import minimise
from lnlbench.toolkit.noise_model.classifier import ROWS_AT_ONCE
from lnlbench.toolkit.noise_model.clues import LEEWAYS, Hearsay
from lnlbench.toolkit.noise_model.neighbours import scores_from_few
from lnlbench.toolkit.targets import one_hot

MOST_CHECKS = 2000
"""More add little."""
FREEDOMS = 0.0, 0.7, 2.0
"""Deviations of the weights that each class has of its own. One regression is fitted with each."""
ANCHORS, ANCHORS_PER_SUSPECT, ANCHORS_PER_GUESS = 200, 0.3, 0.15
"""Suspects say little of ordinary samples, and a check without the former label little of how good labels are. For
each, so many made-up checks confirm what was believed."""
STEPS, TOLERANCE = 60, 1e-5

Weights = tuple[Tensor, Tensor]
"""Those that all classes share, and their own."""


def posterior_after(checks: Checks, labels: Tensor, features: Tensor, hearsay: Hearsay) -> Tensor:
    """`labels` are the true ones where checked. A regression counts as far as it predicts unseen checks."""
    truths = one_hot(labels, hearsay.shares.shape[1])
    shuffled = torch.randperm(len(labels), generator=torch.Generator().manual_seed(0)).to(labels.device)
    rows = shuffled[checks.is_checked[shuffled]][:MOST_CHECKS]
    neighbours = scores_from_few(features, rows, truths[rows])
    checked, log_chances = hearsay.of_checked(neighbours, rows, checks.before[rows])
    anchors = hearsay.clues(neighbours, shuffled[:ANCHORS])
    guessed = (checks.before[rows] == UNKNOWN).sum() if len(log_chances) > 1 else 0
    made_up = ANCHORS_PER_SUSPECT * (~checks.is_random[rows]).sum() + ANCHORS_PER_GUESS * guessed
    confirmed = made_up * anchors.believed.softmax(1) / len(anchors.believed)

    freedoms = truths.new_tensor(FREEDOMS if checked.traits.numel() else FREEDOMS[:1])
    # For each freedom, one regression lacks each fold of the checks, and a last one sees all.
    is_seen = (torch.arange(len(rows)) % FOLDS != torch.arange(FOLDS + 1)[:, None]).to(truths).repeat(len(freedoms), 1)

    def likelihoods(logits: Tensor) -> Tensor:
        return ((logits.log_softmax(-1) * truths[rows]).sum(-1) + log_chances).logsumexp(-2)

    def fit(weights: Weights) -> Tensor:
        of_anchors = confirmed * anchors.logits(*weights).log_softmax(2)
        return (is_seen * likelihoods(checked.logits(*weights))).sum() + of_anchors.sum()

    shared, own = _likeliest(fit, freedoms.repeat_interleave(FOLDS + 1), checked.traits.shape[-1], truths.shape[1])
    unseen = ((1 - is_seen) * likelihoods(checked.logits(shared, own))).view(len(freedoms), -1).sum(1)
    merits = torch.cat([likelihoods(checked.believed).sum()[None], unseen])
    say = (merits - torch.arange(len(merits)).to(merits)).softmax(0)  # of equals, the simpler counts for more
    seeing_all = slice(FOLDS, None, FOLDS + 1)

    def posterior(part: Tensor) -> Tensor:
        clues = hearsay.clues(neighbours, part)
        verdicts = torch.cat([clues.believed[None], clues.logits(shared[seeing_all], own[seeing_all])]).softmax(2)
        return torch.where(checks.is_checked[part, None], truths[part], torch.tensordot(say, verdicts, 1))

    # In parts, since a sample's clues and verdicts take some twenty times the room of its posterior.
    return torch.cat([posterior(part) for part in torch.arange(len(labels), device=labels.device).split(ROWS_AT_ONCE)])


def _likeliest(fit: Callable[[Weights], Tensor], freedoms: Tensor, traits: int, classes: int) -> Weights:
    """Under normal priors, for one regression with each of the `freedoms`."""
    leeways, freedoms = freedoms.new_tensor(list(LEEWAYS.values())), freedoms[:, None]
    # The solver is quickest where all parameters are about equally certain.
    own_units = (1 + 4 * freedoms.square()).rsqrt().expand(-1, traits * classes)
    units = torch.cat([freedoms.new_full((len(freedoms), len(leeways)), 0.15), own_units], 1)

    def weights(scaled: Tensor) -> Weights:
        shared, own = (units * scaled).tensor_split([len(leeways)], 1)
        return shared * leeways, (own * freedoms).view(len(own), traits, classes)

    @torch.enable_grad()
    def objective(scaled: Tensor) -> tuple[Tensor, Tensor]:
        value = (units * scaled.requires_grad_()).square().sum() / 2 - fit(weights(scaled))
        return value.detach(), torch.autograd.grad(value, scaled)[0]

    return weights(minimise(objective, torch.zeros_like(units), STEPS, TOLERANCE))
