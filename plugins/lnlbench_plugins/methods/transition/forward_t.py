import torch
from torch import Tensor

from lnlbench import Batch, Stage
from lnlbench.toolkit.losses import forward_corrected
from lnlbench_plugins.methods.transition.anchored import ANCHOR_RULE, Anchored, AnchorSettings


class ForwardT(Anchored):
    """Forward correction: a new network learns through a transition matrix estimated from a first one's anchors."""

    revision = 1
    paper = (
        "Patrini, Rozza, Menon, Nock and Qu, Making Deep Neural Networks Robust to Label Noise: a Loss Correction "
        "Approach, CVPR 2017."
    )

    def setup(self) -> None:
        self.net = self.new_network()
        self.matrix = torch.eye(self.num_classes)  # so the first stage's loss is plain cross-entropy

    def stages(self) -> list[Stage]:
        return [Stage("estimate", keep_best=True), Stage("forward", start=self.estimate, fresh=True, keep_best=True)]

    def estimate(self) -> None:
        logits = torch.cat([samples.infer(self.net.logits) for samples in (self.data, self.validation)])
        self.matrix = self.estimate_matrix(logits)

    def loss(self, batch: Batch) -> Tensor:
        return self.corrected_loss(self.net.logits(batch.weak), batch.label)

    def validation_score(self) -> float:
        return -float(self.corrected_loss(self.validation.infer(self.net.logits), self.validation.labels))

    def noise_estimates(self) -> dict[str, Tensor]:
        return {"transition": self.matrix}

    def corrected_loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        return forward_corrected(logits, labels, self.matrix).mean()

    class Settings(AnchorSettings):
        pass

    checked_against = "the estimator, loss and gradients of giorgiop/loss-correction, with PyTorch in place of Keras"
    departures = (
        "The paper's text could not be read: this follows the official code.",
        "The matrix is always estimated. The paper also reports results with the true one, under the same name.",
        *ANCHOR_RULE,
        "The matrix is floored at 1e-12, where the code clips the probabilities at 1e-7.",
    )
