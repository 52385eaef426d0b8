"""Choosing a table's rows and columns, and what tables say about seeds, cost and tuning."""

import re

import pytest

from lnlbench import UsageError
from lnlbench.core.config.resolve import resolve
from tests.results.records import NOISY, document, labels, leaderboard, report, report_of, tuned, write


def names(capsys, *arguments):
    lines = leaderboard(capsys, *arguments, "--format", "markdown", "--bare").out.splitlines()
    return [line.split(" | ")[0].removeprefix("| ") for line in lines[2:]]


def test_chosen_rows_are_ranked_among_themselves(runs, capsys):
    rows = document(capsys, runs, "--rows", "erm")["settings"][0]["rows"]
    assert [(row["label"], row["rank"]) for row in rows] == [("erm", 1)]
    assert names(capsys, runs, "--rows", "inlc", "--baseline", "erm") == ["ERM", "INLC"]


def test_the_top_rows_come_with_each_leader_the_baseline_and_those_asked_for(tmp_path, capsys):
    scores = {"steady": (8, 8), "first": (9, 1), "second": (2, 9), "middle": (7, 7), "low": (3, 3), "erm": (1, 2)}
    pairs = zip(("dataset=digits", NOISY), zip(*scores.values(), strict=True), strict=True)
    write(tmp_path, [report(n, s, recipe=recipe) for recipe, own in pairs for n, s in zip(scores, own, strict=True)])
    shown = names(capsys, tmp_path, "--top", 1, "--rows", "low", "--baseline", "erm")
    assert (shown[0], set(shown[1:])) == ("steady", {"first", "second", "low", "ERM"})


def test_words_choose_a_track_and_tuned_rows(crowd, capsys):
    assert labels(capsys, crowd, "track=probe", "tuned=true", "method=erm") == [["erm (tuned, 12 trials)"]] * 2
    assert labels(capsys, crowd, "tuned=false", "method=erm") == [["erm"]] * 4


def test_a_suite_chooses_its_tasks_and_means_are_over_those_alone(tmp_path, capsys):
    scores = {"digits-lt": (9, 8), "digits-idn": (9, 8), "digits": (1, 9)}
    reports = [
        report_of(resolve({"method": method, "dataset": name}), score)
        for name, own in scores.items()
        for method, score in zip(("gce", "erm"), own, strict=True)
    ]
    short = report_of(resolve({"method": "gce", "dataset": "digits-lt", "train.epochs": 2}))
    board = document(capsys, write(tmp_path, [*reports, short]), "suite=board-digits")
    assert [task["dataset"] for task in board["settings"]] == ["digits-lt", "digits-idn"]
    assert [(method["mean_rank"], method["mean"]) for method in board["methods"]] == [(1, 9), (2, 8)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("suite=bored-digits", "Did you mean 'board-digits'"),
        ("suite=board-digits", "No run has all of"),
        ("--rows inlk", "Did you mean 'inlc'"),
        ("--columns fwe", "no such column"),
        ("--name Ours", "give a row and its name"),
        ("--name nobody=Ours", "no such row"),
        ("--tuning", "no method here has both"),
        ("--chart noise", "does not apply to the format table"),
        ("--top 3 --format html", "does not apply to the format html"),
    ],
)
def test_a_mistake_is_named(options, message, runs, capsys):
    with pytest.raises(UsageError, match=message):
        leaderboard(capsys, runs, *options.split())


def test_an_open_comparison_says_how_many_seeds_would_decide_it(tmp_path, capsys):
    scores = {"a": (51, 52, 56), "b": (50, 50, 50)}
    write(tmp_path, [report(name, score, seed) for name, own in scores.items() for seed, score in enumerate(own)])
    assert re.search(r"b +≈ 50.00 ± 0.00 +3 +6 ", leaderboard(capsys, tmp_path).out)
    assert "if gap and spread held: 6 on digits." in leaderboard(capsys, tmp_path, "--brief").out


def test_times_of_different_machines_are_not_averaged(tmp_path, capsys):
    reports = [
        report(name, 50, recipe=recipe, environment={"device_name": name}, cost={"seconds": 9, "backbone_images": work})
        for name, work in (("a", 600), ("b", 1500))
        for recipe in ("dataset=digits", NOISY)
    ]
    for made in reports:
        made["dataset"]["train_size"] = 10
    methods = document(capsys, write(tmp_path, reports))["methods"]
    assert [(method["seconds"], method["cost"]) for method in methods] == [(None, 1), (None, 2.5)]
    assert "9 s" not in leaderboard(capsys, tmp_path).out


def test_a_setting_to_which_the_metric_does_not_apply_is_left_out(crowd, capsys):
    printed = leaderboard(capsys, crowd, "track=pixels", "--metric", "few", "--top", 1).out
    assert "0 seeds" not in printed
    assert "This metric does not apply to digits, symmetric 0.4." in printed


def test_a_tuned_row_has_the_commands_of_its_values_and_of_its_search(tmp_path, capsys):
    reports = [report("gce", 50 + seed, seed) for seed in range(3)]
    write(tmp_path, [*reports, *(tuned(report("gce", 54 + 2 * seed, seed), q=0.34567) for seed in range(3))])
    row = document(capsys, tmp_path)["settings"][0]["rows"][0]
    assert row["name"] == "GCE (tuned)"
    assert {"method.q=0.34567", "train.lr=0.01"} <= set(row["command"].split())
    assert re.fullmatch(r"lnlbench tune method=gce dataset=digits [^.]* seed=0,1,2 --trials 12", row["search_command"])


def test_a_rows_settings_are_the_values_used(tmp_path, capsys):
    asked = {"noise_rate": None, "warmup": None, "threshold": None, "beta": 1 / 3}
    new, old = (report(name, 50, privileged=["noise_rate"]) for name in ("new", "old"))
    for made in (new, old):
        made["config"]["method"] |= asked
        made["dataset"]["wrong_rate"] = 0.36
    rows = document(capsys, write(tmp_path, [new | {"chosen": {"warmup": 0.25}}, old]))["settings"][0]["rows"]
    assert [list(row["used_settings"].values()) for row in rows] == [
        ["0.36", "0.25", "none", "0.3333"],
        ["0.36", None, None, "0.3333"],
    ]
