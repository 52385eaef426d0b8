"""The leaderboard of some runs, narrowed and named as the user asked."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from lnlbench.bench.reports.board.build import build
from lnlbench.bench.reports.board.citations import Citations
from lnlbench.bench.reports.board.costs import Costs
from lnlbench.bench.reports.board.naming import Naming, find_label
from lnlbench.bench.reports.board.records import as_csv, as_json
from lnlbench.bench.reports.charts.diagnoses import DIAGNOSES
from lnlbench.bench.reports.charts.kinds import charts_named, charts_of
from lnlbench.bench.reports.charts.model import Source
from lnlbench.bench.reports.page.html import html
from lnlbench.bench.reports.tables.columns import column_name
from lnlbench.bench.reports.tables.latex import Dress, latex
from lnlbench.bench.reports.tables.layout import Layout
from lnlbench.bench.reports.tables.markdown import markdown
from lnlbench.bench.reports.tables.sheets import Sheet, sheets
from lnlbench.bench.reports.tables.terminal import terminal
from lnlbench.core.results.leaderboard import Row

MOST_COLUMNS_IN_TERMINAL = 4


class Publication:
    """The `layout`'s rows and columns, the `baseline` and the keys of `names` are as the user spelt them."""

    def __init__(
        self,
        runs: list[list[Row]],
        layout: Layout,
        metric: str | None,
        baseline: str | None,
        names: Mapping[str, str],
        note: Callable[[str], None],
    ) -> None:
        every = [row for rows in runs for row in rows]
        baseline = find_label(baseline, every, "--baseline") if baseline else None
        labels = [find_label(wanted, every, "--rows") for wanted in layout.rows]
        if labels and layout.top is None:
            labels = [baseline, *labels] if baseline and baseline not in labels else labels
            runs = [kept for rows in runs if (kept := [row for row in rows if row.label in labels])]
        self.runs, self._note, self._citations = runs, note, Citations(self._warn)
        costs = Costs(report for row in every for report in row.reports.values())
        self.board = build(runs, metric, baseline, Naming(every, self._citations, names), costs, self._warn)
        self.sources = [Source(task, self._warn) for task in self.board.tasks]
        columns = layout.columns and [column_name(word, self.board.metrics) for word in layout.columns]
        self._layout = replace(layout, rows=labels, columns=columns)

    def render(self, form: str, dress: Dress, chart: str, inches: float, styled: bool) -> str | bytes:
        match form:
            case "table":
                layout = replace(self._layout, most_columns=MOST_COLUMNS_IN_TERMINAL)
                return terminal(sheets(self.board, layout), styled)
            case "markdown":
                return markdown(self._paper_sheets(dress.bare), dress.bare)
            case "latex":
                return latex(self._paper_sheets(dress.bare, has_caption=not dress.caption), dress)
            case "bib":
                return self._bibliography()
            case "csv":
                return as_csv(self.board)
            case "json":
                return as_json(self.board)
            case "html":
                return html(self.board, charts_of(self.sources), self.sources)
        # matplotlib takes long to import.
        from lnlbench.bench.reports.charts.figures import figure
        from lnlbench.bench.reports.charts.panel_figures import diagnosis_figure

        if (name := chart.strip().lower()) in DIAGNOSES:
            return diagnosis_figure(self.board, self.sources, name, self._layout, form, inches, self._note)
        return figure(self.board, charts_named(chart, charts_of(self.sources)), self._layout, form, inches, self._note)

    def _warn(self, problem: str) -> None:
        self._note(f"Skipped: {problem}")

    def _paper_sheets(self, bare: bool, has_caption: bool = False) -> list[Sheet]:
        """A bare table is one table: it is never split, and each task's details are left out."""
        layout = replace(self._layout, for_paper=True, has_caption=has_caption)
        if not bare or layout.tuning:
            return sheets(self.board, layout)
        whole = sheets(self.board, replace(layout, brief=layout.brief or len(self.runs) > 1, most_columns=10**6))
        return whole[: len(self.board.tracks)]

    def _bibliography(self) -> str:
        """Of all that the LaTeX of the same choice cites."""
        found = self._paper_sheets(bare=False)
        names = [cell for sheet in found for cell in sheet.columns[0].cells]
        if lacking := sorted({cell.text for cell in names if not cell.citations}):
            self._note(f"No BibTeX entry is declared for {', '.join(lacking)}.")
        cited = [*names, *(piece for sheet in found for piece in sheet.caption)]
        return self._citations.bibliography(key for cell in cited for key in cell.citations)
