import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from lnlbench import LnlbenchError, UsageError
from lnlbench.core.backbones import catalogue, weights
from lnlbench.core.config.resolve import resolve_data
from lnlbench.core.contracts.protocol import TrainSettings
from lnlbench.core.data.variant import build_variant
from lnlbench.core.inputs.images import encoder
from lnlbench.core.results.folder import RunFolder
from tests.findings.albums import CLASSES, COLUMNS, WRONG, album, audit, issues, lnlbench, messy_album, read_back

BRIEF = (
    "backbone=tiny-resnet backbone.pretrained=false train.image_size=8 train.batch_size=8 train.epochs=5 "
    "train.optimizer=sgd train.lr=0.02"
)


def contents(folder):
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.rglob("*") if file.is_file()}


def flagged(rows):
    return {row["path"]: row["suggested_label"] for row in rows if row["is_label_issue"] == "True"}


@pytest.mark.parametrize("size", [(12, 12), (120, 80)], ids=["in memory", "lazy"])
def test_wrong_labels_come_first_and_no_file_changes(size, tmp_path):
    truth, before = album(tmp_path / "photos", size), contents(tmp_path / "photos")
    assert "issues    4; an estimated" in audit().stdout
    rows, text = issues(tmp_path / "audit"), (tmp_path / "audit/issues.csv").read_text("utf-8-sig")
    assert text.splitlines()[0] == ",".join(COLUMNS) and not any(x in text for x in ('\n"=', "\n=", ',"=', ",="))
    assert {row["path"]: row["suggested_label"] for row in rows} == truth
    assert flagged(rows) == flagged(rows[:4]) == WRONG
    assert all(row["path"].startswith(row["given_label"]) for row in rows)
    assert (qualities := [float(row["label_quality"]) for row in rows]) == sorted(qualities)
    assert contents(tmp_path / "photos") == before


@pytest.mark.parametrize("size", [(12, 12), (70, 70)], ids=["in memory", "lazy"])
def test_only_new_images_go_through_the_backbone(size, tmp_path, seen):
    album(tmp_path / "photos", size)
    audit()
    for path, name in WRONG.items():
        (tmp_path / "photos" / path).rename(tmp_path / "photos" / name / path.partition("/")[2])
    assert "issues    0;" in audit().stdout and seen["images"] == 40
    album(tmp_path / "photos", size, wrong=WRONG | {f"{CLASSES[0]}/new.png": CLASSES[2]})
    audit()
    assert seen["images"] == 41
    audit("train.image_size=28")
    assert seen["images"] == 82


def test_a_second_audit_replaces_its_own_table_but_not_an_edited_one(tmp_path):
    album(tmp_path / "photos")
    audit()
    audit("train.image_size=28")
    table = tmp_path / "audit/issues.csv"
    table.write_bytes(edited := table.read_bytes().replace(b"True", b"checked"))
    with pytest.raises(UsageError, match=r"issues\.csv exists, and is not as `lnlbench audit` wrote it"):
        audit()
    assert table.read_bytes() == edited


def test_an_audit_writes_neither_into_the_data_nor_over_its_input(tmp_path):
    album(tmp_path / "photos")
    with pytest.raises(UsageError, match="lies inside the data"):
        audit("--output photos/audit")
    audit()
    with pytest.raises(UsageError, match="is part of the data"):
        lnlbench("audit dataset=csv dataset.path=audit/issues.csv dataset.root=photos dataset.label_column=given_label")


@pytest.mark.parametrize("part", ["keys", "vectors"])
@pytest.mark.parametrize("damage", [lambda old: old[:200], lambda old: old[:200].ljust(len(old), b"\0")])
def test_a_damaged_store_of_features_is_never_served_and_heals(part, damage, tmp_path, seen):
    album(tmp_path / "photos")
    images = build_variant(*resolve_data({"dataset": "folder", "dataset.path": "photos"}), False).train.images

    def encoded():
        return np.asarray(encoder.ImageEncoder(encoder.DEFAULT, TrainSettings()).vectors(images))

    whole = encoded().copy()
    (file,) = (file for file in tmp_path.glob(f"cache/features/*/{part}/*") if file.stat().st_size)
    file.write_bytes(damage(file.read_bytes()))
    assert (encoded() == whole).all() and (encoded() == whole).all() and seen["images"] == 80


def test_data_without_paths_is_named_by_index(tmp_path):
    lnlbench("audit dataset=digits subset.train=300 subset.test=100 train.image_size=8 --shown 3 --apply")
    rows = issues(tmp_path / "audit", "index")
    assert len(indices := {int(row["index"]) for row in rows[:300]}) == 300 and 1200 < max(indices) < 1297
    assert [row["split"] for row in rows] == ["train"] * 300 + ["test"] * 100
    assert sum(row["is_near_duplicate_issue"] == "True" for row in rows) < 0.02 * len(rows)
    table = pd.read_csv("audit/corrected.csv").query("split == 'train'")
    train = build_variant(*resolve_data({"dataset": "digits", "corrections.path": "audit/corrected.csv"})).train
    assert dict(zip(train.source_index, train.label, strict=True)) == table.set_index("index").label.to_dict()


def test_a_method_judges_every_image_and_its_run_is_audited_after_both_have_moved(tmp_path):
    truth = album(tmp_path / "photos")
    assert "judged by method=erm" in audit(f"method=erm {BRIEF}").stdout
    rows = issues(tmp_path / "audit")
    assert len(rows) == len(truth) and flagged(rows) == WRONG
    run = RunFolder(shutil.move(next(tmp_path.glob("audit/runs/*/*/*")), tmp_path / "run"))
    (tmp_path / "photos").rename(tmp_path / "moved")
    before = contents(run.path)
    lnlbench("audit run dataset.path=moved --output again")
    assert issues(tmp_path / "again") == rows and contents(run.path) == before
    samples = pd.read_parquet(run.samples)
    samples.assign(predicted_label=samples.given_label).to_parquet(run.samples)
    lnlbench("audit run dataset.path=moved --output memorised")
    assert flagged(issues(tmp_path / "memorised")) == WRONG
    with pytest.raises(UsageError, match="takes only its data's new place"):
        lnlbench("audit run method=gce")
    (tmp_path / "moved" / CLASSES[0] / "0.png").unlink()
    with pytest.raises(LnlbenchError, match="no longer that of"):
        lnlbench("audit run dataset.path=moved dataset.digest=none")


def test_a_run_of_the_probe_track_is_audited_from_its_own_features(tmp_path, seen):
    planted = messy_album(tmp_path / "photos", (24, 24))
    lnlbench("run method=erm dataset=folder dataset.path=photos train.epochs=2 train.image_size=28")
    encoded, run = seen["images"], RunFolder(next(tmp_path.glob("runs/*/erm/*")))
    samples = pd.read_parquet(run.samples).assign(is_label_issue=False)
    samples.to_parquet(run.samples)
    audited = lnlbench(f"audit {run.path}")
    rows = {row["path"]: row for row in issues(tmp_path / "audit")}
    assert [float(rows[path]["label_quality"]) for path in samples.path] == pytest.approx(
        samples.label_quality, abs=1e-6
    )
    assert rows[planted["junk"]]["is_outlier_issue"] == "True"
    assert f"{CLASSES[0]}/3.png: left out of 'train', as a copy of it is in 'test'" in " ".join(audited.output.split())
    assert seen["images"] == encoded


def test_every_kind_is_found_and_applied(tmp_path):
    planted, red = messy_album(tmp_path / "photos"), f"train/{CLASSES[0]}"
    said = audit("--apply").stdout
    assert "1 of no class, 1 blank" in said and "4 spare, of which 1 leak" in said
    rows = issues(tmp_path / "audit")
    found = {column: {row["path"] for row in rows if row[column] == "True"} for column in COLUMNS if "is_" in column}
    groups = [{planted[kind], f"{red}/{n}.png"} for n, kind in enumerate(("exact", "near", "conflict", "leak"))]
    assert found["is_near_duplicate_issue"] == set().union(*groups) and found["is_leak_issue"] == groups[3]
    assert all(len({row["duplicate_group"] for row in rows if row["path"] in group}) == 1 for group in groups)
    assert found["is_outlier_issue"] == {planted["junk"]} and found["is_low_information_issue"] == {planted["blank"]}
    assert found["is_label_issue"] - {planted["junk"]} == {planted["conflict"], *(f"train/{path}" for path in WRONG)}
    labels = read_back(tmp_path / "audit/corrected.csv", tmp_path / "photos")
    assert planted["junk"] in labels, "its label suits it better than any other, so it is only listed"
    assert len(labels) == len(rows) - 5 and all(labels[f"train/{path}"] == name for path, name in WRONG.items())
    assert {planted["leak"], f"{red}/2.png"} <= labels.keys()


def test_applying_leaves_test_labels_alone_and_takes_no_class_away(tmp_path):
    album(tmp_path / "photos/train", wrong={"lone/0.png": CLASSES[0], "lone/2.png": CLASSES[1]})
    album(tmp_path / "photos/test", wrong={"lone/1.png": CLASSES[0], f"{CLASSES[0]}/x.png": CLASSES[1]}, seed=1)
    assert "would leave nothing of 'lone'" in audit("--apply").stderr
    assert f"test/{CLASSES[0]}/x.png" in flagged(issues(tmp_path / "audit"))
    labels = read_back(tmp_path / "audit/corrected.csv", tmp_path / "photos")
    assert labels[f"test/{CLASSES[0]}/x.png"] == CLASSES[0]
    assert labels["train/lone/0.png"] == labels["train/lone/2.png"] == labels["test/lone/1.png"] == "lone"


def test_the_best_file_of_copies_stays(tmp_path):
    album(tmp_path / "photos", (128, 128), wrong={})
    red = tmp_path / "photos" / CLASSES[0]
    Image.open(red / "0.png").resize((96, 96)).save(red / "!small.png")
    Image.open(red / "2.png").save(red / "!compressed.jpg", quality=70)
    for original, copy in (("1.png", "1 copy.png"), ("3.png", "3 (1).png"), ("4.png", "4 again.png")):
        shutil.copy(red / original, red / copy)
    audit("--apply")
    kept = read_back(tmp_path / "audit/corrected.csv", tmp_path / "photos")
    assert {path.partition("/")[2] for path in kept} == {f"{number}.png" for number in range(12)}


def test_an_output_that_cannot_be_written_is_refused_before_any_work(tmp_path, seen):
    album(tmp_path / "photos")
    (tmp_path / "notes").write_text("")
    with pytest.raises(LnlbenchError, match="notes"):
        audit("--output notes/audit")
    assert not seen


def test_missing_weights_say_what_to_do(tmp_path, monkeypatch):
    def offline(*_, **__):
        raise ConnectionError

    album(tmp_path / "photos")
    monkeypatch.setattr(encoder, "create_backbone", catalogue.create_backbone)
    monkeypatch.setattr(weights, "try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(weights, "get_hf_file_metadata", offline)
    with pytest.raises(LnlbenchError, match=r"(?s)hf download facebook/dinov2-small.*method=\w+ protocol=small"):
        audit()


def test_unreadable_files_and_tiny_classes_are_named(tmp_path):
    album(tmp_path / "photos", (70, 70), wrong={"lone/0.png": CLASSES[0]})
    (tmp_path / "photos/lone/broken.png").write_text("")
    with pytest.raises(LnlbenchError, match=r"broken\.png"):
        audit()
    said = audit("dataset.skip_unreadable=true").stderr
    assert "look wrong in 'lone'" in said and "Skipped 1 of" in said and "broken.png" in said


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("dataset=digits train.epochs=3", "add method=NAME"),
        ("dataset=digits backbone=tiny-resnet", "no pretrained weights"),
        ("dataset=digits encoder=tiny-resnet", "encoder=tiny-resnet"),
        ("dataset=digits encoder=resnet18 backbone=resnet18", "Give only encoder="),
        ("photos", "dataset=folder dataset.path=photos"),
        ("", "Name a data set"),
    ],
)
def test_mistakes(words, message):
    with pytest.raises(UsageError, match=message):
        lnlbench(f"audit {words}")
