import math
from collections.abc import Iterator

import torch
from pydantic import Field
from torch import Tensor

from lnlbench import Batch, Between, Method, Needs, Pass, Progress, Stage
from lnlbench.toolkit.losses import cross_entropy
from lnlbench.toolkit.precision import brought_back, in_float64
from lnlbench.toolkit.rates import rate_for_steps

LOG_FLOOR = math.log(0.001)
LONGEST_STEP = 0.005


class Dmi(Method):
    """L_DMI: fine-tunes a cross-entropy network to raise the determinant of the label-by-prediction matrix."""

    revision = 1
    paper = (
        "Xu, Cao, Kong and Wang, L_DMI: A Novel Information-theoretic Loss Function for Training Deep Nets Robust to "
        "Label Noise, NeurIPS 2019."
    )

    def setup(self) -> None:
        self.net = self.new_network()
        self.present = self.data.class_counts.nonzero().squeeze(1)
        self.batch_size = self.given_or("batch_size", max(self.protocol.batch_size, min(25 * self.num_classes, 1024)))

    def stages(self) -> list[Stage]:
        steps = self.settings.length * self.protocol.epochs * math.ceil(len(self.data) / self.batch_size)
        rate = self.given_or("lr", rate_for_steps(1e-6, 15_600, steps))
        return [
            Stage("pretrain", loss=self.plain_loss, keep_best=True),
            Stage(
                "dmi",
                self.settings.length,
                train={"lr": rate},
                schedule=lambda _: 1,
                clip_norm=LONGEST_STEP / rate,
                keep_best=True,
                start_competes=True,
            ),
        ]

    def plain_loss(self, batch: Batch) -> Tensor:
        return cross_entropy(self.net.logits(batch.weak), batch.label).mean()

    def epoch(self, now: Progress) -> Iterator[Pass]:
        yield Pass(self.net, self.data.balanced(batch_size=self.batch_size), self.loss)

    def loss(self, batch: Batch) -> Tensor:
        logits = self.net.logits(batch.weak)
        joint = in_float64(batch.one_hot[:, self.present]).T @ in_float64(logits).softmax(1)
        joint = joint[:, self.present.to(joint.device)]
        # Far below the floor the loss is flat, but the log-determinant's own gradient need not be finite.
        singular = joint.detach().slogdet().logabsdet < LOG_FLOOR - 20
        invertible = torch.where(singular, torch.eye(len(joint), device=joint.device), joint)
        log_det = invertible.slogdet().logabsdet.masked_fill(singular, -torch.inf)
        self.log(singular=singular)
        return -brought_back(log_det.logaddexp(torch.full_like(log_det, LOG_FLOOR)), logits)

    class Settings(Method.Settings):
        length: float = Field(5 / 6, gt=0, le=10, description="Of fine-tuning, in multiples of the protocol's epochs.")
        lr: float | None = Field(None, gt=0, description="Of fine-tuning; none scales 1e-6 to its number of steps.")
        batch_size: int | None = Field(None, ge=2, le=65_536, description="Of fine-tuning; none is 25 images a class.")

        search = {"lr": Between(1e-6, 1e-2)}

    settings: Settings

    @classmethod
    def needs(cls, settings: Settings) -> Needs:
        return Needs(validation="noisy")

    checked_against = "losses and gradients of the official code, Newbeeer/L_DMI"
    departures = (
        "The paper's text could not be read: this follows the official code.",
        "One label missing from a batch zeroes the determinant and its gradient, as in nearly every random batch of "
        "100 classes. So fine-tuning draws all labels equally often, which only rescales the matrix's rows, and "
        "leaves out classes that have no label.",
        "Its batches hold 25 images a class, up to 1,024, or the protocol's size if that is more; the code has 256. "
        "Far above 100 classes that is too few, and the history's 'singular' shows the share of wasted batches.",
        "Fine-tuning overrides the protocol's rate with the code's constant 1e-6, scaled to go as far as its 15,600 "
        "steps, at most a hundredfold. Momentum is not cleared between epochs.",
        "A nearly singular batch has a huge gradient, which wrecks the network at a raised rate. So the gradient's "
        "norm is clipped to 0.005 / rate, which is 5,000 at the published rate.",
        "Both stages choose their epoch on the whole noisy validation split, a tenth of the data where the code "
        "holds out a fifth.",
    )
