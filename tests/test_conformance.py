"""Every built-in plugin passes the kit that third parties get. A new one is covered by its entry point alone."""

import pytest

import lnlbench_registry as registry
from lnlbench.core.config.words import parse_words
from lnlbench.testing import check_plugin
from lnlbench_plugins.datasets.digits import Digits
from lnlbench_plugins.datasets.photo_patches import PhotoPatches
from tests.standing_pair import StandingPair

# Settings that lead into code which the defaults do not reach in a toy run.
VARIANTS = [("csa", "method.threshold=0"), ("cores2", "method.consistency=true"), ("sop", "method.plus=true")]
# These need files, which their own tests make.
READERS = {"file", "matrix", "folder", "csv", "hf", "embeddings", "cal-idn"}


def built_in(group):
    return [plugin for plugin in registry.plugins(group) if plugin.distribution == "lnlbench"]


def for_each(group):
    plugins = [plugin for plugin in built_in(group) if plugin.name not in READERS]
    return pytest.mark.parametrize("plugin", plugins, ids=lambda plugin: plugin.name)


@pytest.fixture(scope="module")
def standing_pair(tmp_path_factory):
    yield (pair := StandingPair(tmp_path_factory))
    pair.stop()


@pytest.mark.parametrize("words", [(plugin.address,) for plugin in built_in("methods")] + VARIANTS, ids=" ".join)
def test_method(words, standing_pair, monkeypatch):
    """Among the checks: a run resumed from disk after every epoch ends exactly as an unbroken one, and two
    processes end with the weights of one. The resumed run is a second one with the same seed, so it covers that."""
    monkeypatch.setattr("lnlbench.testing.method_checks.on_two_processes", standing_pair.outcomes)
    verdicts = check_plugin(words[0], parse_words(words[1:]), skip=["search", "same-seed"])
    excused = {"hidden-truth"} if words[0] == "true-labels" else set()
    assert [str(verdict) for verdict in verdicts if verdict.status != "passed" and verdict.check not in excused] == []


@pytest.mark.parametrize("name", ["dmi", "linear", "rolt"])
def test_searched_settings_count(name):
    """A stage that may be undone, no gradient step, and a setting behind a switch. All methods would take minutes."""
    check_plugin(name, only=["search"])


@for_each("corruptions")
def test_corruption(plugin):
    words = {"noise.backbone": "tiny-resnet", "noise.epochs": 1} if plugin.name == "classifier" else {}
    verdicts = check_plugin(plugin.load(), words)
    assert {verdict.check for verdict in verdicts if verdict.status != "passed"} <= {"rates"}


@for_each("datasets")
def test_data_set(plugin):
    """One that needs a download is checked for its help alone."""
    kind = plugin.load()
    verdicts = check_plugin(kind, only=[] if issubclass(kind, Digits | PhotoPatches) else ["help"])
    assert {verdict.check for verdict in verdicts if verdict.status != "passed"} <= {"rates", "separate-test-set"}
