import json
import subprocess
import sys

import pytest

from lnlbench import LnlbenchError, UsageError
from tests.results.records import NOISY, document, labels, leaderboard, origin, report, write


def test_rows_average_their_seeds_and_count_failures(tmp_path, capsys):
    runs = [report("erm", 50), report("erm", 54, 1), report("erm", None, 2), report("inlc", 60)]
    write(tmp_path, [*runs, report("inlc", 40, variant={"beta": 1}), report("dmm", None)])
    (setting,) = document(capsys, tmp_path)["settings"]
    assert [(row["label"], row["mean"], row["seeds"], row["failed"]) for row in setting["rows"]] == [
        ("erm", 52, [0, 1], 1),
        ("inlc", 60, [0], 0),
        ("inlc beta=1", 40, [0], 0),
        ("dmm", None, [], 1),
    ]
    assert [row["deviation"] for row in setting["rows"][:2]] == [pytest.approx(8**0.5), None]
    printed = leaderboard(capsys, tmp_path).out
    assert "2, 1 failed" in printed
    assert "One seed gives no deviation and no paired test" in leaderboard(capsys, tmp_path, "seed=0").out


def test_folders_merge_and_a_run_in_both_counts_once(tmp_path, capsys):
    here = write(tmp_path / "here", [report("erm", 50), report("erm", None, 1)])
    there = write(tmp_path / "lr=0.1", [report("erm", 50), report("erm", 60, 1)])
    (row,) = document(capsys, here, there)["settings"][0]["rows"]
    assert (row["values"], row["failed"]) == ([50, 60], 0)


def test_other_recipes_and_protocols_get_their_own_tables(tmp_path, capsys):
    write(tmp_path, [report("a", 1), report("b", 1, recipe=NOISY), report("c", 1, protocol_id="y")])
    assert labels(capsys, tmp_path) == [["a"], ["c"], ["b"]]
    assert len({tuple(setting["title"]) for setting in document(capsys, tmp_path)["settings"]}) == 3


def test_revisions_of_an_unpackaged_method_share_no_row_in_any_setting(tmp_path, capsys):
    runs = [report("mine.Mine", 50, seed, origin=origin(code)) for seed, code in enumerate("aab")]
    runs.append(report("mine.Mine", 50, recipe=NOISY, origin=origin("b")))
    for run in runs:
        run["config"]["method"]["from"] = "mine.py:Mine"
    assert labels(capsys, write(tmp_path / "one", runs[:2])) == [["mine.Mine"]]
    clean, noisy = labels(capsys, write(tmp_path / "two", runs))
    assert len(clean) == 2
    assert noisy[0] in clean


def test_damaged_results_are_named_and_the_rest_printed(tmp_path, capsys):
    good = report("[bold]mine\x1b[2J", 61.5, privileged=["noise_rate"])
    faults = [{"metrics": {}}, {"format": 99}, {"privileged": [1]}, {"metrics": {"accuracy": float("nan")}}]
    contents = [json.dumps(good), "{", "[]", json.dumps(good).replace("61.5", "1e999")]
    for number, content in enumerate([*contents, *(json.dumps(good | fault) for fault in faults)]):
        (tmp_path / str(number)).mkdir()
        (tmp_path / str(number) / "result.json").write_text(content)
    printed = leaderboard(capsys, tmp_path)
    assert all(text in printed.out for text in ("[bold]mine [2J *", "61.50", "dataset=digits", "noise rate"))
    assert printed.err.count("Skipped") == 7
    assert "needs a newer lnlbench" in printed.err


def test_an_empty_folder_is_explained(tmp_path, capsys):
    with pytest.raises(LnlbenchError, match="no finished run"):
        leaderboard(capsys, tmp_path)


def test_doubtful_data_is_noted(tmp_path, capsys):
    first, other, untested = report("a", 50), report("b", 60), report("c", 1, metrics={"accuracy": None})
    other["dataset"] |= {"fingerprint": "other", "test_is_noisy": True}
    printed = leaderboard(capsys, write(tmp_path, [first, other, untested]), "--baseline", "a").out
    assert all(text in printed for text in ("saw different data", "are noisy too", "No run here shares its seed"))


@pytest.fixture
def mixed(tmp_path):
    preset = report("erm", 70, recipe=NOISY, metrics={"ece": 9, "other_tests": {"far": {"accuracy": 30}}})
    preset["dataset"]["name"] = preset["config"]["dataset"]["name"] = "digits-noisy"
    variants = [report("inlc", 60 - beta, variant={"beta": beta}, metrics={"ece": 5 - beta}) for beta in (1.0, 2.0)]
    return write(tmp_path, [report("erm", 50), report("erm", 52, 1), *variants, preset])


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("method=CE", [["erm"], ["erm"]]),
        ("method=erm,inlc noise=none", [["erm", "inlc beta=1.0", "inlc beta=2.0"]]),
        ("method.beta=2 noise=none", [["erm", "inlc beta=2.0"]]),
        ("Noise.Rate=.20", [["erm"]]),
        ("dataset=digits_noisy", [["erm"]]),
        ("dataset=digits method=erm train.milestones=[0.50] train.flip=False", [["erm"], ["erm"]]),
        ("seed=1", [["erm"]]),
        ("--metric ECE", [["inlc beta=2.0", "inlc beta=1.0", "erm"], ["erm"]]),
    ],
)
def test_words_choose_runs_and_a_metric_orders_them(mixed, capsys, words, expected):
    assert labels(capsys, mixed, *words.split()) == expected


def test_a_further_test_set_is_a_metric(mixed, capsys):
    assert document(capsys, mixed, "--metric", "far.accuracy")["settings"][1]["rows"][0]["mean"] == 30


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("method=erm,inlk", "inlk.*Did you mean 'inlc'"),
        ("methd=erm", "no run has the key.*'method'"),
        ("method=inlc seed=1", "No run has all of"),
        ("--metric acuracy", "Did you mean 'accuracy'"),
        ("--metric accuracy_oracle", "never ranked"),
        ("--metric few", "none of these runs"),
        ("--baseline em", "Did you mean 'erm'"),
        ("--output board.docx", "names no format"),
    ],
)
def test_a_mistake_is_named(mixed, capsys, words, message):
    with pytest.raises(UsageError, match=message):
        leaderboard(capsys, mixed, *words.split())


def test_a_report_needs_no_torch(mixed):
    code = "import sys; from lnlbench.cli.app import app; app(standalone_mode=False); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, "leaderboard", mixed, "-o", mixed / "board.html"], check=True)
