"""`lnlbench.fit`."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lnlbench.api.arguments import as_words
from lnlbench.core.runs.observer import Log, Observer
from lnlbench.own_data.fitting.budget import Budget
from lnlbench.own_data.fitting.procedure import fit_model
from lnlbench.own_data.fitting.summary import summary


@dataclass(frozen=True)
class Fit:
    """A fitted model. Printed, it gives the lines that `lnlbench fit` ends with."""

    folder: Path
    report: dict[str, Any] = field(repr=False)
    """All of `fit.json`."""

    def __str__(self) -> str:
        return summary(self.report)


def fit(
    *words: str | Mapping[str, Any],
    output: str | os.PathLike[str] = "model",
    time: str | float | None = None,
    force: bool = False,
    progress: bool = True,
    **settings: Any,
) -> Fit:
    """From badly labelled data to a model, as `lnlbench fit` does. The data is named as for `run`.

    `time` is a budget, as "10m" or in seconds. Beside `dataset=(samples, labels)`, `is_checked=` marks checked labels.
    """
    budget, folder = Budget(time), Path(output).expanduser().absolute()
    observer = Log(sys.stderr) if progress else Observer()
    return Fit(folder, fit_model(as_words(words, settings), folder, budget, force, observer))
