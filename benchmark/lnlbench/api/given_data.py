"""A `datasets.DatasetDict` at hand as a data set plugin, named after its content."""

import hashlib
from typing import Any

from datasets import ClassLabel, Dataset, DatasetDict, Image
from pydantic import Field

from lnlbench.core.contracts.source import DatasetSource
from lnlbench.core.errors import UsageError
from lnlbench.core.inputs.arrow import column
from lnlbench.core.inputs.images.column import ImageColumn
from lnlbench.core.readers.roles import HEADINGS, TRUTH, about_the_label, first_of_votes
from lnlbench.core.readers.settings import GroupSettings, PageSettings, VoteSettings
from lnlbench.core.readers.sheets import find
from lnlbench.core.readers.split_columns import plain_columns, texts
from lnlbench.toolkit.arrays import class_names_of
from lnlbench.toolkit.class_names import LabelSettings
from lnlbench.toolkit.labelled_splits import labelled_splits
from lnlbench.toolkit.split_names import SplitSettings, qualifier, split_named
from lnlbench.toolkit.votes import VOTERS, VOTES
from lnlbench_registry import Plugin, in_memory


class GivenData(DatasetSource):
    """A DatasetDict that was passed to lnlbench."""

    class Settings(LabelSettings, SplitSettings, GroupSettings, VoteSettings, PageSettings, DatasetSource.FileSettings):
        clean: bool = Field(default=False, description="Take the training labels for the truth.")
        test_size: float = Field(default=0.1, ge=0, le=0.5, description="Share held out if there is no test split.")

    image_size = channels = None
    protocol = "probe"
    splits: Any
    label: str | None
    """The column of labels, or of some votes. None in a pool."""

    def load(self) -> Any:
        self.labels_are_true = self.settings.clean
        if self.label is None:
            return DatasetDict(self.splits)
        samples = "text" if self.holds_texts else "image"
        splits, self.left_out = labelled_splits(self.splits, samples, self.label, self.settings, "the given data")
        return splits.rename_column("image", samples) if self.holds_texts else splits


def as_plugin(data: Any, key: str) -> Plugin:
    """`key` is `dataset`, or `ood` for a pool, which needs no labels."""
    if isinstance(data, Dataset):
        data = DatasetDict(train=data)
    if not isinstance(data, DatasetDict):
        raise UsageError(f"{key}= cannot take a stream. Load it without streaming=True.")
    is_pool, data = key == "ood", _by_standard_names(data)
    if not len(data.get("train", ())):
        raise UsageError(f"{key}= has no rows in a split 'train'; its splits: {', '.join(data)}. Rename one.")
    names = ["train"] if is_pool else sorted(data)
    splits = {str(name): _standard_columns(data[name], f"Split '{name}' of {key}=", is_pool) for name in names}
    label = None if is_pool else _only_votes(splits["train"]) or "label"
    for name, split in splits.items():
        if label == "label" and class_names_of(split.features).get(label) != splits["train"].features[label].names:
            raise UsageError(f"Splits 'train' and '{name}' of {key}= must have the same classes in the same order.")
    own = {"splits": splits, "label": label, "revision": 3, "holds_texts": bool(_text_column(splits["train"]))}
    return in_memory("datasets", "custom", type("Custom", (GivenData,), own), _digest(splits))


def _by_standard_names(data: Any) -> dict[str, Any]:
    """`valid` is the validation split, unless another has that role. Any other name is a further test set."""
    names = {name: name for name in map(str, data)}
    for name in sorted(names):
        if (role := split_named(name)) and not qualifier(name) and role not in names.values():
            names[name] = role
    return {role: data[name] for name, role in names.items()}


def _other_columns(split: Any) -> list[str]:
    """Any of them may name splits or groups, or hold votes."""
    votes = [VOTES, VOTERS] if {VOTES, VOTERS} <= split.features.keys() else filter(None, [_only_votes(split)])
    return [
        column for column in dict.fromkeys([*plain_columns(split), *votes]) if column not in ("image", "label", TRUTH)
    ]


def _only_votes(split: Any) -> str | None:
    """A column of them, if no other has the labels."""
    votes = first_of_votes(split.features, None)
    typed = class_names_of(split.features).keys() - about_the_label(split.features).values()
    return votes if "label" not in split.features and (votes in typed or not typed) else None


def _column(split: Any, name: str, feature: type, where: str) -> str:
    """The column of that name and type, or else the only one of that type."""
    taken = about_the_label(split.features).values()
    typed = [column for column, kind in split.features.items() if isinstance(kind, feature) and column not in taken]
    if name in typed:
        return name
    if len(typed) == 1:
        return str(typed[0])
    if typed:
        raise UsageError(f"{where} has {feature.__name__} columns {', '.join(typed)}. Rename one to '{name}'.")
    remedy = "cast_column(COLUMN, datasets.Image())" if feature is Image else "class_encode_column(COLUMN)"
    raise UsageError(f"{where} has no {feature.__name__} column among {', '.join(split.features)}. Use .{remedy}.")


def _text_column(split: Any) -> str | None:
    """Images go first, also those that are still paths."""
    has_images = any(isinstance(kind, Image) for kind in split.features.values()) or find(
        HEADINGS["image"], split.features
    )
    strings = [name for name, kind in split.features.items() if "string" in getattr(kind, "dtype", "")]
    return None if has_images else find(HEADINGS["text"], strings)


def _standard_columns(split: Any, where: str, is_pool: bool) -> Any:
    renamed = {text: "text"} if (text := _text_column(split)) else {_column(split, "image", Image, where): "image"}
    if not (is_pool or _only_votes(split)):
        renamed[_column(split, "label", ClassLabel, where)] = "label"
    wanted = (TRUTH, *_other_columns(split))
    extras = [column for column in wanted if column in split.features and column not in renamed]
    return split.with_format(None).select_columns([*renamed, *extras]).rename_columns(renamed)


def _digest(splits: dict[str, Any]) -> str:
    """Of images, labels, the other columns and their order."""
    digest = hashlib.sha256()
    for name, split in splits.items():
        labels = {key: column(split, key).tolist() for key in ("label", TRUTH) if key in split.features}
        labels |= {key: texts(split, key) for key in _other_columns(split)}
        if "image" in split.features:
            digest.update(ImageColumn(split, name).digests().astype("<u8").tobytes())
        digest.update(repr([name, getattr(split.features.get("label"), "names", None), labels]).encode())
    return digest.hexdigest()[:12]
