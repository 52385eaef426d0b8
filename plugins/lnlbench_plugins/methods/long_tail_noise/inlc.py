"""INLC. Equation numbers are the paper's."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import normalize

from lnlbench import Batch, Between, Loss, Method, Pass, Progress, share
from lnlbench.toolkit.averaging import MovingAverage
from lnlbench.toolkit.centroids import FeatureBanks
from lnlbench.toolkit.divergences import symmetric_kl
from lnlbench.toolkit.losses import cross_entropy, focal, masked_mean
from lnlbench.toolkit.smoothing import choose_epsilon, clean_score, landmarks
from lnlbench.toolkit.targets import smooth
from lnlbench.toolkit.warmup import sufficient_warmup

PAPER_STEPS = 17_000  # 200 epochs of the smallest of the paper's data sets
JO_SRC_THRESHOLDS = 0.75, 0.95


class Groups(NamedTuple):
    clean: Tensor
    noisy: Tensor
    open_set: Tensor
    score: Tensor


class Inlc(Method):
    """INLC: sorts each batch into clean, mislabelled and open-set samples, and gives each group its own target."""

    revision = 1
    paper = (
        "Zheng, Li, Zhu, Huang, Chen and Wang, Long-Tailed Learning with In- and Out-of-Distribution Noisy Labels in "
        "the Open World, Journal of Nanjing University of Aeronautics & Astronautics 57(5), 2025."
    )

    def setup(self) -> None:
        settings, classes = self.settings, self.num_classes
        self.epsilon = self.given_or("epsilon", choose_epsilon(settings.epsilon, classes))
        if settings.smoothing == "all":
            self.epsilon *= 1 - 1 / classes
        self.net = self.new_network()
        self.teacher = MovingAverage(self.net)
        self.banks = FeatureBanks(classes, settings.bank_size, self.net.width)
        self.log_prior = self.data.class_shares.log()
        self.disagreements = self.data.table()
        steps = self.data.steps * self.protocol.epochs
        self.warmup = self.given_or("warmup", sufficient_warmup(0.1, steps))
        memory = 1000 * min(1, steps / PAPER_STEPS)
        self.momentum = self.given_or("momentum", 1 - 1 / max(1, memory))
        self.landmarks = landmarks(classes, self.epsilon, self.score)

    def epoch(self, now: Progress) -> Iterator[Pass]:
        if now.before(self.warmup):
            yield Pass(self.net, self.data.shuffled(), self.warmup_loss)
            self.teacher.update(momentum=0)
            return
        yield Pass(self.net, self.data.shuffled(), self.loss, after_step=lambda: self.teacher.update(self.momentum))
        self.judge(ood_score=self.disagreements / (now.epoch + 1 - now.epochs_in(self.warmup)))

    def warmup_loss(self, batch: Batch) -> Loss:
        return {"warmup": cross_entropy(self.net(batch.weak).logits, smooth(batch.one_hot, self.epsilon)).mean()}

    def loss(self, batch: Batch) -> Loss:
        second_view = batch.strong if self.settings.strong_view else batch.draw("weak")
        student = self.net(torch.cat([batch.weak, second_view]))
        weak, strong = student.logits.chunk(2)
        with torch.no_grad():
            teacher, given = self.teacher.net(batch.weak), smooth(batch.one_hot, self.epsilon)
            groups = self.sort(weak, teacher.logits, given)
            self.banks.push(teacher.features, batch.label, groups.clean)
            corrected = self.corrected_labels(student.features[: len(batch)], teacher.logits)
            self.disagreements[batch.index] += groups.open_set
            self.judge(batch.index, clean=groups.clean, quality=groups.score, open_set=groups.open_set)
            self.log(relabelled=groups.noisy.sum() / len(batch))
        return self.objective(weak, strong, torch.where(groups.clean[:, None], given, corrected), groups)

    def score(self, probabilities: Tensor, given: Tensor) -> Tensor:
        if self.settings.score == "loss":
            return probabilities.gather(1, given.argmax(1, keepdim=True)).squeeze(1)
        return clean_score(probabilities, given)  # eq. 5, 6

    def threshold(self) -> float:
        settings, (wrong, uniform) = self.settings, self.landmarks
        if settings.tau_clean is not None:
            return settings.tau_clean
        progress = self.now.ramp(self.warmup, 1 - self.warmup)
        if settings.threshold == "jo-src":
            return JO_SRC_THRESHOLDS[0] * (1 - progress) + JO_SRC_THRESHOLDS[1] * progress
        return wrong + (uniform - wrong) * (settings.clean_start * (1 - progress) + settings.clean_end * progress)

    def sort(self, student: Tensor, teacher: Tensor, given: Tensor) -> Groups:
        bias = self.settings.debias_scale * self.log_prior if self.settings.debias else 0
        disagree = (student - bias).argmax(1) != (teacher - bias).argmax(1)  # eq. 2, 3
        probabilities = student.softmax(1)
        score = self.score(probabilities, given)
        fits = score >= self.threshold()
        open_set = disagree if self.settings.order == "ood-first" else disagree & ~fits
        noisy = ~open_set & ~fits & (probabilities.amax(1) > self.settings.tau_id)
        return Groups(fits & ~open_set, noisy, open_set, score)

    def corrected_labels(self, features: Tensor, teacher: Tensor) -> Tensor:
        linear, is_filled = teacher.softmax(1), self.banks.pushed > 0
        similarity = normalize(features) @ normalize(self.banks.means()).T / self.settings.temperature  # eq. 7, 8
        semantic = torch.where(is_filled.any(), similarity.masked_fill(~is_filled, -torch.inf).softmax(1), linear)
        return torch.lerp(semantic, linear, self.settings.w_id)  # eq. 9

    def objective(self, weak: Tensor, strong: Tensor, targets: Tensor, groups: Groups) -> dict[str, Tensor]:
        settings = self.settings
        on_weak, on_strong = (focal(cross_entropy(view, targets), settings.focal_gamma) for view in (weak, strong))
        against_uniform = -weak.log_softmax(1).mean(1)
        divergence = symmetric_kl(weak, strong)
        return {
            "classification": masked_mean(on_weak + on_strong, groups.clean | groups.noisy),  # eq. 10
            "open_set": settings.alpha * masked_mean(against_uniform, groups.open_set),  # eq. 4
            "consistency": settings.beta * torch.where(groups.open_set, -divergence, divergence).mean(),  # eq. 11
        }

    def predict(self, images: Tensor) -> Tensor:
        net = self.teacher.net if self.settings.tested == "teacher" else self.net
        return net.logits(images) - self.settings.prior_shift * self.log_prior

    class Settings(Method.Settings):
        warmup: float | None = share(
            None, "Share of the run on all smoothed labels; none is 0.1, or more if it is short."
        )
        epsilon: float | None = share(None, "Label smoothing; none is 0.6 from ten classes up.", zero=False, one=False)
        smoothing: Literal["others", "all"] = Field("others", description="The classes that epsilon is spread over.")
        threshold: Literal["placed", "jo-src"] = Field(
            "placed", description="placed follows the next two; jo-src rises from 0.75 to 0.95 for any class count."
        )
        clean_start: float = Field(0.6, description="Clean threshold after warm-up: 0 is wrong, 1 is uniform.")
        clean_end: float = Field(0.6, description="Clean threshold at the end of the run, on the same scale.")
        tau_clean: float | None = share(None, "A fixed threshold on the score instead.")
        tau_id: float = share(0.4, "Confidence above which a noisy sample is relabelled.")
        momentum: float | None = share(None, "The teacher's; none scales 0.999 to the run.", one=False)
        bank_size: int = Field(256, ge=1, le=65_536, description="Features kept for each class's prototype.")
        temperature: float = Field(0.5, gt=0, description="Of the semantic classifier.")
        w_id: float = share(0.5, "The teacher's share of a new label; the rest is semantic.")
        alpha: float = Field(0.1, ge=0, description="Weight of the open-set loss.")
        beta: float = Field(0.1, ge=0, description="Weight of the consistency loss.")
        debias: bool = Field(True, description="Subtract the log prior before comparing student and teacher.")
        debias_scale: float = Field(1, ge=0, description="Its multiple. Any but 1 is not in the paper.")
        score: Literal["js", "loss"] = Field("js", description="What the clean score is made from.")
        strong_view: bool = Field(True, description="Use AutoAugment for the second view.")
        focal_gamma: float = Field(0, ge=0, description="Above 0, the paper's focal variant; 2 is usual.")
        order: Literal["ood-first", "clean-first"] = Field("ood-first", description="clean-first is the paper's S2.")
        tested: Literal["student", "teacher"] = Field("student", description="The network that predicts.")
        prior_shift: float = Field(
            0, ge=0, description="Not in the paper: subtract this multiple of the log prior when predicting."
        )

        search = {
            "clean_start": Between(-0.6, 1),
            "clean_end": Between(0, 1.4),
            "tau_id": Between(0.1, 0.45),
            "beta": Between(0.05, 2),
        }

    settings: Settings

    checked_against = "the paper's formulas; its authors released no code"
    departures = (
        "The paper never gives tau_clean, and no one number suits every class count. It is placed between the scores "
        "of a confidently wrong prediction (0) and a uniform one (1): see clean_start and clean_end.",
        "Smoothing puts 1 - epsilon on the given class and spreads epsilon over the others. Below ten classes the "
        "default is lowered, so that the given class stays six times as likely as each other.",
        "The paper gives no warm-up, optimiser or schedule. The last two are the protocol's. Warm-up is a tenth of the "
        "run, or else 300 steps up to a third of it: an unfitted student disagrees with its teacher on most samples, "
        "which are then trained towards uniform as open-set.",
        "The teacher starts as a copy of the student when warm-up ends, and averages batch norm's statistics too.",
        "The teacher's momentum is the paper's 0.999 from 17,000 steps on; a shorter run shortens its memory alike.",
        "beta is 0.1, as in section 3.2; section 3.5 says 1.",
        "Equation 11 pushes the views of an open-set sample apart, as its text says.",
        "The class prior comes from the given labels. A class with an empty bank is left out of equation 8, and while "
        "all are empty the teacher's prediction is the target. An empty group has a loss of 0.",
        "Both views go through the student in one batch. The paper does not say which network is tested: see tested.",
        "The ablations are not specified: score=loss thresholds exp(-cross-entropy), and strong_view=false puts a "
        "second weak view in the strong one's place.",
        "tau_id is 0.4 for any number of classes. With two, every prediction is that confident.",
    )
