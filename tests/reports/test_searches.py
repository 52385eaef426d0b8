"""Tuned rows beside their defaults."""

import pytest

from tests.results.records import NOISY, document, labels, leaderboard, searched, write

TUNED = "gce (tuned, 12 trials)"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return write(tmp_path_factory.mktemp("runs"), searched())


def test_each_chosen_value_stands_beside_the_one_that_it_replaced(runs, capsys):
    lines = leaderboard(capsys, runs, "noise=symmetric", "--tuning", "--format", "markdown", "--bare").out.splitlines()
    assert lines[2:] == [
        "| ERM | 61.00 ± 1.00 | unchanged | - | 21 runs, 5 min | kept the defaults |",
        r"| GCE | 51.00 ± 1.00 | 56.00 ± 2.00 | +5.00 \[+2.52, +7.48\] | 21 runs, 5 min | "
        "q 0.7 → 0.346; train.lr 0.05 → 0.01 |",
    ]


def test_a_search_that_kept_the_defaults_says_so_and_adds_no_row(runs, capsys):
    assert labels(capsys, runs) == [["erm", "gce"], ["erm", TUNED, "gce"]]
    assert "a search kept the defaults of erm and gce" in leaderboard(capsys, runs, "noise=none").out
    assert labels(capsys, runs, "tuned=true", "noise=none") == [["erm (tuned, 12 trials)", TUNED]]


def test_a_tuned_row_has_its_defaults_score_in_the_mean_where_its_search_kept_them(runs, capsys):
    means = {method["label"]: (method["mean"], method["mean_rank"]) for method in document(capsys, runs)["methods"]}
    assert means == {"erm": (61, 1), TUNED: (53.5, 2.25), "gce": (51, 2.75)}
    assert "| GCE (tuned) | 51.00 ± 1.00 (defaults) |" in leaderboard(capsys, runs, "--format", "markdown").out


@pytest.mark.parametrize("form", ["markdown", "html"])
def test_such_a_search_can_be_the_baseline(form, runs, capsys):
    options = runs, "--baseline", "erm tuned"
    assert "ERM (tuned)" in leaderboard(capsys, *options, "--format", form).out
    assert document(capsys, *options)["settings"][0]["rows"][1]["from_baseline"]["mean"] == -10


def test_its_seeds_are_not_lost_if_the_defaults_lack_them(tmp_path, capsys):
    reports = [
        made for made in searched() if made["dataset"]["recipe"] == NOISY and "erm" in str(made["config"]["method"])
    ]
    kept = [made for made in reports if "tuning" in made["config"] or made["config"]["seed"] == 0]
    assert labels(capsys, write(tmp_path, kept)) == [["erm (tuned, 12 trials)", "erm"]]
