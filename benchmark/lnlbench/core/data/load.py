"""A source's splits, or the images of an open-set pool."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, cast

import numpy as np

from lnlbench.core.contracts.checks import UNCHECKED, UNKNOWN
from lnlbench.core.contracts.images import Images, LazyImages
from lnlbench.core.contracts.source import DatasetSource
from lnlbench.core.contracts.split import OPEN_SET, Split, without_tests
from lnlbench.core.contracts.votes import NO_VOTE
from lnlbench.core.data.holding import named
from lnlbench.core.data.marking import check_in
from lnlbench.core.data.named_groups import with_lone_rows_apart, with_named_groups
from lnlbench.core.data.shortcut import Shortcut
from lnlbench.core.data.voting import aggregated, votes_in, with_checks_as_votes
from lnlbench.core.errors import LnlbenchError
from lnlbench.core.inputs.arrow import column
from lnlbench.core.inputs.images.column import ImageColumn
from lnlbench.core.inputs.images.decode import in_memory_if_small, pixels_key, settled
from lnlbench.core.inputs.images.opening import files_of, readable_rows, skips_unreadable
from lnlbench.core.inputs.images.survey import refuse_unreadable, survey
from lnlbench.core.inputs.kinds import kind_held_by
from lnlbench.core.inputs.left_out import skip_word
from lnlbench.core.readers.roles import LABEL_BEFORE
from lnlbench.toolkit.votes import VOTES

MOST_CLASSES = 10_000
"""Noise models and methods keep tables with a cell for each pair of classes."""


@contextmanager
def naming_all(all_images: list[Images], skipped_by: str | None) -> Iterator[None]:
    """Turns the first image that cannot be read into a message about all of them."""
    try:
        yield
    except LnlbenchError:
        refuse_unreadable(all_images, skipped_by)
        raise


def load_splits(source: DatasetSource, with_tests: bool = True) -> tuple[dict[str, Split], list[str]]:
    """The splits, and the files and rows that were left out of them."""
    shortcut = Shortcut(source, None if with_tests else "without tests")
    if known := shortcut.recall():
        return known, []
    loaded = source.load()
    lazy, skipped = open_splits(source, loaded if with_tests else without_tests(loaded))
    with naming_all([split.images for split in lazy.values()], skip_word("dataset", source.settings)):
        splits = {name: settled(split) for name, split in lazy.items()}
    if shortcut.applies and not skipped and all(isinstance(split.images, np.ndarray) for split in splits.values()):
        shortcut.keep(splits, {name: pixels_key(files_of(split)) for name, split in lazy.items()})
    return splits, skipped


def open_splits(source: DatasetSource, loaded: Mapping[Any, Any]) -> tuple[dict[str, Split], list[str]]:
    """As `load_splits`, from what `source.load()` returned, and with all images still in their files."""
    votes, names = votes_in(loaded), dict.fromkeys(["train", *map(str, loaded)])
    splits = {name: _labels_of(source, loaded[name], name, votes.get(name, {})) for name in names}
    kind = kind_held_by(type(source), source.settings)
    splits, faults = kind.read(source, loaded, with_named_groups(source, loaded, splits))
    for name in votes:
        splits[name] = with_checks_as_votes(splits[name])
        is_voted = np.asarray(splits[name].votes)[:, 0] != NO_VOTE
        faults += named(splits[name].take(~is_voted), name, "it has no vote")
        # A snapshot's labels are final, whichever aggregator gave them.
        splits[name] = (
            splits[name] if source.is_shuffled and is_voted.all() else aggregated(splits[name].take(is_voted))
        )
    return with_lone_rows_apart(splits), [*source.left_out, *faults]


def load_pool(source: DatasetSource, like: Split) -> tuple[Images, list[str]]:
    """Its images, read as those of `like` are, and the files and rows that were left out.

    Nothing is decoded, unless `like` is in memory and the next run can find the pool's pixels in the cache.
    """
    _, side, _, channels = like.images.shape
    in_memory, shortcut = isinstance(like.images, np.ndarray), Shortcut(source, (side, channels, like.reading))
    if in_memory and (known := shortcut.recall()):
        return known["train"].images, []
    files, skipped = ImageColumn(source.load()["train"], "train"), list(source.left_out)
    lazy = LazyImages(files, np.arange(len(files)), side, channels, like.reading)
    if skips_unreadable(source):
        found = survey(lazy)
        lazy, skipped = lazy[readable_rows(found)], skipped + found.faults
    if skipped or not (in_memory and shortcut.applies):
        return lazy, skipped
    with naming_all([lazy], skip_word("ood", source.settings)):
        images = in_memory_if_small(lazy)
    if isinstance(images, np.ndarray):
        unlabelled = np.zeros(len(images), np.int64)
        shortcut.keep({"train": Split(images, unlabelled, None, unlabelled, ())}, {"train": pixels_key(lazy)})
    return images, []


def draw(pool: Images, rows: np.ndarray) -> Images:
    """These images on their own, so that nothing about the rest of a large pool is ever read."""
    if not isinstance(pool, LazyImages):
        return pool[rows]
    return replace(pool, files=cast(ImageColumn, pool.files).only(pool.rows[rows]), rows=np.arange(len(rows)))


def _labels_of(source: DatasetSource, dataset: Any, name: str, votes: dict[str, Any]) -> Split:
    """Row numbers stand in for its samples, and its first votes for labels that are yet to be aggregated."""
    class_names = getattr(dataset.features.get("label"), "names", None)
    if (samples := kind_held_by(type(source), source.settings).column) not in dataset.features or class_names is None:
        raise LnlbenchError(f"Split '{name}' needs a column '{samples}' and a ClassLabel column 'label'.")
    if not len(dataset):
        raise LnlbenchError(f"Split '{name}' is empty.")
    if len(class_names) > MOST_CLASSES:
        raise LnlbenchError(
            f"The data has {len(class_names):,} classes, such as {class_names[0]!r} and {class_names[-1]!r}, and the "
            f"limit is {MOST_CLASSES:,}. If these are ids, take the labels from another column or level of folders. "
            "Otherwise merge classes, or leave out the rarest."
        )

    def labels(name_of_column: str, lowest: int, rows: np.ndarray | bool = True) -> np.ndarray:
        values = votes[VOTES] if name_of_column == VOTES else column(dataset, name_of_column)
        last = len(class_names) - 1
        if not ((values >= lowest) & (values <= last)).all(where=rows):
            raise LnlbenchError(f"Column '{name_of_column}' of split '{name}' must lie in {lowest}..{last}.")
        return values.astype(np.int64)

    first_votes = labels(VOTES, NO_VOTE)[:, 0].clip(min=0) if votes else None
    label = labels("label", 0) if first_votes is None or source.is_shuffled else first_votes
    check, before = check_in(dataset, name), None
    if check is not None:
        if first_votes is not None:
            label = np.where(check == UNCHECKED, label, labels("label", 0, check != UNCHECKED))
        before = labels(LABEL_BEFORE, UNKNOWN) if LABEL_BEFORE in dataset.features else np.full(len(label), UNKNOWN)
        before[check == UNCHECKED] = UNKNOWN
    known = label.copy() if source.labels_are_true and name not in source.noisy_splits and not votes else None
    rows = np.arange(len(dataset))
    return Split(
        images=rows,
        label=label,
        true_label=labels("true_label", OPEN_SET) if "true_label" in dataset.features else known,
        source_index=rows,
        class_names=tuple(class_names),
        similar_class=source.similar_class,
        path=column(dataset, "path") if "path" in dataset.features else None,
        source_size=len(rows),
        check=check,
        label_before=before,
        **votes,
    )
