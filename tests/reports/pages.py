"""One browser for all the tests of a file, and what they ask of the page."""

import csv
import io
import re
from contextlib import contextmanager

from lnlbench.cli.app import app
from tests.browser import opened
from tests.reports.test_formats import cells

DESKTOP = {"width": 1360, "height": 800}
RANKING = "#table-setting .table:visible"
ADVICE = "#advice .card:visible"


def built(folder, *arguments):
    app(["leaderboard", *map(str, arguments), "--output", str(folder / "board.html")], standalone_mode=False)
    return folder / "board.html"


@contextmanager
def tab(path, **options):
    """A function that loads the page afresh, with words after its '#'."""
    with opened(path, viewport=DESKTOP, permissions=["clipboard-read", "clipboard-write"], **options) as page:

        def load(words="", **size):
            page.goto("about:blank")
            page.emulate_media(color_scheme="light")
            page.set_viewport_size(DESKTOP | size)
            page.goto(f"{path.as_uri()}#{words}")
            return page

        yield load


def screen(page, table):
    """The headings and then each visible row, as texts, with the columns of all pages."""
    return page.locator(f"#table-{table} .table:visible").evaluate(
        """(card) => [...card.querySelectorAll("thead tr, tbody:not([hidden]) tr:first-child")].map((row) =>
            [...row.querySelectorAll(":scope > :not(.strip)")].map((cell) => cell.textContent.trim()))"""
    )


def column(page, table, heading):
    """The texts under the heading that begins so."""
    headings, *rows = screen(page, table)
    place = next(place for place, text in enumerate(headings) if text.startswith(heading))
    return [row[place] for row in rows]


def downloaded(page, table, form):
    """The file's name and text."""
    card = page.locator(f"#table-{table} .table:visible")
    card.get_by_label("Format").select_option(label=form)
    with page.expect_download() as download:
        card.get_by_role("button", name="Download").click()
    return download.value.suggested_filename, download.value.path().read_text("utf-8-sig")


def _figures(texts):
    return re.findall(r"[-+]?\d+(?:\.\d+)?", " ".join(texts))


def assert_downloads_match_the_screen(page, table):
    """In each format: the same rows in the same order, with the same figures and marks."""
    card = page.locator(f"#table-{table} .table:visible")
    headings = screen(page, table)[0]
    place = headings.index("method")
    rows = card.locator("tbody:not([hidden]) tr:first-child").evaluate_all(
        """(rows) => rows.map((row) => [...row.querySelectorAll(":scope > :not(.strip)")].flatMap((cell) => {
            const below = cell.querySelector(".below");
            const text = [...cell.childNodes].filter((node) => node !== below).map((node) => node.textContent).join("");
            return [text.trim(), ...(below && !below.hidden ? [below.textContent.trim()] : [])];
        }))"""
    )
    names, others = [row[place] for row in rows], [row[:place] + row[place + 1 :] for row in rows]
    assert rows

    written = cells(downloaded(page, table, "Markdown")[1], tags=False)[1:]
    assert written == rows, (written, rows)

    lines = downloaded(page, table, "LaTeX")[1].partition("\\midrule\n")[2].splitlines()[:-2]
    latex = [re.sub(r"[${}]", "", line).split(" & ") for line in lines]
    assert [_figures(line[:place] + line[place + 1 :]) for line in latex] == [*map(_figures, others)]
    assert [line.count(r"\approx") for line in lines] == [" ".join(row).count("≈") for row in rows]

    records = list(csv.DictReader(io.StringIO(downloaded(page, table, "CSV")[1])))
    assert [record.pop("method").removeprefix("'") for record in records] == names
    for record, row in zip(records, others, strict=True):
        exact = (float(figure) for figure in _figures(record.values()))
        for shown in _figures(text for text in row if not text.endswith("min")):  # CSV gives seconds
            rounding = 0.51 * 10 ** -len(shown.partition(".")[2])
            assert any(abs(value - float(shown)) <= rounding for value in exact), (shown, record)
        assert [*record.values()].count("≈") == " ".join(row).count("≈")


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")
