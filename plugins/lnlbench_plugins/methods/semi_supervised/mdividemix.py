import math
from collections.abc import Iterator, Sequence

import torch
from pydantic import Field
from torch import Tensor, nn

from lnlbench import Batch, Between, Loss, Method, Needs, Part, Pass, Progress, Stage, share
from lnlbench.toolkit.contrastive import PROJECTION_WIDTH, ProjectingHead, contrastive_loss, random_zoom
from lnlbench.toolkit.losses import cross_entropy, uniform_prior_penalty
from lnlbench.toolkit.mixing import draw_mix
from lnlbench.toolkit.mixmatch import mean_softmax, refine
from lnlbench.toolkit.mixtures import low_posterior, min_max
from lnlbench.toolkit.neighbours import neighbour_distance
from lnlbench.toolkit.small_loss import smallest
from lnlbench.toolkit.targets import sharpen
from lnlbench.toolkit.warmup import sufficient_warmup


def symmetric_cross_entropy(logits: Tensor, targets: Tensor, log_targets: Tensor) -> Tensor:
    return cross_entropy(logits, targets) - (logits.softmax(1) * log_targets).sum(1)


def masked_losses(logits: Tensor, targets: Tensor, mask: Tensor, labelled: int) -> Tensor:
    """The labelled and the unlabelled loss. The softmax of targets, which are probabilities, is the authors'."""
    supervised = (mask * symmetric_cross_entropy(logits, targets, targets.log_softmax(1)))[:labelled]
    errors = (mask * (logits.softmax(1) - targets).square().mean(1))[labelled:]
    return torch.stack([supervised.mean(), errors.sum() / max(1, len(errors))])


class ManifoldDivideMix(Method):
    """Manifold DivideMix: a self-supervised start, outliers removed, then MixMatch on images and on features."""

    revision = 2
    paper = (
        "Fooladgar, To, Mousavi and Abolmaesumi, Manifold DivideMix: A Semi-Supervised Contrastive Learning Framework "
        "for Severe Label Noise, CVPR Workshops 2024."
    )

    def setup(self) -> None:
        self.net = self.new_network(ProjectingHead)
        width = self.net.width
        self.pretext_head = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, PROJECTION_WIDTH))
        self.kept, self.trust = self.data.table(fill=True, dtype=torch.bool), self.data.table(fill=1)
        self.warmup = self.given_or("warmup", sufficient_warmup(20 / 300, self.data.steps * self.protocol.epochs))

    def stages(self) -> Sequence[Stage]:
        encoder = [self.net.backbone, self.pretext_head]
        return [Stage("pretraining", self.settings.pretraining, loss=self.pretext_loss, trains=encoder), Stage()]

    def epoch(self, now: Progress) -> Iterator[Pass]:
        settings = self.settings
        start, interval = now.epochs_in(self.warmup), now.epochs_in(settings.interval)
        if now.epoch == 0 < start:
            self.remove_outliers(self.data.infer(self.net.features), settings.outliers_start)
        elif now.epoch >= start and (now.epoch - start) % interval == 0:
            self.divide(min(1, (now.epoch - start + interval) / (now.epochs - start)))
        parts = [Part(self.net.backbone, settings.encoder_lr), Part(self.net.head, settings.head_lr)]
        labelled = self.kept & (self.trust > settings.tau)
        if not now.reached(start) or not labelled.any():
            yield Pass(parts, self.data.shuffled(), self.warmup_loss)
        else:
            yield Pass(parts, self.data.paired(labelled, self.kept & ~labelled), self.loss)

    def remove_outliers(self, features: Tensor, removed: float) -> None:
        size = len(self.data)
        distance = neighbour_distance(
            features, self.given_or("neighbours", min(10, max(2, size // self.num_classes // 50)))
        )
        self.kept = smallest(distance, max(1, size - round(removed * size)))
        self.judge(open_set=~self.kept, ood_score=distance / 2)

    def divide(self, progress: float) -> None:
        settings, (logits, features) = self.settings, self.data.infer(self.net)
        self.remove_outliers(features, settings.outliers_start * (1 - progress) + settings.outliers_end * progress)
        self.trust = low_posterior(min_max(cross_entropy(logits, self.data.labels)), self.rng, iterations=20)
        self.judge(clean=self.kept & (self.trust > settings.tau), quality=self.trust)

    def encode(self, *views: Tensor) -> Tensor:
        return self.net.features(torch.cat(views), "eval" if self.settings.frozen_statistics else None)

    def pretext_loss(self, batch: Batch) -> Loss:
        features = self.net.features(torch.cat([batch.draw("strong", random_zoom) for _ in range(2)]))
        return {"contrastive": contrastive_loss(self.pretext_head(features), self.settings.pretraining_temperature)}

    def warmup_loss(self, batch: Batch) -> Loss:
        logits = self.net.head(self.encode(batch.weak))
        losses = symmetric_cross_entropy(logits, batch.one_hot, (1 - batch.one_hot) * math.log(1e-4))
        return {"warmup": (self.kept[batch.index] * losses).mean()}

    @torch.no_grad()
    def targets(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """With their masks, for two views of the labelled batch and then two of the unlabelled one."""
        settings, sizes = self.settings, [len(batch)] * 2 + [len(batch.other)] * 2
        views = [part.draw("weak") for part in (batch, batch, batch.other, batch.other)]
        logits = self.net.head(self.encode(*views)).split(sizes)
        refined = refine(batch.one_hot, mean_softmax(logits[:2]), self.trust[batch.index], settings.temperature)
        guessed = sharpen(mean_softmax(logits[2:]), settings.temperature)
        targets = torch.cat([refined, refined, guessed, guessed])
        mask = (targets.amax(1) >= settings.confidence).to(targets.dtype)
        mask[: 2 * len(batch)] = 1
        return targets, mask

    def loss(self, batch: Batch) -> Loss:
        settings, head, labelled = self.settings, self.net.head, 2 * len(batch)
        targets, mask = self.targets(batch)
        images = torch.cat([part.draw("strong") for part in (batch, batch, batch.other, batch.other)])
        features, mix = self.encode(images), draw_mix(images, settings.alpha, self.rng, own_dominates=True)
        of_images, of_features = head(self.encode(mix(images))), head(mix(features))
        targets, mask = mix(targets), mix(mask)
        losses = masked_losses(of_images, targets, mask, labelled) + masked_losses(of_features, targets, mask, labelled)
        return {
            "labelled": losses[0],
            "unlabelled": self.given_or("lambda_u", min(self.num_classes, self.num_classes**2 / 10)) * losses[1],
            "contrastive": settings.lambda_c * contrastive_loss(head.project(features[labelled:]), 0.05),
            "prior": uniform_prior_penalty(of_images),
        }

    class Settings(Method.Settings):
        pretraining: float = Field(1, ge=0, le=100, description="Length of the self-supervised stage, in runs.")
        pretraining_temperature: float = Field(0.5, gt=0, description="Of its contrastive loss.")
        warmup: float | None = share(None, "Share of the main stage; none is 1/15 or more.")
        interval: float = share(10 / 300, "Share of the main stage between two divisions.", zero=False)
        outliers_start: float = share(0.1, "Share of the samples removed in warm-up.", one=False)
        outliers_end: float = share(0.38, "Share removed at the last division.", one=False)
        neighbours: int | None = Field(None, ge=1, le=1024, description="Of the outlier score; none is 2 to 10.")
        tau: float = share(0.3, "Clean probability above which a sample stays labelled.", one=False)
        confidence: float = share(0.9, "That a guessed label needs in order to count.")
        temperature: float = Field(0.5, gt=0, description="Of the sharpening of targets.")
        alpha: float = Field(4, ge=0, description="Mixup draws its weight from Beta(alpha, alpha).")
        lambda_u: float | None = Field(None, ge=0, description="Weight of the unlabelled loss; none suits the classes.")
        lambda_c: float = Field(1, ge=0, description="Weight of the contrastive loss on unlabelled images.")
        encoder_lr: float = Field(1, ge=0, description="The backbone's multiple of the rate in the main stage.")
        head_lr: float = Field(1, gt=0, description="The heads' multiple of the rate in the main stage.")
        frozen_statistics: bool = Field(False, description="Keep the backbone's batch norm as pretraining left it.")

        search = {"outliers_end": Between(0.1, 0.5), "tau": Between(0.1, 0.7), "lambda_c": Between(0.1, 2)}

    settings: Settings

    @classmethod
    def needs(cls, settings: Settings) -> Needs:
        why = "its self-supervised stage trains the backbone (method.pretraining=0 leaves that stage out)"
        return Needs(learning_backbone=why if settings.pretraining else "")

    checked_against = "the official code's training step, in evaluation mode as there: loss and gradients"
    departures = (
        "It follows the authors' CIFAR-100 script; the paper's body was not read.",
        "Their pretraining is not released. Here it is SimCLR on zoomed strong views, for the protocol's epochs.",
        "On feature vectors a zoom keeps a random 20 to 100% of the values, where it would keep that much of an image.",
        "Encoder and heads learn at the protocol's rate. The authors' are 0.1 and 10 times DivideMix's.",
        "lambda_u is their 100 at 100 classes, and follows the class count, since its loss is a mean over classes.",
        "Below ten classes it is classes² / 10, so that near chance it weighs no more against the labels than at ten.",
        "Their 10 neighbours are a fiftieth of a class. Smaller data gets that share, but at least 2.",
        "The share of outliers rises as in their 300 epochs, whatever the run's length and whether or not any exist.",
        "Their script stays in evaluation mode, seemingly by accident: see frozen_statistics.",
        "The four weak views of a step share one forward pass and its batch statistics, as do the four strong ones.",
        "Warm-up is their share of the run, lengthened to 300 steps if need be, up to a third of the run.",
        "Warm-up leaves outliers out; their mask only scales the batch's loss. As in their code, lambda_u has no ramp.",
        "The labelled and unlabelled batches are half the protocol's each. With nothing labelled, warm-up goes on.",
    )
