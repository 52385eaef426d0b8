"""A task's sentences and traits."""

import pytest

import lnlbench_registry as registry
from lnlbench.bench.reports.board.citations import Citations
from lnlbench.bench.reports.page.answers import TRAITS
from lnlbench.core.config.resolve import resolve
from tests.results.records import document, report, report_of, write


def task_of(made, tmp_path, capsys):
    return document(capsys, write(tmp_path / "runs", [made]))["settings"][0]


def test_a_preset_is_told_by_the_settings_that_ran(tmp_path, capsys):
    made = report_of(resolve({"method": "erm", "dataset": "cifar10-lt", "imbalance.ratio": 50, "noise.rate": 0.3}))
    made["dataset"] |= {"train_size": 5100, "class_counts": [5000, 100], "ood_rate": 0.2, "wrong_rate": 0.44}
    task = task_of(made, tmp_path, capsys)
    assert task["traits"] == ["images", "generated", "long-tail", "junk", "scratch"]
    assert task["about"] == (
        "Small photographs of animals and vehicles. The classes are long-tailed (LT): the largest is 50 times the "
        "smallest. 20% of the samples are junk from CIFAR-100, which fits no class (open-set noise). Symmetric noise "
        "gives 30% of the samples a random label. Of the 5,100 training labels, in 2 classes, 44% are wrong. Methods "
        "train preact_resnet18 from scratch for 200 epochs."
    )


def test_fine_tuning_is_not_training_from_scratch(tmp_path, capsys):
    made = report("erm", 50)
    made["config"]["backbone"]["pretrained"] = True
    assert task_of(made, tmp_path, capsys)["traits"] == ["images", "pretrained"]


@pytest.mark.parametrize("group", ["datasets", "corruptions"])
def test_every_built_in_plugin_has_a_sentence_that_its_settings_fill_and_usual_traits(group):
    for plugin in (plugin for plugin in registry.plugins(group) if plugin.target.startswith("lnlbench_plugins")):
        kind = plugin.load()
        credit = Citations(pytest.fail).credit(group, {"name": getattr(kind, "base", None) or plugin.name})
        assert credit.about.format_map({name: field.default for name, field in kind.Settings.model_fields.items()})
        assert set(credit.traits) <= {trait for traits in TRAITS.values() for trait in traits}


@pytest.fixture
def names(tmp_path, monkeypatch):
    """Of an installed package with a data set, a noise and a protocol. It must not be imported."""
    (folder := tmp_path / "site" / "their_birds" / "citations").mkdir(parents=True)
    (folder.parent / "__init__.py").write_text("raise SystemExit")
    (folder.parent / "all.py").write_text('class Any:\n    """Its own summary."""\n')
    monkeypatch.syspath_prepend(tmp_path / "site")
    matches = registry.matches

    def with_theirs(group, name):
        return [registry.Plugin(group, name, "their_birds.all:Any", "birds")] * (name == "birds") or matches(
            group, name
        )

    monkeypatch.setattr(registry, "matches", with_theirs)
    return folder / "names.toml"


def birds():
    made = report("erm", 50, recipe="dataset=birds noise=birds noise.wind=3")
    made["config"]["protocol"]["name"] = "birds"
    return made


def test_another_package_declares_its_own(names, tmp_path, capsys):
    names.write_text(
        '[datasets]\nbirds = { about = "Songs of birds.", traits = ["sound"] }\n'
        '[corruptions]\nbirds = { about = "A wind of force {wind}.", traits = ["outdoors"] }\n'
        '[protocols]\nbirds = { about = "It runs on a phone.", traits = ["phone"] }\n'
    )
    task = task_of(birds(), tmp_path, capsys)
    assert task["traits"] == ["sound", "outdoors", "phone", "scratch"]
    assert task["about"].startswith("Songs of birds. A wind of force 3. ") and task["about"].endswith("on a phone.")


def test_the_summary_stands_in_for_a_sentence_that_is_missing_or_cannot_be_filled(names, tmp_path, capsys):
    names.write_text('[corruptions]\nbirds = { about = "A rain of {depth:.1f}." }\n')
    assert task_of(birds(), tmp_path, capsys)["about"].startswith("Its own summary. Its own summary. Of the")


def test_without_its_plugins_a_task_is_told_by_what_its_runs_recorded(tmp_path, capsys):
    made = birds()
    made["dataset"] |= {"class_counts": [90, 10, 0]}
    task = task_of(made, tmp_path, capsys)
    assert task["traits"] == ["long-tail", "scratch"]
    assert task["about"].startswith("The data set is 'birds'. The noise is 'birds'. ")
