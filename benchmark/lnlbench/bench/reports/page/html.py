"""The page: what its template writes, and the data for its scripts."""

from lnlbench.bench.reports.board.model import Leaderboard, ranked_by
from lnlbench.bench.reports.charts.model import Chart, Source
from lnlbench.bench.reports.page.advice import advice
from lnlbench.bench.reports.page.diagnoses import diagnoses_of
from lnlbench.bench.reports.page.tables import FORMATS, facts, overview_tables, task_table
from lnlbench.bench.reports.tables.gaps import REFERENCE_BLANK, every_gap
from lnlbench.core.contracts.tracks import PIXELS, PROBE
from lnlbench.core.display.numbers import counted
from lnlbench.core.display.page import render_page
from lnlbench.core.display.text import distinct

TRACKS = {PIXELS: "Training a whole network", PROBE: "On a pretrained encoder's features"}


def html(board: Leaderboard, charts: list[Chart], sources: list[Source]) -> str:
    rows = [row for task in board.tasks for row in task.rows]
    # Unlike a number in the address, a key still finds its task after the report has gained others.
    words = (" ".join([*[s.track] * (s.track != PIXELS), *s.title]) for s in board.tasks)
    keys = dict(zip(board.tasks, distinct(words), strict=True))
    overviews, tables = list(overview_tables(board)), [task_table(board, *item) for item in keys.items()]
    references = {row.label: row.name for row in sorted(rows, key=lambda row: row.name.lower()) if not row.superseded}
    titles = TRACKS if len(board.tracks) > 1 else dict.fromkeys(TRACKS, "What to use")
    data = {
        "baseline": board.baseline or "",
        "fullest": keys[max(keys, key=lambda task: sum(row.mean is not None for row in task.rows))],
        "names": {row.label: [row.label, row.name, row.name.removesuffix(" (tuned)"), row.method] for row in rows},
        "references": {
            label: {"screen": name} | {suffix: form.escape(name) for suffix, form in FORMATS.items()}
            for label, name in ({"": "leader"} | references).items()
        },
        "gaps": [*map(every_gap, board.tasks)],
        "advice": [advice(board, name, titles[name]) for name in board.tracks],
        "tables": [table.data() for table in (*overviews, *tables)],
        "charts": [vars(c) | {"tasks": [keys[s] for s in c.tasks], "undrawn": c.undrawn} for c in charts],
        "diagnoses": diagnoses_of(board, sources, keys),
    }
    is_common = all(task.metric == board.metric for task in board.tasks)
    extent = [
        counted(len({row.method for row in rows}), "method"),
        counted(len(board.tasks), "task"),
        counted(sum(len(row.runs.reports) for row in rows), "run"),
        f"ranked by {board.metric.title or board.metric.label if is_common else ranked_by(board.tasks)}",
    ]
    context = {"board": board, "keys": keys, "overviews": overviews, "tables": tables, "extent": extent}
    context |= {"facts": facts, "FORMATS": FORMATS, "TRACKS": TRACKS, "REFERENCE_BLANK": REFERENCE_BLANK}
    return render_page("bench/reports/page/templates/leaderboard.html", "lnlbench leaderboard", data, **context)
