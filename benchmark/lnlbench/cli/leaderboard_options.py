"""The options of `lnlbench leaderboard`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from lnlbench.cli.options import FORMAT, with_words
from lnlbench.core.errors import UsageError


class Format(StrEnum):
    table = "table"
    markdown = "markdown"
    csv = "csv"
    latex = "latex"
    json = "json"
    html = "html"
    bib = "bib"
    pdf = "pdf"
    svg = "svg"
    png = "png"


FORMAT_OF_SUFFIX = {".txt": Format.table, ".md": Format.markdown, ".tex": Format.latex, ".htm": Format.html}
FORMAT_OF_SUFFIX |= {f".{form}": form for form in Format}
FIGURES = (Format.pdf, Format.svg, Format.png)
TABLES = (Format.table, Format.markdown, Format.latex, Format.bib)
"""A bibliography takes the options of the table that cites it."""
FORMATS_OF_OPTION = {
    "--chart": FIGURES,
    "--width": FIGURES,
    "--top": (*TABLES, *FIGURES),
    "--columns": TABLES,
    "--digits": TABLES,
    "--tuning": TABLES,
    "--bare": (Format.markdown, Format.latex, Format.bib),
    "--caption": (Format.latex, Format.bib),
    "--label": (Format.latex, Format.bib),
    "--no-cite": (Format.latex,),
}
COLUMN_INCHES = 3.25

Sources = Annotated[
    list[str] | None, with_words("Folders of runs, 'runs' if none, and words that choose among them.", "FOLDER|")
]
FormatOption = Annotated[Format | None, FORMAT]
MetricName = Annotated[
    str | None,
    typer.Option(
        "--metric",
        metavar="NAME",
        help="What to rank by, such as few or ece. If not given: accuracy, or balanced where test classes are unequal.",
    ),
]
Baseline = Annotated[str | None, typer.Option(metavar="METHOD", help="Show each row's paired difference from this.")]
Brief = Annotated[bool, typer.Option("--brief", help="Table, Markdown and LaTeX: only methods by tasks.")]
CopyTo = Annotated[
    Path | None, typer.Option(file_okay=False, help="Copy what reports need of these runs to a folder, a few kB each.")
]
Rows = Annotated[str | None, typer.Option(metavar="ROW,...", help="Only these rows, in this order: 'erm,gce tuned'.")]
Top = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="The best N rows, with the leaders, the baseline and --rows.")
]
Columns = Annotated[
    str | None,
    typer.Option(
        metavar="NAME,...",
        help="Beside the score: any metric, interval, seeds, difference, decide, published, rank, time or cost.",
    ),
]
Digits = Annotated[int | None, typer.Option(min=0, max=6, metavar="N", help="Decimals of the score.")]
Names = Annotated[
    list[str] | None, typer.Option("--name", metavar="ROW=TEXT", help="What to call a row or a data set. Repeatable.")
]
Tuning = Annotated[bool, typer.Option("--tuning", help="Only the tables of default beside tuned settings.")]
Bare = Annotated[bool, typer.Option("--bare", help="LaTeX and Markdown: one table, without caption or notes.")]
Caption = Annotated[str | None, typer.Option(metavar="TEXT", help="LaTeX: the first table's caption, as plain text.")]
Label = Annotated[str | None, typer.Option(metavar="KEY", help="LaTeX: the first table's label.")]
NoCite = Annotated[bool, typer.Option("--no-cite", help="LaTeX: leave out the citations.")]
ChartName = Annotated[
    str | None,
    typer.Option(
        "--chart",
        metavar="NAME",
        help="Figures: cost (the default), noise, sweep or a swept key, curves, shots, selection or memorization. "
        "Why a method failed: classes, losses, losses:rare, selection:epochs, memorization:epochs, noise:matrix, "
        "calibration or features.",
    ),
]
Width = Annotated[
    float | None,
    typer.Option(min=2, max=20, metavar="INCHES", help=f"Figures: the width. If not given: {COLUMN_INCHES}, a column."),
]


def refuse_idle_options(form: Format, *values: object) -> None:
    """The values are those of FORMATS_OF_OPTION, in its order."""
    for (option, forms), value in zip(FORMATS_OF_OPTION.items(), values, strict=True):
        if value is not None and value is not False and form not in forms:
            raise UsageError(
                f"{option} does not apply to the format {form}. Choose one of {', '.join(forms)}, "
                "with --format or by the suffix of --output."
            )
