"""A result records the values that its method worked out for itself."""

import pytest

from lnlbench.core.runs.execute import execute
from tests.runs.support import experiment


def test_a_value_that_the_method_chose_is_recorded_and_one_that_was_given_is_not(tmp_path):
    result = execute(experiment("method=inlc", "method.momentum=0.5", "train.epochs=1"), tmp_path).result
    assert result["chosen"] == {"warmup": pytest.approx(1 / 3), "epsilon": 0.6, "tau_id": 0, "order": "clean-first"}
    assert result["config"]["method"]["warmup"] is None
