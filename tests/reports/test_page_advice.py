"""A stranger asks the page what to use."""

import re

import pytest
from playwright.sync_api import expect

from tests.reports.pages import ADVICE, RANKING, assert_downloads_match_the_screen, column, downloaded, screen
from tests.results.records import HOSTILE, on_probe, origin, report, searched, write

SETS = "sentiment-polarity", "noisyag-news", "yoruba", "labelme"
SCORES = {
    "true-labels": (99, 99, 99, 99),
    "co-teaching": (90, 90, 10, 10),
    "posterior": (80, 84, 60, 70),
    "conal": (82, 81, 50, 60),
    "gce": (60, 60, 75, 80),
    "erm": (70, 72, 40, 50),
}
PRIVILEGED = {"true-labels": ["true_labels"], "co-teaching": ["noise_rate"]}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Four sets with real noise, on which only CoNAL's seeds differ, and one from pixels with one seed."""
    reports = [
        on_probe(method, score + seed * (method == "conal"), seed, f"dataset={name}", origin=origin(engine=99))
        | {"privileged": PRIVILEGED.get(method, [])}
        for method, scores in SCORES.items()
        for name, score in zip(SETS, scores, strict=True)
        for seed in range(3)
    ]
    return write(tmp_path_factory.mktemp("runs"), [*reports, report("erm", 50), report(HOSTILE, 60)])


def ask(page, *words):
    for each in words:
        page.locator("#question").get_by_role("button", name=each, exact=True).click()


def test_an_answer_leads_to_its_own_advice_and_tables(runs, show):
    page = show(runs)
    ask(page, "Text", "From a crowd")
    advice = page.locator(ADVICE)
    expect(advice.locator(".pick")).to_have_text(["CoNAL", "Co-teaching"])
    expect(advice.locator(".figure")).to_have_text(["82.5%", "90.0%"])
    expect(advice.locator("li").last).to_contain_text("was given the noise rate")
    expect(advice.locator(".score")).to_contain_text(
        re.compile("Test accuracy .* NoisyAG-News and Sentiment, with 3 seeds")
    )
    expect(advice.locator(".score")).to_contain_text(re.compile(r"\(ERM\) scores 71\.0%.*true labels.*99\.0%"))
    expect(advice.locator(".certainty")).to_contain_text(
        re.compile("A shared lead.*2 of 3 rivals.*told from Posterior")
    )
    expect(page.locator("#settings button:visible")).to_have_text(["NoisyAG-News", "Sentiment"])
    assert screen(page, "probe")[0][:4] == ["method", "meanrank", "NoisyAG-News3 seeds", "Sentiment3 seeds"]
    assert column(page, "probe", "meanrank") == ["1.00", "2.50", "2.50", "4.00", "5.00", "-"]
    assert downloaded(page, "probe", "CSV")[0] == "probe-overview-text-crowd-accuracy.csv"
    advice.get_by_role("button", name="Sentiment").click()
    expect(page.locator(RANKING).get_by_text("Sentences of film reviews")).to_be_in_viewport()

    ask(page, "From scratch")
    expect(page.locator("#question [aria-pressed=true]")).to_have_text(["From scratch"])
    expect(page.locator(f"{ADVICE} .pick")).to_have_text([HOSTILE, "ERM"])
    for text in ("with 1 seed", "Untested", "older revision"):
        expect(page.locator(ADVICE)).to_contain_text(text)
    expect(page.locator(".table:visible h2")).to_have_text(["Digits, on raw images (pixel track): Test accuracy"])


def test_our_own_winner_is_named_as_ours_and_the_ceiling_is_never_advised(runs, show):
    page = show(runs, words="like=text")
    expect(page.locator("header")).to_contain_text("Posterior is lnlbench's own")
    expect(page.locator(f"{ADVICE} li").first).to_contain_text("Posteriorour own method")
    expect(page.locator(f"{ADVICE} li").nth(1)).to_contain_text(re.compile("CoNAL.*that are not our own"))
    expect(page.locator(ADVICE)).to_contain_text("designed without 1 of these 3 tasks")
    page.get_by_role("searchbox").fill("true labels")
    expect(page.locator(ADVICE)).to_contain_text("Nothing is ranked")


def test_an_own_method_that_has_seen_the_sealed_data_is_not_said_to_be_tested_by_it(tmp_path, show):
    page = show(write(tmp_path, [report("inlc-plus", 60, recipe="dataset=yoruba")]))
    expect(page.locator(ADVICE)).to_contain_text("was not kept from its design")
    expect(page.locator("body")).to_contain_text("own methods, but for INLC+, were not run")


def test_a_better_mean_than_that_of_the_best_rank_is_named(tmp_path, show):
    scores = {"steady": (51, 51, 51), "bold": (50, 50, 90)}
    reports = [
        on_probe(method, score + seed, seed, f"dataset={name}")
        for method, own in scores.items()
        for name, score in zip(SETS, own, strict=False)
        for seed in range(2)
    ]
    advice = show(write(tmp_path, reports)).locator(ADVICE)
    expect(advice.locator("li")).to_contain_text(["steady51.5%Best rank ·", "bold63.8%Best mean score"])
    expect(advice.locator(".certainty")).to_contain_text(re.compile("No clear lead.*behind that of bold.*2 of 3.*39.0"))


def test_default_and_tuned_stand_side_by_side(tmp_path, show):
    page = show(write(tmp_path, searched()), words="setting=digits+symmetric+0.2&vs=erm")
    assert column(page, "tuning", "default →") == ["kept the defaults", "q 0.7 → 0.346; train.lr 0.05 → 0.01"]
    assert column(page, "setting", "gain") == ["kept the defaults", "+5.00 [+2.52, +7.48]", "-"]
    expect(page.locator("#cost .points circle")).to_have_count(3)
    for table in ("tuning", "pixels"):
        assert_downloads_match_the_screen(page, table)
    assert downloaded(page, "tuning", "CSV")[0] == "pixels-digits-symmetric-0.2-tuned-accuracy.csv"
    page.get_by_label("Default or tuned settings").select_option("tuned")
    assert column(page, "setting", "method") == ["ERM", "GCE (tuned)"]
