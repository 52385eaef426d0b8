"""`checked.size`, from the word to the row of a table."""

from dataclasses import replace

import numpy as np
import pytest

import lnlbench
from lnlbench import Needs, UsageError
from lnlbench.bench.reports.board.command import command
from lnlbench.bench.sweep.plan import plan
from lnlbench.bench.tuning.study import plan_studies
from lnlbench.core.config.resolve import resolve, resolve_data
from lnlbench.core.contracts.checks import AS_SUSPECT, ON_OFFER
from lnlbench.core.data.export import write_export
from lnlbench.core.data.offer import with_offer
from lnlbench.core.data.variant import build_variant
from lnlbench.core.results.collect import collect
from lnlbench.core.results.leaderboard import boards
from lnlbench.core.results.matching import select
from lnlbench.testing.toy import TOY_WORDS, toy_checks, toy_trainer, toy_variant
from lnlbench_plugins.methods.basic.erm import Erm

DATA = {"dataset": "digits", "subset.train": 120, "subset.test": 20, "noise": "symmetric", "noise.rate": 0.5}
WORDS = TOY_WORDS | DATA | {"train.epochs": 1}


class Wants(Erm):
    """Trusts the checked labels, and no others."""

    @classmethod
    def needs(cls, settings):
        return Needs(checks="wanted")

    def end_stage(self, stage):
        self.judge(clean=self.checks.is_checked)


class Requires(Erm):
    """Holds out validation samples too."""

    @classmethod
    def needs(cls, settings):
        return Needs(checks="required", validation="noisy", validation_size=0.5)


def variant_with(size, **words):
    return build_variant(*resolve_data(DATA | {"checked.size": size} | words))


def offered(variant):
    return set(variant.train.source_index[variant.train.check == ON_OFFER])


def test_an_offer_changes_no_label_and_grows_by_adding_rows():
    plain, few, many, every = map(variant_with, (0, 10, 70, 120))
    assert plain.describe() == few.describe() == every.describe()
    assert [len(offered(variant)) for variant in (plain, few, many, every)] == [0, 10, 70, 120]
    assert offered(few) < offered(many) and offered(few) != offered(variant_with(10, seed=1))


def test_no_validation_or_open_set_row_is_offered():
    variant = variant_with(80, **{"validation.size": 0.2})
    assert len(offered(variant)) == 80 and offered(variant).isdisjoint(variant.validation.source_index)
    train = replace(variant.train, check=None, true_label=np.where(np.arange(96) % 2, variant.train.true_label, -1))
    assert np.array_equal(with_offer(train, 48, 0).check == ON_OFFER, ~train.is_open_set)
    with pytest.raises(UsageError, match="more than the 48 samples"):
        with_offer(train, 49, 0)
    with pytest.raises(UsageError, match=r"needs true labels.*is_checked"):
        with_offer(replace(train, true_label=None), 1, 0)


def test_a_method_holds_out_none_of_the_offered_rows():
    method = toy_trainer(WORDS | {"method": Requires, "checked.size": 60}, variant_with(60)).method
    assert len(method.data) == 60 and method.checks.is_random.all()
    with pytest.raises(UsageError, match=r"checked\.size=61 leaves too few"):
        toy_trainer(WORDS | {"method": Requires, "checked.size": 61}, variant_with(61))


def test_only_a_method_that_asks_sees_the_offer():
    variant = toy_checks()
    train, is_offered = variant.train, variant.train.check == ON_OFFER
    assert toy_trainer({"method": "erm"}, variant).method.data.labels.tolist() == train.label.tolist()
    method = toy_trainer({"method": Wants}, variant).method
    assert method.data.labels.tolist() == np.where(is_offered, train.true_label, train.label).tolist()
    assert method.checks.before.tolist() == np.where(is_offered, train.label, -1).tolist()
    plain, with_word = (resolve(WORDS | {"method": "erm"} | words) for words in ({}, {"checked.size": 20}))
    assert (plain.id, plain.config()) == (with_word.id, with_word.config())


def test_rows_that_a_user_checked_mark_no_row():
    variant = toy_variant()
    own = replace(variant, train=replace(variant.train, check=np.where(np.arange(48) < 5, AS_SUSPECT, 0)))
    trainer = toy_trainer({"method": Requires}, own)
    assert trainer.method.checks.index.tolist() == [0, 1, 2, 3, 4] and trainer.grants.privileged == []


def test_required_checks_are_asked_for_by_name(tmp_path):
    with pytest.raises(UsageError, match=r"checked\.size=100.*is_checked"):
        lnlbench.run(WORDS, method=Requires, output=tmp_path, progress=False)
    assert not list(tmp_path.iterdir())


def test_a_sweep_over_sizes_has_each_run_that_can_be_made_once(tmp_path):
    runs = plan(WORDS | {"method": ["erm", Wants, Requires], "checked.size": "0,10,20"}, tmp_path)
    sizes = [(run.experiment.method.kind, run.experiment.recipe.checked.size) for run in runs]
    assert sizes == [(Erm, 0), (Wants, 0), (Wants, 10), (Wants, 20), (Requires, 10), (Requires, 20)]
    assert runs[0].label == "dataset=digits method=erm"


def test_the_trials_of_a_tuning_have_the_checked_rows(tmp_path):
    studies = plan_studies(WORDS | {"method": Wants, "checked.size": "10,20"}, 2, tmp_path)
    assert [study.first_trial.experiment.recipe.checked.size for study in studies] == [10, 20]
    assert studies[0].default.choice_id != studies[1].default.choice_id


def test_runs_with_and_without_stand_in_one_table(tmp_path):
    run = [
        lnlbench.run(WORDS, {"checked.size": size}, method=Wants, output=tmp_path, progress=False) for size in (0, 30)
    ][1]
    reports = collect([tmp_path]).reports
    (rows,) = boards(reports)
    without, checked = sorted(rows, key=lambda row: row.label)
    assert (checked.label, checked.privileged) == (f"{without.label} checked.size=30", ["checked_labels"])
    assert not without.privileged and without.values("cost.epochs").keys() == checked.values("cost.epochs").keys()
    assert "checked.size=30" in command(checked) and select(reports, {"checked.size": ["0"]}) == without.reports
    # The verdicts are scored against the labels that the method had.
    assert run.history()["clean.precision"].iloc[-1] == 1
    assert run.samples().given_label.tolist() == variant_with(30).with_offer_taken().train.label.tolist()
    assert not lnlbench.load_model(run.folder)._method.checks.is_checked.any()


def test_a_snapshot_offers_the_same_rows_again(tmp_path):
    recipe, seed = resolve_data(DATA | {"checked.size": 30})
    write_export(original := build_variant(recipe, seed), recipe, seed, tmp_path)
    words = {"dataset": "hf", "dataset.path": str(tmp_path)}
    assert not build_variant(*resolve_data(words)).with_offer_taken().train.is_checked.any()
    assert np.array_equal(build_variant(*resolve_data(words | {"checked.size": 30})).train.check, original.train.check)
