from pathlib import Path

import pytest
import torch

from lnlbench.bench.sweep.plan import plan
from lnlbench.testing.toy import toy_trainer
from studies import paper_column
from tests.results.records import origin, report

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


def test_the_papers_column_has_each_methods_own_figure():
    figures = paper_column.published("cifar10-lt")
    assert (len(figures), figures["inlc"], figures["erm"]) == (15, 62.98, 42.87)
    assert paper_column.published("cifar100-lt")["inlc"] == 33.09


def test_beside_the_paper_a_seed_counts_once_and_only_with_todays_method_at_its_defaults():
    newer = origin(engine=2)
    runs = [report("erm", 40), report("erm", 50, origin=newer), report("erm", 60, seed=1), report("inlc", 70)]
    runs.append(report("gce", 80, variant={"q": 0.5}))
    found = paper_column.measured(runs, "digits", "digits")
    assert found.to_dict("index") == {"erm": {"accuracy": 55, "seeds": 2, "oldest": 1}}
