from pathlib import Path

import pytest

from lnlbench import LnlbenchError
from lnlbench.bench.reports.charts.diagnoses import DIAGNOSES
from lnlbench.bench.sweep.plan import plan
from lnlbench.core.config.resolve import resolve
from lnlbench.core.results.folder import RunFolder
from lnlbench.core.runs.provenance import origin
from lnlbench.toolkit.files import write_json
from tests.results.records import leaderboard, report, report_of, write

HISTORY = [
    {
        "epoch": epoch,
        "loss": {"loss": 1 / epoch},
        "accuracy": None if epoch % 20 else epoch / 3,
        "val_accuracy": None,
        "clean": {"size": 5, "precision": 1 / 3, "recall": 0.0},
    }
    for epoch in range(1, 201)
]
RUN = Path("data/method/0")


def test_copies_are_small_and_give_the_same_report(tmp_path, capsys, monkeypatch):
    runs = write(tmp_path / "runs", [report("erm", 50), report("erm", None, 1), report("inlc", 60)], HISTORY)
    printed = leaderboard(capsys, runs, "--copy-to", tmp_path / "kept")
    assert (printed.out, "Copied 3 runs" in printed.err) == ("", True)
    assert sum(file.stat().st_size for file in (tmp_path / "kept" / RUN).iterdir()) < 3000
    monkeypatch.delitem(DIAGNOSES, "selection:epochs")  # a copy has it for the evaluated epochs alone
    original, copied = (leaderboard(capsys, folder, "--format", "html").out for folder in (runs, tmp_path / "kept"))
    assert original == copied
    assert '"points":[[0.0,33.33,null,""]]' in copied


def test_a_sweep_finds_the_copies(tmp_path, capsys):
    experiment = resolve({"method": "erm", "dataset": "digits-lt"})
    result = report_of(experiment) | {"origin": origin(experiment, "0")}
    write_json(RunFolder.of(experiment, tmp_path / "runs").result, result)
    leaderboard(capsys, tmp_path / "runs", "--copy-to", tmp_path / "kept")
    runs = plan({"method": "erm", "dataset": "digits-lt", "seed": "0,1"}, tmp_path / "kept")
    assert [run.state for run in runs] == ["finished", "new"]


def test_a_copy_replaces_neither_a_whole_run_nor_a_result_by_a_failure(tmp_path, capsys):
    whole, failed = write(tmp_path / "a", [report("erm", 50)], HISTORY), write(tmp_path / "b", [report("erm", None)])
    (whole / RUN / "config.yaml").touch()
    before = (whole / RUN / "history.jsonl").read_text()
    assert "Copied 0 runs" in leaderboard(capsys, whole, "--copy-to", whole).err
    assert (whole / RUN / "history.jsonl").read_text() == before
    for source in (failed, whole, failed):
        leaderboard(capsys, source, "--copy-to", tmp_path / "kept")
    assert {file.name for file in (tmp_path / "kept" / RUN).iterdir()} == {"result.json", "history.jsonl"}


def test_two_runs_for_one_place_are_refused(tmp_path, capsys):
    folders = [write(tmp_path / name, [report(name, 50)]) for name in "ab"]
    with pytest.raises(LnlbenchError, match="both would be copied"):
        leaderboard(capsys, *folders, "--copy-to", tmp_path / "kept")
    assert not (tmp_path / "kept").exists()


@pytest.mark.parametrize("history", ["{", '{"epoch": 1, "accuracy": NaN}', '{"epoch": 1, "accuracy": "x"}', "[1]"])
def test_a_damaged_history_costs_only_its_curve(tmp_path, capsys, history):
    (write(tmp_path, [report("erm", 50)]) / RUN / "history.jsonl").write_text(history)
    printed = leaderboard(capsys, tmp_path, "--format", "html")
    assert "history.jsonl is damaged" in printed.err
    assert ('"kind":"curves"' in printed.out, '"kind":"cost"' in printed.out) == (False, True)


def test_a_copy_leaves_another_programs_result_alone(tmp_path, capsys):
    write_json(theirs := tmp_path / "kept" / RUN / "result.json", {"mine": 1})
    printed = leaderboard(capsys, write(tmp_path / "runs", [report("erm", 50)]), "--copy-to", tmp_path / "kept")
    assert "Copied 0 runs" in printed.err
    assert "mine" in theirs.read_text()


@pytest.mark.parametrize("home", ["/home/ada/work/", "C:\\Users\\ada\\", "\\\\server\\ada\\", "~/ada/"])
@pytest.mark.parametrize("accuracy", [50, None])
def test_a_copy_holds_no_local_path(home, accuracy, tmp_path, capsys):
    result = report("mine.Mine", accuracy)
    for key, name, value in (
        ("method", "from", "mine.py:Mine"),
        ("dataset", "path", "photos"),
        ("dataset", "labels_path", "labels.pt"),
        ("backbone", "source", "net.py:Net"),
        ("backbone", "checkpoint", "simclr.pth"),
    ):
        result["config"].setdefault(key, {})[name] = home + value
    leaderboard(capsys, write(tmp_path / "runs", [result], HISTORY), "--copy-to", tmp_path / "kept")
    assert "ada" not in "".join(file.read_text() for file in (tmp_path / "kept").rglob("*.json"))
    page = leaderboard(capsys, tmp_path / "kept", "--format", "html").out
    assert "method=.../mine.py:Mine" in page
    assert "dataset.path=.../photos" in page


def test_a_run_whose_id_rests_on_a_local_path_is_not_copied(tmp_path, capsys):
    result = report("mine", 50) | {"variant": {"table": str(tmp_path), "pattern": "/([a-z]+)/"}}
    result["config"]["method"] |= result["variant"]
    printed = leaderboard(capsys, write(tmp_path / "runs", [result], HISTORY), "--copy-to", tmp_path / "kept").err
    assert "method.table" in printed
    assert "method.pattern" not in printed
    assert not list((tmp_path / "kept").rglob("*.json"))
