import pytest

from lnlbench.toolkit.warmup import choose_warmup, sufficient_warmup


@pytest.mark.parametrize(("steps", "share"), [(78_000, 0.05), (3000, 0.1), (10, 1 / 3)])
def test_only_short_runs_get_a_larger_share(steps, share):
    assert sufficient_warmup(0.05, steps) == pytest.approx(share)


@pytest.mark.parametrize(("given", "share"), [(None, 0.1), (0.0, 0.0), (0.02, 0.02)])
def test_the_floor_does_not_apply_to_a_share_that_the_user_gave(given, share):
    assert choose_warmup(given, 0.05, 3000) == pytest.approx(share)
