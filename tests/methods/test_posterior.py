import json

import pytest
import torch

import lnlbench
from lnlbench.testing.toy import TOY_WORDS, VECTOR_WORDS, toy_trainer, toy_variant, toy_vectors
from lnlbench.toolkit.discriminant import ClassMeans
from lnlbench_plugins.methods.correction import posterior as source
from lnlbench_plugins.methods.correction.posterior import NoiseModel, posterior
from tests.support import assert_near, method, rows


def drawn(seed, *shape):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(seed))


def trained(data, **words):
    trainer = toy_trainer(VECTOR_WORDS | {"method": "posterior", "train.epochs": 10} | words, data)
    list(trainer.epochs())
    return trainer


def test_the_posterior_is_bayes_rule():
    noise = NoiseModel(2)
    noise.transition = rows((0.6, 0.4), (0.1, 0.9))
    of_label = noise.log_likelihoods(torch.tensor([1]))
    assert_near(posterior(rows((0.75, 0.25)).log(), of_label, 1), [[4 / 7, 3 / 7]])
    assert_near(posterior(rows((0.75, 0.25)).log(), of_label, 2), [[0.8, 0.2]])


def test_whitening_makes_the_spread_within_classes_round():
    labels, prototypes = torch.arange(200) % 2, ClassMeans(3, 2)
    features = drawn(0, 200, 3) @ rows((3, 1, 0), (0, 1, 0), (1, 0, 0.5)) + 5 * labels[:, None]
    prototypes.fit(lambda: [(features, torch.eye(2)[labels])], 1e-7)
    spread = sum((features[labels == label] @ prototypes.whitening).T.cov() for label in range(2))
    assert_near(spread / spread[0, 0], torch.eye(3), 1e-3)


def test_only_members_move_a_prototype():
    features, targets, prototypes = drawn(0, 30, 40), torch.eye(2)[torch.arange(30) % 2], ClassMeans(40, 2)
    members = targets * (torch.arange(30) < 2)[:, None]
    prototypes.fit(lambda: [(features, targets)], 0.5, lambda: [(features, members)])
    assert_near(prototypes(features[:2]).diagonal(), [1, 1], 1e-4)


def test_a_class_that_has_left_the_targets_comes_back():
    data = toy_vectors(toy_variant((120, 60, 20), 0))
    found = trained(data, **{"method.prototypes": 1}).method
    is_rare = found.data.labels == 2
    found.targets[is_rare] = rows((0.999, 0, 0.001))
    found.log_prior = torch.tensor([5.0, 4.0, -50.0])
    found.update_targets()
    assert (found.targets[is_rare].argmax(1) == 2).all()


def test_the_scale_climbs_to_the_likeliest_for_the_labels():
    noise, cosines, log_prior = NoiseModel(4), drawn(0, 4000, 4) / 4, torch.zeros(4)
    chances = (6 * cosines).softmax(1) @ noise.transition
    of_label = noise.log_likelihoods(chances.multinomial(1, generator=torch.Generator().manual_seed(0)).squeeze(1))
    for _ in range(8):
        noise.fit(torch.eye(4), noise.slopes(cosines, log_prior, of_label), 1)
    assert noise.scale.item() == pytest.approx(6, abs=0.6)


def test_a_row_of_the_matrix_follows_its_counts_or_without_any_uniform_noise():
    noise = NoiseModel(3)
    noise.fit(rows((6e5, 4e5, 0), (0, 1e6, 0), (0, 0, 0)), torch.ones(3), 3)
    assert_near(noise.rate, 0.2)
    assert_near(noise.transition, 0.98 * rows((0.6, 0.4, 0), (0, 1, 0), (0.1, 0.1, 0.8)) + 0.02 / 3, 1e-4)


@pytest.mark.parametrize("rate", [0, 0.3])
def test_it_recovers_the_noise_rate_the_true_labels_and_the_class_shares(rate):
    data = toy_vectors(toy_variant((120, 60, 20), rate))
    found = trained(data).method
    assert (found.targets.argmax(1).numpy() == data.train.true_label).mean() > 0.97
    assert_near(found.noise_estimates()["noise_rate"], rate, 0.03)
    assert_near(found.noise_estimates()["class_shares"], [0.6, 0.3, 0.1], 0.03)


def test_the_size_of_a_block_changes_nothing(monkeypatch):
    whole = trained(toy_vectors(), **{"train.epochs": 3}).method.targets
    monkeypatch.setattr(source, "BLOCK", 7)
    assert_near(trained(toy_vectors(), **{"train.epochs": 3}).method.targets, whole, 1e-3)


def test_only_many_vectors_are_learnt_from_the_weak_view(monkeypatch):
    def views():
        on_vectors = toy_trainer(VECTOR_WORDS | {"method": "posterior"}, toy_vectors()).method
        return method("posterior").view, on_vectors.view

    assert views() == ("strong", "strong")
    monkeypatch.setattr(source, "MANY_VECTORS", 48)
    assert views() == ("strong", "weak")


def test_a_run_reports_its_estimates_also_when_it_replaces_another(tmp_path):
    words = TOY_WORDS | {"method": "posterior", "train.epochs": 1, "train.batch_size": 256, "output": tmp_path}
    file = lnlbench.run(**words, progress=False).folder / "estimates.json"
    first = json.loads(file.read_text())
    file.unlink()
    run = lnlbench.run(**words, force=True, progress=False)
    assert json.loads(file.read_text()) == first
    assert_near(torch.tensor(first["transition"]).sum(1), torch.ones(10))
    assert lnlbench.load_model(run.folder).class_names[0] == "0"
