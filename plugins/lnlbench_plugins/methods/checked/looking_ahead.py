"""What the methods share that weigh a batch by what a trial step on it does to the checked samples."""

from collections.abc import Iterator

from torch import Tensor

from lnlbench import Batch, Method, Needs, Pass, Progress
from lnlbench.toolkit.losses import cross_entropy
from lnlbench.toolkit.sensitivity import twice_differentiable

SHARED_DEPARTURES = (
    "A batch of checked samples has the protocol's size, or all of them if they are fewer. The code takes 100 of "
    "either kind.",
    "As in the code, checked samples only judge the steps. They are trained on only if there are no others.",
    "The trial step and the real one share one forward pass, and so its dropout. It is never compiled.",
    "The trial step is taken in the run's precision, which may be bf16; the original uses float32.",
)


class LooksAhead(Method):
    @classmethod
    def needs(cls, settings: Method.Settings) -> Needs:
        return Needs(checks="required")

    def epoch(self, now: Progress) -> Iterator[Pass]:
        is_checked = self.checks.is_checked
        noisy = self.data.shuffled(None if is_checked.all() else ~is_checked)
        yield Pass(self.net, noisy.paired_with(self.data.shuffled(is_checked, steps=len(noisy))), self.loss)

    def losses(self, batch: Batch) -> Tensor:
        images = batch.weak
        with twice_differentiable():
            return cross_entropy(self.net.logits(images), batch.label)

    def checked_loss_after(self, trial: Tensor, checked: Batch) -> Tensor:
        """Once the weights have moved against the gradient of `trial`."""
        return cross_entropy(self.net.after_step(trial, checked.weak).logits, checked.label).mean()
