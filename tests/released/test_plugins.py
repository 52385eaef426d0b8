"""The packages that 0.1's `plugin new` wrote: a method, a data set and a corruption."""

import pytest

from lnlbench.testing import check_plugin
from tests.released.stored import assert_is_taken_up, stored
from tests.scaffold.installing import pip_installed


@pytest.fixture(scope="module", autouse=True)
def installed(unpacked, tmp_path_factory):
    with pip_installed(tmp_path_factory.mktemp("site"), *(unpacked("0.1.0") / "plugins").iterdir()):
        yield


@pytest.mark.parametrize("name", ["my-loss", "my-stripes", "my-noise"])
def test_a_plugin_keeps_the_contract(name):
    assert check_plugin(name, skip=["two-processes"] if name == "my-loss" else [])


@pytest.mark.parametrize(("state", "output"), [("finished", "runs"), ("unfinished", "unfinished")])
def test_their_runs_are_taken_up(state, output, take):
    expected = stored("0.1.0", "plugins")[state]
    take("0.1.0", f"{output}/{expected['folder']}")
    assert_is_taken_up(expected, output)
