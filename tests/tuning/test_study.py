import pytest

import lnlbench_registry as registry
from lnlbench import Between, UsageError
from lnlbench.bench.tuning.study import plan_studies
from lnlbench.core.config.words import parse_words
from tests.runs.support import command
from tests.tuning.support import studies


def only(*words):
    [study] = studies(*words)
    return study


def test_the_space_is_the_methods_own_and_the_rate():
    space = only("method=gce", "protocol=small").space
    assert space == {"method.q": Between(0.1, 1), "train.lr": Between(0.004, 0.4)}


def test_show_lists_the_space(capsys):
    assert "Searched by lnlbench tune: method.q=0.1..1 train.lr" in command(capsys, "show", "gce")[1]


def test_words_replace_add_and_fix():
    study = only("method.dial=0.5", "method.steps=1..9", "method.mode=true,false", "train.lr=1e-3..0.1")
    assert study.space == {"method.mode": (True, False), "method.steps": Between(1, 9), "train.lr": Between(0.001, 0.1)}
    assert isinstance(study.space["method.steps"].low, int)
    assert study.default.method.settings.changed() == {"dial": 0.5}
    assert study.overrides == ("method.dial=0.5", "method.mode=true,false", "method.steps=1..9", "train.lr=0.001..0.1")


def test_other_commas_make_a_tuning_each_and_seeds_share_one():
    found = studies("method=gce,erm", "method.q=0.2..0.4", "noise.rate=0.1,0.2", "seed=0,1")
    assert [("method.q" in study.space, len(study.seeds)) for study in found] == [(True, 2)] * 2 + [(False, 2)] * 2
    assert len({study.record for study in found}) == len({study.label for study in found}) == 4


def test_lists_from_python_do_the_same(tmp_path):
    words = {"method": ["gce", "erm"], "dataset": "digits", "seed": range(3), "method.q": [0.2, 0.4]}
    gce, erm = plan_studies(words, 4, tmp_path)
    assert (gce.space["method.q"], len(erm.seeds)) == ((0.2, 0.4), 3)


def test_trials_have_their_own_seeds_and_validation_and_no_test_split():
    study = only("seed=0,1000", "data_seed=1002")
    assert study.search_seeds == [1001, 1003, 1004, 1005, 1006]
    trial, final = study.first_trial.experiment, study.final_runs({})[0].experiment
    assert (trial.corruption_seed, trial.recipe.subset.test, trial.recipe.validation.size) == (1001, 0, 0.2)
    assert (final.corruption_seed, final.recipe.subset.test, final.recipe.validation.size) == (1002, None, 0)


@pytest.mark.parametrize("word", ["validation.unused=5", "validation.labels=clean", "validation.size=0.3"])
def test_validation_words_are_for_the_search_alone(word):
    study = only(word)
    assert word in str(study.first_trial.experiment.recipe)
    assert study.default.id == only().default.id
    assert study.overrides == (word,)


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("method.dial=0.9..0.1", "a range must rise"),
        ("method.dial=0..2", r"Cannot search method.dial=0..2: .*at most 1"),
        ("method.steps=0.5..3", "valid integer"),
        ("method.dail=0..1", "Did you mean 'dial'"),
        ("train.weight_decay=0..0.1", "only the method's settings and train.lr are searched"),
        ("method.dial=0.5", "nothing left to search"),
        ("tuning.trials=3", "tuned already"),
        ("train.processes=1,2", "would share one folder"),
    ],
)
def test_mistakes_are_named_before_any_training(word, message):
    with pytest.raises(UsageError, match=message):
        studies(word)


@pytest.mark.parametrize("trials", [1, 1001])
def test_the_number_of_trials_has_limits(trials):
    with pytest.raises(UsageError, match="2 to 1,000 trials"):
        studies(trials=trials)


def test_every_built_in_method_declares_a_space_that_its_settings_allow(tmp_path):
    names = [plugin.name for plugin in registry.plugins("methods") if plugin.distribution == "lnlbench"]
    found = plan_studies(parse_words([f"method={','.join(names)}", "dataset=digits"]), 12, tmp_path)
    plain = {study.label for study in found if list(study.space) == ["train.lr"]}
    without_settings = "erm", "true-labels", "vote-shares", "checked-only", "glc", "l2rw"
    assert plain == {f"method={name} dataset=digits" for name in without_settings}
