from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, cast

import numpy as np
import torch
from pydantic import Field
from scipy.special import softmax
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm

from lnlbench import Batch, Between, Loss, Needs, Network, Pass, Progress, Stage, share
from lnlbench.toolkit.losses import cross_entropy
from lnlbench_plugins.methods.selection.co_teaching import CoTeaching, exchange

COST_OF_A_CHANNEL = 1e-5


class NestedHead(nn.Linear):
    """Reads only the leading channels: as many as asked for, or as the last search found best."""

    searched: Tensor

    def __init__(self, width: int, num_classes: int) -> None:
        super().__init__(width, num_classes, bias=False)
        self.register_buffer("searched", torch.tensor(width))

    def forward(self, features: Tensor, channels: int | None = None) -> Tensor:
        rank = torch.arange(self.in_features, device=features.device)
        return super().forward(features * (rank < (self.searched if channels is None else channels)))


class NestedCoTeaching(CoTeaching):
    """Nested Co-teaching: two networks learn alone under nested dropout, then Co-teaching fine-tunes them."""

    revision = 1
    paper = "Chen et al., Boosting Co-teaching with Compression Regularization for Label Noise, CVPR Workshops 2021."

    def setup(self) -> None:
        self.nets = [self.new_network(NestedHead), self.new_network(NestedHead)]
        sigma = self.given_or("sigma", self.nets[0].width if self.data.is_vectors else max(10, self.num_classes))
        self.width_odds = softmax(-np.square(np.arange(1, self.nets[0].width + 1) / sigma))
        self.score = 0.0

    def stages(self) -> Sequence[Stage]:
        climbing = {"lr_warmup": max(self.settings.lr_warmup, self.protocol.lr_warmup)}
        gentle = {"lr": self.settings.finetune_lr * self.protocol.lr, "lr_warmup": 0}
        alone = partial(Stage, train=climbing, loss=self.nested_loss, keep_best=True)
        return [
            alone("first network", trains=self.nets[:1]),
            alone("second network", trains=self.nets[1:]),
            Stage("co-teaching", self.settings.finetune, train=gentle, keep_best=True, start_competes=True),
        ]

    @property
    def learners(self) -> list[Network]:
        """The networks that this stage trains, which are also those that predict."""
        return cast(list[Network], self.now.stage.trains or self.nets)

    def epoch(self, now: Progress) -> Iterator[Pass]:
        for layer in nn.ModuleList(self.nets).modules():
            if isinstance(layer, _BatchNorm):
                layer.requires_grad_(False)
        yield from super().epoch(now)

    def draw_width(self) -> int:
        return 1 + int(self.rng.choice(len(self.width_odds), p=self.width_odds))

    def nested_loss(self, batch: Batch) -> Loss:
        (net,) = self.learners
        return {"nested": cross_entropy(net.head(net.features(batch.weak), self.draw_width()), batch.label).mean()}

    def loss(self, batch: Batch) -> Loss:
        """Each network ranks one half of the batch and learns from the other, with batch norm frozen."""
        halves = list(zip(batch.weak.tensor_split(2), batch.label.tensor_split(2), strict=True))
        chosen, losses, width = [], [], self.draw_width()
        for net, (own, own_label), (other, other_label) in zip(self.nets, halves, reversed(halves), strict=True):
            with torch.no_grad():
                chosen.append(self.select(cross_entropy(net.logits(own, "eval"), own_label)))
            losses.append(cross_entropy(net.head(net.features(other, "eval"), width), other_label))
        self.judge(batch.index, clean=torch.cat(chosen))
        return exchange(losses, chosen)

    def classes_by_width(self, images: Tensor) -> Tensor:
        """(N, width): a running sum over the channels gives the prediction at every width from one pass."""
        features = torch.stack([net.features(images) for net in self.learners])
        weights = torch.stack([net.head.weight for net in self.learners])
        return torch.einsum("mnd,mcd->ndc", features, weights).cumsum_(1).argmax(2)

    def validation_score(self) -> float:
        """The accuracy at the best width, which the heads read from then on."""
        hits = (self.validation.infer(self.classes_by_width) == self.validation.labels[:, None]).sum(0)
        scores = hits / len(self.validation) - COST_OF_A_CHANNEL * torch.arange(len(hits), device=self.device)
        self.score, width = scores.max().item(), scores.argmax() + 1
        for net in self.learners:
            net.head.searched.copy_(width)
        self.log(width=int(width))
        return self.score

    def predict(self, images: Tensor) -> Tensor:
        return torch.stack([net.logits(images) for net in self.learners]).mean(0)

    class Settings(CoTeaching.Settings):
        ramp: float | None = share(0, "Share of fine-tuning with a rising forget rate.")
        sigma: float | None = Field(
            None, ge=0.1, description="Scale of the widths drawn; none is, on images, the class count or at least 10."
        )
        lr_warmup: float = share(0.11, "Share of a network's training with a climbing rate.", one=False)
        finetune: float = Field(100 / 350, gt=0, le=10, description="Length of Co-teaching, in multiples of the run.")
        finetune_lr: float = share(0.04, "Its learning rate as a share of the protocol's.", zero=False)
        validation: Literal["clean", "noisy"] = Field("clean", description="Labels that choose width and checkpoint.")

        search = {"sigma": Between(10, 250), "finetune_lr": Between(0.01, 0.3)}

    settings: Settings

    @classmethod
    def needs(cls, settings: Settings) -> Needs:
        why = "nested dropout must teach the backbone to put its best channels first"
        return Needs(noise_rate=True, validation=settings.validation, learning_backbone=why)

    checked_against = "the distribution of widths, selection, losses and gradients of the official code"
    departures = (
        "It follows the official code for ResNets; the paper's body was not read. The variant for VGG, which masks two "
        "hidden layers, is not included.",
        "The learning rate's warm-up is added to the protocol's schedule, within its epochs instead of on top.",
        "Fine-tuning follows the protocol's schedule at a share of its rate. The default is the Animal-10N recipe's, "
        "which turns a rate of 0.02 into about the 0.001 of the CIFAR recipe.",
        "The authors set the forget rate by hand near the noise rate, and sigma to 10 on CIFAR-10 and 100 elsewhere.",
        "On feature vectors sigma is the hidden layer's width. One layer cannot pack the classes into its first ten "
        "channels in a short run, as a deep network can.",
        "The official code replaces a best width of 1 by the full width in fine-tuning; here it stands.",
        "No sample is left out of an odd or incomplete batch, and at least one of each half is kept.",
        "Width and checkpoint are chosen by plain accuracy, as published, which favours the larger of unequal classes.",
    )
