"""The page of other kinds of results."""

import io
import re
import shlex
from itertools import product

import pandas as pd
import pytest
from playwright.sync_api import expect

from lnlbench.core.runs.execute import execute
from tests.browser import PHONE, scrolls_sideways
from tests.reports.pages import RANKING, clipboard, column, downloaded
from tests.results.records import HOSTILE, NOISY, both_tracks, document, report, scored, write
from tests.runs.support import command, experiment


def test_failed_runs_and_long_names_fit_a_dark_phone(tmp_path, show):
    write(tmp_path, [report("erm", 90), report(HOSTILE * 3, None, recipe="dataset=broken")])
    page = show(tmp_path, **PHONE["viewport"])
    page.emulate_media(color_scheme="dark")
    expect(page.locator("#table-pixels")).not_to_contain_text("0 seeds")
    expect(page.locator(".best")).to_have_count(0)
    page.locator("#settings").get_by_text("broken").click()
    expect(page.locator(RANKING)).to_contain_text("failed")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 26)")
    assert not scrolls_sideways(page)


def test_cost_is_drawn_in_samples_when_times_do_not_compare(mixed_runs, show):
    page = show(mixed_runs)
    expect(page.locator("#cost select")).to_have_value("samples")
    expect(page.locator("#advice")).not_to_contain_text(" s a run")
    page.locator(RANKING).get_by_role("button", name="INLC", exact=True).click()
    expect(page.locator(f"{RANKING} .details:visible")).to_contain_text("H100")


def test_the_tracks_are_kept_apart(tmp_path, show):
    page = show(both_tracks(tmp_path))
    assert [column(page, track, "method") for track in ("pixels", "probe")] == [["a", "b"], ["b", "a"]]


def test_unequal_classes_are_ranked_by_balanced_accuracy_with_an_interval(tmp_path, show):
    write(tmp_path, [scored("majority", [100, 0], [380, 20]), scored("fair", [90, 90], [380, 20])])
    page = show(tmp_path)
    expect(page.locator("header")).to_contain_text("ranked by balanced accuracy")
    assert column(page, "setting", "method") == ["fair", "majority"]
    expect(page.locator(RANKING)).to_contain_text("49.5 to 58.1")
    expect(page.locator("#cost h3")).to_have_text("Balanced accuracy against cost")


def test_a_protocols_caveat_stands_wherever_its_winner_does(tmp_path, show):
    reports = [report(n, score, recipe=r) for n, score in (("a", 9), ("b", 8)) for r in ("dataset=digits", NOISY)]
    for made in reports:
        made["config"]["protocol"]["name"] = "quick"
    page = show(write(tmp_path, reports))
    for part in ("#advice", "#table-pixels", RANKING):
        expect(page.locator(part)).to_contain_text("not to rank methods")


@pytest.mark.parametrize(
    ("metric", "title", "note"),
    [("few", "Few-shot accuracy", "classes with the fewest"), ("ece", "Expected calibration error", "Lower is better")],
)
def test_another_metric_has_its_headings_its_explanation_and_its_winners(metric, title, note, tmp_path, show):
    """Accuracy has another winner than either, and one task has no few-shot classes."""
    figures = {"a": (90, 30, 9), "b": (80, 60, 5), "c": (70, 40, 1)}
    reports = [
        report(name, accuracy, recipe=recipe, metrics={"ece": ece, "few": few if recipe == NOISY else None})
        for name, (accuracy, few, ece) in figures.items()
        for recipe in ("dataset=digits", NOISY)
    ]
    options = write(tmp_path, reports), "--metric", metric
    page = show(*options)
    expect(page.locator(f"{RANKING} h2")).to_contain_text(title)
    expect(page.locator(f"{RANKING} .notes")).to_contain_text(note)
    expect(page.locator("main")).not_to_contain_text("0 seeds")
    page.locator(RANKING).get_by_role("button", name="method", exact=True).click()
    winners = page.locator("tr:has(.best) td.method:visible").all_text_contents()
    assert set(winners) == {"b" if metric == "few" else "c"}


def test_the_advice_never_passes_off_a_beaten_method_as_the_best(tmp_path, show):
    """INLC and ERM have two settings that LDAM lacks, and LDAM beats both in the other two."""
    recipes = [f"dataset=digits noise=symmetric noise.rate=0.{tenths}" for tenths in range(1, 5)]
    scores = {"cbs": 90, "gce": 85, "ldam": 80, "inlc": 70, "erm": 60}
    own = {name: recipes if name in ("inlc", "erm") else recipes[:2] for name in scores}
    runs = write(tmp_path, [report(name, scores[name], recipe=recipe) for name in scores for recipe in own[name]])
    expect(show(runs, words="filter=INLC,+ERM,+LDAM").locator("#advice .pick")).to_have_text(["LDAM-DRW"])
    # Alone, the three have their mean rank over all four settings, so LDAM has none.
    warning = show(runs, "--rows", "inlc,erm,ldam").locator(".verdict .caveat")
    expect(warning).to_have_text(re.compile("Ahead of INLC on the mean of the tasks that both ran.*LDAM-DRW"))


def test_a_whole_name_picks_one_method_and_a_chart_names_the_rows_that_it_lacks(tmp_path, show):
    write(tmp_path, [report("cal", 60, metrics={"memorization": 5}), report("focal", 50)])
    page = show(tmp_path)
    expect(page.locator("#memorization .remark")).to_contain_text("Not drawn, for want of data: Focal loss.")
    page.get_by_role("searchbox").fill("CAL")
    assert column(page, "setting", "method") == ["CAL"]
    expect(page.locator("#memorization .remark")).to_be_empty()


def test_the_overviews_csv_keeps_marks_and_seed_counts(tmp_path, show):
    scores = {"erm": (50, 52, 54), "given": (60, 61, 63), "close": (59, 64, 58), "lucky": (99, None)}
    reports = [
        report(name, score, seed, recipe, privileged=["noise_rate"] * (name == "given"))
        for (name, own), recipe in product(scores.items(), ("dataset=digits", NOISY))
        for seed, score in enumerate(own)
    ]
    page = show(write(tmp_path, reports), "--baseline", "erm")
    name, text = downloaded(page, "pixels", "CSV")
    assert column(page, "pixels", "method") == ["given *", "close", "ERM", "lucky"]
    table = pd.read_csv(io.StringIO(text), keep_default_na=False)
    assert name == "pixels-overview-accuracy.csv"
    assert list(table.method) == ["given *", "close", "ERM", "lucky"]
    noisy = "Digits symmetric 20%"
    assert list(table[f"{noisy} 3 seeds mark"]) == ["best", "≈", "", ""]
    assert list(table[f"{noisy} 3 seeds seeds"]) == [3, 3, 3, 1]
    assert list(table[f"{noisy} 3 seeds failed"]) == ["", "", "", "1"]
    assert list(table[f"{noisy} vs ERM"]) == ["+9.33", "+8.33", "", "+49.00"]
    assert set(table.track) == {"pixels"}


def test_a_command_copied_from_a_row_reproduces_that_row(tmp_path, capsys, show):
    first = execute(experiment("method=inlc", "method.beta=1", "train.epochs=2", "seed=3"), tmp_path / "runs")
    page = show(tmp_path / "runs")
    page.locator(f"{RANKING} td.method .plain").click()
    expect(page.locator(".details:visible")).to_contain_text("warmup=0.3333")
    page.get_by_role("button", name="Copy command").click()
    expect(page.locator(".details")).to_contain_text("Copied.")
    (_, *words), (shown,) = shlex.split(clipboard(page)), column(page, "setting", "accuracy")
    assert command(capsys, *words, "train.device=cpu", "--output", tmp_path / "again")[0] == 0
    (again,) = (tmp_path / "again").glob("*/*/*")
    assert again.name == first.folder.name
    assert f"{document(capsys, again)['settings'][0]['rows'][0]['mean']:.2f}" == shown
