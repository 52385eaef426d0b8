"""An experiment with every setting resolved, and the names that it goes by."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Literal, Self, TypeVar

from pydantic import Field, model_validator

from lnlbench.core.config.corrections import CorrectionsSettings
from lnlbench.core.config.identity import digest, run_id
from lnlbench.core.config.tuning import TuningSettings
from lnlbench.core.config.words import FROM, as_word, flatten
from lnlbench.core.contracts.corruption import Corruption
from lnlbench.core.contracts.method import Method, Needs
from lnlbench.core.contracts.protocol import BackboneSettings, Protocol, TrainSettings
from lnlbench.core.contracts.revisions import built_in_revisions, revision_of
from lnlbench.core.contracts.settings import BaseSettings
from lnlbench.core.contracts.source import DatasetSource
from lnlbench.core.contracts.tracks import PIXELS, PROBE
from lnlbench.core.errors import UsageError
from lnlbench.core.inputs.kind import Kind
from lnlbench.core.inputs.kinds import kind_held_by
from lnlbench_registry import Plugin

T = TypeVar("T", covariant=True)


class ValidationSettings(BaseSettings):
    size: float = Field(default=0.0, ge=0, le=0.5, description="Share of the training set that is held out.")
    labels: Literal["noisy", "clean"] = Field(default="noisy", description="The labels of the held-out samples.")
    unused: int = Field(
        default=0, ge=0, description="Instead: so many clean images of each class that the recipe does not train on."
    )
    hidden: bool = Field(default=False, description="Only for scoring: a method that needs validation gets other rows.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.size and self.unused:
            raise ValueError("give validation.size or validation.unused, not both")
        return self


class SubsetSettings(BaseSettings):
    """Taken before any corruption."""

    train: int | None = Field(default=None, ge=2, description="Training samples to keep; none keeps all.")
    test: int | None = Field(default=None, ge=0, description="Test samples to keep; none keeps all, and 0 no split.")


class VotesSettings(BaseSettings):
    aggregator: Literal["majority", "dawid-skene"] = Field(
        default="majority", description="How a training sample with several votes gets its one label."
    )


class CheckedSettings(BaseSettings):
    size: int = Field(default=0, ge=0, description="Random training samples whose true label a method may ask for.")


class OpenSetSettings(BaseSettings):
    """These come on top of the pool's own settings."""

    rate: float = Field(default=0.2, ge=0, lt=1, description="Share of images replaced by images from the pool.")


class Seeds(BaseSettings):
    seed: int = Field(default=0, ge=0, lt=2**32, description="Initialisation, batch order, views and corruption.")
    data_seed: int | None = Field(default=None, ge=0, lt=2**32, description="Another seed for the corruption.")


@dataclass(frozen=True)
class Choice(Generic[T]):
    """A plugin with its settings."""

    plugin: Plugin
    kind: type[T]
    settings: Any

    @property
    def name(self) -> str:
        return self.plugin.label

    def config(self) -> dict[str, Any]:
        """What picks it again, from any working directory."""
        home = {} if self.plugin.address == self.name else {FROM: self.plugin.address}
        paths = {
            name: str(value.expanduser().absolute())
            for name, value in self.settings
            if isinstance(value, Path) and name in self.settings.incidental
        }
        return {"name": self.name, **home, **self.settings.model_dump(mode="json"), **paths}


def _words(key: str, name: str | None, settings: dict[str, Any]) -> list[str]:
    picked = [f"{key}={name}"] if name else []
    return picked + [as_word(f"{key}.{field}", value) for field, value in settings.items()]


@dataclass(frozen=True)
class Recipe:
    """A source and what is done to it."""

    dataset: Choice[DatasetSource]
    imbalance: Choice[Corruption] | None
    ood: Choice[DatasetSource] | None
    noise: Choice[Corruption] | None
    validation: ValidationSettings
    subset: SubsetSettings
    votes: VotesSettings
    corrections: CorrectionsSettings
    checked: CheckedSettings
    """It changes no label until a run asks, so it is no part of the recipe's words."""
    device: str
    """`train.device`, for a corruption that trains a network. It is no part of the recipe's words."""

    def __str__(self) -> str:
        """Words that rebuild it. Settings at their defaults are left out, so a new setting changes no old recipe."""
        base = vars(self.dataset.kind).get("base")  # not inherited: a preset's subclass may load other data
        words = _words("dataset", base or self.dataset.name, self.dataset.settings.changed())
        words += _words("corrections", None, self.corrections.changed())
        words += _words("subset", None, self.subset.changed())
        for key, choice in self.corruptions().items():
            if choice:
                values = choice.settings.model_dump(mode="json", exclude=set(choice.settings.incidental))
                strength = {"rate": values["rate"]} if key == "ood" else dict(list(values.items())[:1])
                words += _words(key, choice.name, strength | choice.settings.changed())
        words += _words("votes", None, self.votes.changed())
        return " ".join(words + _words("validation", None, self.validation.changed()))

    @property
    def kind(self) -> Kind:
        """Of the source's samples."""
        return kind_held_by(self.dataset.kind, self.dataset.settings)

    def corruptions(self) -> dict[str, Choice[Any] | None]:
        return {"imbalance": self.imbalance, "ood": self.ood, "noise": self.noise}


@dataclass(frozen=True)
class Experiment:
    method: Choice[Method]
    recipe: Recipe
    protocol: Choice[Protocol]
    backbone_name: str
    backbone: BackboneSettings
    train: TrainSettings
    seed: int
    data_seed: int | None
    encoder: str | None
    """The pretrained network that turns the samples into vectors, on the probe track."""
    tuning: TuningSettings | None = None

    @property
    def track(self) -> str:
        """By what the method is handed."""
        return PIXELS if self.recipe.kind.has_pixels and not self.encoder else PROBE

    @property
    def needs(self) -> Needs:
        return self.method.kind.needs(self.method.settings)

    @property
    def takes_offer(self) -> bool:
        """Whether the method or the cleaning before it learns from the rows that `checked.size` offers."""
        return bool(self.needs.checks) or self.train.cleaning != "none"

    @property
    def row_settings(self) -> dict[str, Any]:
        """What tells its row from others of the same method in one table."""
        return self.method.settings.changed() | flatten({"checked": self.recipe.checked.changed()})

    @property
    def corruption_seed(self) -> int:
        return self.seed if self.data_seed is None else self.data_seed

    @property
    def protocol_id(self) -> str:
        """Runs that agree in it share a table. Like the hardware, precision is a circumstance and no part of it."""
        train = self.train.model_copy(update={"lr": self.tuning.protocol_lr}) if self.tuning else self.train
        return self._id_of_training({name: v for name, v in train.changed().items() if name != "precision"})

    @property
    def training_id(self) -> str:
        """With the precision that was asked for, so that runs in two precisions have a folder each."""
        return self._id_of_training(self.train.changed() | ({"tuning": self.tuning.changed()} if self.tuning else {}))

    @property
    def choice_id(self) -> str:
        """All that a tuning chooses, and all that it chooses it for. The seeds are no part of it."""
        method = [self.method.name, self.row_settings, self.train.lr]
        return digest([method, str(self.recipe), self.protocol_id, self.revisions])

    def _id_of_training(self, train: dict[str, Any]) -> str:
        encoder = [self.encoder] if self.encoder else []
        return digest([self.backbone_name, self.backbone.changed(), train, *encoder])

    @property
    def parts(self) -> dict[str, Choice[Any]]:
        """The plugins whose code decides the result."""
        choices = {"method": self.method, "dataset": self.recipe.dataset, **self.recipe.corruptions()}
        return {key: choice for key, choice in choices.items() if choice}

    @property
    def revisions(self) -> dict[str, int]:
        settings = {"method": self.method.settings, "backbone": self.backbone, "train": self.train}
        built_in = built_in_revisions({"encoder": self.encoder} | {key: dict(each) for key, each in settings.items()})
        return {key: revision_of(choice.kind) for key, choice in self.parts.items()} | built_in

    @property
    def id(self) -> str:
        seeds = self.seed, self.corruption_seed
        return run_id(self.method.name, self.row_settings, str(self.recipe), self.training_id, seeds, self.revisions)

    def check_portable(self) -> None:
        """Refuses an experiment that another process could not rebuild from `config()`."""
        for key, choice in (self.parts | {"protocol": self.protocol}).items():
            if not choice.plugin.is_portable:
                raise UsageError(
                    f"{key}={choice.name} exists only in this Python process, so no other can run it. Use "
                    "train.processes=1, or define it as a class at the top level of a file that you import."
                )

    def config(self) -> dict[str, Any]:
        """Every setting, as `config.yaml` holds it."""
        return {
            "method": self.method.config(),
            "dataset": self.recipe.dataset.config(),
            **{key: choice and choice.config() for key, choice in self.recipe.corruptions().items()},
            "protocol": self.protocol.config(),
            "encoder": self.encoder,
            "backbone": {"name": self.backbone_name, **self.backbone.model_dump(mode="json")},
            "train": self.train.model_dump(mode="json"),
            "validation": {key: value for key, value in self.recipe.validation if key in ("size", "labels") or value},
            "subset": self.recipe.subset.model_dump(mode="json"),
            **({"votes": votes} if (votes := self.recipe.votes.changed()) else {}),
            **({"corrections": table} if (table := self.recipe.corrections.config()) else {}),
            **({"checked": checked} if (checked := self.recipe.checked.changed()) else {}),
            **({"tuning": self.tuning.model_dump(mode="json")} if self.tuning else {}),
            "seed": self.seed,
            "data_seed": self.data_seed,
        }
