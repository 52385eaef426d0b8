"""The page: what its template writes, and the data for its scripts."""

from lnlbench.bench.reports.board.model import TRACK_NAMES, Leaderboard, ranked_by
from lnlbench.bench.reports.charts.model import Chart, Source
from lnlbench.bench.reports.page.advice import Advice, fullest
from lnlbench.bench.reports.page.answers import answers, question
from lnlbench.bench.reports.page.diagnoses import diagnoses_of
from lnlbench.bench.reports.page.tables import FORMATS, facts, overview_table, task_table, tuning_tables
from lnlbench.bench.reports.tables.gaps import REFERENCE_BLANK, every_gap
from lnlbench.bench.reports.tables.notes import own_methods
from lnlbench.core.contracts.tracks import PIXELS
from lnlbench.core.display.numbers import counted
from lnlbench.core.display.page import render_page
from lnlbench.core.display.text import distinct


def html(board: Leaderboard, charts: list[Chart], sources: list[Source]) -> str:
    rows = [row for task in board.tasks for row in task.rows]
    entries = [row for task in board.tasks for row in task.by_label.values()]
    # Unlike a number in the address, a key still finds its task after the report has gained others.
    words = (" ".join([*[s.track] * (s.track != PIXELS), *s.title]) for s in board.tasks)
    keys = dict(zip(board.tasks, distinct(words), strict=True))
    tracks = sorted(board.tracks, key=lambda track: -sum(len(task.rows) for task in board.tracks[track]))
    found = [answer for track in tracks for answer in answers(board, track)]
    advice = [Advice(answer.board) for answer in found]
    overviews = [table for place, answer in enumerate(found) for table in overview_table(answer, place)]
    tables = [task_table(board, *item) for item in keys.items()]
    tunings = [table for item in keys.items() for table in tuning_tables(board, *item)]
    offered = [
        row for row in entries if not row.superseded and (row.label == board.baseline or not row.repeats_defaults)
    ]
    references = {row.label: row.name for row in sorted(offered, key=lambda row: row.name.lower())}
    data = {
        "baseline": board.baseline or "",
        "names": {row.label: [row.label, row.name, row.name.removesuffix(" (tuned)"), row.method] for row in entries},
        "references": {
            label: {"screen": name} | {suffix: form.escape(name) for suffix, form in FORMATS.items()}
            for label, name in ({"": "leader"} | references).items()
        },
        "gaps": [*map(every_gap, board.tasks)],
        "answers": [
            {"track": each.track, "traits": each.traits, "settings": [keys[task] for task in each.board.tasks]}
            | {"fullest": keys[fullest(own.tasks)], **own.data()}
            for each, own in zip(found, advice, strict=True)
        ],
        "tables": [table.data() for table in (*overviews, *tables, *tunings)],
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
    context = {"board": board, "keys": keys, "tracks": tracks, "extent": extent, "own_methods": own_methods(rows)}
    context |= {"question": question(board), "answers": list(zip(found, advice, strict=True))}
    context |= {"overviews": overviews, "tables": tables, "tunings": tunings, "facts": facts, "FORMATS": FORMATS}
    context |= {"TRACK_NAMES": TRACK_NAMES, "REFERENCE_BLANK": REFERENCE_BLANK}
    return render_page("bench/reports/page/templates/leaderboard.html", "lnlbench leaderboard", data, **context)
