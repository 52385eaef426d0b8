from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

from lnlbench import Method, Pass
from lnlbench.cli import progress
from lnlbench.core.config.resolve import resolve
from lnlbench.core.config.words import parse_words
from lnlbench.core.contracts.stage import Stage
from tests.runs.support import TINY, experiment


@pytest.mark.parametrize(("later_step", "warning"), [(0.1, None), (3.6, "at least 10.0 h")])
def test_a_long_run_is_announced_by_its_usual_step_and_not_its_first(
    later_step, warning, unbroken, monkeypatch, capsys
):
    clock = SimpleNamespace(seconds=0.0, monotonic=lambda: clock.seconds)
    monkeypatch.setattr(progress, "time", clock)
    monkeypatch.setattr("lnlbench.core.runs.pace.time", clock)
    with progress.TerminalProgress() as shown:
        shown.started(experiment(), unbroken.result, Path("run"), 0, 100)
        for step in range(20):
            clock.seconds += later_step if step else 60
            shown.stepped(100)
    printed = capsys.readouterr().err
    assert warning in printed if warning else "will take" not in printed


class DearerLater(Method):
    """Its second stage makes four passes in an epoch."""

    def stages(self):
        return [Stage("cheap"), Stage("dear")]

    def epoch(self, now):
        for _ in range(4 if now.stage.name == "dear" else 1):
            yield Pass(self.net, self.data.shuffled(), lambda batch: self.net.logits(batch.weak).square().mean())


def test_the_time_left_allows_for_a_dearer_stage_and_the_run_is_not_disturbed(unbroken, capsys):
    planned = resolve(parse_words([*TINY, "train.epochs=10"]) | {"method": DearerLater})
    before = torch.get_rng_state()
    with progress.TerminalProgress() as shown:
        shown.started(planned, unbroken.result, Path("run"), 0, 20)
        shown.finished_epoch({"epoch": 1, "seconds": 60, "stage": "cheap", "loss": {}, "accuracy": 50})
    assert f"  {9 + 10 * 4} min left" in capsys.readouterr().err
    assert torch.equal(torch.get_rng_state(), before)


def test_the_time_left_follows_the_runs_own_warmup(unbroken, capsys):
    planned = resolve(parse_words([*TINY, "train.epochs=30"]) | {"method": "inlc"})
    with progress.TerminalProgress() as shown:
        shown.started(planned, unbroken.result | {"chosen": {"warmup": 0.1}}, Path("run"), 4, 30)
        shown.finished_epoch({"epoch": 5, "seconds": 60, "stage": "main", "loss": {}, "accuracy": 50})
    assert "  25 min left" in capsys.readouterr().err
