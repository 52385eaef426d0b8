"""The contract of a data set."""

import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field, model_validator

from lnlbench.core.contracts.settings import BaseSettings

if TYPE_CHECKING:
    import numpy as np
    from datasets import DatasetDict

    from lnlbench.core.contracts.vectors import FeatureColumn
    from lnlbench.core.views.reading import Reading


class DatasetSource(ABC):
    """Where images and labels come from. The first line of the docstring is its summary."""

    class Settings(BaseSettings):
        pass

    class FileSettings(Settings):
        """The base for the settings of a source whose image files may be damaged."""

        skip_unreadable: bool = Field(default=False, description="Leave out the images that cannot be read.")

    class OwnSettings(FileSettings):
        """The base for the settings of a source that reads whatever data the user points it to."""

        incidental = frozenset({"path"})

        path: Path | None = Field(default=None, description="Where the data lies.")
        title: str | None = Field(
            default=None, description="Tells this data from other data in ids and tables; none is the path's last part."
        )
        test_size: float = Field(
            default=0.1, ge=0, le=0.5, description="Share held out for testing if the data has no test split."
        )

        @model_validator(mode="before")
        @classmethod
        def _title_from_path(cls, values: Any) -> Any:
            if isinstance(values, dict) and not values.get("title") and isinstance(values.get("path"), str | Path):
                return values | {"title": Path(os.path.normpath(Path(values["path"]).absolute())).name}
            return values

    # These are read after `load`, which may set them.
    image_size: int | None = 32
    """Images are scaled to a square of this side. None takes it from the images."""
    channels: int | None = 3
    """1 or 3. None takes it from the images."""
    reading: "Reading | None" = None
    """How files become pixels. None chooses it from the images."""
    noisy_splits: Collection[str] = ()
    """The validation and test splits whose labels are no better than the training labels."""
    is_shuffled: bool = False
    """True if the training rows are final and in random order, as in an export: only a corruption changes them."""
    labels_are_true: bool = True
    """False if the training labels are noisy already and no `true_label` column corrects them."""
    left_out: Sequence[str] = ()
    """Each file or row that was given but is not used, as "name: reason"."""
    similar_class: Mapping[int, int] = {}
    """The class that each is mistaken for under asymmetric noise."""

    revision: ClassVar[int | None] = None
    """Raise it whenever a change alters results. None lets any edit of the source file count as such a change."""
    paper: ClassVar[str] = ""
    bibtex: ClassVar[str] = ""
    """The entries that a table cites for it, unless its package has a folder `citations` that does."""
    licence: ClassVar[str] = ""

    holds_texts: ClassVar[bool] = False
    """True for a source whose splits have a string column `text` in place of `image`. Its protocol must be "probe"."""
    default_encoder: ClassVar[str | None] = None
    """For such a source, if the usual one does not suit it, as for a language that calls for "tfidf"."""
    holds_vectors: ClassVar[bool] = False
    """True for a source of feature vectors, which need no encoder."""
    vectors: "np.ndarray"
    """Such a source's `load` sets this table, (N, D). Its column `image` then holds each sample's row in it."""
    feature_columns: "tuple[FeatureColumn, ...]" = ()
    """Those that `load` made the vectors from. Set beforehand, they are a model's, which `load` must keep to."""
    protocol: ClassVar[str] = "small"
    """The protocol in force unless the user names another."""
    preset: ClassVar[Mapping[str, Any]] = {}
    """Words that this name fills in, such as {"noise": "symmetric", "noise.rate": 0.2}."""
    base: ClassVar[str | None] = None
    """For a preset, the name of the plain data set, under which recipes list it."""

    def __init__(self, settings: Any) -> None:
        self.settings = settings

    @property
    def is_own(self) -> bool:
        """Whether the data is the user's, and has no paper to say how it is split and read."""
        return hasattr(self.settings, "test_size") or self.image_size is None or self.channels is None

    @classmethod
    def location(cls) -> Path | str | None:
        """For `lnlbench doctor`: where the data lies, or None if it is not at hand. Must not download or load it."""
        return "not stated by the plugin"

    @classmethod
    def implied_settings(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """Those that a glance at the data adds to the given ones, which have not been checked yet."""
        return {}

    def files(self) -> Sequence[Path] | None:
        """Every file that `load` would read, or None. While they, the settings and the revision stay as they are, runs
        take the decoded splits from a cache and skip `load`."""
        return None

    @abstractmethod
    def load(self) -> "DatasetDict":
        """Splits `train` and `test`, with columns `image` (an Image) and `label` (a ClassLabel).

        `train` may add `true_label` (-1 for an open-set image) and `path`. Any split may add `group`, a name or number
        that related samples share. A `validation` split is used as such, and any other split is a further test set.
        A split with several labels for a sample adds `votes` and `voters`, as `toolkit.votes.with_votes` does. Its
        `label` then follows from them, and a row without a vote is left out. Rows that are true in `is_checked` keep
        their `label`, and may have `checked_as` ("random" or "suspect") and `label_before` (a class or -1).
        A source that serves only as an open-set pool needs only `train`, and so does one with `OwnSettings`.
        Images may be paths, which are opened only when their pixels are needed.
        """
