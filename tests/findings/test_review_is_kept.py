"""No decision is lost, hidden or applied to another image."""

import json
import shutil

from playwright.sync_api import expect

from lnlbench.toolkit.tables import read_table
from tests.findings.albums import CLASSES, WRONG, album, audit, messy_album, read_back
from tests.findings.reviewing import Reviewer, download, expect_reviewed, names, noisy_album, press, served


def test_two_tabs_reopening_a_new_audit_and_a_colleague(browser, tmp_path):
    photos = tmp_path / "photos"
    wrong = noisy_album(photos)
    audit()
    with served(tmp_path) as site, Reviewer(browser, tmp_path.as_uri()) as first, Reviewer(browser, site) as colleague:
        one, other = first.open(), first.open()
        order = names(one)
        press(one, "a" * 18 + "rx")
        other.locator(".accept").last.click()
        expect_reviewed(one, 21)
        expect_reviewed(other, 21)
        press(one, "a")
        expect_reviewed(other, 22)
        other.click("#undo")
        expect(one.locator(".suspect").last).to_have_attribute("data-state", "open")
        press(one, "u")
        other.locator(".accept").last.click()
        expect_reviewed(one, 21)
        one.close()
        other.close()
        page = first.open()
        assert names(page) == order[20:29]
        expect(page.locator(".suspect:focus")).to_be_in_viewport()

        (photos / CLASSES[0] / "0.png").unlink()
        (photos / order[0]).rename(renamed := photos / order[0].replace("wrong", "renamed"))
        (photos / order[1]).rename(photos / wrong[order[1]] / "moved.png")
        audit("--shown 2")
        page.reload()
        expect(page.locator("#progress")).to_have_text("21 reviewed: 18 changed, 1 left out")
        assert sorted(names(page)) == sorted(order[20:29])
        page.click("#view-decided")
        expect(page.locator(".suspect")).to_have_count(21)
        expect(page.locator(".suspect img").first).to_have_js_property("naturalWidth", 12)
        labels = read_back(download(page, "#download", tmp_path), photos)
        assert labels[renamed.relative_to(photos).as_posix()] == wrong[order[0]] and order[19] not in labels

        theirs = colleague.open()
        expect(theirs.locator(".suspect img").nth(3)).to_have_js_property("naturalWidth", 12)
        for name in order[18], order[20]:
            theirs.get_by_label(name, exact=True).locator(".accept").click()
        page.click("#view-labels")
        page.get_by_label(order[20], exact=True).locator(".remove").click()
        theirs.set_input_files("#review-file", download(page, "#save", tmp_path))
        expect(theirs.locator("#message")).to_have_text(
            "Loaded the decisions on 22 images. That replaced 1 of yours; Undo takes the whole file back. "
            "On 1 of them yours is newer, and holds."
        )
        del labels[order[20]]
        assert read_back(download(theirs, "#download", tmp_path), photos) == labels | {order[18]: wrong[order[18]]}
        theirs.click("#undo")
        expect_reviewed(theirs, 2)


def test_accepting_all_and_starting_over_can_be_undone_after_a_reload(reviewer, tmp_path):
    album(tmp_path / "photos")
    audit()
    page = reviewer.open()
    for button, reviewed in (("#accept-all", 4), ("#reset", 0), ("#undo", 4), ("#undo", 0)):
        page.click(button)
        page.reload()
        expect_reviewed(page, reviewed)
    expect(page.locator("#undo")).to_be_disabled()
    page.click("#accept-all")
    review = download(page, "#save", tmp_path)
    page.click("#reset")
    page.set_input_files("#review-file", review)
    expect_reviewed(page, 4)


def test_full_storage_is_announced_and_the_review_can_still_be_saved(reviewer, tmp_path):
    album(tmp_path / "photos")
    audit()
    page = reviewer.open()
    page.evaluate(
        "for (let size = 2 ** 23; size >= 1; size /= 2) try { localStorage[size] = 'x'.repeat(size) } catch {}"
    )
    press(page, "aa")
    expect(page.locator("#warning")).to_contain_text("storage is full")
    assert len(json.loads(download(page, "#save", tmp_path).read_text())["decisions"]) == 2
    page.evaluate("localStorage.clear()")
    press(page, ["ArrowRight", "a"])
    expect(page.locator("#warning")).to_be_hidden()
    page.reload()
    expect_reviewed(page, 3)


def test_a_file_that_is_no_review_changes_nothing(reviewer, tmp_path):
    album(tmp_path / "photos")
    audit()
    page = reviewer.open()
    press(page, "a")
    text = download(page, "#save", tmp_path).read_text()
    forms = {
        text[:-20]: "not a whole file",
        "[]": "not a whole file",
        text.replace('"answer"', '"other"'): "number 1 is damaged",
        "\ufeff" + text.replace("\n", "\r\n"): "Loaded the decisions on 1 image.",
    }
    for number, (content, message) in enumerate(forms.items()):
        file = {"name": f"{number}.json", "mimeType": "application/json", "buffer": content.encode()}
        page.set_input_files("#review-file", file)
        expect(page.locator("#message")).to_contain_text(message)
        expect_reviewed(page, 1)


def test_a_check_outlives_a_later_acceptance_in_bulk_and_a_move_of_its_file(reviewer, tmp_path):
    album(photos := tmp_path / "photos")
    audit()
    page = reviewer.open()
    kept, moved = names(page)[:2]
    page.click("#accept-all")
    review = json.loads(download(page, "#save", tmp_path).read_text())
    press(page, "u")
    page.reload()
    press(page, "ra")
    review["decisions"] = [decision | {"time": 2**45} for decision in review["decisions"]]
    page.set_input_files("#review-file", {"name": "a", "mimeType": "", "buffer": json.dumps(review).encode()})
    expect_reviewed(page, 4)
    (photos / moved).rename(photos / WRONG[moved] / "moved.png")
    audit()
    page.reload()
    table = read_table(download(page, "#download", tmp_path), {name: [name] for name in ("label", "label_before")})
    checks = [labels for labels in zip(*table.columns.values(), strict=True) if labels[1]]
    assert sorted(checks) == sorted([(kept.partition("/")[0],) * 2, (WRONG[moved], moved.partition("/")[0])])


def test_a_renamed_class_keeps_what_still_applies_and_names_the_rest(reviewer, tmp_path):
    album(photos := tmp_path / "photos", wrong={f"{CLASSES[0]}/a.png": CLASSES[1], f"{CLASSES[1]}/b.png": CLASSES[0]})
    audit()
    page = reviewer.open()
    page.click("#accept-all")
    (photos / CLASSES[0]).rename(photos / "red")
    audit()
    page.reload()
    expect(page.locator("#warning")).to_contain_text("The class chosen for 1 image is not in this audit")
    assert names(page) == [f"{CLASSES[1]}/b.png"]
    assert read_back(download(page, "#download", tmp_path), photos)["red/a.png"] == CLASSES[1]


def test_the_last_copy_is_never_left_out_for_one_that_has_gone(reviewer, tmp_path):
    album(photos := tmp_path / "photos", wrong={})
    copies = [f"{CLASSES[0]}/{name}.png" for name in ("0", "x", "y")]
    for copy in copies[1:]:
        shutil.copy(photos / copies[0], photos / copy)
    audit()
    page = reviewer.open(view="copies")
    page.locator(".member").filter(has_text="y.png").locator(".choice").click()
    assert read_back(download(page, "#download", tmp_path), photos).keys() & copies == {copies[2]}
    (photos / copies[2]).unlink()
    audit()
    page.reload()
    assert read_back(download(page, "#download", tmp_path), photos).keys() & copies == set(copies[:2])
    expect(page.locator("#view-copies .count")).to_have_text("1")


def test_deleting_a_file_that_was_left_out_spares_the_identical_one(reviewer, tmp_path):
    album(photos := tmp_path / "photos", wrong={})
    shutil.copy(photos / CLASSES[0] / "0.png", copy := photos / CLASSES[0] / "x.png")
    audit()
    page = reviewer.open(view="copies")
    page.get_by_label(f"Enlarge {CLASSES[0]}/x.png").click()
    press(page, "x")
    expect_reviewed(page, 1)
    copy.unlink()
    audit()
    page.reload()
    expect_reviewed(page, 0)


def test_a_review_of_release_0_2_gives_the_table_that_it_gave(reviewer, tmp_path):
    planted, (red, green, blue) = messy_album(photos := tmp_path / "photos"), CLASSES
    audit()
    page = reviewer.open()
    expected = read_back(download(page, "#download", tmp_path), photos) | {planted["exact"]: blue}
    for path in f"train/{red}/0.png", planted["blank"], planted["conflict"]:
        del expected[path]

    by_name = dict(zip(*page.evaluate("[DATA.files.name, DATA.files.content]"), strict=True))
    content = {kind: by_name[path] for kind, path in planted.items()}
    answers = [
        ("exact", None, {"image": content["exact"], "name": f"train: {planted['exact']}"}),
        ("exact", red, blue),
        ("blank", green, False),
        ("junk", green, False),
        ("junk", green, None),
        ("conflict", green, False),
        ("conflict", None, True),
    ]
    decisions = [{"image": content[kind], "given": given, "answer": answer} for kind, given, answer in answers]
    (review := tmp_path / "review.json").write_text(json.dumps({"format": "lnlbench-review-1", "decisions": decisions}))
    page.evaluate("step => localStorage['lnlbench-review:1700000000000-abcdef'] = step", json.dumps(decisions))
    for bring_back in page.reload, lambda: page.set_input_files("#review-file", review):
        bring_back()
        expect_reviewed(page, 5)
        assert read_back(download(page, "#download", tmp_path), photos) == expected
        expect(page.locator("#message")).to_contain_text(" 0 of them checked")  # it may have accepted them in bulk
        page.click("#reset")
        expect_reviewed(page, 0)
