"""A corrected table lies over every kind of data."""

import shutil
from pathlib import Path

import datasets
import numpy as np
import pandas as pd
import pytest

import lnlbench
from lnlbench import LnlbenchError, UsageError
from lnlbench.core.config.resolve import resolve, resolve_data
from lnlbench.core.data.variant import build_variant
from tests.findings.albums import CLASSES, album

LABELS = np.array(["a", "b"] * 15)
FEATURES = np.random.default_rng(0).normal(4 * np.eye(2, 6)[np.arange(30) % 2])
TEXTS = [
    " ".join(np.random.default_rng(row).choice(list("klmnopqrstuvwxyz"), 30)).replace(" ", "", 9) for row in range(30)
]


def saved(table):
    table.to_csv("data.csv", index=False)
    return "data.csv"


def folder():
    album(Path("photos"), each=6, wrong={})
    return {"name": "folder", "path": "photos"}


def table_of_images():
    paths = list(album(Path("photos"), each=6, wrong={}))
    table = pd.DataFrame({"file": paths, "label": [path.partition("/")[0] for path in paths]})
    return {"name": "csv", "path": saved(table), "root": "photos"}


def hf():
    pictures = np.random.default_rng(0).integers(256, size=(30, 8, 8, 3), dtype=np.uint8)
    features = datasets.Features(image=datasets.Image(), label=datasets.ClassLabel(names=["a", "b"]))
    halves = (
        datasets.Dataset.from_dict({"image": list(x), "label": LABELS[:15]}, features) for x in np.split(pictures, 2)
    )
    datasets.DatasetDict(zip(("train", "test"), halves, strict=True)).save_to_disk("hub")
    return {"name": "hf", "path": "hub"}


def texts():
    return {"name": "csv", "path": saved(pd.DataFrame({"text": TEXTS, "label": LABELS}))}


def embeddings():
    np.savez("data.npz", features=FEATURES, label=LABELS)
    return {"name": "embeddings", "path": "data.npz"}


def equal_rows():
    answers = pd.DataFrame({"smokes": ["yes", "no", "no"] * 10, "town": [*"xyzxx"] * 6, "label": LABELS})
    return {"name": "embeddings", "path": saved(answers)}


def tied_votes():
    table = pd.DataFrame(FEATURES).add_prefix("f").assign(rater_1=LABELS, rater_2=np.sort(LABELS))
    return {"name": "embeddings", "path": saved(table)}


def arrays():
    return FEATURES, LABELS


def reviewed(data, **words):
    """The first row has another label now, the second is checked too, and the third is left out."""
    lnlbench.audit(dataset=data, output="audit", apply=True, progress=False, **words)
    table = pd.read_csv("audit/corrected.csv", dtype=str).drop(2)
    other = table.label[table.label != table.label[0]].iloc[0]
    table.loc[:1, ["is_checked", "checked_as", "label_before"]] = [
        ["True", way, label] for way, label in zip(("random", "suspect"), table.label[:2], strict=True)
    ]
    table.loc[0, "label"] = other
    table.sample(frac=1, random_state=0).to_csv("reviewed.csv", index=False, sep=";")
    return table.reset_index(drop=True)


def variant(data, **words):
    return build_variant(*resolve_data({"dataset": data, "corrections.path": "reviewed.csv"} | words))


@pytest.mark.parametrize("make", [folder, table_of_images, hf, texts, embeddings, equal_rows, tied_votes, arrays])
def test_a_new_audit_has_the_tables_rows_labels_and_checks(make):
    data, words = make(), {"encoder": "tfidf"} if make is texts else {}
    table = reviewed(data, **words)
    found = lnlbench.audit(dataset=data, corrections={"path": "reviewed.csv"}, output="again", apply=True, **words)
    assert found.given_label.tolist() == table.label.str.removeprefix("'").tolist()
    assert found.checked_as[found.is_checked].tolist() == ["random", "suspect"]
    again = pd.read_csv("again/corrected.csv", dtype=str)
    assert again[:2].equals(table[:2]) and again.is_checked[2:].eq("False").all()
    assert ("num_votes" in found) == (make is tied_votes)


def test_renamed_files_are_found_and_others_are_named():
    table, red = reviewed(data := folder() | {"test_size": 0}), Path("photos", CLASSES[0])
    Path(table.path[0]).rename(red / "renamed.png")
    Path(table.path[5]).unlink()
    album(Path("more"), seed=1)
    shutil.copy(Path("more", CLASSES[0], "0.png"), red / "new.png")
    train, skipped = (found := variant(data)).train, "\n".join(found.skipped)
    assert f"{CLASSES[0]}/renamed.png" in train.path[train.is_checked] and len(train) == len(table) - 1
    assert "new.png: reviewed.csv does not list it" in skipped and "the data has no such sample" in skipped


def test_rows_that_a_run_held_out_go_back_to_their_source():
    run = lnlbench.run(method="linear", dataset=(data := embeddings()), progress=False)
    lnlbench.audit(run, output="audit", apply=True, progress=False)
    assert "test" in set(pd.read_csv("audit/corrected.csv").split)
    found = variant(data | {"test_size": 0}, **{"corrections.path": "audit/corrected.csv"})
    assert len(found.train) == 30 and not found.skipped


def test_a_class_that_a_review_has_emptied_is_never_predicted():
    labels = np.r_[["rare"] * 2, LABELS[2:]]
    lnlbench.audit(FEATURES, labels, output="audit", apply=True, progress=False)
    pd.read_csv("audit/corrected.csv").query("label != 'rare'").to_csv("reviewed.csv", index=False)
    done = lnlbench.fit(dataset=(FEATURES, labels), corrections={"path": "reviewed.csv"}, progress=False)
    model = lnlbench.load_model(done.folder)
    assert {model.class_names[label] for label in model(FEATURES).argmax(1)} == {"a", "b"}


def test_another_table_makes_another_run_and_no_command_overwrites_it():
    table, words = reviewed(data := embeddings()), {"method": "linear", "corrections.path": "reviewed.csv"}
    first = resolve(words | {"dataset": data})
    assert resolve(first.config()).id == first.id
    table[1:].to_csv("reviewed.csv", index=False)
    assert resolve(words | {"dataset": data}).id != first.id
    with pytest.raises(LnlbenchError, match="no longer the table"):
        build_variant(first.recipe, 0)
    with pytest.raises(UsageError, match="is part of the data"):
        lnlbench.audit(dataset=data, corrections={"path": "audit/corrected.csv"}, output="audit", apply=True)


def test_tables_that_do_not_fit():
    table = reviewed(data := embeddings())
    with pytest.raises(UsageError, match="no such file"):
        variant(data, **{"corrections.path": "other.csv"})
    with pytest.raises(LnlbenchError, match="is not about this data"):
        variant(equal_rows())
    faulty = {"line 2: 'c' is none of": table.assign(label="c"), "no corrected table": table.drop(columns="sample_key")}
    for message, other in faulty.items():
        other.to_csv("reviewed.csv", index=False)
        with pytest.raises(LnlbenchError, match=message):
            variant(data)
