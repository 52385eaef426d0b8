import json
import shutil
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import lnlbench
from lnlbench.own_data.fitting import candidates, folds, procedure
from tests.inference.photos import PIXELS, command, photos
from tests.vectors.blobs import BRIEF, blobs

WORDS = "dataset=folder", "dataset.path=photos", "train.epochs=2", "train.image_size=14"
X, Y, TRUTH = blobs(50, wrong=0.3)


def messy():
    root = Path(photos("photos", 20, sizes=[(32, 32)]))
    for number in range(3):
        (root / f"red/{number}.png").rename(root / f"blue/misfiled {number}.png")
    shutil.copy(root / "red/5.png", root / "red/copy.png")
    Image.new("RGB", (32, 32)).save(root / "blue/black.png")


def test_from_a_messy_folder_to_a_folder_that_serves_as_a_run():
    messy()
    printed = command("fit", *WORDS).stdout
    assert "set aside  2 of 62: 1 blank, 1 spare copy" in printed and "a faultless model would score" in printed
    aside = pd.read_csv("model/set-aside.csv")
    assert aside.path[0] == "blue/black.png" and aside.path[1] in ("red/5.png", "red/copy.png")
    samples = pd.read_parquet("model/samples.parquet").set_index("path")
    assert len(samples) == 62 and samples.is_label_issue["blue/misfiled 0.png"] and samples.is_set_aside.sum() == 2
    assert not [file for file in Path("model").iterdir() if file.name.startswith(".")]

    assert command("predict", "model", "photos/blue/misfiled 0.png").stdout.split()[2] == "red"
    new = {"dataset": "folder", "dataset.path": photos("checked", 5, seed=1, sizes=[(32, 32)])}
    assert lnlbench.evaluate("model", new)["models"][0]["accuracy"]["value"] == 100
    assert command("audit", "model").exit_code == 0 and len(lnlbench.load_results("model")) == 1
    again = lnlbench.run(config="model/config.yaml", progress=False)
    assert (again.folder / "model.safetensors").stat().st_size == Path("model/model.safetensors").stat().st_size
    assert again.samples().set_index("path").equals(samples)

    assert command("fit", *WORDS).stdout == printed
    assert "Add --force" in str(command("fit", *WORDS, "seed=1").exception)
    assert command("fit", *WORDS, "seed=1", "--force").exit_code == 0
    assert json.loads(Path("model/result.json").read_bytes())["config"]["seed"] == 1


def test_candidates_are_scored_on_labels_that_nothing_has_corrected_or_seen(monkeypatch):
    judged, judge = [], folds.judged
    monkeypatch.setattr(folds, "judged", lambda features, split: judged.append(len(split)) or judge(features, split))
    fitted = lnlbench.fit(BRIEF, dataset=(X, Y), method="linear", progress=False)
    report = fitted.report
    assert len(judged) == 5 and sum(judged) == 4 * report["held_out"]
    for candidate in report["candidates"]:
        assert candidate["accuracy"]["value"] == pytest.approx(100 * (Y == TRUTH).mean(), abs=4)
    assert report["ceiling"]["accuracy"] == pytest.approx(100 * (Y == TRUTH).mean(), abs=4)
    assert "a faultless model would score" in str(fitted)


def test_a_fold_is_judged_once_for_its_noise_rate_and_its_corrections(monkeypatch):
    monkeypatch.setattr(folds, "judged", judge := Mock(wraps=folds.judged))
    lnlbench.fit("train.epochs=1 train.min_steps=1", dataset=(X, Y), method="co-teaching", progress=False)
    assert judge.call_count == 5


def test_a_replaced_model_leaves_none_of_its_files_behind():
    words = {"dataset": (X, Y), "train.epochs": 1, "train.min_steps": 1, "progress": False}
    assert (lnlbench.fit(method="posterior", **words).folder / "estimates.json").exists()
    assert not (lnlbench.fit(method="linear", force=True, **words).folder / "estimates.json").exists()


def test_with_time_it_also_fine_tunes_and_that_can_win(monkeypatch):
    messy()
    tiny = dict(word.split("=") for word in PIXELS.split())
    monkeypatch.setattr(candidates, "FINE_TUNING", candidates.FINE_TUNING | tiny)
    assert len(lnlbench.fit(*WORDS[:3], progress=False).report["candidates"]) == 3
    monkeypatch.setattr(procedure.Contest, "winner", lambda self, *_: self.trials[-1])
    report = lnlbench.fit(*WORDS[:3], time="1h", force=True, progress=False).report
    assert report["winner"]["name"].startswith("fine-tuning") and not Path("model/encoder.safetensors").exists()
    assert lnlbench.load_model("model").preprocessing.size == 8


def test_refusals():
    messy()
    Path("mine").mkdir()
    Path("mine/config.yaml").write_text("mine")
    Path("notes").mkdir()
    Path("notes/estimates.json").write_text("mine")
    for words, message in {
        "--output mine": "belongs to no finished run",
        "--output notes": "belongs to no finished run",
        "--output photos/model": "inside the data",
        "--time 10": "with its unit",
        "protocol=finetune": "fit chooses that itself",
        "method.q=0.5": "add method=NAME",
    }.items():
        assert message in str(command("fit", *WORDS, *words.split()).exception)
    with pytest.raises(lnlbench.LnlbenchError, match="at least 5 distinct samples"):
        lnlbench.fit(dataset=(X[:6], np.arange(6) % 2))
