"""A reader explores a small report."""

import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.reports.latex import compiled
from tests.reports.pages import RANKING, assert_downloads_match_the_screen, built, clipboard, column, tab
from tests.results.records import HOSTILE

MARKED = f"{HOSTILE} *"


@pytest.fixture(scope="module")
def load(runs, tmp_path_factory):
    with tab(built(tmp_path_factory.mktemp("page"), runs), has_touch=True) as load:
        yield load


def names(page):
    return page.locator(f"{RANKING} td.method:visible")


def test_a_link_shows_the_same_view(load):
    page = load()
    page.locator("#settings").get_by_text("symmetric 40%").click()
    page.get_by_label("Compare with").select_option("erm")
    page.get_by_label("Noisy labels only").check()
    page.locator(RANKING).get_by_role("button", name="few").click()
    page.locator(RANKING).get_by_label("Highlight ERM").click()
    page.locator(RANKING).get_by_role("button", name="INLC", exact=True).click()
    expect(names(page)).to_have_text(["ERM", "INLC"])
    expect(page.locator("#legend button")).to_have_text(["INLC"])
    expect(page.locator(f"{RANKING} pre:visible")).to_contain_text("noise.rate=0.4")
    before = page.locator("main").aria_snapshot()
    assert load(page.url.partition("#")[2]).locator("main").aria_snapshot() == before


def test_after_back_the_controls_and_the_tables_agree(load):
    page = load()
    page.get_by_role("searchbox").press_sequentially("inlc x")
    page.get_by_label("Noisy labels only").check()
    page.goto("about:blank")
    for search, is_ticked, shown in [("inlc x", True, ["INLC"]), ("inlc x", False, ["INLC", MARKED])]:
        page.go_back()
        expect(page.get_by_role("searchbox")).to_have_value(search)
        expect(page.get_by_label("Noisy labels only")).to_be_checked(checked=is_ticked)
        expect(names(page)).to_have_text(shown)
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("")
    expect(names(page)).to_have_count(3)


def test_an_edited_address_changes_an_open_tab_and_a_wrong_one_does_no_harm(load):
    page = load()
    page.evaluate("location.hash = 'setting=digits+symmetric+0.4'")
    expect(page.locator(f"{RANKING} h2")).to_contain_text("symmetric 40%")
    page.evaluate("location.hash = 'setting=gone&vs=nobody&sort-setting=strip&only=1&show=x&cost=y&%'")
    expect(page.locator(f"{RANKING} h2")).to_contain_text("symmetric 20%")
    expect(names(page)).to_have_count(3)


@pytest.mark.parametrize("name", ["INLC", "Highlight INLC in the charts", "few", "Digits · symmetric 40%"])
def test_focus_stays_on_what_was_pressed(name, load):
    page = load()
    control = page.locator(f"{RANKING}, #settings").get_by_role("button", name=name, exact=True)
    control.press("Enter")
    expect(page).to_have_url(re.compile("#."))
    expect(control).to_be_focused()


def test_a_curve_gives_the_value_of_its_epoch_to_the_mouse_a_finger_and_the_keys(load):
    page = load("filter=erm")
    plot, tip, middle = (page.locator(f"#curves {part}") for part in (".plot", ".tip", ".points circle >> nth=2"))
    third_epoch = re.compile(r"ERM.*: 40\.00epoch 3$")
    middle.hover(force=True)
    expect(tip).to_have_text(third_epoch)
    page.mouse.move(0, 0)
    expect(tip).to_be_hidden()
    page.locator("#curves .points circle").nth(1).tap(force=True)
    expect(tip).to_contain_text("42.00epoch 2")
    plot.press("ArrowRight")
    expect(tip).to_have_text(third_epoch)


def test_every_chart_answers_to_keyboard_focus(load):
    page = load()
    page.locator("#legend button").last.focus()
    for chart in ("cost", "noise", "curves", "shots", "selection", "memorization"):
        page.keyboard.press("Tab")
        expect(page.locator(f"#{chart} .tip")).to_contain_text(re.compile(r"\d\.\d\d"))
    page.keyboard.press("ArrowDown")
    expect(page.locator("#memorization .tip")).to_contain_text(f"{MARKED}Test accuracy (%): 67.00 ± 3.00")


@pytest.mark.parametrize("words", ["sort-setting=score", f"vs={quote(HOSTILE)}&filter=erm"])
def test_each_download_has_the_rows_and_figures_of_the_screen(words, load):
    page = load(words)
    assert column(page, "setting", "method") == (["ERM", MARKED, "INLC"] if "sort" in words else [MARKED, "ERM"])
    for table in ("setting", "pixels"):
        assert_downloads_match_the_screen(page, table)


def test_the_copied_latex_compiles(load, tmp_path):
    page = load(f"vs={quote(HOSTILE)}")
    page.locator(RANKING).get_by_label("Format").select_option(label="LaTeX")
    page.locator(RANKING).get_by_role("button", name="Copy", exact=True).click()
    expect(page.locator(f"{RANKING} .tools")).to_contain_text("Copied.")
    text = compiled(tmp_path, rf"\resizebox{{\linewidth}}{{!}}{{{clipboard(page)}}}")
    assert all(part in text for part in ("INLC", "69.33", "\N{MINUS SIGN}18.00", r"\end{table}--"))
