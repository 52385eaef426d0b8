"""What is believed about each sample's true class, and whether there is noise at all."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from lnlbench.toolkit.noise_model.explanation import Evidence, Explanation, explain
from lnlbench.toolkit.noise_model.routes import chances_under, even_routes, likeliest_routes

__all__ = ["Beliefs"]

LEAST_GAIN = 3.0
"""In log likelihood. A smaller one may be chance."""
FIRST_SHARPNESS, FIRST_RATE = 3.0, 0.3
"""Witnesses of the given labels have learnt the errors too. Only sharpened do their scores show where those go."""
RATE_THAT_BLURS = 0.1
CONFIDENCES, SHARPNESS_OF_VERDICTS = (0.7, 0.85), (1.0, 2.0)
"""Sharpened, an unsure classifier would doubt right labels."""


class Beliefs(NamedTuple):
    """About the true class of each sample."""

    logits: Tensor
    """From the sample alone, with the classes as common as they are in the data."""
    labels: Tensor
    noise: Explanation
    chances: Tensor | None = None
    """Where the labels sum up votes, the chance of those votes under each label."""
    settled: Tensor | None = None
    """The posterior, where checked labels have shown how far to trust the rest."""

    def posterior(self, sharpness: float) -> Tensor:
        """From its label too. A sharpness above 1 lets the sample count for more, as far as there is noise at all.

        People err on the samples that are hard for the model too, and calibrated scores explain such errors away.
        """
        if self.settled is not None:
            return self.settled
        sharpness = 1 + (sharpness - 1) * min(1, self.noise.rate / RATE_THAT_BLURS)
        of_labels = chances_under(self.noise.transition, self.labels, self.chances)
        return (sharpness * self.logits + of_labels.log()).softmax(1)

    def verdicts(self) -> Tensor:
        """The posterior by which labels are judged."""
        confidence = float(self.logits.softmax(1).amax(1).mean())
        return self.posterior(float(np.interp(confidence, CONFIDENCES, SHARPNESS_OF_VERDICTS)))


def if_right(evidence: Evidence, credit: Tensor) -> Explanation:
    return explain(evidence, credit, even_routes(evidence.sizes), is_noisy=False)


def if_noisy(
    evidence: Evidence, credit: Tensor, logits: Tensor, labels: Tensor, doubt: float | None = None
) -> Explanation:
    """The `logits` of all samples give a first idea of where their wrong `labels` go."""
    log_sizes = (evidence.sizes + 1).log()
    sharpened = (FIRST_SHARPNESS * (logits - log_sizes) + log_sizes).softmax(1)
    routes = likeliest_routes(sharpened, labels, torch.full_like(log_sizes, FIRST_RATE), doubt)
    return explain(evidence, credit, routes)


def beliefs_from(logits: Tensor, labels: Tensor) -> Beliefs:
    """For labels with a noise of their own, from calibrated logits that take all classes for equally common."""
    evidence = Evidence.of(lambda rows: logits[None, rows], labels, logits.shape[1])
    evidence, credit = evidence._replace(trust=evidence.deviations), logits.new_ones(1)
    trusting = Beliefs(logits + (right := if_right(evidence, credit)).bias, labels, right)
    noisy = if_noisy(evidence, credit, trusting.logits, labels)
    return Beliefs(logits + noisy.bias, labels, noisy) if noisy.likelihood > right.likelihood + LEAST_GAIN else trusting


def log_shares_of(logits: Tensor) -> Tensor:
    """Of the classes, by the mean prediction."""
    return logits.log_softmax(1).logsumexp(0).log_softmax(0)
