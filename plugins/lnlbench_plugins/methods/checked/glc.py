import torch
from torch import Tensor

from lnlbench import Batch, Method, Needs, Stage
from lnlbench.toolkit.centroids import class_means
from lnlbench.toolkit.losses import cross_entropy, forward_corrected


def gold_matrix(probabilities: Tensor, truth: Tensor) -> Tensor:
    """T[i, j] = P(given j | true i): the mean prediction of the given label on the checked samples of class i."""
    classes = probabilities.shape[1]
    is_seen = truth.bincount(minlength=classes)[:, None] > 0
    return torch.where(is_seen, class_means(probabilities, truth, classes), torch.eye(classes, device=truth.device))


class Glc(Method):
    """Gold loss correction: a new network learns through a transition matrix measured on the checked samples."""

    revision = 1
    paper = (
        "Hendrycks, Mazeika, Wilson and Gimpel, Using Trusted Data to Train Deep Networks on Labels Corrupted by "
        "Severe Noise, NeurIPS 2018."
    )

    def setup(self) -> None:
        self.net = self.new_network()
        self.matrix = torch.eye(self.num_classes)  # so the first stage's loss is plain cross-entropy

    def stages(self) -> list[Stage]:
        return [
            Stage("estimate", subset=lambda: ~self.checks.is_checked),
            Stage("correct", start=self.estimate, fresh=True),
        ]

    def estimate(self) -> None:
        gold = self.checks.index
        self.matrix = gold_matrix(self.data.infer(self.net.logits, gold).softmax(1), self.data.labels[gold])

    def loss(self, batch: Batch) -> Tensor:
        logits = self.net.logits(batch.weak)
        corrected = forward_corrected(logits, batch.label, self.matrix)
        return torch.where(self.checks.is_checked[batch.index], cross_entropy(logits, batch.label), corrected).mean()

    def noise_estimates(self) -> dict[str, Tensor]:
        return {"transition": self.matrix}

    @classmethod
    def needs(cls, settings: Method.Settings) -> Needs:
        return Needs(checks="required")

    checked_against = "the estimator, loss and gradients of mmazeika/glc"
    departures = (
        "The paper was not read: this follows the official code.",
        "A class without a checked sample is taken to be labelled rightly. The code gives it a uniform row on text, "
        "which cannot tell two such classes apart, and fails on images.",
        "Checked and other samples pass through the network together. The code sends them apart, so that batch norm "
        "sees the few checked ones alone.",
        "The second network starts from new weights, as in the code for MNIST; that for CIFAR reuses the first's.",
        "Samples that were checked as suspects count like random ones, so the matrix then overstates the noise.",
    )
