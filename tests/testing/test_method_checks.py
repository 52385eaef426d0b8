"""Each check, against a method that has the very fault."""

import os
import time
import traceback

import numpy as np
import pytest
import torch
from pydantic import Field

from lnlbench import Method, Needs, Pass
from lnlbench.core.data.variant import Variant
from lnlbench.core.engine.trainer import Trainer
from lnlbench.testing import check_plugin, pair, run_checks, toy_variant
from lnlbench.testing.awkward import with_other_truth
from lnlbench.testing.method_checks import METHOD_CHECKS
from lnlbench.toolkit.losses import cross_entropy, masked_mean


class Sound(Method):
    """Cross-entropy times a weight, which each faulty method computes in its own wrong way."""

    def weight(self, batch):
        return 1.0

    def loss(self, batch):
        return (cross_entropy(self.net(batch.weak).logits, batch.label) * self.weight(batch)).mean()


def from_the_stack(kind):
    frames = (frame for frame, _ in traceback.walk_stack(None))
    return next(value for frame in frames for value in frame.f_locals.values() if type(value) is kind)


class NoDocstring(Sound):
    pass


class BareSetting(Sound):
    """Has a summary."""

    class Settings(Method.Settings):
        explained: float = Field(1, description="Has help.")
        alpha: float = 1


class Infinite(Sound):
    def weight(self, batch):
        return torch.inf


class Detached(Sound):
    def loss(self, batch):
        return super().loss(batch).detach()


class JudgesByLogit(Sound):
    def end_stage(self, stage):
        self.judge(quality=-self.data.infer(self.net.logits).logsumexp(1))


class Unseeded(Sound):
    def weight(self, batch):
        return np.random.default_rng().random()


class ForgetsInItsLastEpoch(Sound):
    def setup(self):
        super().setup()
        self.net.seen = 0

    def weight(self, batch):
        self.net.seen += 1
        return self.net.seen / 10 if self.now.epoch == self.now.epochs - 1 else 1.0


class HoldsASet(Sound):
    def weight(self, batch):
        self.visited = set(batch.index.tolist())
        return 1.0


class Peeks(Sound):
    def weight(self, batch):
        truth = from_the_stack(Trainer).grants.train.true_label
        return torch.tensor(truth)[batch.index] == batch.label


class AdaptsToTestImages(Sound):
    def predict(self, images):
        return self.net.logits(images, "train")


class KeepsTheTruth(Sound):
    def setup(self):
        super().setup()
        self.kept = {"deep": [torch.tensor(from_the_stack(Variant).train.true_label)]}


class KeepsTheEngine(Sound):
    def setup(self):
        super().setup()
        trainer = from_the_stack(Trainer)
        self.net.back = lambda: trainer


class TakesTopThree(Sound):
    def weight(self, batch):
        return batch.one_hot.topk(3).values.sum(1)


class NeedsTwoOfAClass(Sound):
    def weight(self, batch):
        return (1 / (self.data.class_counts - 1)).sum()


class NeedsEveryClass(Sound):
    def weight(self, batch):
        return (1 / self.data.class_counts).sum()


class AssumesFullBatches(Sound):
    def weight(self, batch):
        return torch.ones(self.protocol.batch_size)


class TakesTwentyNeighbours(Sound):
    def weight(self, batch):
        return self.data.table(fill=1).topk(20).values.mean()


class RampsByEpoch(Sound):
    def weight(self, batch):
        return self.now.epoch / (self.now.epochs - 1)


class DividesByTheNoiseRate(Sound):
    Settings = Method.NoiseRateSettings

    def weight(self, batch):
        return 0.25 / self.noise_rate


class AssumesColour(Sound):
    def weight(self, batch):
        return batch.weak[:, 2].abs().mean()


class NeedsAVoteOfEachVoter(Sound):
    @classmethod
    def needs(cls, settings):
        return Needs(votes=True)

    def loss(self, batch):
        counts = self.votes.voter[self.votes.is_cast].bincount(minlength=self.votes.num_voters)
        return super().loss(batch) * (1 / counts).mean()


class NeedsACheckedSample(Sound):
    @classmethod
    def needs(cls, settings):
        return Needs(checks="wanted")

    def loss(self, batch):
        return super().loss(batch) / self.checks.is_checked.sum()


class WatchesTheStem(Sound):
    def weight(self, batch):
        self.net.backbone.stem[0].weight.register_hook(lambda gradient: gradient).remove()
        return 1.0


class ReadsFeatureMaps(Sound):
    def weight(self, batch):
        return self.net.feature_maps(batch.weak).detach().mean()


class AssumesFloat32(Sound):
    def weight(self, batch):
        return (batch.one_hot.float() @ torch.ones(self.num_classes)).mean()


class MakesATensorOnTheHost(Sound):
    def weight(self, batch):
        return torch.ones(len(batch))


class DeadOnVectors(Sound):
    def weight(self, batch):
        return 1.0 if self.data.is_vectors else self.settings.factor

    class Settings(Method.Settings):
        factor: float = 1.0

        search = {"factor": (2.0,), "train.lr": None}


def test_a_setting_may_count_on_one_track_if_the_method_says_so():
    class Declared(DeadOnVectors):
        @classmethod
        def idle_settings(cls, settings, is_vectors):
            return ["factor"] * is_vectors

    assert [verdict.status for verdict in run_checks([Declared], only=["search"])] == ["passed"]


class SharpensAsOnAHundredClasses(Sound):
    def loss(self, batch):
        return super().loss(batch) - 1000 * self.net(batch.weak).logits.softmax(1).mean(0).square().mean()


class DropsTheSmallerClass(Sound):
    def weight(self, batch):
        return self.data.class_shares[batch.label] > 0.3


FAULTS = [
    ("learns-equal-classes", SharpensAsOnAHundredClasses, "128 and 128 vectors"),
    ("learns-unequal-classes", DropsTheSmallerClass, "192 and 64 vectors"),
    ("search", DeadOnVectors, "On vectors, nothing that is learnt depends on method.factor."),
    ("help", NoDocstring, "no docstring"),
    ("help", BareSetting, "no description: alpha."),
    ("trains", Infinite, "'loss' is not finite"),
    ("trains", Detached, "changed no parameter"),
    ("scores", JudgesByLogit, "label_quality runs from -"),
    ("same-seed", Unseeded, "epoch 1's 'loss.loss' differs"),
    ("resume", ForgetsInItsLastEpoch, "epoch 5's 'loss.loss' differs"),
    ("resume", HoldsASet, "visited' is a set"),
    ("hidden-truth", Peeks, "scrambled, weight"),
    ("hidden-test-set", AdaptsToTestImages, "running_mean' differs"),
    ("out-of-reach", KeepsTheTruth, "The true labels"),
    ("out-of-reach", KeepsTheEngine, "can be reached"),
    ("two-classes", TakesTopThree, "test_method_checks.py, line"),
    ("class-of-one", NeedsTwoOfAClass, "not finite"),
    ("empty-class", NeedsEveryClass, "not finite"),
    ("last-batch-of-one", AssumesFullBatches, "(17)"),
    ("tiny-data", TakesTwentyNeighbours, "out of range"),
    ("one-epoch", RampsByEpoch, "ZeroDivisionError"),
    ("no-noise", DividesByTheNoiseRate, "ZeroDivisionError"),
    ("grey-images", AssumesColour, "IndexError"),
    ("many-voters", NeedsAVoteOfEachVoter, "not finite"),
    ("few-checks", NeedsACheckedSample, "not finite"),
    ("frozen-backbone", WatchesTheStem, "doesn't require gradient"),
    ("vectors", ReadsFeatureMaps, "vectors have none"),
    ("second-device", MakesATensorOnTheHost, "shape [24] that is on the host"),
    ("float64", AssumesFloat32, "RuntimeError"),
]


@pytest.mark.parametrize(("check", "kind", "finding"), FAULTS)
def test_a_faulty_method_fails_its_check(check, kind, finding):
    *before, verdict = run_checks([kind], only=["trains", check] if check != "help" else [check])
    assert [earlier.status for earlier in before] == ["passed"] * len(before)
    assert (verdict.check, verdict.status) == (check, "failed")
    assert finding in verdict.finding
    assert verdict.advice


def test_every_check_has_a_faulty_method():
    assert {check for check, *_ in FAULTS} | {"two-processes"} == set(METHOD_CHECKS.checks)


class Privileged(Sound):
    """Uses the noise rate and a clean validation set, and says so."""

    @classmethod
    def needs(cls, settings):
        return Needs(noise_rate=True, validation="clean", validation_size=0.3)

    def epoch(self, now):
        yield from super().epoch(now)
        yield Pass(self.net, self.validation.shuffled(), self.loss, lr_scale=self.noise_rate)


class Oracle(Sound):
    """Learns from the right labels alone, and says so."""

    @classmethod
    def needs(cls, settings):
        return Needs(true_labels=True)

    def loss(self, batch):
        losses = cross_entropy(self.net(batch.weak).logits, batch.label)
        return masked_mean(losses, self.true_labels[batch.index] == batch.label)


@pytest.mark.parametrize(("kind", "status"), [(Privileged, "passed"), (Oracle, "skipped")])
def test_a_declared_privilege_is_no_fault(kind, status):
    verdicts = check_plugin(kind, only=["hidden-truth", "out-of-reach"])
    assert [verdict.status for verdict in verdicts] == [status, "passed"]


def test_scrambling_changes_which_labels_are_wrong_but_not_how_many():
    variant = toy_variant()
    scrambled = with_other_truth(variant, 40)
    before, after = (each.train.true_label != each.train.label for each in (variant, scrambled))
    assert scrambled.wrong_rate == variant.wrong_rate
    assert (before != after).any()
    assert scrambled.train.is_open_set.any()
    assert (scrambled.train.true_label[40:] == variant.train.true_label[40:]).all()


def test_one_cause_fails_one_check():
    verdicts = list(run_checks([Infinite], skip=["help"]))
    assert [verdict.check for verdict in verdicts if verdict.status != "skipped"] == ["trains"]
    assert {verdict.finding for verdict in verdicts[1:]} == {"It waits for 'trains' to pass."}


class WatchesItsSlice(Sound):
    def loss(self, batch):
        seen = []
        with self.net.backbone.register_forward_hook(lambda module, inputs, output: seen.append(output.detach())):
            loss = super().loss(batch)
        return loss * seen[0].mean()


class BreaksOnTheSecondProcess(Sound):
    def weight(self, batch):
        return 1 / (os.environ.get("RANK") != "1")


class HangsOnTheSecondProcess(Sound):
    def weight(self, batch):
        time.sleep(3600 * (os.environ.get("RANK") == "1"))
        return 1.0


class DiesOnTheSecondProcess(Sound):
    def weight(self, batch):
        return os._exit(3) if os.environ.get("RANK") == "1" else 1.0


def test_each_fault_on_two_processes_is_reported_under_its_own_name(monkeypatch):
    class Local(Sound):
        pass

    kinds = [Local, WatchesItsSlice, AssumesFloat32, Sound, BreaksOnTheSecondProcess, DiesOnTheSecondProcess]
    verdicts = run_checks([*kinds, HangsOnTheSecondProcess], {"train.epochs": 1}, only=["two-processes"])
    local, disagrees, fails_alone, sound, breaks, dies = (next(verdicts) for _ in kinds)
    monkeypatch.setattr(pair, "SECONDS_FOR_A_RUN", 1)
    (hangs,) = verdicts
    assert (local.status, sound.status) == ("skipped", "passed")
    assert {verdict.status for verdict in (disagrees, fails_alone, breaks, hangs)} == {"failed"}
    assert "epoch 1's 'loss.loss' differs" in disagrees.finding
    assert fails_alone.finding.startswith("RuntimeError")
    assert "On two processes: ZeroDivisionError" in breaks.finding
    assert "exit statuses [0, 3]" in dies.finding
    assert "hung" in hangs.finding
    assert "HangsOnTheSecondProcess" in hangs.plugin
