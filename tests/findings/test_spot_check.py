"""The spot check is a fair sample, and leads on to `fit`."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from typer.testing import CliRunner

import lnlbench
from lnlbench.cli.app import app
from lnlbench.own_data.findings.spot_check import estimates
from tests.browser import PHONE, scrolls_sideways
from tests.findings.reviewing import download, expect_reviewed, names, press

COUNT = 240
TRUTH = np.arange(COUNT) % 2
GIVEN = np.where(np.arange(COUNT) % 5, TRUTH, 1 - TRUTH)
FEATURES = np.random.default_rng(0).normal(3 * np.eye(2, 8)[TRUTH])


def rows(page):
    return [int(name.removeprefix("row ")) for name in names(page)]


def check_truly(page, count):
    """In the page, since a hundred clicks by Playwright would be most of this test."""
    page.locator(".suspect").evaluate_all(
        "(cards, are) => are.forEach((right, at) => cards[at].querySelector(right ? '.reject' : '.accept').click())",
        (GIVEN == TRUTH)[rows(page)[:count]].tolist(),
    )


def test_every_estimate_has_wilsons_interval_rounded_outwards():
    table = estimates(125)
    assert list(table)[-3:] == [100, 110, 120] and all(len(own) == size + 1 for size, own in table.items())
    assert (table[100][0], table[100][12], table[10][10]) == ((0, 0, 4), (12, 6, 20), (100, 72, 100))


def test_from_the_audit_through_a_review_to_a_new_audit_and_a_model(reviewer, tmp_path, monkeypatch):
    np.savez(data := tmp_path / "it's $(odd) data.npz", features=FEATURES, label=GIVEN)
    lnlbench.audit(dataset={"name": "embeddings", "path": data}, output="audit", progress=False)
    page = reviewer.open(view="")
    order = rows(page)
    page.click("#view-labels")
    check_truly(page, 12)
    suspects = set(rows(page)[:12])
    assert suspects & set(order[:60]) and suspects - set(order[:100])
    page.click("#view-spot")
    expect(page.locator("#estimate")).to_have_text("0 checked at random; 100 are worth doing.")
    check_truly(page, len(set(order[:60]) - suspects))

    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path / "cache")

    def follow(step):
        table = download(page, "#download", tmp_path)
        words = shlex.split(page.locator("#steps code").nth(step).text_content())[1:]
        return pd.read_csv(table, index_col="index"), CliRunner().invoke(app, words, catch_exceptions=False).output

    table, printed = follow(1)
    sample = table.index[table.checked_as == "random"]
    assert len(sample) >= 60 and set(sample) == set(order[: len(sample)])
    assert f"{len(sample)} of them at random" in printed
    page.evaluate("localStorage.clear()")
    page.reload()
    to_do = [row for row in order if row not in {*sample, *suspects}]
    assert rows(page)[: len(to_do)] == to_do
    check_truly(page, len(set(order[:100]) & set(to_do)))

    table, _ = follow(0)
    checked, size = table[table.is_checked], (table.checked_as == "random").sum()
    assert set(checked.index) == {*order[:100], *suspects} and size >= 100
    assert set(checked.index[checked.checked_as == "random"]) == set(order[:size])
    assert (checked.label == TRUTH[checked.index]).all() and (checked.label_before == GIVEN[checked.index]).all()
    share, low, high = estimates(100)[100][(GIVEN != TRUTH)[order[:100]].sum()]
    expect(page.locator("#estimate")).to_contain_text(f"about {share}% of all labels (95% interval: {low} to {high}%)")
    assert low < 20 < high and lnlbench.load_model(Path("model")).class_names
    page.set_viewport_size(PHONE["viewport"])
    assert not scrolls_sideways(page)
    page.click("#onward")
    assert not {*checked.index} & set(rows(page)) and (GIVEN != TRUTH)[rows(page)[:10]].all()


def test_nothing_hints_at_the_audits_opinion(reviewer):
    votes = np.stack([GIVEN, GIVEN, TRUTH], 1)[:60]
    lnlbench.audit(FEATURES[:60], votes, output="audit", progress=False)
    page = reviewer.open()
    suspect = names(page)[0]
    page.evaluate("decide(list.items.flatMap(CHOICES.a), IN_BULK)")
    page.goto(page.url.partition("#")[0] + "#view=spot&state=changed&pair=0-1")
    expect(page.locator(".suspect")).to_have_count(60)
    looks = page.locator(".suspect").evaluate_all("cards => cards.map(card => card.innerHTML.replace(/row \\d+/g, ''))")
    assert len(set(looks)) == 2, "one for each given label"
    page.get_by_label(f"Enlarge {suspect}", exact=True).click()
    reviewed = page.locator("#view-decided .count").text_content()
    press(page, "a")
    expect_reviewed(page, reviewed)
    expect(page.locator("#detail [aria-pressed=true]")).to_have_count(0)
    seen = page.locator("body").inner_text()
    assert not any(word in seen for word in ("estimated", "Consensus", "Votes", "Changed to", "confused", "Accept all"))
