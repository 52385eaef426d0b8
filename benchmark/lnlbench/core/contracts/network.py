"""A backbone with a head. Precision and the sharing of a batch among processes happen inside it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, Literal, NamedTuple, Protocol

import torch
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm

Mode = Literal["train", "eval", "batch"]
"""'batch' is training mode that leaves batch norm's running statistics untouched."""

HeadFactory = Callable[[int, int], nn.Module]
"""From the width of the features and the number of classes to a head."""


class Output(NamedTuple):
    logits: Tensor
    features: Tensor


class Executor(Protocol):
    """The engine's side of a network."""

    device: torch.device

    def new_backbone(self) -> Any: ...

    def run(self, forward: Callable[[Tensor], Tensor], images: Tensor, whole: bool) -> Tensor: ...

    def of_whole_batch(self, gradients: Sequence[Tensor]) -> Sequence[Tensor]:
        """From the weights' gradients for this process's slice. It can be differentiated."""


@contextmanager
def in_mode(module: nn.Module, mode: Mode | None) -> Iterator[None]:
    """Put any module in a mode for the length of a block. None leaves it as it is."""
    if mode is None:
        yield
        return
    before = [(layer, layer.training) for layer in module.modules()]
    paused = [m for m, _ in before if mode == "batch" and isinstance(m, _BatchNorm) and m.track_running_stats]
    for layer, training in before:
        if training != (mode != "eval"):
            layer.training = not training
    for norm in paused:
        norm.track_running_stats = False
    try:
        yield
    finally:
        for layer, training in before:
            if layer.training != training:
                layer.training = training
        for norm in paused:
            norm.track_running_stats = True


class Network(nn.Module):
    """It is in training mode while a pass trains it and in evaluation mode otherwise; `mode` overrides that.

    Inputs and outputs always cover the whole batch, in full precision. With `whole=True` every process also runs the
    whole batch through the backbone: slower, but hooks on its layers then see all samples.
    """

    def __init__(self, executor: Executor, num_classes: int, head: HeadFactory = nn.Linear) -> None:
        super().__init__()
        self.backbone: Any = executor.new_backbone()
        self.width: int = self.backbone.head_hidden_size
        self._backbone_mode: Mode | None = None if any(p.requires_grad for p in self.backbone.parameters()) else "eval"
        self._executor = executor
        self._new_head = lambda: head(self.width, num_classes).to(executor.device)
        self.head: Any = self._new_head()
        self.eval()

    def forward(self, images: Tensor, mode: Mode | None = None, *, whole: bool = False) -> Output:
        with self._mode_for(images, mode):
            features = self._executor.run(self.backbone, images, whole)
            return Output(self.head(features), features)

    __call__: Callable[..., Output]

    def logits(self, images: Tensor, mode: Mode | None = None) -> Tensor:
        return self(images, mode).logits

    def features(self, images: Tensor, mode: Mode | None = None) -> Tensor:
        """The pooled features, (N, width). `self.head` turns them into logits."""
        with self._mode_for(images, mode):
            return self._executor.run(self.backbone, images, False)

    def feature_maps(self, images: Tensor, mode: Mode | None = None) -> Tensor:
        """The last maps before pooling. `pool` turns them into features."""
        with self._mode_for(images, mode):
            return self._executor.run(self.backbone.forward_features, images, False)

    def pool(self, maps: Tensor) -> Tensor:
        return self.backbone.forward_head(maps, pre_logits=True)

    def after_step(self, loss: Tensor, images: Tensor) -> Output:
        """The output in mode 'batch' if the gradient of `loss` were taken off the weights, which stay as they are.

        It can be differentiated through that step, by whatever else `loss` depends on. Make the forward pass behind
        `loss` within `toolkit.sensitivity.twice_differentiable`.
        """
        weights = {name: weight for name, weight in self.named_parameters() if weight.requires_grad}
        gradients = torch.autograd.grad(loss, [*weights.values()], create_graph=True, materialize_grads=True)
        steps = zip(weights.items(), self._executor.of_whole_batch(gradients), strict=True)
        moved = {name: weight - step for (name, weight), step in steps}
        with torch.compiler.set_stance("force_eager"):
            return torch.func.functional_call(self, moved, (images, "batch"))

    def reset(self) -> None:
        """Start again from new random weights, or from the pretrained ones."""
        self.backbone.load_state_dict(self._executor.new_backbone().state_dict())
        self.head.load_state_dict(self._new_head().state_dict())

    def _mode_for(self, images: Tensor, mode: Mode | None) -> AbstractContextManager[None]:
        if images.shape[0] < 2:  # one image has no batch statistics; len() would fix the batch size in an export
            mode = "eval"
        return self._in_modes(mode) if mode or self._backbone_mode else nullcontext()

    @contextmanager
    def _in_modes(self, mode: Mode | None) -> Iterator[None]:
        with in_mode(self, mode), in_mode(self.backbone, self._backbone_mode):
            yield
