import csv

import numpy as np
from playwright.sync_api import expect

import lnlbench
from tests.browser import PHONE, scrolls_sideways
from tests.findings.albums import CLASSES, WRONG, album, audit, messy_album, read_back
from tests.findings.reviewing import Reviewer, download, expect_reviewed, names, noisy_album, press


def test_each_kind_has_a_view_and_accepting_all_is_what_apply_does(reviewer, tmp_path):
    planted = messy_album(tmp_path / "photos")
    audit("--apply")
    page = reviewer.open()
    assert set(names(page)) == {planted["conflict"], *(f"train/{path}" for path in WRONG)}
    page.click("#accept-all")
    kinds = {"conflicts": "conflict", "leaks": "leak", "copies": "near", "outliers": "junk", "blanks": "blank"}
    for view, kind in kinds.items():
        page.click(f"#view-{view}")
        card = page.locator(".suspect").filter(has_text=planted[kind].rpartition("/")[2])
        expect(card.locator("img")).to_have_count(1 if kind in ("junk", "blank") else 2)
        expect(card.locator(".remove")).to_be_visible()
        if kind == "near":
            expect(card).to_contain_text("90 x 70")
        if kind == "junk":  # its label suits it, so it is not sure
            expect(page.locator("#accept-all")).to_be_hidden()
            continue
        page.click("#accept-all")
        expect(page.locator(f"#view-{view} .count")).to_have_text("0")
    table = download(page, "#download", tmp_path)
    assert table.read_bytes() == (tmp_path / "audit/corrected.csv").read_bytes()
    with table.open(encoding="utf-8-sig") as file:
        assert not any(cell.startswith("=") for row in csv.reader(file) for cell in row)


def test_one_gesture_makes_one_decision_about_what_is_in_sight(reviewer, tmp_path):
    noisy_album(tmp_path / "photos")
    audit()
    page = reviewer.open()
    for _ in range(5):
        page.keyboard.down("a")
    page.keyboard.up("a")
    expect_reviewed(page, 1)
    page.locator(".accept").nth(1).dblclick()
    expect_reviewed(page, 2)
    press(page, ["ArrowRight"])
    page.evaluate("scrollTo(0, 5000)")
    press(page, "a")
    expect(page.locator(".suspect:focus")).to_be_in_viewport()
    expect_reviewed(page, 2)
    press(page, "a")
    expect_reviewed(page, 3)
    page.locator(".accept").nth(10).click()
    page.click("#undo", click_count=4)
    expect_reviewed(page, 0)


def test_in_the_enlarged_view_keys_and_typing_never_cross(reviewer, tmp_path):
    album(photos := tmp_path / "photos", (400, 360), each=9, wrong={f"{CLASSES[0]}/{n}x.png": CLASSES[1] for n in "12"})
    for old, new in zip(CLASSES, ("cat", "dog", "ant"), strict=True):
        (photos / old).rename(photos / new)
    audit()
    page = reviewer.open()
    outcome = page.locator(".outcome").first
    press(page, ["Enter"])
    expect(page.locator("#detail img")).to_have_js_property("naturalWidth", 400)
    press(page, [*"rabbit", "Enter", "Escape"])
    expect(page.locator("#detail")).to_be_hidden()
    expect_reviewed(page, 0)
    for keys, expected in (
        (["Enter", *"an", "Escape"], ""),
        (["Enter", *"an", "Enter"], "Changed to ant"),
        (["Space", *"xau", "Escape"], "Left out"),
        (["Space", "x", "ArrowRight", "u", "Escape"], ""),
        (["Space", "Enter", *"ant", "Enter"], "Changed to ant"),
    ):
        press(page, keys)
        expect(page.locator("#detail")).to_be_hidden()
        expect(outcome).to_have_text(expected)
        press(page, "u")
        expect_reviewed(page, 0)
    press(page, ["Enter", *"ant", "Enter", "a"])
    expect(page.locator(".outcome")).to_have_text(["Changed to ant", "Changed to dog"])


def test_filters_count_their_cards_and_survive_the_back_button(reviewer, tmp_path):
    noisy_album(tmp_path / "photos")
    audit()
    page = reviewer.open()
    expect(page.locator("#pair option")).to_have_count(7)
    page.select_option("#pair", label=f"{CLASSES[2]} → {CLASSES[0]} (5)")
    expect(page.locator(".suspect")).to_have_count(5)
    press(page, "a")
    expect(page.locator("#pair option:checked")).to_have_text(f"{CLASSES[2]} → {CLASSES[0]} (4)")
    page.focus("#pair")
    press(page, "au")
    expect(page.locator(".suspect")).to_have_count(5)
    page.select_option("#pair", "")
    page.select_option("#class", label=f"{CLASSES[1]} (20)")
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#class option:checked")).to_have_text(f"{CLASSES[1]} (20)")
    page.click("#accept-all")
    expect_reviewed(page, 20)
    page.click("#view-all")
    expect(page.locator(".suspect")).to_have_count(120)
    page.click("#more")
    expect(page.locator(".suspect")).to_have_count(150)
    page.fill("#search", "/39.PNG")
    assert sorted(names(page)) == sorted(f"{name}/39.png" for name in CLASSES)


def test_on_a_phone_a_class_is_emptied_and_the_table_still_trains(browser, tmp_path):
    photos, lone = tmp_path / "photos", "Staffordshire_bullterrier_puppies"
    album(photos / "train", wrong=WRONG | {f"{lone}/0.png": CLASSES[0]})
    album(photos / "test", each=3, wrong={f"{lone}/1.png": CLASSES[0]}, seed=1)
    audit()
    with Reviewer(browser, tmp_path.as_uri(), **PHONE, has_touch=True) as person:
        page = person.open()
        page.tap("#view-all")
        page.fill("#search", f"train/{lone}")
        page.locator(".suspect .remove").tap()
        page.fill("#search", "")
        page.locator(".suspect .other").last.scroll_into_view_if_needed()
        expect(page.locator("#undo")).to_be_in_viewport()
        assert not scrolls_sideways(page)
        table = download(page, "#download", tmp_path)
        expect(page.locator("#warning")).to_contain_text(f"Nothing is left to train on in {lone}")
    assert set(read_back(table, photos).values()) == set(CLASSES)


def test_embeddings_are_reviewed_by_name(reviewer, tmp_path, monkeypatch):
    rng, labels = np.random.default_rng(0), np.arange(2).repeat(20)
    features = rng.normal(3 * rng.normal(size=(2, 24))[labels])
    lnlbench.audit(features, given := np.r_[1, labels[1:]], output="audit")
    page = reviewer.open()
    assert names(page) == ["row 0"]
    press(page, "a")
    header, first, *_ = csv.reader((table := download(page, "#download", tmp_path)).read_text("utf-8-sig").split())
    assert header == ["index", "label", "sample_key", "is_checked", "checked_as", "label_before"]
    assert first[:2] + first[3:] == ["0", "0", "True", "suspect", "1"]
    monkeypatch.setenv("HOME", str(tmp_path))
    call = page.locator("#steps code").last.text_content()
    assert table.name in call and eval(call, {"lnlbench": lnlbench, "YOUR_DATA": (features, given)}).is_checked[0]
