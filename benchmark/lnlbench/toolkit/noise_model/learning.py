"""From features and given labels to a classifier, the true classes and the noise.

Witnesses score each sample without having seen it or its relatives. The labels are explained from those scores once as
right and once as noisy. Only if noise is clearly the likelier do the witnesses learn again, from the inferred classes.
Checked labels come last: they correct what was inferred, and the witnesses learn that.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from lnlbench.core.contracts.checks import UNKNOWN, Checks
from lnlbench.core.contracts.votes import Votes
from lnlbench.toolkit.folds import judging_folds
from lnlbench.toolkit.noise_model.beliefs import LEAST_GAIN, Beliefs, if_noisy, if_right, log_shares_of
from lnlbench.toolkit.noise_model.checking import posterior_after
from lnlbench.toolkit.noise_model.classifier import Classifier
from lnlbench.toolkit.noise_model.clues import Hearsay
from lnlbench.toolkit.noise_model.explanation import RATE_WITHOUT_NOISE, Explanation, explain
from lnlbench.toolkit.noise_model.panel import Panel
from lnlbench.toolkit.noise_model.picking import as_drawn, instructive
from lnlbench.toolkit.noise_model.rounds import Round
from lnlbench.toolkit.noise_model.routes import TINY, even_routes, likeliest_routes
from lnlbench.toolkit.noise_model.voters import Consensus, consensus_of
from lnlbench.toolkit.targets import one_hot

__all__ = ["Learnt", "Options", "learn"]

FIRST_CREDIT, LATER_CREDIT = 0.6, 30.0
"""Later witnesses hear of a label through the classes that it gave to other samples, so they flatter themselves. The
trust in each therefore stays near what it earned at first."""
EVIDENCE_FOR_HALF = 10
SETTLED = 0.01
CHANGES_FOR_ALL = 0.1
LEAST_INDEPENDENCE = 0.25
FEWEST_ERRORS, LOSS_PER_ERROR, MORE_ERRORS = 1.5, 0.5, 1.5


@dataclass(frozen=True)
class Options:
    """How much of the model is used. The defaults are Posterior's."""

    rounds: int = 3
    """The most in which the witnesses learn again."""
    sharpness: float = 1.5
    shrinkages: Sequence[float] = (0.03, 0.5, 1)
    doubt: float | None = None
    means_only: bool = False


class Learnt(NamedTuple):
    """What `learn` returns."""

    classifier: Classifier
    """The mean of the folds' classifiers. It takes all classes for equally common."""
    log_shares: Tensor
    """Of the true classes. Added to the classifier's logits, they make the classes as common as in the data."""
    beliefs: Beliefs
    fold: np.ndarray
    fold_weights: Tensor
    """The classifier's weight for the samples of each fold."""


def learn(
    features: Tensor,
    labels: Tensor,
    num_classes: int,
    groups: np.ndarray | None,
    options: Options,
    targets: Tensor | None = None,
    votes: Votes | None = None,
    checks: Checks | None = None,
) -> Learnt:
    """The features should be standardised. The witnesses first learn the `targets`, or else the labels.

    With `votes`, the noise is the errors that voters share: it lies between the true class and the one that they saw.
    With `checks`, it is that of the labels as they were before.
    """
    newest, fold = labels, judging_folds(labels.cpu().numpy(), groups)
    if checks := instructive(checks, labels):
        labels = torch.where(checks.before == UNKNOWN, labels, checks.before)
    shares = given = one_hot(labels, num_classes)
    panel = Panel(features, given, fold, options.shrinkages, options.means_only)
    chances = None
    if votes is not None and not votes.are_plain_labels:
        shares = votes.shares()
        chances, seen = _consensus(Round(panel, labels, shares if targets is None else targets), votes)
        labels, targets = seen.argmax(1), seen if targets is None else targets
    first = Round(panel, labels, given if targets is None else targets, chances)
    trusting = first.beliefs(if_right(first.evidence, FIRST_CREDIT * first.credit))
    noisy = if_noisy(first.evidence, FIRST_CREDIT * first.credit, trusting.logits, labels, options.doubt)
    gain = (noisy.likelihood - trusting.noise.likelihood) * _independence(labels, groups)
    clusters = first.by_clusters(features, options.doubt)
    if clusters and _shows_more(clusters, noisy, gain, len(first.evidence.labels)):
        sureness = _sureness(max(gain, clusters.rate * len(labels)))
        last, beliefs = _learn_again(panel, first, clusters, sureness, options, keeps_trust=True)
    elif gain > LEAST_GAIN:
        sureness = _sureness(gain)
        last, beliefs = _learn_again(panel, first, noisy, sureness, options, keeps_trust=False)
        beliefs = beliefs._replace(logits=trusting.logits.lerp(beliefs.logits, sureness))
    else:
        sureness, last, beliefs = 1.0, first, trusting
    weights = first.balanced_weights(trusting).lerp(last.balanced_weights(beliefs), sureness)
    if checks:
        hearsay = Hearsay(beliefs, options.sharpness, trusting.logits, shares)
        settled = posterior_after(as_drawn(checks, trusting.logits), newest, features, hearsay)
        beliefs, weights = _learn_settled(panel, settled, beliefs, weights)
        beliefs = beliefs._replace(labels=newest)
    panel.classifier.weight = weights.mean(0)
    return Learnt(panel.classifier, log_shares_of(beliefs.logits), beliefs, fold, weights)


def _consensus(heard: Round, votes: Votes) -> Consensus:
    return consensus_of(votes, heard.beliefs(if_right(heard.evidence, FIRST_CREDIT * heard.credit)).logits)


def _learn_again(
    panel: Panel, first: Round, noise: Explanation, sureness: float, options: Options, keeps_trust: bool
) -> tuple[Round, Beliefs]:
    """Expectation-maximisation: the witnesses learn the inferred classes, from which these are inferred anew."""
    credit, trust = LATER_CREDIT * normalize(noise.trust, p=1, dim=0), noise.trust if keeps_trust else None
    # A flexible witness also learns which samples tend to be mislabelled, and the likelihood rewards that. So the
    # noisier the labels, the more of all that is explained it must explain alone to have a say in the targets.
    explained = max(0, noise.likelihood - first.evidence.likelihood_by_chance)
    for_targets = credit + noise.rate * explained * first.rigid_shares(credit)

    def believed(heard: Round, credit: Tensor, routes: Tensor, earlier: Explanation) -> Beliefs:
        return heard.beliefs(explain(heard.evidence._replace(trust=trust), credit, routes, start=earlier.parameters))

    latest, beliefs = first, believed(first, for_targets, noise.routes, noise)
    targets = given = one_hot(beliefs.labels, len(noise.rates))
    for number in range(options.rounds):
        targets, earlier = given.lerp(beliefs.posterior(options.sharpness), sureness), targets
        if number and (targets - earlier).abs().sum(1).mean() < SETTLED:
            break
        routes = likeliest_routes(beliefs.logits.softmax(1), beliefs.labels, beliefs.noise.rates, options.doubt)
        latest = Round(panel, beliefs.labels, targets, beliefs.chances)
        beliefs = believed(latest, for_targets, routes, beliefs.noise)
    if keeps_trust or not options.rounds:
        return latest, beliefs
    return latest, believed(latest, credit, beliefs.noise.routes, beliefs.noise)


def _learn_settled(panel: Panel, posterior: Tensor, earlier: Beliefs, weights: Tensor) -> tuple[Beliefs, Tensor]:
    """The witnesses learn the posterior. The fewer verdicts it changes, the more of the earlier `weights` stays."""
    classes, heard = posterior.shape[1], Round(panel, posterior.argmax(1), posterior)
    credit = normalize(heard.credit, p=1, dim=0).lerp(normalize(earlier.noise.trust, p=1, dim=0), 0.5)
    later = heard.beliefs(if_right(heard.evidence, LATER_CREDIT * credit))
    share = min(1, float((later.labels != earlier.verdicts().argmax(1)).float().mean()) / CHANGES_FOR_ALL)
    counts = posterior.T @ one_hot(earlier.labels, classes)
    errors = counts.clone().fill_diagonal_(0)
    noise = earlier.noise._replace(
        rates=(errors.sum(1) / counts.sum(1).clamp(min=TINY)).clamp(RATE_WITHOUT_NOISE, 1 - RATE_WITHOUT_NOISE),
        routes=normalize(errors + even_routes(errors), p=1),
        rate=float(errors.sum() / counts.sum()),
    )
    beliefs = earlier._replace(logits=earlier.logits.lerp(later.logits, share), noise=noise, settled=posterior)
    return beliefs, weights.lerp(heard.balanced_weights(later), share)


def _sureness(evidence: float) -> float:
    """The share of the inferred classes in the targets, and of the model for noisy labels in the classifier."""
    return evidence / (evidence + EVIDENCE_FOR_HALF)


def _independence(labels: Tensor, groups: np.ndarray | None) -> float:
    """Relatives that share a label tell much the same, so their evidence counts for less."""
    if groups is None:
        return 1
    distinct = np.unique(np.stack([labels.cpu().numpy(), groups.astype(np.int64)]), axis=1).shape[1]
    return max(LEAST_INDEPENDENCE, distinct / len(groups))


def _shows_more(clusters: Explanation, noisy: Explanation, gain: float, count: int) -> bool:
    """Where the classes lie apart, wrong labels and an unsure classifier explain the labels equally well.

    The clusters then decide, unless they explain the labels much less well, as they do if the classes merely touch.
    """
    errors = clusters.rate * count
    is_plausible = clusters.likelihood > noisy.likelihood - LEAST_GAIN - LOSS_PER_ERROR * errors
    is_news = gain <= LEAST_GAIN or clusters.rate > MORE_ERRORS * noisy.rate
    return errors > FEWEST_ERRORS and is_plausible and is_news
