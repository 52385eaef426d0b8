"""Sheets as LaTeX tables, to be `\\input` into a paper."""

import re

from lnlbench.reports.sheets import Cell, Sheet
from lnlbench.reports.text import one_line

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # After \\, a bare [ or * would be read as its argument; quotation marks would join into ligatures.
    | {character: f"{{{character}}}" for character in "[]*`'\""}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "±": r"$\pm$", "≈": r"$\approx$", "†": r"$^\dagger$"}
)

_TABLE = r"""\begin{table}[htbp]
\centering
\caption{%(caption)s}
\smallskip
\sbox0{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{\small\setlength{\tabcolsep}{4pt}%%
\begin{tabular}{l%(alignment)s}
\toprule
%(headings)s
\midrule
%(rows)s
\bottomrule
\end{tabular}}}
\sbox2{\parbox[b]{\linewidth}{\centering\usebox0\par\smallskip
\parbox{\ifdim\wd0<.6\linewidth .6\linewidth\else\wd0\fi}{\scriptsize\raggedright
%(notes)s}}}
\resizebox*{!}{\ifdim\totalheight>.88\textheight .88\textheight\else\totalheight\fi}{\usebox2}
\end{table}
"""


def escape(text: str) -> str:
    return re.sub("-(?=-)", "-{}", one_line(text).translate(_ESCAPES))


def latex(sheets: list[Sheet]) -> str:
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx}", *map(_sheet, sheets)])


def _figure(cell: Cell) -> str:
    text = re.sub(r"-(?=\d)", "$-$", escape(cell.text))
    return rf"\textbf{{{text}}}" if cell.is_best else text


def _heading(lines: list[str]) -> str:
    stacked = r"\\".join(map(escape, lines))
    return stacked if len(lines) == 1 else rf"\begin{{tabular}}[b]{{@{{}}r@{{}}}}{stacked}\end{{tabular}}"


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _sheet(sheet: Sheet) -> str:
    return _TABLE % {
        "caption": escape(". ".join(filter(None, [sheet.title, sheet.subtitle]))),
        "alignment": "r" * (len(sheet.columns) - 1),
        "headings": _line([_heading(column.heading) for column in sheet.columns]),
        "rows": "\n".join(_line([f"{{}}{escape(name.text)}", *map(_figure, rest)]) for name, *rest in sheet.rows),
        "notes": "\\par\n".join(map(escape, sheet.notes)),
    }
