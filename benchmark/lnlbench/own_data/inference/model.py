"""A trained method as a plain module."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from accelerate.utils import recursively_apply
from torch import Tensor, nn

from lnlbench.core.compute.executor import LoneExecutor
from lnlbench.core.contracts.method import Method
from lnlbench.core.engine import state
from lnlbench.core.inputs.intake import Intake
from lnlbench.core.saving.familiarity import Familiarity, features_of, main_network
from lnlbench.core.views.viewer import Preprocessing


class Answer(NamedTuple):
    logits: Tensor
    ood_score: Tensor | None
    """From 0 to 1: how unlike the training samples each input is. None if the model keeps no record of them."""
    is_unknown: Tensor | None
    """Whether it seems to be of no known class."""


def _is_plain_tensor(value: object) -> bool:
    return isinstance(value, Tensor) and not isinstance(value, nn.Parameter)


class Model(nn.Module):
    """From preprocessed images, (N, C, H, W), to the logits of the method's own prediction rule, (N, classes).

    A model that was trained on embeddings takes those, (N, D), as they were given. It also takes a DataFrame.
    One that was trained on texts takes a string or a list of them.
    """

    trained_on = np.empty(0, np.uint64)
    """The `Split.content` of its training samples, where they had any."""
    traces: dict[str, Any] | None = None
    """The fields of their `Traces`."""

    def __init__(
        self,
        method: Method,
        executor: LoneExecutor,
        class_names: Sequence[str],
        intake: Intake,
        front: nn.Sequential,
        familiarity: Familiarity | None,
    ) -> None:
        super().__init__()
        self.class_names = list(class_names)
        self.intake, self.front, self.familiarity = intake, front, familiarity
        self._method, self._executor = method, executor
        parts = [part for _, part in state.learnables(state.attributes(method))]
        self.networks = nn.ModuleList(part for part in parts if isinstance(part, nn.Module))
        self.loose_parameters = nn.ParameterList(part for part in parts if isinstance(part, nn.Parameter))
        self.eval()

    @property
    def device(self) -> torch.device:
        return self._executor.device

    @property
    def preprocessing(self) -> Preprocessing:
        return self.intake.preprocessing

    def forward(self, images: Any) -> Tensor:
        return self._method.predict(self.front(self._as_tensor(images)))

    def features(self, images: Any) -> Tensor:
        """What the head is given, (N, width), for the same inputs as `forward`. Of several networks, the first's.

        A model without a network, such as `linear`, gives the standardised vectors that it classifies.
        """
        return features_of(self._method, self.front(self._as_tensor(images)))

    def answer(self, images: Any) -> Answer:
        """The logits, and whether each input is "none of these"."""
        images = self._as_tensor(images)
        if self.familiarity is None:
            return Answer(self(images), None, None)
        if len(self.front):
            logits, features = self._method.predict(vectors := self.front(images)), vectors.flatten(1)
        else:
            logits, features = self._with_features(images)
        return Answer(logits, *self.familiarity(features.to(logits.dtype), self.intake.contrast(images)))

    def _with_features(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Most rules pass the images through the main network anyway."""
        network, seen = main_network(self._method), []
        assert network is not None
        with network.register_forward_hook(lambda _, inputs, output: seen.append((inputs, output.features))):
            logits = self._method.predict(images)
        features = next((features for inputs, features in seen if inputs and inputs[0] is images), None)
        return logits, network.features(images) if features is None else features

    def _as_tensor(self, given: Any) -> Tensor:
        return given if isinstance(given, Tensor) else self.intake.as_batch(given).to(self.device)

    def preprocess(self, image: Any) -> Tensor:
        """A file's path, its content or a PIL image as the network saw its test images: (C, H, W).

        For a model of a table, the rows of a DataFrame as its vectors: (N, D).
        """
        return self.intake.prepare(image)

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        """`to` and its kin also reach the method's plain tensors, such as a prior that shifts the logits."""
        self._executor.device = fn(torch.empty(0, device=self._executor.device)).device
        vars(self._method).update(recursively_apply(fn, state.attributes(self._method), test_type=_is_plain_tensor))
        return super()._apply(fn, recurse)
