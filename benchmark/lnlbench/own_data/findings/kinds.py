"""The kinds of finding, each a view of the gallery. A new kind is a line of `WORDS` and one of `views_of`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lnlbench.core.judging.inspection import NO_COPY, Inspection
from lnlbench.core.judging.scoring import TRAINING
from lnlbench.own_data.findings.spot_check import lots

SPOT = "spot"
WORDS = {
    SPOT: (
        "Spot check",
        "A random sample tells how many labels are wrong, and how accurate a model really is. "
        "Give each {noun} its right label, or leave it out if it belongs to no class. Skip none.",
    ),
    "labels": ("Wrong labels", "Another class suits these better. The most doubtful come first."),
    "conflicts": ("Conflicting copies", "The same {noun} has several labels. Keep the copy whose label is right."),
    "leaks": ("Leaks", "A test {noun} that was also trained on flatters the model. Keep it in one split."),
    "copies": ("Copies", "The same {noun} comes more than once. One is enough."),
    "outliers": ("Of no class", "These resemble none of the classes. Leave out those that do not belong."),
    "blanks": ("Blanks", "These show nothing, or stand in for a missing picture."),
    "milder": ("Slight doubts", "Another class is suggested, but most of these labels are right."),
}
"""Each kind's title and advice."""
Cards = tuple[list[list[int]], list[bool], bool]


@dataclass(frozen=True)
class View:
    id: str
    title: str
    advice: str
    cards: list[list[int]]
    """The rows of each: identical ones that share a split and a label, or else copies, the one to keep first."""
    are_sure: list[bool]
    """Whether accepting a card does what `--apply` does."""
    has_copies: bool


def views_of(found: Inspection, noun: str) -> list[View]:
    """The first two, and all others that have a card. Of the findings but copies, a row is in one view only."""
    is_doubted = (found.suggested_label != found.given_label) & ~found.is_junk
    is_leak = _copies_differ(found, found.split)
    is_conflict = _copies_differ(found, found.given_label) & ~is_leak
    worst_first, strangest_first = found.label_quality, -found.ood_score
    cards = {
        SPOT: _drawn(found),
        "labels": _singles(found, found.is_label_issue & ~found.is_junk, worst_first),
        "conflicts": _copies(found, is_conflict),
        "leaks": _copies(found, is_leak),
        "copies": _copies(found, ~is_leak & ~is_conflict),
        "outliers": _singles(found, found.is_outlier, strangest_first),
        "blanks": _singles(found, found.is_low_information, strangest_first),
        "milder": _singles(found, is_doubted & ~found.is_label_issue, worst_first),
    }
    spot, wrong, *others = (
        View(kind, title, advice.format(noun=noun), *cards[kind]) for kind, (title, advice) in WORDS.items()
    )
    return [spot, wrong, *(view for view in others if view.cards)]


def offered_labels(found: Inspection) -> np.ndarray:
    """What accepting the finding gives each row: a class, or None to leave it out."""
    return np.where(found.is_junk, np.array(None), found.suggested_label)


def _drawn(found: Inspection) -> Cards:
    """Of each set of copies the one that would stay, with any that are identical to it."""
    is_spare = found.is_spare_copy
    rows = np.lexsort((is_spare, lots(found)))
    cards = _grouped(rows[found.split[rows] == TRAINING], found.content, found.given_label)
    cards = [card for card in cards if not is_spare[card[0]]]
    return cards, [False] * len(cards), False


def _singles(found: Inspection, is_found: np.ndarray, rank: np.ndarray) -> Cards:
    rows = np.lexsort((rank, found.split))
    cards = _grouped(rows[(is_found & ~found.is_checked)[rows]], found.content, found.split, found.given_label)
    is_sure = np.where(found.is_junk, ~found.applied.is_kept, found.applied.label != found.given_label)
    return cards, [bool(is_sure[card].all()) for card in cards], False


def _copies(found: Inspection, is_found: np.ndarray) -> Cards:
    """Copies that all go as blanks are asked about as blanks."""
    rows, is_kept = np.lexsort((found.is_spare_copy, found.duplicate_group)), found.applied.is_kept
    groups = _grouped(rows[(is_found & (found.duplicate_group != NO_COPY))[rows]], found.duplicate_group)
    cards = [card for card in groups if is_kept[card].any() or not found.is_low_information[card].all()]
    return cards, [not is_kept[card[1:]].any() for card in cards], True


def _copies_differ(found: Inspection, values: np.ndarray) -> np.ndarray:
    return pd.Series(values).groupby(found.duplicate_group).transform("nunique").to_numpy() > 1


def _grouped(rows: np.ndarray, *keys: np.ndarray) -> list[list[int]]:
    groups: dict[tuple[int, ...], list[int]] = {}
    for row in rows.tolist():
        groups.setdefault(tuple(key[row] for key in keys), []).append(row)
    return list(groups.values())
