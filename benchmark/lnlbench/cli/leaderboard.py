"""`lnlbench leaderboard`."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from lnlbench.cli import leaderboard_options as options
from lnlbench.cli.console import console
from lnlbench.cli.leaderboard_options import Format
from lnlbench.cli.options import File, folders_and_words, format_of
from lnlbench.core.config.words import parse_words
from lnlbench.core.display.numbers import counted
from lnlbench.core.errors import LnlbenchError, UsageError

if TYPE_CHECKING:
    from lnlbench.core.results.leaderboard import Row


def leaderboard(
    sources: options.Sources = None,
    form: options.FormatOption = None,
    output: File = None,
    metric: options.MetricName = None,
    baseline: options.Baseline = None,
    brief: options.Brief = False,
    rows: options.Rows = None,
    top: options.Top = None,
    columns: options.Columns = None,
    digits: options.Digits = None,
    names: options.Names = None,
    tuning: options.Tuning = False,
    bare: options.Bare = False,
    caption: options.Caption = None,
    label: options.Label = None,
    no_cite: options.NoCite = False,
    chart: options.ChartName = None,
    width: options.Width = None,
    copy_to: options.CopyTo = None,
) -> None:
    """Rank the runs under some folders. Runs of different recipes or protocols are never ranked together.

    \b
    lnlbench leaderboard runs --baseline erm
    lnlbench leaderboard runs cluster-runs --output board.html
    lnlbench leaderboard runs dataset=cifar10 --rows erm,inlc --brief --output table.tex
    lnlbench leaderboard runs dataset=cifar10 --rows erm,inlc --output refs.bib
    lnlbench leaderboard runs dataset=cifar10 --chart noise --output noise.pdf
    """
    from lnlbench.bench.reports.board.naming import split_rows
    from lnlbench.bench.reports.publication import Publication
    from lnlbench.bench.reports.tables.latex import Dress
    from lnlbench.bench.reports.tables.layout import Layout
    from lnlbench.core.outputs import OutputFile, data_places, refuse_inside_data
    from lnlbench.core.results.copies import copy_runs

    is_report_wanted, form = bool(form or output or not copy_to), form or format_of(output, options.FORMAT_OF_SUFFIX)
    options.refuse_idle_options(form, chart, width, top, columns, digits, tuning, bare, caption, label, no_cite)
    if form in (Format.pdf, Format.png) and not output:
        raise UsageError(f"--format {form} needs a file. Add --output figure.{form}.")
    dress = Dress(caption, label, bare, cite=not no_cite)
    layout = Layout(
        split_rows(rows or ""), top, None if columns is None else split_rows(columns), digits, brief, tuning
    )
    report = Publication(_find_runs(sources or []), layout, metric, baseline, _own_names(names or []), _note)
    results = {folder: result for board in report.runs for row in board for folder, result in row.reports.items()}
    data = [place for result in results.values() for place in data_places(result["config"])]
    if copy_to:
        refuse_inside_data(copy_to, data)
        _note(f"Copied {counted(copy_runs(results, copy_to, _warn), 'run')} to {copy_to}.")
    if not is_report_wanted:
        return
    is_styled = output is None and console().color_system is not None
    content = report.render(form, dress, chart or "cost", width or options.COLUMN_INCHES, is_styled)
    if output:
        OutputFile(output, "leaderboard", data).write(content)
        _note(f"Wrote {output}.")
    else:
        typer.echo(content.encode() if isinstance(content, str) and form is not Format.table else content, nl=False)


def _note(message: str) -> None:
    console(errors=True).print(message)


def _warn(problem: str) -> None:
    _note(f"Skipped: {problem}")


def _own_names(pairs: list[str]) -> dict[str, str]:
    """A row's label may hold '=' too, so the last one divides."""
    names = {}
    for pair in pairs:
        row, _, name = map(str.strip, pair.rpartition("="))
        if not (row and name):
            raise UsageError(f"--name {pair}: give a row and its name, as in --name 'my-loss=Ours'.")
        names[row] = name
    return names


def _find_runs(sources: list[str]) -> list[list["Row"]]:
    from lnlbench.bench.sweep.axes import split_axis
    from lnlbench.core.results.collect import collect
    from lnlbench.core.results.leaderboard import boards
    from lnlbench.core.results.matching import select

    folders, words = folders_and_words(sources)
    folders = folders or [Path("runs")]
    asked = parse_words(words)
    wanted = {key: split_axis(key, value) for key, value in asked.items() if key != "suite"}
    found = collect(folders)
    for problem in found.problems:
        _warn(problem)
    if not found.reports:
        raise LnlbenchError(f"There is no finished run under {', '.join(map(str, folders))}.")
    chosen = select(found.reports, wanted)
    if "suite" in asked:
        from lnlbench.bench.sweep.suite_tasks import of_suites  # resolving a suite imports torch

        chosen = of_suites(chosen, asked["suite"])
    if not chosen:
        raise UsageError(f"No run has all of {' '.join(words)}.")
    return boards(chosen)
