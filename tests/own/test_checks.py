"""Checked labels, from each kind of file to a variant."""

import json
from pathlib import Path

import datasets
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lnlbench
from lnlbench import LnlbenchError
from lnlbench.core.contracts.checks import AS_SUSPECT
from lnlbench.core.data.load import load_splits
from lnlbench.core.readers.marks import checked_rows
from lnlbench.toolkit.arrays import image_dataset
from tests.own.photos import pets, say, variant

ROWS = 20
EXPECTED = {1: ("dog", "random", "cat"), 2: ("cat", "suspect", "cat"), 12: ("dog", "random", None)}
"""The label of each checked row, how it was checked, and its label before."""


def table():
    frame = pd.DataFrame({"label": ["cat"] * 10 + ["dog"] * 10, "Is Checked": "", "checked_as": "", "label_before": ""})
    frame.loc[1] = "dog", "TRUE", "", "cat"
    frame.loc[2] = "cat", "x", "Suspect", "cat"
    frame.loc[12] = "dog", "1.0", "random", "fox"
    frame.loc[13] = "dog", "no", "suspect", "cat"
    return frame


def with_samples(frame, kind):
    if kind == "path":
        return frame.assign(path=[f"photos/{name}" for name in pets("photos")])
    if kind == "text":
        return frame.assign(text=[f"{n} " + "abcdefghijklmnopqrst"[n] * 9 for n in range(ROWS)])
    return frame.assign(**dict(zip("ab", np.random.default_rng(0).normal(size=(2, ROWS)), strict=True)))


def checks_of(*splits):
    found = {}
    for split in splits:
        names, before = [*split.class_names, None], split.checks().before
        for row in np.flatnonzero(split.is_checked):
            way = "suspect" if split.check[row] == AS_SUSPECT else "random"
            found[int(split.source_index[row])] = names[split.label[row]], way, names[before[row]]
    return found


def whole(frame, kind, words="", name="data.csv"):
    {".csv": frame.to_csv, ".parquet": frame.to_parquet}[Path(name).suffix](name, index=False)
    source = "embeddings" if kind == "features" else "csv"
    return variant(f"dataset={source} dataset.path={name} dataset.test_size=0 {words}").train


@given(st.data())
def test_flags_are_read_in_any_case_and_spacing(data):
    words = {"true": 1, "yes": 1, "x": 1, "1": 1, "1.0": 1, "1,0": 1, "✔️": 1, "wahr": 1}
    words |= dict.fromkeys(["false", "no", "0", "0.0", "", "nan", "#N/A", "None", "-"], 0)
    drawn = data.draw(st.lists(st.sampled_from(list(words))))
    cases, spaces = st.sampled_from([str, str.upper, str.title]), st.text(" \t\xa0", max_size=2)
    cells = [data.draw(spaces) + data.draw(cases)(word) + data.draw(spaces) for word in drawn]
    assert list(checked_rows({"is_checked": cells}, str)) == [row for row, word in enumerate(drawn) if words[word]]


@given(st.one_of(st.integers(2).map(str), st.floats(0.01, 0.99).map(str), st.text("aeiou?!", min_size=2)))
def test_any_other_flag_is_refused_with_its_place(cell):
    with pytest.raises(LnlbenchError, match="line 1: is_checked is"):
        checked_rows({"is_checked": ["yes", cell]}, "line {}".format)


@pytest.mark.parametrize("kind", ["path", "text", "features"])
def test_tables_of_each_kind(kind):
    frame = with_samples(table(), kind)
    train = whole(frame, kind)
    assert checks_of(train) == EXPECTED and len(train) == ROWS and train.class_names == ("cat", "dog")
    former = frame.drop(columns="label").assign(label_before=frame.label)
    assert not whole(former, kind, "dataset.label_column=label_before").is_checked.any()
    frame.loc[1, ["label", "label_before", "checked_label"]] = "cat", "", "dog"
    assert checks_of(whole(frame, kind)) == EXPECTED
    with pytest.raises(LnlbenchError, match="Mark such rows in a column is_checked"):
        whole(frame.drop(columns="Is Checked"), kind)
    frame.loc[2, "checked_as"] = "by Ann"
    with pytest.raises(LnlbenchError, match="line 4: checked_as is 'by ann'"):
        whole(frame, kind)


@pytest.mark.parametrize("kind", ["path", "text", "features"])
def test_a_gap_among_the_checked_labels_confirms_the_given_one(kind):
    frame = with_samples(table(), kind).drop(columns="label_before").assign(checked_label="")
    frame.loc[1, ["label", "checked_label"]] = "cat", "dog"
    found = checks_of(whole(frame, kind))
    assert found == {1: ("dog", "random", "cat"), 2: ("cat", "suspect", "cat"), 12: ("dog", "random", "dog")}


def test_the_columns_are_no_features():
    train = whole(with_samples(table(), "features"), "features", "dataset.categorical_columns=[label_before]")
    assert [column.name for column in train.images.columns] == ["a", "b"]


def test_typed_files():
    frame = with_samples(table(), "text").rename(columns={"Is Checked": "is_checked"})
    frame["is_checked"] = np.where(frame.index.isin(EXPECTED), 1.0, np.nan)
    frame.to_json("data.jsonl", orient="records", lines=True)
    assert checks_of(whole(frame, "text", name="data.parquet")) == EXPECTED
    for words in ("csv dataset.path=data.jsonl", "hf dataset.path=data.parquet"):
        assert checks_of(variant(f"dataset={words} dataset.test_size=0").train) == EXPECTED
    before = np.where(frame.label_before == "cat", 0, np.nan)
    arrays = {"label": (frame.label == "dog") * 1, "is_checked": frame.is_checked == 1, "label_before": before}
    np.savez("data.npz", features=np.random.default_rng(0).normal(size=(ROWS, 3)), **arrays)
    found = checks_of(variant("dataset=embeddings dataset.path=data.npz dataset.test_size=0").train)
    assert found == {1: ("1", "random", "0"), 2: ("0", "random", "0"), 12: ("1", "random", None)}


def test_folders_with_a_table():
    frame = table().assign(file_name=pets("photos"))
    frame.to_csv("photos/metadata.csv", index=False)
    assert checks_of(variant("dataset=hf dataset.path=photos dataset.test_size=0").train) == EXPECTED
    pd.get_dummies(frame, columns=["label"], prefix="", prefix_sep="").to_csv("photos/_classes.csv", index=False)
    assert checks_of(variant("dataset=folder dataset.path=photos dataset.test_size=0").train) == EXPECTED


def test_of_repeated_rows_the_checked_one_counts():
    frame = with_samples(table(), "path")
    train = whole(pd.concat([frame.assign(**{"Is Checked": ""}), frame]), "path")
    assert checks_of(train) == EXPECTED and len(train) == ROWS


def voted(kind):
    """Row 1 is checked against all its votes, and row 2 has none."""
    frame = with_samples(pd.DataFrame({"task": range(ROWS)}), kind)
    frame = frame.assign(**{f"rater_{n}": ["cat"] * 10 + ["dog"] * 10 for n in (1, 2)}, is_checked="", checked_label="")
    frame.loc[1, ["is_checked", "checked_label"]] = "x", "dog"
    frame.loc[2, ["is_checked", "checked_label", "rater_1", "rater_2"]] = "x", "cat", "", ""
    return frame


def with_a_row_for_each_vote(frame):
    """Only the last row of a sample is marked."""
    rows = frame.melt(frame.columns.drop(["rater_1", "rater_2"]), var_name="annotator", value_name="label")
    rows.loc[: ROWS - 1, ["is_checked", "checked_label"]] = ""
    return rows


VOTED = {1: ("dog", "random", "cat"), 2: ("cat", "random", None)}


@pytest.mark.parametrize("kind", ["path", "text", "features"])
def test_a_check_overrules_the_votes_and_they_stay(kind):
    frame = voted(kind)
    beside = frame.rename(columns={"checked_label": "label"})
    layouts = [(frame, ""), (beside, "dataset.vote_columns=[rater_1,rater_2]"), (with_a_row_for_each_vote(frame), "")]
    for layout, words in layouts:
        train = whole(layout, kind, words)
        assert checks_of(train) == VOTED and len(train) == ROWS
        assert train.votes[train.source_index == 1].tolist() == [[0, 0]]
    with pytest.raises(LnlbenchError, match="line 3 is marked as checked, but has no label besides any votes"):
        whole(frame.drop(columns="checked_label"), kind)
    rows = with_a_row_for_each_vote(frame).drop(columns="checked_label").query("task != 2")
    rows.loc[1, ["label", "is_checked"]] = "dog", "x"
    with pytest.raises(LnlbenchError, match="and another row of its sample as"):
        whole(rows, kind)


def test_another_aggregator_leaves_them_too():
    assert checks_of(whole(voted("features"), "features", "votes.aggregator=dawid-skene")) == VOTED


def test_a_file_of_votes_beside_vectors():
    frame = voted("features")
    frame[["task", "a", "b"]].rename(columns={"task": "id"}).to_csv("vectors.csv", index=False)
    frame = frame.drop(columns=["a", "b"]).rename(columns={"task": "id"})
    for labels in (frame[::-1], with_a_row_for_each_vote(frame)):
        labels.to_csv("labels.csv", index=False)
        words = "dataset=embeddings dataset.path=vectors.csv dataset.labels=labels.csv dataset.test_size=0"
        assert checks_of(variant(words).train) == VOTED


def test_checks_alone_make_other_data():
    frame, words = with_samples(table(), "path"), "dataset=csv dataset.path=data.csv"

    def identity(changed):
        changed.to_csv("data.csv", index=False)
        return (made := variant(words)).fingerprint, made.recipe

    unmarked = identity(frame.assign(**{"Is Checked": "no"}))
    assert unmarked == identity(frame[["path", "label"]])
    others = [unmarked, *map(identity, (frame.assign(checked_as=""), frame.assign(label_before=""), frame))]
    assert [len(set(column)) for column in zip(*others, strict=True)] == [4, 4]
    counts = json.loads(say(f"data info {words} dataset.test_size=0 --json"))["checks"]
    assert counts == {"train": {"count": 3, "random": 2, "changed": 1}}
    assert "3 in train: 2 at random, 1 known" in say(f"data info {words} dataset.test_size=0")


@pytest.mark.parametrize("has_votes", [False, True])
def test_held_out_rows_and_snapshots_keep_their_marks(has_votes):
    frame = voted("path") if has_votes else with_samples(table(), "path").assign(**{"Is Checked": True})
    frame.to_csv("data.csv", index=False)
    made = variant(words := "dataset=csv dataset.path=data.csv validation.size=0.2")
    assert len(checks_of(*made.splits.values())) == (2 if has_votes else ROWS)
    say(f"data export {words} --output out")
    assert variant("dataset=hf dataset.path=out").fingerprint == made.fingerprint


def test_corruptions_spare_checked_rows():
    pets("others", seed=1)
    words = "dataset.clean=true noise=pair-flip noise.rate=1 ood=folder ood.path=others ood.rate=0.85"
    train = whole(with_samples(table(), "path"), "path", words)
    assert np.array_equal(train.is_open_set, ~train.is_checked)
    assert checks_of(train) == {1: ("dog", "random", "dog"), 2: ("cat", "suspect", "dog"), 12: ("dog", "random", "cat")}


def test_keywords_in_python():
    frame, texts = table().rename(columns={"Is Checked": "is_checked"}), with_samples(table(), "text").text
    marks, features = dict(frame.drop(columns="label")), np.random.default_rng(0).normal(size=(ROWS, 3))
    images = np.random.default_rng(0).integers(256, size=(ROWS, 8, 8, 3), dtype=np.uint8)
    at_hand = datasets.Dataset.from_dict({"text": texts, "label": frame.label}).class_encode_column("label")
    for data in ((features, frame.label), (texts, frame.label), (images, frame.label), at_hand):
        loaded = lnlbench.load_data("dataset.test_size=0", dataset=data, **marks)["train"].sort("source_index")
        assert np.flatnonzero(loaded["is_checked"]).tolist() == list(EXPECTED)
        assert [loaded["label_before"][row] for row in EXPECTED] == [0, 0, -1] and loaded["checked_as"][2] == "suspect"
    again = lnlbench.load_data("dataset.test_size=0", dataset=loaded)["train"]
    assert sorted(again["label_before"]) == sorted(loaded["label_before"])
    from_one, all_checked = 1 + np.arange(ROWS) % 2, {"is_checked": np.ones(ROWS), "checked_label": np.ones(ROWS)}
    all_checked["checked_label"][:2] = 2
    loaded = lnlbench.load_data("dataset.test_size=0", dataset=(images, from_one), **all_checked)["train"]
    assert loaded.features["label"].names == ["1", "2"] and sum(loaded["label"]) == 2
    with pytest.raises(LnlbenchError, match="20 vectors and 2 values of 'is_checked'"):
        lnlbench.load_data(dataset=(features, frame.label), is_checked=[1, 2])
    with pytest.raises(LnlbenchError, match="The labels are votes"):
        lnlbench.load_data(dataset=(features, frame[["label", "label_before"]]), is_checked=frame.is_checked)


class Marked(lnlbench.DatasetSource):
    image_size, revision, loads = 8, 1, 0

    def files(self):
        return [Path(__file__)]

    def load(self):
        Marked.loads += 1
        images = np.random.default_rng(0).integers(256, size=(4, 8, 8, 3), dtype=np.uint8)
        train = image_dataset(images, np.arange(4) % 2, ["cat", "dog"]).add_column("label_before", [1, 0, 0, 0])
        return {"train": train.add_column("is_checked", [True, False, False, False])}


def test_a_plugins_checks_survive_the_cache():
    for _ in range(2):
        assert checks_of(load_splits(Marked(Marked.Settings()))[0]["train"]) == {0: ("cat", "random", "dog")}
    assert Marked.loads == 1
