"""A data set after corruption, with the truth that only the benchmark may see."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lnlbench.core.config.experiment import Recipe
from lnlbench.core.contracts.images import digest_of
from lnlbench.core.contracts.source import DatasetSource
from lnlbench.core.contracts.split import Split, without_tests
from lnlbench.core.data.corrections import with_corrections
from lnlbench.core.data.corrupt import corrupt
from lnlbench.core.data.holding import hold_out, hold_out_for_testing, in_holding_order, named, without_shared_images
from lnlbench.core.data.load import load_splits, naming_all
from lnlbench.core.data.marking import digest_of_checks
from lnlbench.core.data.offer import with_offer
from lnlbench.core.data.related import related_splits
from lnlbench.core.data.subset import take_subset
from lnlbench.core.data.unused import validation_from_unused
from lnlbench.core.data.voting import aggregated, digest_of_votes
from lnlbench.core.errors import UsageError
from lnlbench.core.inputs.images.decode import settled
from lnlbench.core.inputs.images.survey import refuse_unreadable
from lnlbench.core.inputs.left_out import skip_word


@dataclass(frozen=True)
class Variant:
    name: str
    recipe: str
    train: Split
    validation: Split | None
    validation_is_clean: bool
    tests: dict[str, Split]
    """'test' first, then any further test sets. Empty if the data has none and none was held out."""
    test_is_noisy: bool = False
    skipped: tuple[str, ...] = ()
    """Each file or row that was given but is not used, as "name: reason"."""
    skipped_by: str | None = None
    """The setting that leaves unreadable files out, if the source has one."""
    estimated_noise_rate: float | None = None
    """The audit's, for a method with `noise_rate=auto`."""

    @property
    def splits(self) -> dict[str, Split]:
        splits = {"train": self.train, "validation": self.validation, **self.tests}
        return {name: split for name, split in splits.items() if split is not None}

    def with_offer_taken(self) -> "Variant":
        """To learn from and to judge by. A run's fingerprint and noise rates are those from before."""
        return replace(self, train=self.train.with_offer_taken())

    def check_readable(self) -> None:
        """Names all files that cannot be decoded. Images in memory have been decoded already."""
        refuse_unreadable([split.images for split in self.splits.values()], self.skipped_by)

    @property
    def class_counts(self) -> np.ndarray:
        """Before noise. An open-set image counts for the class whose place it took."""
        train = self.train
        labels = train.label if train.true_label is None else np.where(train.is_open_set, train.label, train.true_label)
        return np.bincount(labels, minlength=train.num_classes)

    @property
    def wrong_rate(self) -> float | None:
        truth = self.train.true_label
        return None if truth is None else float((truth != self.train.label).mean())

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for split in self.splits.values():
            digest.update(digest_of(split.images))
            digest.update(split.label.astype("<i8").tobytes())
            digest.update(digest_of_votes(split))
            digest.update(digest_of_checks(split))
        return digest.hexdigest()[:16]

    def describe(self) -> dict[str, Any]:
        """The `dataset` block of a result."""
        wrong_rate, ood_rate = self.wrong_rate, float(self.train.is_open_set.mean())
        return {
            "name": self.name,
            "recipe": self.recipe,
            "fingerprint": self.fingerprint,
            "train_size": len(self.train),
            "test_size": len(self.tests.get("test", ())),
            "test_is_noisy": self.test_is_noisy,
            "skipped": len(self.skipped),
            "class_counts": self.class_counts.tolist(),
            "id_noise_rate": None if wrong_rate is None else wrong_rate - ood_rate,
            "ood_rate": None if wrong_rate is None else ood_rate,
            "wrong_rate": wrong_rate,
        }


def with_true_labels(split: Split, asked_by: str) -> Split:
    if split.true_label is None:
        raise UsageError(f"{asked_by} needs true labels, and this data set has none.")
    if not (inside := ~split.is_open_set).any():
        raise UsageError(f"{asked_by} needs true labels, and all held-out samples are open-set: hold out more.")
    return split.relabel(split.true_label).take(inside)


def build_variant(recipe: Recipe, seed: int, hold_out_test: bool = True) -> Variant:
    """Without `hold_out_test`, nothing will be scored: no training row is held out for testing, or left out for it."""
    name, source = recipe.dataset.name, recipe.dataset.kind(recipe.dataset.settings)
    # Users' own test images are needed even by a run without them, whose training must leave out their relatives.
    with_tests = source.is_own or recipe.subset.test != 0
    splits, skipped = load_splits(source, with_tests or bool(recipe.corrections.path))
    if is_raw := source.is_own and not source.is_shuffled:
        splits = related_splits(splits)
    if recipe.corrections.path:
        splits, unlisted = with_corrections(splits, recipe)
        skipped += unlisted
    if is_raw and hold_out_test:
        splits, shared = without_shared_images(splits)
        skipped += shared
        for key in sorted(splits.keys() - without_tests(splits).keys()):
            if (test := splits[key]).votes is not None and test.true_label is not None:
                skipped += named(test.take(test.is_open_set), key, "held out for testing, but of no class")
                splits[key] = with_true_labels(test, "The test split")
    train, noisy = splits.pop("train"), set(source.noisy_splits)
    if "test" not in splits and hold_out_test and with_tests:
        if (share := getattr(source.settings, "test_size", None)) is None:
            raise UsageError(f"dataset={name} has no test split. It can serve as ood={name}.")
        if share:
            train, test = hold_out_for_testing(train, share)
            skipped += named(test.take(test.is_open_set), "train", "held out for testing, but of no class")
            splits["test"] = test if test.true_label is None else with_true_labels(test, "The test split")
            noisy = noisy | {"test"} if test.true_label is None else noisy - {"test"}
    whole, splits = train, take_subset({"train": train, **splits}, recipe.subset)
    train, skipped_by = splits.pop("train"), skip_word("dataset", source.settings)
    with naming_all([train.images, *(split.images for split in splits.values())], skipped_by):
        train, skipped_in_pool = _corrupted(train, source, recipe, seed)
        skipped += skipped_in_pool
        if recipe.votes.changed() and whole.votes is None and train.votes is None:
            raise UsageError(f"votes.aggregator={recipe.votes.aggregator} needs votes, and each sample has one label.")
        validation, is_clean = splits.pop("validation", None), "validation" not in noisy
        if recipe.validation.size:
            (train, validation), is_clean = hold_out(train, recipe.validation.size), False
        if recipe.validation.unused:
            (train, validation), is_clean = validation_from_unused(whole, train, recipe.validation.unused), True
        if validation is not None and not is_clean and recipe.validation.labels == "clean":
            validation, is_clean = with_true_labels(validation, "validation.labels=clean"), True
        # What is in memory decides the fingerprint, so it must follow from the final rows, as in an export of them.
        train, validation = settled(train), None if validation is None else settled(validation)
        tests = {key: settled(splits[key]) for key in sorted(splits, key=lambda key: key != "test")}
    train = with_offer(train, recipe.checked.size, seed)
    is_noisy = "test" in tests and "test" in noisy
    return Variant(name, str(recipe), train, validation, is_clean, tests, is_noisy, tuple(skipped), skipped_by)


def _corrupted(train: Split, source: DatasetSource, recipe: Recipe, seed: int) -> tuple[Split, list[str]]:
    if not (source.is_shuffled or recipe.corrections.path) or recipe.votes.changed():
        train = aggregated(train, recipe.votes.aggregator, seed)
    if source.is_shuffled and not any(recipe.corruptions().values()):
        return train, []
    train, skipped = corrupt(train, recipe, seed)
    return in_holding_order(train, seed) if source.is_own else train, skipped
