"""The manual's tables of results. `python -m tests.manual_tables` rewrites them from leaderboard/.

A table stands between `<!-- table: ARGUMENTS -->` and `<!-- /table -->`, each on a line of its own. It is what
`lnlbench leaderboard leaderboard ARGUMENTS --format markdown --bare` prints. In place of arguments, `headline` and
`baselines` name the tables of studies/paper_column.py.
"""

import re
import shlex
from functools import cache
from pathlib import Path
from unittest.mock import patch

from typer.testing import CliRunner

from lnlbench.cli.app import app
from lnlbench.core.results.collect import collect
from studies import paper_column

ROOT = Path(__file__).parent.parent
PAGES = sorted(page for pattern in ("*.md", "docs/**/*.md", "studies/*.md", "perf/*.md") for page in ROOT.glob(pattern))
MARKED = re.compile(r"^(<!-- table: ([^\n]*) -->)\n(?:(?!<!-- table:).)*?^<!-- /table -->$", re.MULTILINE | re.DOTALL)


@cache
def read_once(runs):
    return collect([runs])


def table(arguments, runs):
    if arguments in ("headline", "baselines"):
        return getattr(paper_column, arguments)(list(read_once(runs).reports.values()))
    words = ["leaderboard", str(runs), *shlex.split(arguments), "--format", "markdown", "--bare"]
    with patch("lnlbench.core.results.collect.collect", return_value=read_once(runs)):
        result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def rewritten(text, runs=ROOT / "leaderboard"):
    text, count = MARKED.subn(lambda found: f"{found[1]}\n\n{table(found[2], runs)}\n<!-- /table -->", text)
    assert count == len(re.findall("(?m)^<!-- table:", text)), "A table lacks its <!-- /table -->."
    return text


if __name__ == "__main__":
    for page in PAGES:
        if (new := rewritten(old := page.read_text("utf-8"))) != old:
            page.write_text(new, "utf-8")
            print(f"Rewrote {page.relative_to(ROOT)}.")
