import math

from torch import Tensor

from lnlbench_plugins.methods.robust_loss.two_terms import LOG_OF_ZERO, TwoTerms, normalised, reverse_cross_entropy


class NceRce(TwoTerms):
    """NCE+RCE: cross-entropy divided by its sum over all labels, plus reverse cross-entropy. Both tolerate noise."""

    revision = 2
    paper = (
        "Ma, Huang, Wang, Romano, Erfani and Bailey, Normalized Loss Functions for Deep Learning with Noisy Labels, "
        "ICML 2020."
    )

    published = ((1, 1), (10, 0.1))
    highest_rates = (0.01, 0.1)

    def terms(self, logits: Tensor, label: Tensor) -> tuple[Tensor, Tensor]:
        return normalised(-logits.log_softmax(1), label), reverse_cross_entropy(logits, label)

    def slopes(self) -> tuple[float, float]:
        return 1 / (self.num_classes * math.log(self.num_classes)), -LOG_OF_ZERO / self.num_classes

    checked_against = "losses and gradients of the official code, HanxunH/Active-Passive-Losses"
    departures = (
        "It follows the official code, in which log 0 is log 1e-4; the paper's body was not read.",
        *TwoTerms.shared_departures,
        TwoTerms.limited_steps,
        "The code floors probabilities at 1e-7 in the reverse term. It needs no floor, and has none here.",
    )
