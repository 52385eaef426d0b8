from collections.abc import Iterator

from lnlbench import Method, Needs, Pass, Progress
from lnlbench_plugins.methods.basic.erm import Erm


class CheckedOnly(Erm):
    """Plain training on the checked samples alone: what a method must beat to show that the other labels help."""

    revision = 1

    @classmethod
    def needs(cls, settings: Method.Settings) -> Needs:
        return Needs(checks="required")

    def epoch(self, now: Progress) -> Iterator[Pass]:
        yield Pass(self.net, self.data.shuffled(self.checks.is_checked, steps=self.data.steps), self.loss)

    departures = (
        "An epoch has as many steps as one over all samples. Single passes over a hundred samples would leave the "
        "network untrained.",
    )
