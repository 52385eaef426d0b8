from pathlib import Path

import pytest
import torch

from lnlbench.bench.sweep.plan import plan
from lnlbench.testing.toy import toy_trainer

STUDIES = Path(__file__).parents[1] / "studies"


@pytest.mark.parametrize(("suite", "count"), [("Inlc", 15), ("Dmm", 7), ("Departures", 10)])
def test_readings_are_compared_without_a_test_set(suite, count):
    recipes = [run.experiment.recipe for run in plan({"suite": f"{STUDIES / 'readings.py'}:{suite}"}, Path())]
    assert [(recipe.subset.test, recipe.validation.unused) for recipe in recipes] == [(0, 300)] * count


@pytest.mark.parametrize(("suite", "count"), [("Features", 42), ("Pixels", 6)])
def test_posterior_is_studied_without_a_test_set(suite, count):
    runs = plan({"suite": f"{STUDIES / 'posterior.py'}:{suite}"}, Path())
    assert [run.experiment.recipe.subset.test for run in runs] == [0] * count


@pytest.mark.parametrize("knows", ["clean", "open-set-too"])
def test_the_oracle_selects_the_right_labels_and_is_marked(knows):
    trainer = toy_trainer({"method": f"{STUDIES / 'oracle.py'}:InlcOracle", "method.knows": knows})
    *_, last = trainer.epochs()
    assert (last["clean"]["precision"], last["clean"]["recall"]) == (1, 1)
    assert (last["open_set"]["size"] == 0) or knows == "clean"
    assert trainer.grants.privileged == ["true_labels"]


def test_each_other_reading_of_inlc_changes_its_predictions():
    def logits(method, **settings):
        words = {"method": method, "method.momentum": 0.9} | {f"method.{k}": v for k, v in settings.items()}
        list((trainer := toy_trainer(words)).epochs())
        return trainer.method.data.infer(trainer.method.predict)

    variants, usual = f"{STUDIES / 'inlc_variants.py'}:InlcVariants", logits("inlc")
    assert torch.equal(logits(variants), usual)
    others = {"prior": "plain", "judged": "plain", "threshold": "jo-src", "smoothing": "all", "tested": "teacher"}
    assert not any(torch.equal(logits(variants, **{name: value}), usual) for name, value in others.items())
