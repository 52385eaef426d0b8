"""From texts to a model, its predictions and an audit. Only this file imports sentence-transformers."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.torch import load_file, save_file
from typer.testing import CliRunner

import lnlbench
from lnlbench.cli.app import app
from lnlbench.core.contracts.texts import Texts
from lnlbench.core.errors import LnlbenchError, UsageError
from lnlbench.core.inputs.texts import model_files, sentences, tfidf
from lnlbench.toolkit.tables import read_table
from tests.browser import opened
from tests.inputs.sentences import FILLERS, FORMULA, MARKUP, TOPICS, tickets, write_csv

TEXTS, LABELS = tickets()
NEW, NEW_LABELS = tickets(20, seed=1)
LIMIT = 12


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    root = tmp_path_factory.mktemp("texts")
    path = write_csv(root / "tickets.csv", text=[*TEXTS, TEXTS[0]], label=[*LABELS, LABELS[0]])
    lnlbench.fit(f"dataset=csv dataset.path={path} encoder=tfidf method=linear", output=root / "fit", progress=False)
    path.unlink()
    return shutil.copytree(root / "fit", root / "moved", ignore=shutil.ignore_patterns(".*"))


def test_a_folder_alone_classifies_strings(fitted):
    model = lnlbench.load_model(fitted)
    assert [model.class_names[best] for best in model(NEW).argmax(1)] == NEW_LABELS
    assert torch.allclose(model(NEW[0]), model(NEW)[:1], atol=1e-4)
    assert model.answer(["", NEW[0]]).ood_score[0] == 1
    with pytest.raises(UsageError, match="Text 1 is of type int"):
        model(["a", 1])


def test_what_was_set_aside_is_listed_with_its_text(fitted):
    assert pd.read_csv(fitted / "set-aside.csv")[["reason", "text"]].to_numpy().tolist() == [["spare copy", TEXTS[0]]]


def test_predictions_keep_a_formula_as_text(fitted, tmp_path):
    (tmp_path / "new.txt").write_text(f"{FORMULA}\n\n{MARKUP}\n")
    write_csv(tmp_path / "new.csv", Text=[FORMULA, MARKUP])
    for name in ("new.txt", "new.csv"):
        output = tmp_path / f"of-{name}.csv"
        assert CliRunner().invoke(app, ["predict", str(fitted), str(tmp_path / name), "-o", str(output)]).exit_code == 0
        assert pd.read_csv(output).iloc[:, :2].to_numpy().tolist() == [[f"'{FORMULA}", "billing"], [MARKUP, "shipping"]]


def test_an_evaluation_leaves_out_what_was_trained_on(fitted):
    found = lnlbench.evaluate(fitted, dataset=([*NEW, TEXTS[0], TEXTS[1].upper() + "!"], NEW_LABELS + LABELS[:2]))
    assert (found["count"], found["models"][0]["accuracy"]["value"]) == (len(NEW), 100)


def test_an_export_is_refused(fitted, tmp_path):
    with pytest.raises(UsageError, match="texts cannot be exported"):
        lnlbench.export(fitted, tmp_path / "model.onnx")
    assert not list(tmp_path.iterdir())


def test_tfidf_is_fitted_once_and_on_training_texts_alone(tmp_path, monkeypatch):
    fits, fit = [], tfidf._fit
    monkeypatch.setattr(tfidf, "_fit", lambda texts: fits.append(set(texts)) or fit(texts))
    texts, labels = tickets(40, seed=2)
    data = {"text": texts, "label": labels, "split": ["train"] * 30 + ["test"] * 10}
    for seed in (0, 1):
        lnlbench.run("method=linear encoder=tfidf", dataset=data, seed=seed, output=tmp_path, progress=False)
    assert fits == [set(texts[:30])]


def test_an_audit_finds_copies_and_leaks_and_its_table_trains(tmp_path):
    texts = [*TEXTS, TEXTS[2].title() + ".", TEXTS[4] + "s", FORMULA, MARKUP, *NEW]
    labels = ["shipping", *LABELS[1:], "billing", "billing", "billing", "shipping", *NEW_LABELS]
    path = write_csv(tmp_path / "a.csv", text=texts, label=labels, split=["train"] * 61 + ["test"] * 23)
    found = lnlbench.audit(f"dataset=csv dataset.path={path} encoder=tfidf", output=tmp_path / "out", apply=True)
    assert found.text.tolist() == texts
    assert found.is_label_issue[0]
    assert np.flatnonzero(found.is_near_duplicate_issue).tolist() == [2, 4, 60, 61]
    assert np.flatnonzero(found.is_leak_issue).tolist() == [4, 61]
    assert "<script>alert" not in (tmp_path / "out/gallery.html").read_text("utf-8")
    for name in ("issues.csv", "corrected.csv"):
        assert f",'{FORMULA}" in (tmp_path / "out" / name).read_text("utf-8")
    assert {FORMULA, MARKUP} < set(read_table(tmp_path / "out/corrected.csv", {"text": ["text"]}).columns["text"])
    again = lnlbench.audit(f"dataset=csv dataset.path={tmp_path}/out/corrected.csv encoder=tfidf")
    assert not again.is_near_duplicate_issue.any()


def test_the_gallery_shows_markup_as_text_and_finds_it(tmp_path):
    lnlbench.audit([*TEXTS, MARKUP], [*LABELS, "shipping"], encoder="tfidf", output=tmp_path, progress=False)
    with opened(tmp_path / "gallery.html") as page:
        page.click("#views button:has-text('All texts')")
        page.fill("#search", "<SCRIPT>")
        assert page.locator(".suspect .text").all_inner_texts() == [MARKUP]


def test_an_audit_takes_a_list_of_strings():
    found = lnlbench.audit(TEXTS, [1, *[row % 2 for row in range(1, len(TEXTS))]], encoder="tfidf", progress=False)
    assert found.suggested_label[found.is_label_issue].to_dict() == {0: 0}


def test_the_missing_extra_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(model_files, "find_spec", lambda name: None)
    with pytest.raises(LnlbenchError, match=r"lnlbench\[text\]"):
        lnlbench.run("method=linear", dataset=(TEXTS, LABELS), output=tmp_path)


@pytest.fixture
def tiny(tmp_path):
    """A folder with a model of sentence-transformers that knows the tickets' words."""
    from sentence_transformers import SentenceTransformer
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *" ".join([*TOPICS.values(), FILLERS]).split()]
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    BertModel(BertConfig(vocab_size=len(words), max_position_embeddings=LIMIT, **sizes)).save_pretrained(tmp_path / "b")
    BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(tmp_path / "b")
    network = SentenceTransformer(str(tmp_path / "b"), device="cpu", local_files_only=True)
    network.save(str(tmp_path / "tiny"), create_model_card=False)
    return tmp_path / "tiny", network


def test_a_pretrained_encoder_is_cached_stored_and_says_what_it_cuts(tiny, tmp_path, monkeypatch, caplog):
    folder, network = tiny
    fits, too_long = (" ".join(["tax"] * count) for count in (LIMIT - 2, LIMIT - 1))
    data = {"text": [*TEXTS, fits, too_long], "label": [*LABELS, "billing", "billing"], "test_size": 0}
    lnlbench.run("method=linear", dataset=data, encoder=folder, output=tmp_path / "runs", progress=False)
    caplog.clear()
    with monkeypatch.context() as patch:
        patch.setattr(sentences, "SentenceModel", type("Unused", (), {"from_files": None}))
        run = lnlbench.run("method=linear seed=1", dataset=data, encoder=folder, output=tmp_path / "runs")
    assert f"1 of 62 texts were cut to the {LIMIT} tokens" in caplog.text
    shutil.rmtree(folder)
    model = lnlbench.load_model(run.folder)
    assert np.allclose(model.front[0](next(model.intake.plain(Texts.of(NEW)))), network.encode(NEW), atol=1e-5)
    model([too_long])
    assert "Some of the texts were cut" in caplog.text

    files = load_file(stored := run.folder / "encoder.safetensors")
    save_file({name: content.clone() for name, content in files.items()} | {"../out": torch.zeros(1)}, stored)
    with pytest.raises(LnlbenchError, match="outside its own folder"):
        lnlbench.load_model(run.folder)


def test_an_encoder_that_brings_code_is_refused(tiny, tmp_path):
    folder, _ = tiny
    modules = json.loads((folder / "modules.json").read_text())
    (folder / "modules.json").write_text(json.dumps([modules[0] | {"type": "own.Module"}]))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(LnlbenchError, match="code of its own"):
        lnlbench.audit(TEXTS, LABELS, encoder=folder)
    assert not (tmp_path / "ran").exists()
