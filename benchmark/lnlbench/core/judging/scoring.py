"""From features and given labels to a verdict on each row."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from lnlbench.core.contracts.checks import UNKNOWN, Checks
from lnlbench.core.contracts.votes import Votes
from lnlbench.core.judging import outliers
from lnlbench.core.judging.applying import Applied, apply_findings
from lnlbench.core.judging.consensus import Consensus
from lnlbench.core.views.vectors import Standardisation
from lnlbench.toolkit.folds import FOLDS
from lnlbench.toolkit.losses import at_label
from lnlbench.toolkit.noise_model.beliefs import Beliefs, beliefs_from
from lnlbench.toolkit.noise_model.learning import Learnt, Options, learn
from lnlbench.toolkit.noise_model.voters import consensus_of

TRAINING = 0
"""The number of the training split."""
SURELY_WRONG_BELOW = 0.1


@dataclass(frozen=True)
class Verdicts:
    given_label: np.ndarray
    suggested_label: np.ndarray
    label_quality: np.ndarray
    is_label_issue: np.ndarray
    support: np.ndarray
    """The chance of the given label from the row alone, with all classes equally common."""
    ood_score: np.ndarray
    is_outlier: np.ndarray
    remoteness: np.ndarray
    """By how many deviations the row is farther from its class than is usual."""
    noise_rate: float
    """The estimated share of wrong labels among the training rows that belong to a class."""
    consensus: Consensus | None = field(default=None, kw_only=True)

    @property
    def is_surely_wrong(self) -> np.ndarray:
        """Only these labels are changed without a review."""
        return self.is_label_issue & (self.label_quality < SURELY_WRONG_BELOW)

    @cached_property
    def applied(self) -> Applied:
        """What becomes of each row if nobody reviews it."""
        return apply_findings(self.given_label, np.where(self.is_surely_wrong, self.suggested_label, self.given_label))


@torch.no_grad()
def judge(
    features: np.ndarray,
    given: np.ndarray,
    split: np.ndarray | None = None,
    picture: np.ndarray | None = None,
    is_doubtful: np.ndarray | None = None,
    group: np.ndarray | None = None,
    votes: Votes | None = None,
    checks: Checks | None = None,
) -> Verdicts:
    """Needs at least two classes. Only rows of the training `split` that are not doubtful give evidence.

    Rows with the same `picture` are copies, and count as one row. No row is judged by one of its `group`, which
    includes its copies. Each split has a noise of its own. The `given` labels may sum up `votes`. The
    `checks` among the training rows show how far to trust the others.
    """
    split = np.full(len(given), TRAINING) if split is None else split
    picture = np.arange(len(given)) if picture is None else picture
    checks = checks or Checks.none_among(torch.tensor(given))
    named = np.union1d(given, checks.before[checks.before != UNKNOWN].numpy())
    present = np.union1d(named, votes.label[votes.is_cast].numpy()) if votes else named
    numbers = np.searchsorted(present, given)
    # A case is a picture under one label in one split.
    keys = (picture * len(present) + numbers) * (split.max() + 1) + split
    _, rows, case = np.unique(keys, return_index=True, return_inverse=True)
    rows[case[checks.index.numpy()]] = checks.index.numpy()  # a checked copy stands for its case
    cast = _among(present, votes[torch.from_numpy(rows)]) if votes else None
    splits, groups = split[rows], (picture if group is None else group)[rows]
    is_heard = (splits == TRAINING) if is_doubtful is None else (splits == TRAINING) & ~is_doubtful[rows]
    labels, testifies = torch.from_numpy(numbers[rows]), torch.from_numpy(is_heard)
    vectors = _standardised(features, rows, is_heard)

    heard = slice(None) if is_heard.all() else testifies
    checks = replace(checks, before=_places(present, checks.before))[torch.from_numpy(rows)]
    learnt = learn(
        vectors[heard],
        labels[heard],
        len(present),
        groups[is_heard],
        Options(),
        votes=_if_any(cast, heard),
        checks=checks[heard],
    )
    logits = _balanced_logits(learnt, vectors, groups, is_heard)
    posterior, suggested = torch.empty_like(logits), torch.empty_like(labels)
    for number in np.unique(splits):
        own = torch.from_numpy(splits == number)
        if number == TRAINING:
            beliefs = Beliefs(logits[own] + learnt.log_shares, labels[own], learnt.beliefs.noise)
            if cast and learnt.beliefs.chances is not None:
                chances = cast.shares()
                chances[heard] = learnt.beliefs.chances
                beliefs = beliefs._replace(chances=chances[own])
        elif own_votes := _if_any(cast, own):
            chances, seen = consensus_of(own_votes, logits[own] + learnt.log_shares)
            beliefs = beliefs_from(logits[own], seen.argmax(1))._replace(chances=chances)
        else:
            beliefs = beliefs_from(logits[own], labels[own])
        posterior[own], suggested[own] = beliefs.verdicts(), beliefs.logits.argmax(1)
    if learnt.beliefs.settled is not None:
        posterior[heard] = learnt.beliefs.settled
    quality, is_issue = at_label(posterior, labels).clamp(max=1), posterior.argmax(1) != labels
    strange = outliers.assess(vectors, logits, posterior, labels, testifies, torch.from_numpy(groups))
    is_counted = (testifies & ~strange.is_outlier)[case]
    return Verdicts(
        given_label=given,
        suggested_label=present[torch.where(is_issue, posterior.argmax(1), suggested).numpy()][case],
        label_quality=quality.numpy()[case],
        is_label_issue=is_issue.numpy()[case],
        support=at_label(logits.softmax(1), labels).numpy()[case],
        ood_score=strange.score.numpy()[case],
        is_outlier=strange.is_outlier.numpy()[case],
        remoteness=strange.remoteness.numpy()[case],
        noise_rate=float((1 - quality[case])[is_counted].sum() / is_counted.sum().clamp(min=1)),
        consensus=Consensus.of(votes, posterior.numpy(), case, present) if votes else None,
    )


def _among(present: np.ndarray, votes: Votes) -> Votes:
    return replace(votes, label=_places(present, votes.label), num_classes=len(present))


def _places(present: np.ndarray, labels: Tensor) -> Tensor:
    """Numbers the classes by their place among those that are present. Gaps stay."""
    return torch.searchsorted(torch.from_numpy(present), labels).where(labels >= 0, labels)


def _if_any(votes: Votes | None, rows: Tensor | slice) -> Votes | None:
    return own if votes and (own := votes[rows]).is_cast.any() else None


def _standardised(features: np.ndarray, rows: np.ndarray, is_heard: np.ndarray) -> Tensor:
    """So that no verdict depends on the units of a column."""
    vectors = np.asarray(features[rows], np.float32)
    measured = Standardisation.measure(vectors[is_heard])
    return torch.from_numpy(vectors).sub_(torch.tensor(measured.mean)).div_(torch.tensor(measured.std))


def _balanced_logits(learnt: Learnt, vectors: Tensor, groups: np.ndarray, is_heard: np.ndarray) -> Tensor:
    """Each row's, from a fold's classifier that has seen none of its group."""
    fold_of_group = np.arange(groups.max() + 1) % FOLDS
    fold_of_group[groups[is_heard]] = learnt.fold.clip(min=0)
    logits = vectors.new_empty(len(vectors), len(learnt.log_shares))
    logits[is_heard] = learnt.beliefs.logits - learnt.log_shares
    for fold, weight in enumerate(learnt.fold_weights):
        rows = ~is_heard & (fold_of_group[groups] == fold)
        logits[rows] = learnt.classifier.logits_under(weight, vectors[rows])
    return logits
