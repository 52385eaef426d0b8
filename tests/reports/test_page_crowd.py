"""A report of fifty methods, default and tuned, on two tracks."""

import re
import shutil
import subprocess
from itertools import combinations, product

import pytest
from playwright.sync_api import expect

from tests.browser import scrolls_sideways
from tests.reports.pages import ADVICE, RANKING, built, column, downloaded, screen, tab
from tests.reports.test_formats import cells
from tests.results.records import leaderboard

PIXELS = "setting=digits+symmetric+0.2"


@pytest.fixture(scope="module")
def load(crowd, tmp_path_factory):
    with tab(built(tmp_path_factory.mktemp("page"), crowd)) as load:
        yield load


@pytest.mark.parametrize(("words", "options"), [("vs=ldam", ["--baseline", "ldam"]), ("", [])])
def test_ranks_and_comparisons_are_those_of_the_command_line(words, options, load, crowd, capsys):
    choice = crowd, "track=probe", *options, "--format", "markdown", "--bare", "--columns"
    page = load(f"setting=probe+digits+symmetric+0.2&all=setting&all=probe&{words}")
    _, *rows = cells(leaderboard(capsys, *choice, "difference,decide,rank", "noise.rate=0.2").out, tags=False)
    shown = [column(page, "setting", heading) for heading in ("method", "accuracy", "vs ", "seeds to", "rank")]
    assert [[text or "-" for text in row] for row in zip(*shown, strict=True)] == rows
    _, *rows = cells(leaderboard(capsys, *choice, "rank").out, tags=False)
    assert column(page, "probe", "meanrank") == [row[-1] for row in rows]


def test_a_filter_hides_rows_and_changes_no_figure(load):
    page = load(f"{PIXELS}&all=setting")
    headings, *rows = screen(page, "setting")
    assert rows[0][1].endswith("*")
    page.get_by_label("Noisy labels only").check()
    assert screen(page, "setting") == [headings, *(row for row in rows if not row[1].endswith("*"))]
    expect(page.locator("#advice")).not_to_contain_text("given the")


def test_a_folded_table_shows_where_rows_are_hidden(load):
    page = load(f"{PIXELS}&vs=erm")
    place = int(column(page, "setting", "rank")[-1])
    lines = page.locator(f"{RANKING} tbody tr:visible")
    assert [" ".join(text.split()[:2]) for text in lines.all_inner_texts()[12:]] == [
        f"⋯ {place - 13}",
        f"{place} ERM",
        *[f"⋯ {50 - place}"] * (place < 50),
    ]
    page.get_by_role("button", name="Show all 50 rows").last.click()
    expect(lines).to_have_count(50)


def test_a_shared_link_opens_at_its_table(load):
    page = load()
    page.locator("#table-probe").get_by_role("button", name="method").click()
    expect(load(page.url.partition("#")[2]).locator("#table-probe h2")).to_be_in_viewport()
    expect(load(PIXELS).locator(f"{RANKING} h2")).to_be_in_viewport()


def test_every_table_is_downloaded_under_its_own_name_and_says_its_track(load):
    page = load("filter=erm")
    found = [(t, *downloaded(page, t, "Markdown")) for t in ("pixels", "probe")]
    for track, setting in product(("pixels", "probe"), range(2)):
        page.locator("#settings .controls").nth(int(track == "pixels")).get_by_role("button").nth(setting).click()
        found.append((track, *downloaded(page, "setting", "Markdown")))
    assert len({name for _, name, _ in found}) == 6
    assert all(name.startswith(track) and f"{track.rstrip('s')} track" in text for track, name, text in found)


def test_the_filter_knows_names_as_papers_write_them(load):
    page = load(PIXELS)
    for search, found in {
        "ELR+": {"ELR+"},
        "Method-1": {"method-1"},
        "los": {"Peer loss"},
        "inlc ldam": {"INLC", "LDAM-DRW *"},
        "Peer loss, elr_plus": {"Peer loss", "ELR+"},
    }.items():
        page.get_by_role("searchbox").fill(search)
        assert set(column(page, "setting", "method")) == found
    page.get_by_role("searchbox").fill("nothing")
    expect(page.locator(RANKING).get_by_text("No method passes")).to_be_visible()


def test_three_methods_are_three_named_colours(load):
    page = load(PIXELS)
    page.get_by_role("searchbox").fill("erm inlc ELR+")
    labels = page.locator("#noise .labels text")
    assert set(labels.all_text_contents()) == {"ERM", "INLC", "ELR+"}
    colours = labels.evaluate_all("(nodes) => nodes.map((node) => getComputedStyle(node).fill).sort()")
    lines = page.locator("#noise .lines path")
    assert lines.evaluate_all("(nodes) => nodes.map((node) => getComputedStyle(node).stroke).sort()") == colours
    assert len(set(colours)) == 3


def test_every_point_of_the_cost_chart_has_its_own_name(load):
    page = load(PIXELS)
    labels = page.locator("#cost .labels g").evaluate_all(
        """(nodes) => nodes.map(({children: [tie, text]}) => {
            const [{x, y, width, height}, start] = [text.getBBox(), tie.getPointAtLength(0)];
            return {name: text.textContent, box: [x, y + 1, x + width, y + height - 1], point: [start.x, start.y]};
        })"""
    )
    assert len(labels) == 50
    for (left, top, right, bottom), other in combinations((label["box"] for label in labels), 2):
        assert right <= other[0] or other[2] <= left or bottom <= other[1] or other[3] <= top
    for label in labels[::10]:
        page.locator("#cost .plot").hover(position=dict(zip("xy", label["point"], strict=True)))
        expect(page.locator("#cost .tip b")).to_have_text(label["name"])


@pytest.mark.parametrize("size", [{}, {"width": 320, "height": 640}], ids=str)
def test_the_first_screen_says_what_to_use_and_at_what_cost(size, load):
    page = load(**size)
    best = page.locator(f"{ADVICE} li").first
    expect(best).to_be_in_viewport(ratio=1)
    expect(best).to_contain_text(
        re.compile(r"\d\d\.\d%Best rank on noisy labels alone · \d+\.\d. the cost of plain training")
    )
    for text in ("after 21 runs of search", "Best rank without tuning"):
        expect(page.locator(ADVICE).first).to_contain_text(text)
    assert not scrolls_sideways(page)


def test_a_phone_shows_whole_figures_and_reaches_every_column(load):
    page, seen = load(f"{PIXELS}&open=erm", width=320), set()
    wanted = set(page.locator(f"{RANKING} th:not(.strip)").all_text_contents())
    for _ in range(int(page.locator(f"{RANKING} .pager span").inner_text().split()[-1])):
        seen |= set(page.locator(f"{RANKING} th:visible").all_text_contents())
        assert page.locator(".sheets").evaluate_all("(nodes) => nodes.every((n) => n.scrollWidth <= n.clientWidth)")
        page.locator(RANKING).get_by_role("button", name="More columns").press("Enter")
    assert seen == wanted
    for _ in range(3):
        page.keyboard.press("Tab")
        expect(page.locator(f"{RANKING} th :focus-visible")).to_be_in_viewport(ratio=1)


def test_small_figures_on_coloured_cells_have_enough_contrast(load):
    page = load()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert min(contrasts(page)) >= 4.5


def contrasts(page):
    return page.locator(".heat small").evaluate_all(
        """(nodes) => {
            const canvas = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
            const luminance = (colour) => {
                canvas.fillStyle = colour;
                canvas.fillRect(0, 0, 1, 1);
                const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((v) => (v / 255) ** 2.2);
                return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
            };
            const ratio = (a, b) => Math.max(a / b, b / a);
            const style = getComputedStyle;
            return nodes.map((n) => ratio(luminance(style(n).color), luminance(style(n.parentNode).backgroundColor)));
        }"""
    )


def test_on_a4_every_column_is_printed_within_the_page(load, tmp_path):
    page = load("vs=erm")
    page.evaluate(
        """addEventListener("beforeprint", () => {
            const edges = [...document.querySelectorAll("td, svg")].map((node) => node.getBoundingClientRect().right);
            window.right = Math.max(...edges) - byId("advice").offsetLeft;
        })"""
    )
    page.pdf(path=tmp_path / "board.pdf", format="A4")
    assert page.evaluate("right") <= (210 - 2 * 12) / 25.4 * 96
    if shutil.which("pdftotext"):
        text = subprocess.check_output(["pdftotext", tmp_path / "board.pdf", "-"], text=True)
        assert all(heading in text for heading in ("vs ERM", "gain from tuning", "test set"))
