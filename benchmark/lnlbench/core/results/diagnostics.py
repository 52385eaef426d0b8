"""What `diagnostics.json` holds: all that the charts of a failure need beyond a run's result and history."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from lnlbench.core.errors import LnlbenchError
from lnlbench.core.results.folder import RunFolder

LOSS_BINS, MOST_LOSS = 40, 10.0
"""The last bin also takes every greater loss."""
SCORE_BINS = 20
EARLY = 0.2
SMALL_MATRIX = 20

Count = Annotated[int, Field(ge=0, lt=2**40)]
Matrix = list[list[Annotated[int, Field(ge=0, le=1000)]]]
"""In thousandths, with a row for each true class and a column for each given label."""
Scope = Literal["all", "rare"]
Worth = Literal["right", "wrong", "open_set", "given"]
"""Of a label. Without true labels, all are only `given`."""


class Tally(BaseModel):
    """`fitted` is counted among `size` samples. A histogram ends with its last bin that is not empty."""

    fitted: Count
    losses: list[Count] = Field([], max_length=LOSS_BINS)
    scores: list[Count] = Field([], max_length=SCORE_BINS)
    size: Count = Field(default_factory=lambda own: sum(own.get("losses", ())))


class Look(BaseModel):
    """At the model after one epoch. `rare` are the samples that are labelled as a rare class."""

    epoch: int = Field(ge=1)
    all: dict[Worth, Tally]
    rare: dict[Worth, Tally] = {}

    def tallies(self) -> Iterator[Tally]:
        yield from (*self.all.values(), *self.rare.values())


class Calibration(BaseModel):
    """For each bin of confidence: its samples, how many are right, and the sum of their confidences."""

    split: Literal["test", "validation"]
    samples: list[Count]
    right: list[Count]
    confidence: list[Annotated[float, Field(ge=0, lt=2**40)]]

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if not (any(self.samples) and len(self.samples) == len(self.right) == len(self.confidence)):
            raise ValueError("its bins are not whole")
        return self


class Noise(BaseModel):
    classes: list[str] = Field(min_length=1)
    is_own: bool
    """Whether the method made the estimate. If not, it is what the method's predictions imply."""
    estimated: Matrix
    true: Matrix | None

    @model_validator(mode="after")
    def _square(self) -> Self:
        matrices = [self.estimated] if self.true is None else [self.estimated, self.true]
        if any({len(matrix), *map(len, matrix)} != {len(self.classes)} for matrix in matrices):
            raise ValueError("a matrix does not fit the classes")
        return self


class Features(BaseModel):
    """The `points` come class by class, with so many of each as `sizes` says. Any others are of the open set."""

    classes: list[str]
    sizes: list[Count]
    marked: list[Count]
    """The points with a wrong label or, without true labels, with one that the run doubts."""
    points: list[list[Annotated[int, Field(ge=-99, le=99)]]]

    @model_validator(mode="after")
    def _whole(self) -> Self:
        are_alike = len(set(map(len, self.points))) == 1
        if not are_alike or len(self.sizes) != len(self.classes) or sum(self.sizes) > len(self.points):
            raise ValueError("its points do not fit the classes")
        return self


class Diagnostics(BaseModel):
    looks: list[Look] = Field(min_length=1)
    calibration: Calibration | None
    noise: Noise | None
    features: Features | None

    @property
    def early(self) -> Look | None:
        """At the end of a warm-up, before the method rates any label. Without a warm-up, a fifth into the run."""
        *looks, last = self.looks
        looks = [look for look in looks if any(tally.losses for tally in look.tallies())]
        rated = next((place for place, look in enumerate(looks) if any(t.scores for t in look.tallies())), 0)
        if rated and looks[rated - 1].epoch <= last.epoch / 2:
            return looks[rated - 1]
        return min(looks, key=lambda look: abs(look.epoch - EARLY * last.epoch), default=None)

    def extract(self) -> Self:
        """A few kB: only the histograms that are drawn, no features, and no large matrix."""
        own = self.model_copy(update={"features": None}).model_copy(deep=True)
        early = own.early
        for look in own.looks[:-1]:
            for tally in look.tallies():
                tally.losses, tally.scores = tally.losses * (look is early), []
        if own.noise and len(own.noise.classes) > SMALL_MATRIX:
            own.noise = None
        return own


def read_diagnostics(folder: Path) -> Diagnostics | None:
    path = RunFolder(folder).diagnostics
    try:
        return Diagnostics.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except OSError as error:
        raise LnlbenchError(f"{path} cannot be read: {error.strerror}.") from error
    except ValidationError as error:
        fault = error.errors()[0]
        raise LnlbenchError(f"{path} is damaged: {' '.join(map(str, [*fault['loc'], fault['msg']]))}.") from error
