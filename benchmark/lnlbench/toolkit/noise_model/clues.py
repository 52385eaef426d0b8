"""All that speaks for each class of a sample, in the form in which checked labels weigh it."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from lnlbench.core.contracts.checks import UNKNOWN
from lnlbench.toolkit.noise_model.beliefs import Beliefs
from lnlbench.toolkit.noise_model.routes import chances_under
from lnlbench.toolkit.targets import one_hot

LEEWAYS = {"believed": 0.3, "sample": 0.5, "label": 0.3, "usual label": 0.25, "votes": 2.0, "neighbours": 1.0}
"""For each score, the deviation of its weight before any check is seen."""
MOST_FREE_CLASSES, CONSTANT = 32, 0.7
"""More classes get no weights of their own."""
GUESSES = 4
"""At a former label that is not known."""
LEAST_CHANCE = 1e-6


class Clues(NamedTuple):
    """To the classes of some samples, on the last axis."""

    believed: Tensor
    """The logarithm of the posterior without checks."""
    scores: Tensor
    """One for each of `LEEWAYS`, on the first axis."""
    traits: Tensor
    """What a class's own weights apply to: a constant, the label, and the class that the sample looks like."""

    def logits(self, weights: Tensor, own_weights: Tensor) -> Tensor:
        """With a first axis for the regressions, as the weights have."""
        by_class = torch.einsum("...t,rtc->r...c", self.traits, own_weights)
        return self.believed + torch.tensordot(weights, self.scores, 1) + by_class


class Hearsay(NamedTuple):
    """All that is known of the samples without the checks."""

    beliefs: Beliefs
    sharpness: float
    usual_label: Tensor
    """The logits of the label, right or wrong, that such a sample gets."""
    shares: Tensor
    """Of each sample's votes, or its label as one-hot."""

    def clues(self, neighbours: Tensor, rows: Tensor, labels: Tensor | None = None) -> Clues:
        """With other `labels`, if those are given."""
        logits, noise, chances = self.beliefs.logits[rows], self.beliefs.noise, self.beliefs.chances
        shares = self.shares[rows] if labels is None else one_hot(labels, logits.shape[1])
        labels = self.beliefs.labels[rows] if labels is None else labels
        beliefs = Beliefs(logits, labels, noise, None if chances is None else chances[rows])
        believed, label = (
            chance.clamp(min=LEAST_CHANCE).log()
            for chance in (beliefs.posterior(self.sharpness), chances_under(noise.transition, labels, beliefs.chances))
        )
        scores = torch.stack([believed, logits, label, self.usual_label[rows], shares, neighbours[rows]])
        traits = pad(torch.cat([shares, logits.softmax(1)], 1), (1, 0), value=CONSTANT)
        return Clues(believed, scores, traits if logits.shape[1] <= MOST_FREE_CLASSES else traits[:, :0])

    def of_checked(self, neighbours: Tensor, rows: Tensor, before: Tensor) -> tuple[Clues, Tensor]:
        """As the clues were before the check, for each guess at the former label, and the guesses' log chances.

        An unknown label was the true one, or one that such samples usually get. Votes outlast a check.
        """
        is_known, usual = (before != UNKNOWN)[:, None], self.usual_label[rows].log_softmax(1)
        if self.beliefs.chances is not None or is_known.all():
            by_guess, log_chances = [self.clues(neighbours, rows)], usual.new_zeros(len(rows), 1)
        else:
            likeliest = usual.scatter(1, self.beliefs.labels[rows, None], 1).topk(min(GUESSES, usual.shape[1])).indices
            by_guess = [self.clues(neighbours, rows, each) for each in likeliest.where(~is_known, before[:, None]).T]
            log_chances = usual.gather(1, likeliest).masked_fill(is_known, 0).log_softmax(1)
        return Clues(*(torch.stack(parts, -3) for parts in zip(*by_guess, strict=True))), log_chances.T
