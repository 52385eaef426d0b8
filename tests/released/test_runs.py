import json
from pathlib import Path

import pandas as pd
import pytest

import lnlbench
from tests.own.photos import say
from tests.released.stored import (
    ARCHIVES,
    assert_is_taken_up,
    assert_predicts_as_it_did,
    cases,
    first_engine,
    has_been_revised,
    stored,
)

SECTIONS = "methods", "own", "pretrained"
FINISHED = {release: stored(release, *SECTIONS) for release in ARCHIVES}
PLACES = {"folder": "photos", "csv": "labels.csv", "hf": "exports/photos"}


@pytest.mark.parametrize(("release", "name"), cases(*SECTIONS))
def test_a_model_predicts_as_it_did(release, name, take):
    take(release, folder := f"runs/{FINISHED[release][name]['folder']}")
    assert_predicts_as_it_did(folder, FINISHED[release][name])


@pytest.mark.parametrize(("release", "name"), cases("methods"))
def test_a_finished_run_is_not_repeated(release, name, take):
    take(release, f"runs/{FINISHED[release][name]['folder']}")
    assert_is_taken_up(FINISHED[release][name], "runs")


@pytest.mark.parametrize(("release", "name"), cases("unfinished"))
def test_an_unfinished_run_predicts_as_it_did_and_ends_as_it_would_have(release, name, take):
    expected = stored(release, "unfinished")[name]
    take(release, folder := f"unfinished/{expected['folder']}")
    if "checkpoint" in expected:
        assert_predicts_as_it_did(folder, expected["checkpoint"])
    assert_is_taken_up(expected, "unfinished")


@pytest.mark.parametrize("release", ARCHIVES)
def test_all_results_are_listed_ranked_and_verified(release, take):
    take(release, "runs")
    listed = {Path(row.folder).as_posix(): row.accuracy for row in lnlbench.load_results("runs").itertuples()}
    assert listed.items() >= {f"runs/{run['folder']}": run["accuracy"] for run in FINISHED[release].values()}.items()
    board = say("leaderboard runs")
    assert all(run["folder"].split("/")[1] in board for run in FINISHED[release].values())
    assert all(Path(PLACES[name]).name in board for name in stored(release, "own"))
    assert "passed" in say("verify runs")


@pytest.mark.parametrize("release", ARCHIVES)
def test_the_predict_command_gives_the_same_classes(release, take):
    take(release, folder := f"runs/{FINISHED[release]['folder']['folder']}")
    expected = [["cat", "dog"][dog > cat] for cat, dog in FINISHED[release]["folder"]["logits"]]
    assert [row["label"] for row in json.loads(say(f"predict {folder} new --format json"))] == expected


@pytest.mark.parametrize(("name", "place"), [("erm", ""), *PLACES.items()])
def test_a_run_is_audited(name, place, take):
    take("0.1.0", folder := f"runs/{FINISHED['0.1.0'][name]['folder']}", "photos", "labels.csv", "exports")
    say(f"audit {folder} {place and f'dataset.path={place}'} --output audit")
    samples, issues = pd.read_parquet(f"{folder}/samples.parquet"), pd.read_csv("audit/issues.csv")
    issues = issues[issues.split == "train"]
    quality = dict(zip(samples["path" if place else "source_index"], samples.label_quality, strict=True))
    assert dict(zip(issues.iloc[:, 0], issues.label_quality, strict=True)) == pytest.approx(quality, abs=1e-3)


@pytest.mark.parametrize(("name", "place"), PLACES.items())
def test_a_config_on_own_data_runs_again_beside_the_stored_run(name, place, take):
    take("0.1.0", folder := f"runs/{FINISHED['0.1.0'][name]['folder']}", "photos", "labels.csv", "exports")
    again = lnlbench.run(f"config={folder}/config.yaml dataset.path={place}", progress=False)
    assert set(again.folder.parent.iterdir()) - {again.folder} == {Path(folder).absolute()}
    assert_predicts_as_it_did(folder, FINISHED["0.1.0"][name])


def test_a_run_of_0_2_on_own_data_is_audited(take):
    take("0.2.0", folder := f"runs/{FINISHED['0.2.0']['folder']['folder']}", "photos")
    say(f"audit {folder} dataset.path=photos --output audit")
    assert set(pd.read_csv("audit/issues.csv").path) >= set(pd.read_parquet(f"{folder}/samples.parquet").path)


def test_some_unfinished_run_is_still_resumed():
    """Else raised revisions would leave the resuming of an old checkpoint untested."""
    with first_engine():
        assert not all(map(has_been_revised, stored("0.1.0", "unfinished").values()))
