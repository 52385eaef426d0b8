"""Sheets as LaTeX tables, to be `\\input` into a paper."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from lnlbench.bench.reports.tables.columns import METHOD, Cell
from lnlbench.bench.reports.tables.gaps import SIGNED_BLANK
from lnlbench.bench.reports.tables.notes import SPREAD
from lnlbench.bench.reports.tables.sheets import Sheet, Written
from lnlbench.core.display.text import distinct, one_line
from lnlbench.core.errors import UsageError

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # After \\, a bare [ or * would be read as its argument; quotation marks would join into ligatures.
    | {character: f"{{{character}}}" for character in "[]*`'\""}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "±": r"$\pm$", "≈": r"$\approx$", "†": r"$^\dagger$"}
    | {"‡": r"$^\ddagger$", "²": "$^2$", "→": r"$\to$", "\N{MULTIPLICATION SIGN}": r"$\times$"}
    | {"\N{MINUS SIGN}": "$-$"}
)
_NEEDS = "% Needs \\usepackage{booktabs}\n"
_TABLE = r"""%(comments)s
\begin{table}[htbp]
\centering
\caption{%(caption)s}
\label{%(label)s}
\medskip
\sbox0{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{\small\setlength{\tabcolsep}{4pt}%%
%(tabular)s}}
\sbox2{\parbox[b]{\linewidth}{\centering\usebox0\par\smallskip
\parbox{\ifdim\wd0<.6\linewidth .6\linewidth\else\wd0\fi}{\scriptsize\raggedright
%(notes)s}}}
\resizebox*{!}{\ifdim\totalheight>.8\textheight .8\textheight\else\totalheight\fi}{\usebox2}
\end{table}
"""


@dataclass(frozen=True)
class Dress:
    """A `caption` or `label` is that of the first table."""

    caption: str | None = None
    label: str | None = None
    bare: bool = False
    cite: bool = True

    def __post_init__(self) -> None:
        if self.label is not None and not re.fullmatch(r"[\w:.+/-]+", self.label, re.ASCII):
            raise UsageError(f"--label {self.label}: use letters, digits and : . + / - _, as in tab:results.")
        if self.bare and (self.caption or self.label):
            raise UsageError("A --bare table has no caption and no label. Leave out either.")


def escape(text: str) -> str:
    return re.sub("-(?=-)", "-{}", one_line(text).translate(_ESCAPES))


def latex(sheets: list[Sheet], dress: Dress) -> str:
    if dress.bare:
        return _NEEDS + "\n".join(str(written(sheet, dress)).removeprefix(_NEEDS) for sheet in sheets)
    tables = [
        _TABLE
        % {
            "comments": _comments(sheet, []),
            "caption": escape(dress.caption) if dress.caption and not place else _caption(sheet, dress),
            "label": label,
            "tabular": str(_tabular(sheet, dress)).rstrip(),
            "notes": "\\par\n".join(escape(n) for n in sheet.notes if dress.caption or n != SPREAD),
        }
        for place, (sheet, label) in enumerate(zip(sheets, _labels(sheets, dress.label), strict=False))
    ]
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx}", *tables])


def written(sheet: Sheet, dress: Dress) -> Written:
    """A bare tabular, with its title and notes as comments."""
    tabular = _tabular(sheet, dress)
    return tabular._replace(head=f"{_NEEDS}{_comments(sheet, sheet.notes)}\n{tabular.head}")


def _labels(sheets: list[Sheet], first: str | None) -> Iterator[str]:
    keys = ["-".join(re.findall(r"[a-z\d.]+", sheet.key.lower())) for sheet in sheets]
    return distinct([first, *(f"{first}-{key}" for key in keys[1:])] if first else [f"tab:{key}" for key in keys])


def _comments(sheet: Sheet, notes: list[str]) -> str:
    """TeX would read ^^M as the end of a line."""
    lines = filter(None, (sheet.title, sheet.subtitle, *notes, *sheet.provenance))
    return "\n".join(f"% {one_line(line).replace('^^', '^ ^')}" for line in lines)


def _cited(cell: Cell, dress: Dress) -> str:
    return escape(cell.text) + (rf"~\cite{{{','.join(cell.citations)}}}" if dress.cite and cell.citations else "")


def _caption(sheet: Sheet, dress: Dress) -> str:
    return "".join(_cited(piece, dress) for piece in sheet.caption).strip()


def _figure(cell: Cell) -> str:
    text = re.sub(r"(?<!\w)-(?=\d)", "$-$", escape(str(cell)))
    text = SIGNED_BLANK.sub(r"${\g<0>}$", text)  # a minus that the page fills in is no hyphen either
    return rf"\textbf{{{text}}}" if cell.is_best else text


def _heading(lines: list[str]) -> str:
    first, *rest = lines
    first = first if first.startswith("vs ") or first != first.lower() else first.capitalize()
    stacked = r"\\".join(map(escape, [first, *rest]))
    return rf"\begin{{tabular}}[b]{{@{{}}r@{{}}}}{stacked}\end{{tabular}}" if rest else stacked


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + " \\\\\n"


def _tabular(sheet: Sheet, dress: Dress) -> Written:
    alignment = "".join("l" if column.name == METHOD else "r" for column in sheet.columns)
    headings = _line(_heading(column.heading) for column in sheet.columns)
    columns = [[_cited(cell, dress) if c.name == METHOD else _figure(cell) for cell in c.cells] for c in sheet.columns]
    return Written(
        f"\\begin{{tabular}}{{{alignment}}}\n\\toprule\n{headings}\\midrule\n",
        [_line(row) for row in zip(*columns, strict=True)],
        "\\bottomrule\n\\end{tabular}\n",
    )
