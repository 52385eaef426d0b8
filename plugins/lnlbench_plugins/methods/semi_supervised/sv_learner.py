from collections.abc import Iterator

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import normalize

from lnlbench import Batch, Between, Loss, Network, Pass, share
from lnlbench.toolkit.centroids import class_means
from lnlbench.toolkit.contrastive import PROJECTION_WIDTH, ProjectingHead, contrastive_loss
from lnlbench.toolkit.mixmatch import mean_softmax, mixmatch_loss, refine
from lnlbench.toolkit.small_loss import smallest_per_class
from lnlbench.toolkit.support_vectors import strongest_support_vectors
from lnlbench.toolkit.targets import one_hot, sharpen
from lnlbench_plugins.methods.semi_supervised.dividemix import DivideMix, Division


def project(net: Network, images: Tensor) -> Tensor:
    return net.head.project(net.features(images))


class SvLearner(DivideMix):
    """SV-Learner: DivideMix with equal class quotas, strong views and a contrast against support vectors."""

    revision = 1
    paper = (
        "Liang, Ji, Zheng, Zuo and Zhu, SV-Learner: Support-Vector Contrastive Learning for Robust Learning With "
        "Noisy Labels, IEEE TKDE 36(10), 2024."
    )

    paper_warmups = (10 / 350, 30 / 350)
    head = ProjectingHead

    def setup(self) -> None:
        super().setup()
        # A default warm-up that is longer than the published one puts off what follows it.
        self.delay = self.warmup - self.published_warmup if self.settings.warmup is None else 0
        self.bank = torch.zeros(self.num_classes, PROJECTION_WIDTH)

    def bank_agrees(self, projections: Tensor, labels: Tensor) -> Tensor:
        filled = self.bank.any(1)
        nearest = (projections @ normalize(self.bank).T).masked_fill(~filled, -torch.inf).argmax(1)
        return (nearest == labels) & filled[labels]

    def divide(self, which: int) -> Division:
        net, labels, tau = self.nets[which], self.data.labels, self.settings.tau
        logits, features = self.data.infer(net)
        trust = self.small_loss_posterior(which, logits)
        vouched = ((trust - tau).abs() < self.settings.doubt) & self.bank_agrees(net.head.project(features), labels)
        return Division(self.within_quota(trust) | vouched, trust)

    def within_quota(self, trust: Tensor) -> Tensor:
        return smallest_per_class(-trust, self.data.labels, (trust > self.settings.tau).sum() // self.num_classes)

    def co_train(self, first: Division, second: Division) -> Iterator[Pass]:
        self.report(first, second)
        start = self.bank
        yield self.mix_pass(0, second)
        after_first, self.bank = self.bank, start
        yield self.mix_pass(1, first)
        self.bank = (after_first + self.bank) / 2
        if self.now.epoch == self.now.epochs_in(self.warmup):
            projections = self.data.infer(lambda images: project(self.nets[1], images), first.labelled, view="weak")
            self.bank = class_means(projections, self.data.labels[first.labelled], self.num_classes)

    def unlabelled_weight(self) -> float:
        """The authors' ramp starts where CIFAR-10's warm-up ends, also on CIFAR-100, whose warm-up is longer."""
        start = min(self.warmup, self.paper_warmups[0] + self.delay)
        return self.lambda_u * self.now.ramp(start, self.settings.ramp)

    def mix_loss(self, net: Network, peer: Network, trust: Tensor, batch: Batch) -> Loss:
        settings, now = self.settings, self.now
        supported = not now.before(settings.support_start + self.delay) and now.reached(now.epochs_in(self.warmup) + 1)
        parts = batch, batch, batch.other, batch.other
        weak, strong = [part.draw("weak") for part in parts], [part.draw("strong") for part in parts]
        with torch.no_grad():
            outputs = [(model, model(view)) for model in (net, peer) for view in weak[2:]]
            projections = torch.stack([model.head.project(output.features) for model, output in outputs])
            guessed = sharpen(mean_softmax([output.logits for _, output in outputs]), settings.temperature)
            predicted = mean_softmax([*map(net.logits, weak[:2])])
            refined = refine(batch.one_hot, predicted, trust[batch.index], settings.temperature)
            confidence, guesses = guessed.max(1)
            kept = (confidence >= settings.confidence) | (supported & self.bank_agrees(projections.mean(0), guesses))
        enough = bool(kept.sum() > 1)
        rows = kept if enough else slice(None)
        images, targets = self.mix([*strong[:2], strong[2][rows], strong[3][rows]], refined, guessed[rows])
        terms = mixmatch_loss(net.logits(images), targets, 2 * len(batch), self.unlabelled_weight())
        if not supported:
            twins = torch.cat([project(net, view) for view in strong[2:]])
            return terms | {"contrastive": settings.lambda_c * contrastive_loss(twins, 0.05)}
        if len((labels := refined.argmax(1)).unique()) < 2:
            return terms
        with torch.no_grad():
            points = project(peer, weak[0])
            support = self.update_bank(points, labels)
        losses = [self.support_loss(project(net, strong[0]), labels, points, support)]
        if enough:
            losses += [self.support_loss(project(net, strong[3][kept]), guesses[kept], projections[2, kept], support)]
        return terms | {"support": settings.lambda_sv * torch.stack(losses).mean()}

    def update_bank(self, points: Tensor, labels: Tensor) -> Tensor:
        support = strongest_support_vectors(points, labels, self.num_classes)
        self.bank = torch.where(
            support.any(1, keepdim=True), self.bank.lerp(support, self.settings.bank_rate), self.bank
        )
        return support

    def support_loss(self, anchors: Tensor, labels: Tensor, fallback: Tensor, support: Tensor) -> Tensor:
        """`fallback` is the positive of an anchor whose class has no support vector in this batch."""
        present, bank = support.any(1), normalize(self.bank)
        rivals = present * (1 - one_hot(labels, self.num_classes))
        drawn = (torch.from_numpy(1 + self.rng.random((2, *rivals.shape))).to(rivals) * rivals).argmax(2)
        positives = torch.stack(
            [torch.where(present[labels, None], support[labels], normalize(fallback)), bank[labels]]
        )
        negatives = torch.stack([support[drawn[0]], bank[drawn[1]]])
        gaps = (normalize(anchors) * (negatives - self.settings.gamma * positives)).sum(2)
        return (self.settings.margin + gaps).relu().mean()

    class Settings(DivideMix.MixtureSettings):
        tau: float = share(0.5, "Clean probability above which a sample adds to the quotas.", one=False)
        doubt: float = share(0.1, "Within this of tau, the bank may vouch for a sample.")
        confidence: float = share(0.5, "That a guessed label needs without the bank's support.")
        ramp: float = share(16 / 350, "Share of the run over which lambda_u rises.")
        support_start: float = share(31 / 350, "Share of the run before support vectors.")
        lambda_c: float = Field(0.025, ge=0, description="Weight of the contrastive loss until then.")
        lambda_sv: float = Field(0.005, ge=0, description="Weight of the support-vector loss from then on.")
        margin: float = Field(10, ge=0, description="Of its hinge.")
        gamma: float = Field(1, ge=0, description="Weight of the positive in its hinge.")
        bank_rate: float = share(0.05, "A step's share in its classes' bank vectors.")

        search = {**DivideMix.MixtureSettings.search, "lambda_sv": Between(0.001, 0.1)}

    settings: Settings  # type: ignore[assignment]

    checked_against = "the official code's training step, with its slips repaired: loss, gradients and bank"
    departures = (
        "It follows the authors' CIFAR code with the repairs below; the paper's body was not read.",
        "The release leaves the unlabelled loss out of its sum; here it counts, as in their earlier version.",
        "The release takes cosines to the bank along the wrong axis, and pairs kept unlabelled images with other "
        "images' labels. Both are repaired, and an empty bank vector matches nothing.",
        "Both networks start an epoch from the same bank. A label short of its quota is not padded.",
        "Support vectors start at least an epoch after warm-up. A batch of one class has no such loss.",
        "Where a short run lengthens the warm-up, the ramp and the support vectors start that much later.",
        "A short last batch is kept.",
        "The confidence of 0.5 is the authors' for any number of classes. With two, every guessed label passes.",
        *DivideMix.departures,
    )
