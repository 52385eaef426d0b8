import copy
import shutil

import pytest
import torch
from PIL import Image

import lnlbench
import lnlbench_registry as registry
from lnlbench.core.config.resolve import resolve
from lnlbench.core.runs import execute
from lnlbench.testing.toy import TOY_WORDS, toy_checks

METHODS = [plugin.name for plugin in registry.plugins("methods") if plugin.distribution == "lnlbench"]
SHIFTED = """
import lnlbench, torch

class Shifted(lnlbench.Method):
    def setup(self):
        self.net, self.shifts = self.new_network(), {"all": [torch.tensor([9.0, 0, -9])]}

    def loss(self, batch):
        return torch.nn.functional.cross_entropy(self.net.logits(batch.weak), batch.label)

    def predict(self, images):
        return self.net.logits(images) + self.now.epoch * self.shifts["all"][0]
"""


@pytest.fixture
def finish(tmp_path, monkeypatch):
    """Trains on the toy data. Gives the folder after a move, the test images, and the live method's logits for them."""
    variant, trainers, build = toy_checks(), [], execute.Trainer
    monkeypatch.setattr(execute, "Trainer", lambda *arguments: trainers.append(build(*arguments)) or trainers[0])

    def finish(method, **words):
        outcome = execute.execute(
            resolve({**TOY_WORDS, "method": method, "train.epochs": 2, **words}),
            tmp_path / "runs",
            build=lambda *_: variant,
        )
        test, trainer = variant.tests["test"], trainers[0]
        logits = trainer.handout.samples(test).infer(trainer.method.predict)
        return shutil.move(outcome.folder, tmp_path / "moved"), [Image.fromarray(x) for x in test.images], logits

    return finish


def logits_of(model, images):
    return model(torch.stack([model.preprocess(image) for image in images]))


@pytest.mark.parametrize("name", METHODS)
def test_a_moved_run_gives_the_methods_own_logits(name, finish):
    folder, images, expected = finish(name)
    torch.testing.assert_close(logits_of(lnlbench.load_model(folder), images), expected)


def test_its_features_are_what_the_head_is_given(finish):
    folder, images, expected = finish("erm")
    model = lnlbench.load_model(folder)
    features = model.features(torch.stack([model.preprocess(image) for image in images]))
    torch.testing.assert_close(model.networks[0].head(features), expected)


def test_it_is_a_plain_module(finish):
    folder, images, expected = finish("inlc", **{"train.precision": "fp32", "train.image_size": 12})
    generator = torch.get_rng_state()
    model = lnlbench.load_model(folder)
    assert torch.equal(torch.get_rng_state(), generator)
    assert isinstance(model, torch.nn.Module) and not model.training and model.class_names == ["0", "1", "2"]
    batch = torch.stack([model.preprocess(image) for image in images])
    torch.testing.assert_close(copy.deepcopy(model).double()(batch.double()).float(), expected, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(torch.export.export(model, (batch,)).module()(batch), expected)
    model(batch).sum().backward()
    assert any(parameter.grad is not None for parameter in model.parameters())
    assert model.to("meta")(batch.to("meta")).shape == expected.shape


def test_a_method_whose_file_has_moved_is_named_again(finish, tmp_path):
    (tmp_path / "mine.py").write_text(SHIFTED)
    folder, images, expected = finish(f"{tmp_path}/mine.py:Shifted")
    torch.testing.assert_close(logits_of(lnlbench.load_model(folder), images), expected)
    (tmp_path / "mine.py").rename(tmp_path / "elsewhere.py")
    with pytest.raises(lnlbench.LnlbenchError, match=r"mine\.py:Shifted, which is no longer there.*--method"):
        lnlbench.load_model(folder)
    model = lnlbench.load_model(folder, method=f"{tmp_path}/elsewhere.py:Shifted")
    torch.testing.assert_close(logits_of(model, images), expected)


def test_folders_without_a_whole_model(finish, tmp_path):
    folder = finish("erm")[0]
    with pytest.raises(lnlbench.UsageError, match=r"Runs below it:\n .*moved"):
        lnlbench.load_model(tmp_path)
    with pytest.raises(lnlbench.UsageError, match="is not a folder"):
        lnlbench.load_model(tmp_path / "absent")
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + b"oops")
    with pytest.raises(lnlbench.LnlbenchError, match="is damaged"):
        lnlbench.load_model(folder)
    weights.unlink()
    with pytest.raises(lnlbench.LnlbenchError, match="has not finished"):
        lnlbench.load_model(folder)
