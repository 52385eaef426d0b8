"""Everything that is wrong with the rows of a data set: labels, junk, copies and leaks."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from lnlbench.core.contracts.checks import Checks
from lnlbench.core.contracts.randomness import generator
from lnlbench.core.contracts.split import Split, votes_of
from lnlbench.core.data.holding import lineage
from lnlbench.core.data.related import related
from lnlbench.core.inputs.kinds import kind_of
from lnlbench.core.judging.applying import Applied, apply_findings
from lnlbench.core.judging.placeholders import Plainness
from lnlbench.core.judging.scoring import TRAINING, Verdicts, judge

NO_COPY = -1


@dataclass(frozen=True)
class Inspection(Verdicts):
    """Each array has the rows of all splits, one split after another."""

    split: np.ndarray
    """The split's number; that of the training split is 0."""
    content: np.ndarray
    """A digest, which exact copies share."""
    duplicate_group: np.ndarray
    """A number from 0 that exact and near copies share, or `NO_COPY`."""
    group: np.ndarray
    """A number that all relatives share, copies among them."""
    is_low_information: np.ndarray
    is_surely_junk: np.ndarray
    """A sure placeholder, or an outlier whose label is surely wrong. What is merely unusual is listed, and stays."""
    is_checked: np.ndarray
    """Such a row is neither wrong nor junk, and goes only for a copy in a split that is held out more strictly."""
    file_rank: np.ndarray | int = 0
    """Of copies with one label, the lowest is the best file. It is known where the files themselves are at hand."""

    @property
    def is_junk(self) -> np.ndarray:
        return self.is_outlier | self.is_low_information

    @property
    def is_leak(self) -> np.ndarray:
        return pd.Series(self.split).groupby(self.group).transform("nunique").to_numpy() > 1

    @cached_property
    def copy_of(self) -> np.ndarray:
        """The row that stays in this one's place, or `NO_COPY`. A test image, else a checked or the best one."""
        doubt = -np.nan_to_num(self.label_quality)
        of_label = pd.Series(doubt).groupby([self.duplicate_group, self.split, self.given_label]).transform("min")
        keys = doubt, self.file_rank, of_label.to_numpy(), ~self.is_checked, self.split, self.split == TRAINING
        best_first = np.lexsort(np.broadcast_arrays(*keys))
        _, firsts, group = np.unique(self.duplicate_group[best_first], return_index=True, return_inverse=True)
        keeper = np.empty_like(best_first)
        keeper[best_first] = best_first[firsts][group]
        stays = (keeper == np.arange(len(keeper))) | self.is_checked & (self.split[keeper] == self.split)
        return np.where((self.duplicate_group == NO_COPY) | stays, NO_COPY, keeper)

    @property
    def is_spare_copy(self) -> np.ndarray:
        return self.copy_of != NO_COPY

    @property
    def is_set_aside(self) -> np.ndarray:
        """What goes if nobody reviews it. A strange test image stays: without hard images a model looks better."""
        is_blank = self.is_surely_junk & self.is_low_information
        return is_blank | self.is_spare_copy | self._as_in_training(self.is_surely_junk)

    @property
    def corrected_label(self) -> np.ndarray:
        """Test labels stay too: corrected, they would flatter any model that agrees with the audit."""
        return np.where(self._as_in_training(self.is_surely_wrong), self.suggested_label, self.given_label)

    @cached_property
    def applied(self) -> Applied:
        """Junk and spare copies go too. A copy of a test image is never kept for its class's sake."""
        trains = np.where(self.is_spare_copy, self.split[self.copy_of], self.split) == TRAINING
        return apply_findings(self.given_label, self.corrected_label, self.is_set_aside, trains)

    @property
    def drawn_label(self) -> np.ndarray:
        """For each row, the label of one of its copies, drawn by lot. A score on the best label would be flattered."""
        rows = generator("copies").permutation(np.flatnonzero(self.duplicate_group != NO_COPY))
        labels = self.given_label.copy()
        labels[rows] = pd.Series(labels[rows]).groupby(self.duplicate_group[rows]).transform("first")
        return np.where(self.is_checked, self.given_label, labels)

    def with_groups(self, train: Split) -> Split:
        """The training split, with all relatives that were found."""
        group = self.group[: len(train)]
        return replace(train, group=group) if len(np.unique(group)) < len(group) else train

    def _as_in_training(self, mask: np.ndarray) -> np.ndarray:
        """The training rows under the mask, and their unchecked exact copies with the same label in any split."""
        keys = self.content + self.given_label.astype(np.uint64)
        return np.isin(keys, keys[mask & (self.split == TRAINING)]) & ~self.is_checked


def inspect(features: np.ndarray | None, train: Split, *others: Split) -> Inspection:
    """`features` has a row for each row of the splits. Without them, only copies and blanks are found.

    Of `others`, the earlier keeps an image that several have.
    """
    splits = related([_with_content(split) for split in (train, *others)], features)
    labels = np.concatenate([split.label for split in splits])
    numbers = np.arange(len(splits)).repeat([len(split) for split in splits])
    content = np.concatenate([split.content for split in splits])
    picture = np.unique(np.concatenate([split.picture for split in splits]), return_inverse=True)[1]
    group = np.concatenate([lineage(split) for split in splits])
    plainness = Plainness.of(kind_of(train).sketches(splits), labels)
    if features is None:
        verdicts = _unjudged(labels)
    else:
        groups = np.unique(group, return_inverse=True)[1]
        checks = Checks.joined([split.checks() for split in splits])
        verdicts = judge(features, labels, numbers, picture, plainness.is_plain, groups, votes_of(*splits), checks)
    is_checked, case = np.concatenate([split.is_checked for split in splits]), picture * train.num_classes + labels
    is_right = np.isin(case, case[is_checked])  # a check speaks for the copies with the same label too
    is_placeholder, is_sure = (mask & ~is_right for mask in plainness.placeholders(picture, labels, verdicts))
    verdicts = replace(
        verdicts,
        suggested_label=np.where(is_right, labels, verdicts.suggested_label),
        label_quality=np.where(is_right, 1, verdicts.label_quality),
        is_label_issue=verdicts.is_label_issue & ~is_placeholder & ~is_right,
        is_outlier=verdicts.is_outlier & ~is_placeholder & ~is_right,
    )
    return Inspection(
        **vars(verdicts),
        split=numbers,
        content=content.astype(np.uint64),
        duplicate_group=_groups(picture),
        group=group,
        is_low_information=is_placeholder,
        is_surely_junk=is_sure | verdicts.is_outlier & verdicts.is_surely_wrong,
        is_checked=is_checked,
    )


def _with_content(split: Split) -> Split:
    """Published data has none."""
    return replace(split, content=kind_of(split).keys(split.images)) if split.content is None else split


def _groups(picture: np.ndarray) -> np.ndarray:
    has_copies = np.bincount(picture) > 1
    return np.where(has_copies, has_copies.cumsum() - 1, NO_COPY)[picture]


def _unjudged(labels: np.ndarray) -> Verdicts:
    unknown, no = np.full(len(labels), np.nan, np.float32), np.zeros(len(labels), bool)
    return Verdicts(labels, labels, unknown, no, unknown, unknown, no, unknown, 0.0)
