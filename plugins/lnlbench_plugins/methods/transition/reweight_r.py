from torch import Tensor
from torch.nn.functional import normalize

from lnlbench_plugins.methods.transition.anchored import ANCHOR_RULE, AnchorSettings
from lnlbench_plugins.methods.transition.reweighting import Reweighting


class ReweightR(Reweighting):
    """T-Revision: reweights losses with a transition matrix from anchor points, then learns a correction to it."""

    revision = 1
    paper = (
        "Xia, Liu, Wang, Han, Gong, Niu and Sugiyama, Are Anchor Points Really Indispensable in Label-Noise Learning?, "
        "NeurIPS 2019."
    )

    revision_steps = 70_400

    def estimate(self) -> None:
        self.matrix = self.estimate_matrix(self.data.infer(self.net.logits))

    def revised(self, index: Tensor) -> Tensor:
        return self.matrix + self.slack

    def noise_estimates(self) -> dict[str, Tensor]:
        revised = normalize((self.matrix + self.slack).clamp(min=0), p=1)
        return {"transition": revised, "anchor_transition": self.matrix, "slack": self.slack}

    class Settings(Reweighting.Settings, AnchorSettings):
        search = {**Reweighting.Settings.search, **AnchorSettings.search}

    checked_against = "the estimator, losses and gradients of xiaoboxia/T-Revision, its revision a sample at a time"
    departures = (
        "The paper's text could not be read: this follows the official code.",
        "The slack is added once and has a gradient. Of the code's two revision losses, one adds it again for each "
        "sample of a batch, and the other never updates it.",
        *ANCHOR_RULE,
        *Reweighting.departures,
    )
