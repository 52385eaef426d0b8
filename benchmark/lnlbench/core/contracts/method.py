"""The contract of a method. A method is maths: the engine owns the loop, the devices and the files."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from lnlbench.core.contracts.batch import Batch
from lnlbench.core.contracts.checks import Checks
from lnlbench.core.contracts.ledger import Ledger
from lnlbench.core.contracts.network import Executor, HeadFactory, Network
from lnlbench.core.contracts.passes import Loss, Pass, Step
from lnlbench.core.contracts.protocol import TrainSettings
from lnlbench.core.contracts.randomness import Streams
from lnlbench.core.contracts.samples import Samples
from lnlbench.core.contracts.settings import BaseSettings, NoiseRate
from lnlbench.core.contracts.stage import Progress, Stage
from lnlbench.core.contracts.votes import Votes

Value = TypeVar("Value", bound=float | str)


@dataclass(frozen=True)
class Needs:
    """What a method asks for beyond images and given labels. Whatever tells of the truth marks its row."""

    noise_rate: bool = False
    validation: Literal["noisy", "clean"] | None = None
    validation_size: float = 0.1
    """The share of the training set that is held out for the method, if the run has no validation split."""
    true_labels: bool = False
    """For an oracle that bounds what selection could achieve."""
    learning_backbone: str = ""
    """Why the method cannot work on a frozen backbone, if it cannot. It marks no row."""
    pixels: str = ""
    """Why the method cannot run on feature vectors, if it cannot. It marks no row."""
    votes: bool = False
    """Every label that a sample was given, and by whom. It marks no row."""
    checks: Literal["wanted", "required"] | None = None
    """The labels that somebody has checked. A run without any is refused if they are required."""


@dataclass
class Context:
    """All that the engine hands a method. Neither the test set nor an undeclared truth is reachable from it."""

    data: Samples
    protocol: TrainSettings
    executor: Executor
    streams: Streams
    ledger: Ledger
    granted: dict[str, Any]
    now: Progress


class Method:
    """Define `loss`, or `epoch` for more than one plain pass. The first line of the docstring is the summary.

    Attributes are the method's state, saved and restored for it: modules, parameters, tensors, arrays, numbers, text,
    None, and lists, tuples and dicts of those. Create every module and parameter in `setup`.
    """

    class Settings(BaseSettings):
        pass

    class NoiseRateSettings(Settings):
        """The base for the settings of a method that needs the noise rate."""

        noise_rate: NoiseRate = Field(
            default=None, description="Share of wrong labels; auto is the audit's estimate, none the data's true share."
        )

    revision: ClassVar[int | None] = None
    """Raise it whenever a change alters results. None lets any edit of the source file count as such a change."""
    renamed: ClassVar[Mapping[str, str | None]] = {}
    """Former names, so that stored runs still load: {"net": "student", "method.alpha": "method.mix"}. A name that is
    gone maps to None."""
    paper: ClassVar[str] = ""
    bibtex: ClassVar[str] = ""
    """The entries that a table cites for it, unless its package has a folder `citations` that does."""
    departures: ClassVar[Sequence[str]] = ()
    """Every departure from the paper, and every choice that it left open."""
    checked_against: ClassVar[str] = ""
    """What the implementation was compared with: official code, or the paper's formulas."""

    net: Network

    def __init__(self, settings: Any, context: Context) -> None:
        self.settings = settings
        self._context = context

    # What a method may override.

    @classmethod
    def needs(cls, settings: Any) -> Needs:
        return Needs(noise_rate=isinstance(settings, Method.NoiseRateSettings))

    @classmethod
    def idle_settings(cls, settings: Any, is_vectors: bool) -> Collection[str]:
        """Those that change nothing beside these settings and on this track, named as in `search`. None is tuned."""
        return ()

    def setup(self) -> None:
        self.net = self.new_network()

    def stages(self) -> Sequence[Stage]:
        """Must not depend on how training goes: a resumed run asks again."""
        return [Stage()]

    def start_stage(self, stage: Stage) -> None:
        """Called before every stage's first epoch, after the stage's own `start` and `fresh`."""

    def end_stage(self, stage: Stage) -> None:
        """Called after its last epoch, once the best modules are back in place if the stage keeps them."""

    def epoch(self, now: Progress) -> Iterator[Pass]:
        """Unless the stage describes its own. A pass has run by the time the code after its `yield` does."""
        yield Pass(self.net, self.data.shuffled(), self.loss)

    def loss(self, batch: Batch) -> Loss | Iterator[Step]:
        raise NotImplementedError(f"{type(self).__name__} must define loss(batch) or epoch(now)")

    def predict(self, images: Tensor) -> Tensor:
        """The logits that the method would hand over now, one per class. Runs in evaluation mode without gradient."""
        return self.net.logits(images)

    def noise_estimates(self) -> Mapping[str, Tensor]:
        """What the trained method believes about the data, for `estimates.json`.

        A matrix named "transition", with a row for each true class, is also compared with the true one.
        """
        return {}

    def upgraded(self, weights: dict[str, Tensor], words: Mapping[str, Any]) -> dict[str, Tensor]:
        """A stored model's weights in today's form, where `renamed` is not enough. `words` are that run's."""
        return weights

    def validation_score(self) -> float:
        """What `Stage.keep_best` maximises."""
        predicted = self.validation.infer(self.predict).argmax(1)
        return int((predicted == self.validation.labels).sum()) / len(self.validation)

    # What a method may use.

    @property
    def data(self) -> Samples:
        return self._context.data

    @property
    def num_classes(self) -> int:
        return self.data.num_classes

    @property
    def protocol(self) -> TrainSettings:
        return self._context.protocol

    @property
    def now(self) -> Progress:
        """The position of the current step."""
        return self._context.now

    @property
    def device(self) -> torch.device:
        return self._context.executor.device

    @property
    def rng(self) -> np.random.Generator:
        """For draws on the host. Like torch's global generator, it is seeded each epoch, alike on every process."""
        return self._context.streams.method

    @property
    def noise_rate(self) -> float:
        return self._granted("noise_rate")

    @property
    def validation(self) -> Samples:
        return self._granted("validation")

    @property
    def true_labels(self) -> Tensor:
        return self._granted("true_labels")

    @property
    def votes(self) -> Votes:
        """Those of `data`. Where the data has none, its labels are the votes of one voter.

        A stored model keeps only the number of voters, so nothing else about them may shape a module.
        """
        return self._granted("votes")

    @property
    def checks(self) -> Checks:
        """Which labels of `data` are known to be true. A stored model has none."""
        return self._granted("checks")

    def new_network(self, head: HeadFactory = nn.Linear) -> Network:
        """The protocol's backbone with new weights."""
        return Network(self._context.executor, self.num_classes, head)

    def given_or(self, name: str, automatic: Value) -> Value:
        """The setting of this name or, if that is None, `automatic`, which the result then records as `chosen`."""
        if (given := getattr(self.settings, name)) is not None:
            return given
        self._context.ledger.chosen[name] = automatic
        return automatic

    def log(self, **scalars: Tensor | float) -> None:
        """The history records each one's mean over the epoch."""
        for name, value in scalars.items():
            self._context.ledger.scalars.add(name, value)

    def judge(
        self,
        index: Tensor | None = None,
        *,
        clean: Tensor | None = None,
        quality: Tensor | None = None,
        open_set: Tensor | None = None,
        ood_score: Tensor | None = None,
    ) -> None:
        """Report on the samples at `index`, or on all. A verdict stands until the next one of its kind.

        `clean` and `open_set` are masks. `quality` rises with trust in the given label, and `ood_score` with the belief
        that the image belongs to no class; both lie in [0, 1].
        """
        for kind, values in {"clean": clean, "quality": quality, "open_set": open_set, "ood_score": ood_score}.items():
            if values is not None:
                self._context.ledger.record(kind, index, values)

    def _granted(self, need: str) -> Any:
        if need not in self._context.granted:
            raise RuntimeError(f"{type(self).__name__} uses self.{need} without declaring it in needs()")
        return self._context.granted[need]
