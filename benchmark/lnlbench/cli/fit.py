"""`lnlbench fit`."""

from pathlib import Path
from typing import Annotated

import typer

from lnlbench.cli.console import console
from lnlbench.cli.failures import resumable
from lnlbench.cli.options import DataWords
from lnlbench.core.config.words import parse_words
from lnlbench.own_data.fitting.budget import Budget

Output = Annotated[Path, typer.Option("--output", "-o", file_okay=False, help="The folder for the model.")]
Time = Annotated[str | None, typer.Option(metavar="10m", help="The most that it may take. With enough, it fine-tunes.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the folder's model, once the new one is whole.")]


def fit(words: DataWords = None, output: Output = Path("model"), time: Time = None, force: Force = False) -> None:
    """From badly labelled data to a model: set junk and copies aside, compare a few methods, and train the best.

    \b
    lnlbench fit dataset=folder dataset.path=photos --output model
    lnlbench fit dataset=embeddings dataset.path=texts.npz --time 10m
    """
    budget, parsed = Budget(time), parse_words(words or [])
    with resumable():
        from lnlbench.cli.progress import BriefProgress
        from lnlbench.own_data.fitting.procedure import fit_model
        from lnlbench.own_data.fitting.summary import summary

        with BriefProgress() as progress:
            report = fit_model(parsed, output.expanduser(), budget, force, progress)
    console().print(f"{summary(report)}\n{'folder':<11}{output}")
