"""INLC. Equation numbers are the paper's."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Literal, NamedTuple

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import normalize

from lnlbench import Batch, Between, Loss, Method, Pass, Progress, share
from lnlbench.toolkit.averaging import MovingAverage
from lnlbench.toolkit.centroids import FeatureBanks, class_means
from lnlbench.toolkit.divergences import symmetric_kl
from lnlbench.toolkit.losses import cross_entropy, focal, masked_mean
from lnlbench.toolkit.smoothing import choose_epsilon, clean_score, landmarks
from lnlbench.toolkit.targets import smooth
from lnlbench.toolkit.warmup import sufficient_warmup

PAPER_STEPS = 17_000  # 200 epochs of the smallest of the paper's data sets
FIRST_THRESHOLD = 0.75  # of the way from a confidently wrong prediction's score to the class's mean score
LITERAL_THRESHOLD = 0.6  # of the way from there to a uniform prediction's score
FORMER_SETTINGS = "smoothing", "threshold", "clean_start", "clean_end", "debias_scale", "tested", "prior_shift"


class Groups(NamedTuple):
    clean: Tensor
    noisy: Tensor
    open_set: Tensor
    score: Tensor


class Inlc(Method):
    """INLC: sorts each batch into clean, mislabelled and open-set samples, and gives each group its own target."""

    revision = 2
    renamed = {f"method.{name}": None for name in FORMER_SETTINGS}
    paper = (
        "Zheng, Li, Zhu, Huang, Chen and Wang, Long-Tailed Learning with In- and Out-of-Distribution Noisy Labels in "
        "the Open World, Journal of Nanjing University of Aeronautics & Astronautics 57(5), 2025."
    )

    def setup(self) -> None:
        settings, classes, shares = self.settings, self.num_classes, self.data.class_shares
        self.is_literal = settings.reading == "literal"
        self.epsilon = self.given_or("epsilon", choose_epsilon(settings.epsilon, classes))
        self.tau_id = self.given_or("tau_id", 0.4 if self.is_literal else 0.0)
        self.order = self.given_or("order", "ood-first" if self.is_literal else "clean-first")
        self.net = self.new_network()
        self.teacher = MovingAverage(self.net)
        self.banks = FeatureBanks(classes, settings.bank_size, self.net.width)
        self.log_prior = (shares if self.is_literal else smooth(shares[None], self.epsilon)[0]).log()
        self.scores, self.disagreements = self.data.table(), self.data.table()
        self.thresholds = torch.zeros_like(shares)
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
        self.thresholds = self.clean_thresholds()
        yield Pass(self.net, self.data.shuffled(), self.loss, after_step=lambda: self.teacher.update(self.momentum))
        self.judge(ood_score=self.disagreements / (now.epoch + 1 - now.epochs_in(self.warmup)))

    def warmup_loss(self, batch: Batch) -> Loss:
        logits, given = self.net(batch.weak).logits, smooth(batch.one_hot, self.epsilon)
        self.scores[batch.index] = self.score(self.probabilities(logits.detach()), given)
        return {"warmup": cross_entropy(logits, given).mean()}

    def loss(self, batch: Batch) -> Loss:
        second_view = batch.strong if self.settings.strong_view else batch.draw("weak")
        student = self.net(torch.cat([batch.weak, second_view]))
        weak, strong = student.logits.chunk(2)
        with torch.no_grad():
            teacher, given = self.teacher.net(batch.weak), smooth(batch.one_hot, self.epsilon)
            groups = self.sort(weak, teacher.logits, given)
            self.banks.push(teacher.features, batch.label, groups.clean)
            corrected = self.corrected_labels(student.features[: len(batch)], teacher.logits)
            self.scores[batch.index] = groups.score
            self.disagreements[batch.index] += groups.open_set
            self.judge(batch.index, clean=groups.clean, quality=groups.score, open_set=groups.open_set)
            self.log(relabelled=groups.noisy.sum() / len(batch))
        return self.objective(weak, strong, torch.where(groups.clean[:, None], given, corrected), groups)

    def debiased(self, logits: Tensor) -> Tensor:
        return logits - self.log_prior if self.settings.debias else logits  # eq. 2

    def probabilities(self, logits: Tensor) -> Tensor:
        return (logits if self.is_literal else self.debiased(logits)).softmax(1)

    def score(self, probabilities: Tensor, given: Tensor) -> Tensor:
        if self.settings.score == "loss":
            return probabilities.gather(1, given.argmax(1, keepdim=True)).squeeze(1)
        return clean_score(probabilities, given)  # eq. 5, 6

    def clean_thresholds(self) -> Tensor:
        """One for each class. By default none is above its class's mean score, so no class runs out of labels."""
        wrong, uniform = self.landmarks
        if self.settings.tau_clean is not None:
            return torch.full_like(self.thresholds, self.settings.tau_clean)
        if self.is_literal:
            return torch.full_like(self.thresholds, wrong + LITERAL_THRESHOLD * (uniform - wrong))
        means = class_means(self.scores[:, None], self.data.labels, self.num_classes).squeeze(1)
        leniency = (1 - FIRST_THRESHOLD) * (1 - self.now.ramp(self.warmup, 1 - self.warmup))
        return means - leniency * (means - wrong).abs()

    def sort(self, student: Tensor, teacher: Tensor, given: Tensor) -> Groups:
        disagree = self.debiased(student).argmax(1) != self.debiased(teacher).argmax(1)  # eq. 3
        probabilities = self.probabilities(student)
        score = self.score(probabilities, given)
        fits = score >= self.thresholds[given.argmax(1)]
        open_set = disagree if self.order == "ood-first" else disagree & ~fits
        noisy = ~open_set & ~fits & (probabilities.amax(1) > self.tau_id)
        return Groups(fits & ~open_set, noisy, open_set, score)

    def corrected_labels(self, features: Tensor, teacher: Tensor) -> Tensor:
        linear, is_filled = self.probabilities(teacher), self.banks.pushed > 0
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

    def upgraded(self, weights: dict[str, Tensor], words: Mapping[str, Any]) -> dict[str, Tensor]:
        """Revision 1 could predict with its teacher, and with a part of the log prior subtracted."""
        if "method.reading" in words:
            return weights
        if words.get("method.tested") == "teacher":
            weights = weights | {name: weights[f"teacher.{name}"] for name in weights if name.startswith("net.")}
        shift = float(words.get("method.prior_shift", 0)) * self.data.class_shares.log()
        return weights | {"net.head.bias": weights["net.head.bias"] - shift}

    class Settings(Method.Settings):
        reading: Literal["debiased", "literal"] = Field(
            "debiased", description="literal takes every equation as printed, and loses the rare classes."
        )
        warmup: float | None = share(
            None, "Share of the run on all smoothed labels; none is 0.1, or more if it is short."
        )
        epsilon: float | None = share(None, "Label smoothing; none is 0.6 from ten classes up.", zero=False, one=False)
        tau_clean: float | None = share(None, "Score from which a label is clean; none follows each class's scores.")
        tau_id: float | None = share(None, "Confidence above which a sample is relabelled; none is 0, literally 0.4.")
        momentum: float | None = share(None, "The teacher's; none scales 0.999 to the run.", one=False)
        bank_size: int = Field(256, ge=1, le=65_536, description="Features kept for each class's prototype.")
        temperature: float = Field(0.5, gt=0, description="Of the semantic classifier.")
        w_id: float = share(0.5, "The teacher's share of a new label; the rest is semantic.")
        alpha: float = Field(0.1, ge=0, description="Weight of the open-set loss.")
        beta: float = Field(0.1, ge=0, description="Weight of the consistency loss.")

        order: Literal["ood-first", "clean-first"] | None = Field(
            None, description="Which group is picked first; none is clean-first (the paper's S2), literally ood-first."
        )
        debias: bool = Field(True, description="Subtract the log prior before judging a sample.")
        score: Literal["js", "loss"] = Field("js", description="What the clean score is made from.")
        strong_view: bool = Field(True, description="Use AutoAugment for the second view.")
        focal_gamma: float = Field(0, ge=0, description="Above 0, the paper's focal variant; 2 is usual.")

        search = {
            "warmup": Between(0.03, 0.4),
            "tau_id": Between(0, 0.45),
            "w_id": Between(0.2, 1),
            "beta": Between(0.05, 2),
        }

    settings: Settings

    checked_against = "the paper's formulas; its authors released no code"
    departures: ClassVar[tuple[str, ...]] = (
        "reading=literal undoes the next five, which together give the behaviour that the paper reports.",
        "The prior of equation 2 is that of the smoothed labels, which the network learns. The plain labels' prior "
        "spans more than a fitted sample's logits do, and would make the rarest class every sample's likeliest.",
        "Equation 2's logits also give the clean score, the confidence and the teacher's label. The paper uses them "
        "only in equation 3.",
        "The paper never gives tau_clean. Each class has its own, which rises over the run to the class's mean score "
        "in the last epoch, so some labels are relabelled even on clean data. Literally it is fixed, between the "
        "scores of a confidently wrong and a uniform prediction.",
        "tau_id is 0. The paper's 0.4 is the peak of a smoothed label, which hardly any prediction exceeds.",
        "Clean samples are picked before open-set ones, as in the paper's variant S2.",
        "Smoothing puts 1 - epsilon on the given class and spreads epsilon over the others. Below ten classes the "
        "default is lowered, so that the given class stays six times as likely as each other.",
        "The paper gives no warm-up, optimiser or schedule. The last two are the protocol's. Warm-up is a tenth of the "
        "run, or else 300 steps up to a third of it.",
        "The teacher starts as a copy of the student when warm-up ends, and averages batch norm's statistics too.",
        "The teacher's momentum is the paper's 0.999 from 17,000 steps on; a shorter run shortens its memory alike.",
        "beta is 0.1, as in section 3.2; section 3.5 says 1.",
        "Equation 11 pushes the views of an open-set sample apart, as its text says.",
        "The class prior comes from the given labels. A class with an empty bank is left out of equation 8, and while "
        "all are empty the teacher's prediction is the target. An empty group has a loss of 0.",
        "Both views go through the student in one batch. The paper does not say which network is tested: the student.",
        "The ablations are not specified: score=loss thresholds exp(-cross-entropy), and strong_view=false puts a "
        "second weak view in the strong one's place.",
    )
