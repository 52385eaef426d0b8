from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lnlbench.bench.sweep.axes import split_axis
from lnlbench.bench.sweep.grid import expand
from lnlbench.bench.sweep.plan import plan
from lnlbench.core.config.words import parse_words
from lnlbench.core.errors import UsageError

plain = st.text("abc019./:-", min_size=1)
lists = st.lists(plain, min_size=1).map(lambda items: f"[{','.join(items)}]")


def runs(words):
    return plan(parse_words(words.split()), Path("runs"))


def labels(words):
    return [run.label for run in runs(words)]


@given(st.lists(plain | lists, min_size=1, unique=True))
def test_an_axis_splits_into_the_values_that_were_joined(values):
    assert split_axis("key", ",".join(values)) == values


def test_axes_multiply_in_the_order_given():
    assert labels("method=erm,inlc dataset=digits-lt seed=0,1 train.milestones=[0.3,0.6]") == [
        f"method={method} dataset=digits-lt seed={seed}" for method in ("erm", "inlc") for seed in (0, 1)
    ]


def test_a_setting_goes_to_the_plugins_that_have_it():
    assert labels("method=erm,inlc dataset=digits method.beta=1,2") == [
        "method=erm dataset=digits",
        "method=inlc dataset=digits method.beta=1",
        "method=inlc dataset=digits method.beta=2",
    ]
    noises = [
        run.experiment.recipe.noise for run in runs("method=erm dataset=digits noise=none,symmetric noise.rate=.3")
    ]
    assert [noise and noise.settings.rate for noise in noises] == [None, 0.3]


def test_other_spellings_of_one_run_give_it_once():
    assert len(runs("method=erm,ERM dataset=digits-lt train.lr=0.1,1e-1")) == 1


def test_words_multiply_select_and_replace_the_runs_of_a_suite():
    whole = runs("suite=demo")
    assert len(runs("suite=demo seed=1,2")) == 2 * len(whole)
    assert labels("suite=demo method=inlc") == ["method=inlc dataset=digits-lt"]
    assert labels("suite=demo method=dividemix train.epochs=2") == [
        f"method=dividemix dataset=digits-{kind}" for kind in ("idn", "lt")
    ]
    assert {run.experiment.train.epochs for run in runs("suite=demo train.epochs=2")} == {2}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("method=erm,inlk", "method=inlk.*inlc"),
        ("method=erm,inlc method.betta=1", "no setting 'betta'"),
        ("method=erm seed=0,1,x", r"seed=x.*In the run method=erm seed=x"),
        ("method=erm seed=0,,1", "empty"),
        ("method=erm train.milestones=[0.1,0.2", "brackets"),
        ("method=erm train.processes=1,2", "would share one folder"),
        ("suite=dmeo", "demo"),
    ],
)
def test_a_mistake_in_any_run_is_named(words, message):
    with pytest.raises(UsageError, match=message):
        runs(f"{words} dataset=digits-lt")


def test_a_huge_grid_is_refused_before_it_is_expanded():
    thousand = ",".join(map(str, range(1, 1001)))
    with pytest.raises(UsageError, match="1,000,000,000,000 runs, and a sweep may have 10,000"):
        runs(" ".join(f"{key}={thousand}" for key in ("seed", "data_seed", "train.epochs", "train.lr")))


def test_the_limit_counts_the_runs_that_words_pick_from_a_suite():
    picked = expand({"suite": "board-probe", "method": "erm,gce,cbs,dmm,inlc,ldam", "seed": "1,2"})
    assert len({repr(sorted(run.items())) for run in picked}) == 7 * 6 * 2  # INLC has two rows
    with pytest.raises(UsageError, match="a sweep may have 10,000"):
        expand({"suite": "board-probe", "seed": range(100)})
