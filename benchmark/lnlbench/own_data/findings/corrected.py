"""The table of all labels with corrections made: by the gallery after a review, or here without one."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Self

import numpy as np

from lnlbench.core.contracts.checks import UNKNOWN
from lnlbench.core.data.corrections import SAMPLE_KEY, sample_keys
from lnlbench.core.readers.group_names import GROUP, written_groups
from lnlbench.core.readers.roles import CHECK_ROLES, CHECKED_AS, LABEL_BEFORE, RANDOM, SUSPECT
from lnlbench.core.readers.sheets import safe_cell
from lnlbench.own_data.findings.findings import Findings
from lnlbench.toolkit.split_names import SPLITS
from lnlbench.toolkit.tables import csv_text

_line = csv.writer(SimpleNamespace(write=str)).writerow
CHECK_CELLS = {"": ",False,,", RANDOM: f",True,{RANDOM},", SUSPECT: f",True,{SUSPECT},"}
"""By the way in which a row was checked."""


@dataclass(frozen=True)
class LabelTable:
    """The file's text in pieces.

    A row's line is its `before`, one of `label_cells`, its `after`, one of `CHECK_CELLS` and one of `last_cells`.
    """

    header: str
    """What names the row, any text, its label, any split and group, its key and its check."""
    label_cells: np.ndarray
    before: np.ndarray
    """None in a split that a table cannot hold. Paths are absolute, so the table works from wherever it is saved."""
    after: np.ndarray
    unaided: np.ndarray
    """The label before, for a row that ends up with another one and no check. -1 if the audit knew no spot check."""

    @property
    def last_cells(self) -> np.ndarray:
        """By the label before. The last is for a row without one."""
        return np.append(self.label_cells, "") + "\r\n"

    @classmethod
    def of(cls, findings: Findings) -> Self:
        heading, names = findings.heading, findings.names
        if heading == "path":
            heading, names = ("index", findings.source_index) if findings.files is None else (heading, findings.files)
        found, splits, further = findings.inspection, np.array(list(findings.splits), object), {}
        is_listed = np.isin(splits, list(SPLITS))
        if is_listed.sum() > 1:
            further["split"] = splits[found.split]
        if len(np.unique(found.group)) < (~found.is_spare_copy).sum():
            further[GROUP] = np.array(written_groups(found.group), object)
        further[SAMPLE_KEY] = np.array(
            [key for split in findings.splits.values() for key in sample_keys(split)], object
        )
        before = sum(
            (_cells(cells.tolist()) + "," for cells in (names, *findings.cells.values())), np.array("", object)
        )
        unaided = np.concatenate([split.unaided_label for split in findings.splits.values()])
        return cls(
            csv_text([heading, *findings.cells, "label", *further, *CHECK_ROLES], []),
            _cells(findings.variant.train.class_names),
            np.where(is_listed[found.split], before, np.array(None)),
            sum(("," + cells for cells in further.values()), np.full(len(names), "", object)),
            np.where(RANDOM in findings.checks[CHECKED_AS], unaided, UNKNOWN),
        )

    def unreviewed(self, findings: Findings) -> str:
        """With the sure findings applied."""
        applied, rows = findings.inspection.applied, findings.source_order
        rows = rows[(applied.is_kept & self.before.astype(bool))[rows]]
        ways = np.array([CHECK_CELLS[way] for way in findings.checks[CHECKED_AS][rows]], object)
        unaided = np.where(applied.label == self.unaided, UNKNOWN, self.unaided)
        former = np.where(findings.inspection.is_checked, findings.checks[LABEL_BEFORE], unaided)
        checks = ways + self.last_cells[former[rows]]
        lines = self.before[rows] + self.label_cells[applied.label[rows]] + self.after[rows] + checks
        return self.header + "".join(lines)


def _cells(values: Iterable[object]) -> np.ndarray:
    return np.array([_line([safe_cell(value)]).removesuffix("\r\n") for value in values], object)
