"""A part of a pass may have its own optimiser, momentum, weight decay and schedule."""

import pytest
import torch
from torch import nn

from lnlbench import LnlbenchError, Method, Part, Pass, Stage, Step
from lnlbench.testing import check_plugin, toy_trainer
from lnlbench.toolkit.losses import at_label
from tests.support import assert_near

STEPS = 6
"""Of a toy run of two epochs."""


class SparseNoise(Method):
    """As in SOP, each sample has parameters that can absorb its wrong label."""

    def setup(self):
        self.net = self.new_network()
        self.u = nn.Parameter(self.data.table(fill=0.1))
        self.v = nn.Parameter(self.data.table(self.num_classes, fill=0.1))

    def stages(self):
        plain = {"lr": 1, "momentum": 0, "weight_decay": 0, "schedule": "constant"}
        noise = [Part(self.u, train=plain), Part(self.v, train={"optimizer": "adam", "weight_decay": 0})]
        return [Stage(trains=[self.net, *noise])]

    def loss(self, batch):
        raised, lowered = self.u[batch.index, None] ** 2, self.v[batch.index] ** 2
        explained = self.net.logits(batch.weak).softmax(1) + torch.where(batch.one_hot > 0, raised, -lowered)
        return -at_label(nn.functional.normalize(explained.clamp(min=1e-4), p=1), batch.label).log().mean()


def test_parameters_for_each_sample_resume_exactly():
    assert {verdict.status for verdict in check_plugin(SparseNoise, only=["resume", "float64"])} == {"passed"}


def test_without_momentum_and_decay_a_step_moves_only_its_own_samples():
    trainer = toy_trainer({"method": SparseNoise})
    u, moved = trainer.method.u, []
    last = u.detach().clone()

    def count():
        moved.append(int((u != last).sum()))
        last.copy_(u.detach())

    list(trainer.epochs(count))
    assert set(moved) == {16}


def descended(stage=None, **fields):
    """Where a parabola leads a part with these fields, and another beside it without any."""

    class Parabola(Method):
        def setup(self):
            self.net, self.own, self.shared = self.new_network(), *(nn.Parameter(torch.ones(())) for _ in range(2))

        def stages(self):
            return [stage or Stage()]

        def epoch(self, now):
            parts = [Part(self.own, **fields), self.shared]
            yield Pass(parts, self.data.shuffled(), lambda batch: self.own**2 + self.shared**2)

    trainer = toy_trainer({"method": Parabola, "train.epochs": 2, "train.schedule": "constant", "train.lr": 0.05})
    list(trainer.epochs())
    return trainer.method.own.item(), trainer.method.shared.item()


def by_hand(kind=torch.optim.SGD, factor=lambda fraction: 1, lr=0.05, **options):
    value = nn.Parameter(torch.ones(()))
    optimizer = kind(
        [value], **{"weight_decay": 5e-4} | ({"momentum": 0.9} if kind is torch.optim.SGD else {}) | options
    )
    for step in range(STEPS):
        optimizer.param_groups[0]["lr"] = lr * factor((step + 0.5) / STEPS)
        optimizer.zero_grad()
        (value**2).backward()
        optimizer.step()
    return value.item()


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"lr_scale": 2}, {"lr": 0.1}),
        ({"train": {"momentum": 0.5, "nesterov": True}}, {"momentum": 0.5, "nesterov": True}),
        ({"train": {"weight_decay": 0.3}, "lr_scale": 2}, {"weight_decay": 0.3, "lr": 0.1}),
        ({"train": {"optimizer": "adamw", "lr": 0.02}}, {"kind": torch.optim.AdamW, "lr": 0.02}),
        ({"train": {"schedule": "step", "milestones": [0.5]}}, {"factor": lambda done: 1 if done < 0.5 else 0.1}),
        ({"schedule": lambda done: 1 - done}, {"factor": lambda done: 1 - done}),
    ],
)
def test_a_part_learns_as_pytorch_would_have_it_and_leaves_the_rest_alone(fields, expected):
    assert_near(descended(**fields), [by_hand(**expected), by_hand()])


def test_a_part_follows_its_stages_schedule_unless_it_names_one():
    halved = Stage(schedule=lambda done: 0.5)
    assert_near(descended(halved, train={"momentum": 0})[0], by_hand(momentum=0, lr=0.025))
    assert_near(descended(halved, train={"schedule": "constant"}), [by_hand(), by_hand(lr=0.025)])


@pytest.mark.parametrize(
    ("train", "message"), [({"epochs": 3}, "cannot set 'epochs'"), ({"momentum": 2}, "'momentum' cannot be 2")]
)
def test_a_mistaken_override_is_named(train, message):
    with pytest.raises(LnlbenchError, match=message):
        descended(train=train)


def stepped(listed, step):
    """Where a parabola leads two weights of one module, given what the pass lists and what each step names."""

    class Stepping(Method):
        def setup(self):
            self.net, self.pair = self.new_network(), nn.Sequential(*(nn.PReLU(init=1) for _ in range(2)))

        def epoch(self, now):
            yield Pass(listed(self.pair), self.data.shuffled(), self.loss)

        def loss(self, batch):
            total = sum(weight.square().sum() for weight in self.pair.parameters())
            return iter([Step(step(self.pair), total)]) if step else total

    trainer = toy_trainer({"method": Stepping, "train.epochs": 2, "train.schedule": "constant", "train.lr": 0.05})
    list(trainer.epochs())
    return [weight.item() for weight in trainer.method.pair.parameters()]


SLOW = {"train": {"lr": 0.01}}


@pytest.mark.parametrize(
    ("listed", "step", "rates"),
    [
        (lambda pair: Part(pair, **SLOW), lambda pair: pair, [0.01, 0.01]),
        (lambda pair: Part(pair, 2), lambda pair: [pair[0], pair[1].weight], [0.1, 0.1]),
        (lambda pair: [pair[0], Part(pair[1], **SLOW)], lambda pair: pair, [0.05, 0.01]),
        (lambda pair: Part(pair, **SLOW), lambda pair: Part(pair, 2), [0.02, 0.02]),
        (lambda pair: Part(pair, **SLOW), lambda pair: Part(pair, train={"lr": 0.03}), [0.03, 0.03]),
        (lambda pair: [pair, Part(pair[1], **SLOW)], None, [0.05, 0.01]),
    ],
)
def test_what_a_pass_says_of_a_part_holds_in_every_step_that_trains_it(listed, step, rates):
    assert_near(stepped(listed, step), [by_hand(lr=rate) for rate in rates])
