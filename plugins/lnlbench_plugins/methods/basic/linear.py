import math
from collections.abc import Collection, Sequence
from typing import Annotated, Any

import torch
from pydantic import Field
from torch import Tensor, nn

from lnlbench import Method, Stage
from lnlbench.toolkit.folds import FOLDS, NEVER_HELD_OUT, judging_folds
from lnlbench.toolkit.logistic import Regressions
from lnlbench.toolkit.targets import one_hot
from lnlbench_plugins.methods.solved import ClassWeight, single_step

ENOUGH_HELD_OUT = 2000
PENALTIES = tuple(float(f"{digit}e{power}") for power in range(1, -8, -1) for digit in (3, 1))
PATIENCE = 2
STEPS, WHILE_CHOOSING, IN_THE_END = 1000, 1e-5, 1e-10
"""The solver's limit and its tolerances."""


class Linear(Method):
    """A class-balanced logistic regression, its penalty chosen on held-out noisy labels: the floor for all methods."""

    revision = 2
    renamed = dict.fromkeys(["candidates", "class_weights", "fold", "penalties", "penalty", "method.choosing"])
    paper = "Alain and Bengio, Understanding Intermediate Layers Using Linear Classifier Probes, 2016."

    @classmethod
    def idle_settings(cls, settings: Any, is_vectors: bool) -> Collection[str]:
        return ("train.lr",)

    def setup(self) -> None:
        width = self.data.infer(lambda inputs: inputs.flatten(1), torch.arange(1)).shape[1]
        self.regression = nn.Linear(width, self.num_classes)

    def stages(self) -> Sequence[Stage]:
        return [single_step(self.solve)]

    def solve(self) -> None:
        regressions = Regressions(self.data.infer(lambda inputs: inputs.flatten(1)))
        targets = one_hot(self.data.labels, self.num_classes)[:, None]
        if self.settings.class_weight:
            targets /= self.num_classes * self.data.class_shares
        penalty, start = self.choose_penalty(regressions, targets)
        solved = regressions.solve(targets, penalty * len(targets), start, STEPS, IN_THE_END)
        weight, intercepts = regressions.plain(solved[:, 0])
        self.regression.weight.copy_(weight.T)
        self.regression.bias.copy_(intercepts)
        self.log(penalty=penalty)

    def choose_penalty(self, regressions: Regressions, targets: Tensor) -> tuple[float, Tensor]:
        """The one with the least held-out loss, and a solution to start from. Each starts from the stronger one's."""
        fold = judging_folds(self.data.labels.cpu().numpy(), self.data.groups)
        count = min(FOLDS, math.ceil(ENOUGH_HELD_OUT * FOLDS / len(fold)))
        is_held = (torch.from_numpy(fold)[:, None] == torch.arange(count)).to(self.device)[:, :, None]
        solved, tried = regressions.zeros(count, self.num_classes), []
        for penalty in sorted(self.settings.penalties, reverse=True):
            strength = penalty * (len(fold) - (fold != NEVER_HELD_OUT).sum() / FOLDS)
            solved = regressions.solve(targets * ~is_held, strength, solved, STEPS, WHILE_CHOOSING)
            loss = -float((targets * is_held * regressions.logits(solved).log_softmax(2)).sum())
            tried.append((loss, penalty, solved.mean(1, keepdim=True)))
            best = min(range(len(tried)), key=lambda place: tried[place][0])
            if len(tried) - best > PATIENCE:
                break
        return tried[best][1:]

    def predict(self, images: Tensor) -> Tensor:
        return self.regression(images.flatten(1))

    class Settings(Method.Settings):
        penalties: tuple[Annotated[float, Field(ge=0, le=100)], ...] = Field(
            PENALTIES, min_length=1, description="Weights of half the squared norm, beside the mean loss."
        )
        class_weight: ClassWeight = "balanced"

        search = {"penalties": (PENALTIES, (3,), (0.3,), (0.03,))}

    settings: Settings

    checked_against = "scikit-learn's LogisticRegression with balanced class weights"
    departures = (
        "It has no backbone. It reads what a backbone would: standardised vectors on the probe track, else pixels.",
        "It is solved to convergence by L-BFGS on the plain view, so the protocol's optimiser has no effect.",
        "The penalty is chosen by the loss on a fifth of the training set, or on as many fifths in turn as give "
        f"{ENOUGH_HELD_OUT:,} labels. The search ends once {PATIENCE} weaker ones have been no better.",
    )
