import gc
import importlib
import json
import sys

import pytest
import yaml

from lnlbench import Corruption, Method, Protocol, UsageError
from lnlbench.core.config.resolve import resolve
from lnlbench.core.results.folder import RunFolder
from lnlbench_plugins.datasets.presets import DigitsLt
from lnlbench_plugins.methods.basic.erm import Erm
from lnlbench_registry import BrokenPlugin, unpackaged

SOURCE = '''
from lnlbench import Method

class Erm(Method):
    """Not the built-in one."""
    class Settings(Method.Settings):
        q: float = 0.5
    scale = {scale}
'''


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def experiment(method, **words):
    return resolve({"method": method, "dataset": "digits", **words})


def forget():
    """As a new process starts."""
    unpackaged._run_file.cache_clear()


def define(source, **scope):
    """As a notebook's cell does."""
    scope = {"__name__": "__main__", "Method": Method, **scope}
    exec(source, scope)
    return scope["Mine"]


def test_a_config_resolves_to_the_same_experiment_from_another_folder(tmp_path, monkeypatch):
    write(tmp_path / "a b/mine.py", SOURCE.format(scale=1))
    first = experiment("./a b/mine.py:Erm", **{"method.q": "0.1"})
    saved = write(tmp_path / "elsewhere/config.yaml", yaml.safe_dump(first.config()))
    monkeypatch.chdir(saved.parent)
    for words in (json.loads(json.dumps(first.config())), {"config": "config.yaml"}):
        forget()
        again = resolve(words)
        assert (again.id, again.config()) == (first.id, first.config())


def test_the_id_follows_the_names_of_file_and_class_but_not_the_folder(tmp_path):
    files = {"a/mine.py": 1, "moved/mine.py": 1, "a/other.py": 2}
    mine, moved, other = (experiment(f"{write(tmp_path / f, SOURCE.format(scale=n))}:Erm") for f, n in files.items())
    assert (mine.id, mine.method.plugin.digest) == (moved.id, moved.method.plugin.digest)
    rivals = mine, other, experiment("erm")
    assert [e.config()["method"]["name"] for e in rivals] == ["mine.Erm", "other.Erm", "erm"]
    assert len({RunFolder.of(e, tmp_path).path.parent for e in rivals}) == 3


def test_an_edit_is_loaded_and_changes_only_the_digest(tmp_path):
    file = write(tmp_path / "mine.py", SOURCE.format(scale=1))
    first = experiment("mine.py:Erm", **{"method.q": 0.1})
    write(tmp_path / "config.yaml", yaml.safe_dump(first.config()))
    write(file, SOURCE.format(scale=2))
    for words in ({}, {"method": "./mine.py:Erm"}):
        edited = resolve({"config": "config.yaml", **words})
        assert (edited.id, edited.method.kind.scale, edited.method.settings.q) == (first.id, 2, 0.1)
        assert edited.method.plugin.digest != first.method.plugin.digest
    assert resolve({"config": "config.yaml", "method": "erm"}).method.kind is Erm


def test_each_file_gets_its_own_neighbours_and_they_count_as_its_code(tmp_path):
    chosen = []
    for scale in (1, 2):
        write(tmp_path / f"v{scale}/my_scale.py", f"SCALE = {scale}")
        file = write(tmp_path / f"v{scale}/mine.py", "from my_scale import SCALE" + SOURCE.format(scale="SCALE"))
        chosen.append(experiment(f"{file}:Erm").method)
    assert [choice.kind.scale for choice in chosen] == [1, 2]
    assert chosen[0].plugin.digest != chosen[1].plugin.digest


def test_a_file_in_a_package_may_import_relatively(tmp_path):
    write(tmp_path / "my_lab/__init__.py", "")
    write(tmp_path / "my_lab/scale.py", "SCALE = 7")
    write(tmp_path / "my_lab/mine.py", "from .scale import SCALE" + SOURCE.format(scale="SCALE"))
    assert experiment("my_lab/mine.py:Erm").method.kind.scale == 7


@pytest.mark.parametrize(
    ("word", "error", "message"),
    [
        ("absent.py:Erm", UsageError, "no file"),
        ("mine.py:Emr", UsageError, "no class 'Emr'.*Choose from: Erm, Other"),
        ("mine.py", UsageError, "Name a class.*Erm"),
        ("mine.py:Other", UsageError, "no subclass of lnlbench.Method"),
        ("fails.py:Erm", BrokenPlugin, "ZeroDivisionError.*line 2"),
        ("exits.py:Erm", BrokenPlugin, "SystemExit"),
        ("typo.py:Erm", BrokenPlugin, "SyntaxError.*line 1"),
        (3, UsageError, "Give a name"),
    ],
)
def test_mistakes_are_named(tmp_path, word, error, message):
    write(tmp_path / "mine.py", SOURCE.format(scale=1) + "class Other: pass")
    write(tmp_path / "fails.py", "\n1 / 0")
    write(tmp_path / "exits.py", "raise SystemExit(2)")
    write(tmp_path / "typo.py", "class")
    with pytest.raises(error, match=message):
        experiment(word)


def test_the_class_of_an_installed_plugin_is_that_plugin():
    assert resolve({"method": Erm, "dataset": DigitsLt}).config() == experiment("erm", dataset="digits-lt").config()


def test_an_imported_class_is_the_same_as_its_file(tmp_path):
    write(tmp_path / "imported_method.py", SOURCE.format(scale=1))
    sys.path.append(str(tmp_path))
    by_class = experiment(importlib.import_module("imported_method").Erm)
    by_class.check_portable()
    assert by_class.config() == experiment("imported_method.py:Erm").config()


def test_every_key_takes_a_class():
    class Flip(Corruption):
        def apply(self, split):
            return split

    class Short(Protocol):
        words = {"backbone": "tiny-resnet", "train.epochs": 2}

    class OtherDigits(DigitsLt):
        pass

    first = resolve({"method": Erm, "dataset": OtherDigits, "ood": OtherDigits, "noise": Flip, "protocol": Short})
    assert first.train.epochs == 2
    assert str(first.recipe).startswith("dataset=test_unpackaged.OtherDigits@")
    assert resolve(first.config()).id == first.id


def test_a_class_in_memory_cannot_leave_its_process():
    chosen = experiment(define("class Mine(Method): pass"))
    with pytest.raises(UsageError, match="only in this Python process"):
        chosen.check_portable()
    config = chosen.config()
    del chosen
    gc.collect()
    with pytest.raises(UsageError, match="Pass it in again"):
        resolve(config)


@pytest.mark.parametrize(
    "cell",
    [
        "class Mine(Method):\n def loss(self, batch): return {}",
        "class Mine(Method):\n class Settings(Method.Settings):\n  q: float = {}",
        "class Mine(Method):\n weights = [{}]\n def setup(self): super().setup()",
        "Q = {}\ndef helper(): return [Q for _ in 'a']\nclass Mine(Method):\n def loss(self, batch): return helper()",
        "import torch\nW = torch.tensor([{}])\nclass Mine(Method):\n def loss(self, batch): return W",
        "def make(q):\n class Mine(Method):\n  def loss(self, batch): return q\n return Mine\nMine = make({})",
        "class Base(Method):\n @classmethod\n def scale(cls, settings): return {}\nclass Mine(Base): pass",
    ],
)
def test_the_digest_of_a_class_in_memory_covers_all_that_it_uses(cell):
    first, again, edited = (experiment(define(cell.format(value))).method.plugin.digest for value in (1, 1, 2))
    assert first == again != edited


def test_a_class_from_a_notebook_has_the_digest_that_the_last_release_stored():
    """Without functions, so that it does not depend on the version of Python."""
    kind = type("Mine", (Method,), {"__module__": "__main__"})
    assert unpackaged.from_class("methods", kind).digest == "ffc9fe48b52a"
