"""What users do, on each device that is no CPU: the simulated one always, and a real one where there is one."""

import json

import numpy as np
import pytest
import torch

import lnlbench
from lnlbench.core.config.resolve import resolve
from lnlbench.core.config.words import parse_words
from lnlbench.core.runs.execute import execute
from tests.features.test_track import Stopper
from tests.findings.albums import WRONG, album, issues
from tests.findings.albums import lnlbench as command
from tests.runs.support import Listener, weights
from tests.tiny_weights import TINY
from tests.vectors.blobs import blobs

PHOTOS = "dataset=folder dataset.path=photos"
TRACKS = {
    "pixels": "protocol=small backbone=tiny-resnet train.image_size=8 train.batch_size=8",
    "probe": f"protocol=probe encoder={TINY} train.image_size=16",
}


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch, tiny_weights):
    monkeypatch.chdir(tmp_path)
    return album(tmp_path / "photos")


def experiment(words):
    return resolve(parse_words(f"{PHOTOS} train.epochs=4 train.precision=fp32 {words}".split()))


@pytest.mark.parametrize("track", TRACKS)
def test_a_run_resumes_predicts_and_is_audited(track, device, tmp_path, monkeypatch):
    monkeypatch.setattr("lnlbench.core.runs.checkpoints.LARGEST_SHARE_OF_TIME", 1e9)
    run = experiment(f"method=inlc-plus {TRACKS[track]} train.device={device}")
    with pytest.raises(KeyboardInterrupt):
        execute(run, tmp_path / "runs", observer=Stopper())
    resumed = execute(run, tmp_path / "runs", observer=(listener := Listener()))
    assert listener.resumed_after == 2 and resumed.result["environment"]["device"] != "cpu"
    if device == "auto":  # a real GPU's sums come in no fixed order
        torch.testing.assert_close(weights(resumed.folder), weights(execute(run, tmp_path).folder), rtol=0, atol=0)

    rows = json.loads(command(f"predict {resumed.folder} photos --format json").stdout)
    model = lnlbench.load_model(resumed.folder)
    on_the_host = model(torch.stack([model.preprocess(row["path"]) for row in rows])).detach().softmax(1).amax(1)
    assert [row["confidence"] for row in rows] == pytest.approx(on_the_host.tolist(), abs=0.02)

    assert command(f"audit {resumed.folder}").exit_code == 0
    assert len(issues(tmp_path / "audit")) == len(rows)


@pytest.mark.parametrize("first", ["cpu", "device"])
def test_a_run_goes_on_from_a_checkpoint_of_another_device(first, device, tmp_path):
    words, order = f"method=inlc {TRACKS['pixels']} train.optimizer=adamw", ["cpu", device]
    start, end = (experiment(f"{words} train.device={name}") for name in order[:: 1 if first == "cpu" else -1])
    with pytest.raises(KeyboardInterrupt):
        execute(start, tmp_path, observer=Stopper())
    execute(end, tmp_path, observer=(listener := Listener()))
    assert listener.resumed_after and listener.epochs[-1] == 4


def test_the_audit_by_features_finds_the_wrong_labels(device, tmp_path):
    assert command(f"audit {PHOTOS} backbone={TINY} train.image_size=16 train.device={device}").exit_code == 0
    assert {row["path"] for row in issues(tmp_path / "audit")[:4]} == set(WRONG)


def test_a_model_is_fitted_and_evaluated(device, monkeypatch):
    monkeypatch.setattr("lnlbench.own_data.fitting.folds.ENOUGH_HELD_OUT", 1)  # further folds do the same again
    (features, labels, _), (new, _, truth) = blobs(50, wrong=0.2), blobs(10, seed=1)
    np.savez("noisy.npz", features=features, label=labels)
    np.savez("checked.npz", features=new, label=truth)
    assert command(f"fit dataset=embeddings dataset.path=noisy.npz train.epochs=2 train.device={device}").exit_code == 0
    (scores,) = lnlbench.evaluate("model", {"dataset": "embeddings", "dataset.path": "checked.npz"})["models"]
    assert scores["accuracy"]["value"] > 90


def test_the_estimator_learns(device):
    (features, labels, _), (new, _, truth) = blobs(wrong=0.2), blobs(10, seed=1)
    estimator = lnlbench.NoisyLabelClassifier(method="gce", settings={"train.epochs": 5, "train.device": device})
    assert np.mean(estimator.fit(features, labels).predict(new) == truth) > 0.9


def test_noise_from_a_classifier_is_made(device):
    words = "dataset=digits subset.train=200 noise=classifier noise.backbone=tiny-resnet noise.epochs=1 noise.rate=0.3"
    train = lnlbench.load_data(f"{words} train.device={device}")["train"].with_format("numpy")
    assert np.mean(train["label"][:] != train["true_label"][:]) == pytest.approx(0.3, abs=0.02)
