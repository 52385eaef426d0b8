"""What an audit has found in a data set, and the table of it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from lnlbench.core.config.experiment import Recipe
from lnlbench.core.config.words import Words
from lnlbench.core.contracts.checks import UNKNOWN
from lnlbench.core.contracts.split import Split
from lnlbench.core.data.marking import listed_checks
from lnlbench.core.data.variant import Variant
from lnlbench.core.inputs.left_out import listed as listed_lines
from lnlbench.core.judging.inspection import NO_COPY, Inspection
from lnlbench.core.judging.outliers import FEWEST_TO_JUDGE
from lnlbench.core.judging.scoring import TRAINING
from lnlbench.core.readers.roles import CHECKED_AS, LABEL_BEFORE, RANDOM
from lnlbench.own_data.findings.annotators import Voting
from lnlbench.own_data.findings.spot_check import estimate
from lnlbench.toolkit.tables import csv_text
from lnlbench.toolkit.wording import listed

SKIPPED_NAMED = 10


def audited_splits(variant: Variant) -> dict[str, Split]:
    """Validation comes last, since an image that it shares with a test set stays in the test set."""
    return dict(sorted(variant.splits.items(), key=lambda item: item[0] == "validation"))


@dataclass(frozen=True)
class Findings:
    recipe: Recipe
    variant: Variant
    inspection: Inspection
    """Of the rows of `splits`."""
    judged_by: str
    encoding: Words
    """The words that chose the features."""
    files: np.ndarray | None = None
    """The absolute path of each row, if it is a file and has been looked for."""
    sizes: np.ndarray | None = None
    """Of the files that have copies, in words."""

    @cached_property
    def splits(self) -> dict[str, Split]:
        return audited_splits(self.variant)

    @cached_property
    def source_index(self) -> np.ndarray:
        return np.concatenate([split.source_index for split in self.splits.values()])

    @cached_property
    def source_order(self) -> np.ndarray:
        return np.lexsort((self.source_index, self.inspection.split))

    @cached_property
    def names(self) -> np.ndarray:
        """What stands under `heading` for each row."""
        if self.heading == "index":
            return self.source_index
        return np.concatenate([split.path for split in self.splits.values()])

    @cached_property
    def cells(self) -> dict[str, np.ndarray]:
        """The samples themselves, if a table can hold them."""
        return _joined([self.recipe.kind.cells(split.images) for split in self.splits.values()])

    @cached_property
    def checks(self) -> dict[str, np.ndarray]:
        """Those that the data came with, under their headings. A label is its class's number."""
        return _joined([listed_checks(split) for split in self.splits.values()])

    @property
    def named_checks(self) -> dict[str, np.ndarray]:
        before, classes = self.checks[LABEL_BEFORE], np.array(self.variant.train.class_names, object)
        return self.checks | {LABEL_BEFORE: np.where(before == UNKNOWN, np.array(None), classes[before])}

    @property
    def checked(self) -> str:
        """How many labels came checked, and what the random ones among the training labels say."""
        found, before = self.inspection, self.checks[LABEL_BEFORE]
        is_random = self.checks[CHECKED_AS] == RANDOM
        words = f"{found.is_checked.sum():,} labels, {is_random.sum():,} of them at random"
        if not len(wrong := (before != found.given_label)[is_random & (before != UNKNOWN) & (found.split == TRAINING)]):
            return words
        return words + ", of which {}% were wrong (95% interval: {} to {}%)".format(*estimate(wrong.sum(), len(wrong)))

    @cached_property
    def voting(self) -> Voting | None:
        names = max((split.voter_names for split in self.splits.values()), key=len)
        consensus = self.inspection.consensus
        return Voting(consensus, names, self.variant.train.class_names) if consensus else None

    @property
    def heading(self) -> str:
        if any(split.path is None for split in self.splits.values()):
            return "index"
        return self.recipe.kind.heading

    @property
    def noun(self) -> str:
        return self.recipe.kind.noun

    @property
    def scope(self) -> str:
        sizes = ", ".join(f"{len(split):,} {name}" for name, split in self.splits.items())
        rows = f"{len(self.source_index):,} {self.noun}s" + f" ({sizes})" * (len(self.splits) > 1)
        return f"{rows} in {self.variant.train.num_classes:,} classes, judged by {self.judged_by}"

    def confused_pairs(self, most: int) -> list[tuple[int, int, int]]:
        """The given class, the suggested class and their number of issues, most first."""
        found, rows = self.inspection, self.inspection.is_label_issue
        pairs = zip(found.given_label[rows].tolist(), found.suggested_label[rows].tolist(), strict=True)
        return [(given, suggested, count) for (given, suggested), count in Counter(pairs).most_common(most)]

    def cautions(self) -> list[str]:
        train, found = self.variant.train, []
        counts = np.bincount(train.label, minlength=train.num_classes)
        if small := [name for name, n in zip(train.class_names, counts, strict=True) if 0 < n < FEWEST_TO_JUDGE]:
            found.append(
                f"With fewer than {FEWEST_TO_JUDGE} {self.noun}s, even right labels look wrong in {listed(small)}."
            )
        if (share := (self.inspection.suggested_label[: len(train)] != train.label).mean()) > 0.4:
            found.append(
                f"The model disagrees with {share:.0%} of the labels. Either that many are wrong, or it cannot tell "
                "these classes apart: look at some suspects before trusting it."
            )
        if np.isnan(self.inspection.remoteness).all():
            found.append(
                "A run on pixels judges only the labels that it was trained on, and flags no image as of no class. "
                "An audit without a run or method= does both."
                + " It also judges annotators."
                * (train.votes is not None)
            )
        return found

    def notes(self, is_applied: bool) -> list[str]:
        """The cautions, with what was skipped and what the corrected table loses."""
        notes = self.cautions()
        if skipped := self.variant.skipped:
            notes.append(f"Skipped {len(skipped):,} of the files and rows:\n{listed_lines(skipped, SKIPPED_NAMED)}")
        if not is_applied:
            return notes
        applied, classes = self.inspection.applied, np.array(self.variant.train.class_names, object)
        if len(spared := classes[applied.spared]):
            notes.append(f"The findings would leave nothing of {listed(spared)}, so its {self.noun}s stay as they are.")
        if len(lost := classes[np.setdiff1d(self.inspection.given_label, applied.label[applied.is_kept])]):
            notes.append(f"Nothing is left to train on in {listed(lost)}, so the corrected table has none of it.")
        return notes

    def table(self) -> pd.DataFrame:
        """Split by split, in the source's order."""
        found, classes = self.inspection, np.array(self.variant.train.class_names, object)
        is_copy = found.duplicate_group != NO_COPY
        columns = {
            self.heading: self.names,
            "given_label": classes[found.given_label],
            "suggested_label": np.where(np.isnan(found.label_quality), None, classes[found.suggested_label]),
            "label_quality": found.label_quality.astype(float).round(6),
            "is_label_issue": found.is_label_issue,
            "ood_score": found.ood_score.astype(float).round(6),
            "split": np.array(list(self.splits), object)[found.split],
            "is_outlier_issue": found.is_outlier,
            "is_near_duplicate_issue": is_copy,
            "duplicate_group": pd.arrays.IntegerArray(found.duplicate_group, ~is_copy),
            "is_leak_issue": found.is_leak,
            "is_low_information_issue": found.is_low_information,
            **(self.voting.columns() if self.voting else {}),
            **(self.named_checks if found.is_checked.any() else {}),
            **self.cells,
        }
        return pd.DataFrame(columns).iloc[self.source_order].reset_index(drop=True)

    def issues_csv(self) -> str:
        """Split by split, worst first."""
        rows, found = self.source_order, self.inspection
        return as_csv(self.table().iloc[np.lexsort((found.label_quality[rows], found.split[rows]))])


def _joined(parts: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    return {heading: np.concatenate([part[heading] for part in parts]) for heading in parts[0]}


def as_csv(table: pd.DataFrame) -> str:
    return csv_text(list(table), table.astype(object).where(table.notna(), None).itertuples(index=False, name=None))
