"""From features and given labels to a classifier, the true classes and the noise.

Witnesses score each sample without having seen it or its relatives. The labels are explained from those scores once as
right and once as noisy. Only if noise is clearly the likelier do the witnesses learn again, from the inferred classes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from torch import Tensor
from torch.nn.functional import normalize

from lnlbench.toolkit.folds import judging_folds
from lnlbench.toolkit.noise_model.beliefs import LEAST_GAIN, Beliefs, if_noisy, if_right, log_shares_of
from lnlbench.toolkit.noise_model.classifier import Classifier
from lnlbench.toolkit.noise_model.explanation import Explanation, explain
from lnlbench.toolkit.noise_model.panel import Panel
from lnlbench.toolkit.noise_model.rounds import Round
from lnlbench.toolkit.noise_model.routes import likeliest_routes
from lnlbench.toolkit.targets import one_hot

FIRST_CREDIT, LATER_CREDIT = 0.6, 30.0
"""Later witnesses hear of a label through the classes that it gave to other samples, so they flatter themselves. The
trust in each therefore stays near what it earned at first."""
EVIDENCE_FOR_HALF = 10
"""With so much evidence of noise, targets and classifier are half those for noisy labels and half those for right."""
SETTLED = 0.01
FEWEST_ERRORS, LOSS_PER_ERROR, MORE_ERRORS = 1.5, 0.5, 1.5


@dataclass(frozen=True)
class Options:
    rounds: int = 3
    """The most in which the witnesses learn again."""
    sharpness: float = 1.5
    shrinkages: Sequence[float] = (0.03, 0.5, 1)
    doubt: float | None = None
    means_only: bool = False


class Learnt(NamedTuple):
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
) -> Learnt:
    """The features should be standardised. The witnesses first learn the `targets`, or else the labels."""
    given, fold = one_hot(labels, num_classes), judging_folds(labels.cpu().numpy(), groups)
    panel = Panel(features, given, fold, options.shrinkages, options.means_only)
    latest = Round(panel, labels, given if targets is None else targets)
    beliefs = latest.beliefs(if_right(latest.evidence, FIRST_CREDIT * latest.credit))
    if_all_right = latest.weights(beliefs.noise.trust, beliefs.noise.bias - log_shares_of(beliefs.logits))
    noisy = if_noisy(latest.evidence, FIRST_CREDIT * latest.credit, beliefs.logits, labels, options.doubt)
    evidence = noisy.likelihood - beliefs.noise.likelihood

    credit, fixed_trust = LATER_CREDIT * normalize(noisy.trust, p=1, dim=0), None
    # A flexible witness also learns which samples tend to be mislabelled, and the likelihood rewards that. So the
    # noisier the labels, the more of all that is explained it must explain alone to have a say in the targets.
    explained = max(0, noisy.likelihood - latest.evidence.likelihood_by_chance)
    for_targets = credit + noisy.rate * explained * latest.rigid_shares(credit)
    clusters = latest.by_clusters(features, options.doubt)
    if clusters and _shows_more(clusters, noisy, evidence, len(latest.evidence.labels)):
        beliefs, fixed_trust = latest.beliefs(clusters), clusters.trust
        evidence = max(evidence, clusters.rate * len(labels))
    elif evidence > LEAST_GAIN:
        beliefs = latest.beliefs(explain(latest.evidence, for_targets, noisy.routes, start=noisy.parameters))

    sureness = max(0, evidence) / (max(0, evidence) + EVIDENCE_FOR_HALF)
    if evidence > LEAST_GAIN and options.rounds:
        targets = given
        for _ in range(options.rounds):
            targets, earlier = given.lerp(beliefs.posterior(options.sharpness), sureness), targets
            if earlier is not given and (targets - earlier).abs().sum(1).mean() < SETTLED:
                break
            routes = likeliest_routes(beliefs.logits.softmax(1), labels, beliefs.noise.rates, options.doubt)
            latest = Round(panel, labels, targets)
            heard = latest.evidence._replace(trust=fixed_trust)
            beliefs = latest.beliefs(explain(heard, for_targets, routes, start=beliefs.noise.parameters))
        if fixed_trust is None:
            beliefs = latest.beliefs(explain(heard, credit, routes, start=beliefs.noise.parameters))

    log_shares = log_shares_of(beliefs.logits)
    weights = latest.weights(beliefs.noise.trust, beliefs.noise.bias - log_shares)
    panel.classifier.weight = if_all_right.lerp(weights, sureness).mean(0)
    return Learnt(panel.classifier, log_shares, beliefs, fold, weights)


def _shows_more(clusters: Explanation, noisy: Explanation, evidence: float, count: int) -> bool:
    """Where the classes lie apart, wrong labels and an unsure classifier explain the labels equally well.

    The clusters then decide, unless they explain the labels much less well, as they do if the classes merely touch.
    """
    errors = clusters.rate * count
    is_plausible = clusters.likelihood > noisy.likelihood - LEAST_GAIN - LOSS_PER_ERROR * errors
    is_news = evidence <= LEAST_GAIN or clusters.rate > MORE_ERRORS * noisy.rate
    return errors > FEWEST_ERRORS and is_plausible and is_news
