"""`lnlbench audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lnlbench.cli.console import console
from lnlbench.cli.failures import resumable
from lnlbench.cli.options import with_words
from lnlbench.core.config.words import Words, is_word, parse_words
from lnlbench.core.errors import UsageError

if TYPE_CHECKING:
    from lnlbench.api.audits import Outputs
    from lnlbench.own_data.findings.findings import Findings

PAIRS_PRINTED = 3
ANNOTATORS_PRINTED = 10

Arguments = Annotated[list[str] | None, with_words("The data, or a finished run.", "[RUN_FOLDER] ")]
Output = Annotated[
    Path, typer.Option("--output", "-o", file_okay=False, help="The folder for issues.csv and gallery.html.")
]
Shown = Annotated[int, typer.Option(min=1, help="The most pictures that the gallery holds, findings first.")]
Apply = Annotated[bool, typer.Option("--apply", help="Apply the sure findings unreviewed, and write corrected.csv.")]
Force = Annotated[bool, typer.Option("--force", help="With method=: train afresh.")]


def audit(
    arguments: Arguments = None,
    output: Output = Path("audit"),
    shown: Shown = 1000,
    apply: Apply = False,
    force: Force = False,
) -> None:
    """Find wrong labels, junk, copies and leaks, and write a page on which to review them. The data is only read.

    \b
    lnlbench audit dataset=folder dataset.path=photos --output audit
    lnlbench audit dataset=csv dataset.path=tickets.csv --apply
    lnlbench audit dataset=folder dataset.path=photos corrections.path=corrected.csv
    lnlbench audit dataset=folder dataset.path=photos method=dividemix --output audit
    lnlbench audit runs/folder/erm/1a2b3c4d5e6f --output audit
    """
    run, words = _split(arguments or [])
    with resumable():
        from lnlbench.api.audits import Outputs, carry_out
        from lnlbench.cli.progress import TerminalProgress

        outputs = Outputs(output, shown, apply)
        findings = carry_out(run, words, outputs, force, TerminalProgress)
    _print_summary(findings, outputs)


def _split(arguments: list[str]) -> tuple[Path | None, Words]:
    if arguments and not is_word(arguments[0]):
        run = Path(arguments[0]).expanduser()
        if not (run / "config.yaml").exists() and not any(run.glob("**/model.safetensors")):
            raise UsageError(
                f"{run} is not a run's folder. For images in class folders: dataset=folder dataset.path={run}"
            )
        return run, parse_words(arguments[1:])
    return None, parse_words(arguments)


def _print_summary(findings: "Findings", outputs: "Outputs") -> None:
    from lnlbench.api.audits import ANNOTATORS, CONFUSIONS, CORRECTED, GALLERY, ISSUES
    from lnlbench.cli.data_summary import print_table
    from lnlbench.core.judging.scoring import TRAINING

    found, classes = findings.inspection, findings.variant.train.class_names
    pairs = [
        f"{classes[given]!r} -> {classes[other]!r} ({n})" for given, other, n in findings.confused_pairs(PAIRS_PRINTED)
    ]
    issues, leaks = found.is_label_issue.sum(), (found.is_spare_copy & found.is_leak).sum()
    related = found.is_leak & (found.split == TRAINING) & ~found.is_spare_copy
    sure = (found.is_surely_wrong & ~found.is_junk).sum()
    annotators = findings.voting.worded() if findings.voting else []
    lines = {
        "data": findings.scope,
        "checked": found.is_checked.any() and findings.checked,
        "issues": f"{issues:,}; an estimated {found.noise_rate:.1%} of the training labels are wrong",
        "sure": issues and f"{sure:,} of them",
        "confused": ", ".join(pairs),
        "votes": findings.voting and findings.voting.summary,
        "junk": f"{found.is_outlier.sum():,} of no class, {found.is_low_information.sum():,} blank or placeholder",
        "copies": f"{found.is_spare_copy.sum():,} spare, of which {leaks:,} leak between splits",
        "relatives": related.any() and f"{related.sum():,} in training have a relative in another split",
        "table": outputs.folder / ISSUES,
        "people": annotators and f"{outputs.folder / ANNOTATORS} and {CONFUSIONS}",
        "gallery": outputs.folder / GALLERY,
        "corrected": outputs.apply and outputs.folder / CORRECTED,
        "next": "open the gallery, which leads through a review to the command that trains a model",
    }
    for note in findings.notes(outputs.apply):
        console(errors=True).print(note)
    console().print("\n".join(f"{name:<10}{text}" for name, text in lines.items() if text))
    if findings.voting and annotators:
        title = "Annotators" if len(annotators) <= ANNOTATORS_PRINTED else "The least accurate annotators"
        print_table(title, findings.voting.HEADINGS, annotators[:ANNOTATORS_PRINTED])
