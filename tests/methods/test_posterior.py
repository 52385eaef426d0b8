import json

import pytest
import torch

import lnlbench
from lnlbench.testing.toy import TOY_WORDS, VECTOR_WORDS, toy_trainer, toy_variant, toy_vectors
from tests.support import assert_near, method


def trained(data, **words):
    trainer = toy_trainer(VECTOR_WORDS | {"method": "posterior", "train.epochs": 10} | words, data)
    list(trainer.epochs())
    return trainer


@pytest.mark.parametrize("rate", [0, 0.3])
@pytest.mark.parametrize("prototypes", [None, 0.5], ids=["alone", "with a network"])
def test_it_recovers_the_noise_rate_the_true_labels_and_the_class_shares(rate, prototypes):
    data = toy_vectors(toy_variant((120, 60, 20), rate))
    found = trained(data, **{"method.prototypes": prototypes}).method
    assert (found.targets.argmax(1).numpy() == data.train.true_label).mean() > 0.97
    assert_near(found.noise_estimates()["noise_rate"], rate, 0.03)
    assert_near(found.noise_estimates()["class_shares"], [0.6, 0.3, 0.1], 0.03)


def test_it_trains_a_network_on_pixels_and_on_vectors_only_if_asked():
    assert hasattr(method("posterior"), "net")
    assert not hasattr((trainer := trained(toy_vectors())).method, "net") and trainer.total_epochs == 1


def test_a_run_reports_its_estimates_also_when_it_replaces_another(tmp_path):
    words = TOY_WORDS | {"method": "posterior", "train.epochs": 1, "train.batch_size": 256, "output": tmp_path}
    file = lnlbench.run(**words, progress=False).folder / "estimates.json"
    first = json.loads(file.read_text())
    file.unlink()
    run = lnlbench.run(**words, force=True, progress=False)
    assert json.loads(file.read_text()) == first
    assert_near(torch.tensor(first["transition"]).sum(1), torch.ones(10))
    assert lnlbench.load_model(run.folder).class_names[0] == "0"
