"""The page on which findings are reviewed."""

from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from lnlbench.core.display.page import render_page
from lnlbench.core.readers.roles import CHECKED_AS, LABEL_BEFORE
from lnlbench.own_data.findings.corrected import CHECK_CELLS, LabelTable
from lnlbench.own_data.findings.findings import Findings
from lnlbench.own_data.findings.kinds import SPOT, View, offered_labels, views_of
from lnlbench.own_data.findings.next_steps import next_steps
from lnlbench.own_data.findings.spot_check import WORTH_CHECKING, estimates

DRAWN_SHOWN = 3 * WORTH_CHECKING
"""So many of the spot check's pictures go into the page with those of the findings."""


def gallery(findings: Findings, table: LabelTable, most_pictures: int, folder: Path) -> str:
    """`folder` is where the page will lie. From there it looks for the pictures that it does not hold."""
    views, page_row = views_of(findings.inspection, findings.noun), findings.source_order.argsort()
    data = {
        "noun": findings.noun,
        "classes": findings.variant.train.class_names,
        "splits": list(findings.splits),
        "header": table.header,
        "labelCells": table.label_cells.tolist(),
        "checkCells": CHECK_CELLS,
        "lastCells": table.last_cells.tolist(),
        "worthChecking": WORTH_CHECKING,
        "estimates": estimates(len(views[0].cards)),
        "nextSteps": next_steps(findings, folder),
        "folder": None if findings.files is None else str(folder.absolute()),
        "files": _columns(findings, table),
        "views": [replace(view, cards=[page_row[card].tolist() for card in view.cards]) for view in views],
        "pictures": _pictures(findings, views, most_pictures),
    }
    title = f"Audit of {getattr(findings.recipe.dataset.settings, 'title', None) or findings.variant.name}"
    return render_page("own_data/findings/templates/gallery.html", title, data, findings=findings)


def _columns(findings: Findings, table: LabelTable) -> dict[str, list[Any]]:
    """In the source's order."""
    found = findings.inspection
    paths = [None] * len(found.split) if findings.heading == "index" else findings.names
    names = [path or f"row {index}" for path, index in zip(paths, findings.source_index, strict=True)]
    columns = {
        "content": np.array([_digest(content) for content in found.content.tolist()]),
        "name": np.array(names, object),
        "path": findings.files,
        **findings.cells,
        "size": findings.sizes,
        "split": found.split,
        "given": found.given_label,
        "offered": offered_labels(found),
        "quality": np.where(np.isnan(found.label_quality), np.array(None), found.label_quality.astype(float).round(2)),
        **(findings.voting.captions() if findings.voting else {}),
        "checkedAs": findings.checks[CHECKED_AS],
        "labelBefore": findings.checks[LABEL_BEFORE],
        "unaided": table.unaided,
        "before": table.before,
        "after": table.after,
    }
    return {field: values[findings.source_order].tolist() for field, values in columns.items() if values is not None}


def _digest(content: int) -> str:
    return f"{content:016x}"


def _pictures(findings: Findings, views: list[View], most: int) -> dict[str, str]:
    """By content. The kinds of finding take turns, worst first, and then come the other images."""
    found = findings.inspection
    turn = len(found.content) + np.nan_to_num(found.label_quality.astype(float), nan=1)
    for view in (view for view in views if view.id != "milder"):
        unchecked = (card for card in view.cards if not found.is_checked[card[0]])
        for place, card in enumerate(islice(unchecked, DRAWN_SHOWN) if view.id == SPOT else view.cards):
            turn[card] = np.minimum(turn[card], place)
    by_turn = turn.argsort(kind="stable")
    chosen = by_turn[np.sort(np.unique(found.content[by_turn], return_index=True)[1])[:most]]
    is_chosen = np.isin(np.arange(len(turn)), chosen)
    pictures: dict[str, str] = {}
    for number, split in enumerate(findings.splits.values()):
        is_here = found.split == number
        digests = map(_digest, found.content[is_here & is_chosen].tolist())
        if previews := findings.recipe.kind.previews(split.images[is_chosen[is_here]]):
            pictures |= dict(zip(digests, previews, strict=True))
    return pictures
