"""For the authors of plugins: the conformance kit, and toy runs for tests of their own."""

from lnlbench.testing.checklist import Verdict
from lnlbench.testing.device import second_device
from lnlbench.testing.kit import check_plugin, run_checks
from lnlbench.testing.toy import toy_checks, toy_trainer, toy_variant, toy_vectors, toy_votes

__all__ = [
    "Verdict",
    "check_plugin",
    "run_checks",
    "second_device",
    "toy_checks",
    "toy_trainer",
    "toy_variant",
    "toy_vectors",
    "toy_votes",
]
