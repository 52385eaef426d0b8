"""A row with fewer seeds wins nothing, and a method that trains no network has a cost like any other."""

import pytest
from playwright.sync_api import expect

from lnlbench.bench.reports.charts.kinds import charts_of
from lnlbench.bench.reports.publication import Publication
from lnlbench.bench.reports.tables.layout import Layout
from lnlbench.core.results.leaderboard import boards
from tests.reports.pages import RANKING, column
from tests.results.records import NOISY, document, leaderboard, origin, report, write

RECIPES = "dataset=digits", NOISY


def runs_of(method, scores, seconds=10, multiple=1, recipes=RECIPES, **changes):
    cost = {"seconds": seconds, "backbone_images": 600 * multiple}
    made = [report(method, s, seed, r, cost=cost, **changes) for r in recipes for seed, s in enumerate(scores)]
    for each in made:
        each["dataset"]["train_size"] = 10
    return made


FIELD = [
    *runs_of("lucky", [99]),
    *runs_of("crashed", [98, 98, None]),
    *runs_of("dear", [90, 91, 92], seconds=200, multiple=10),
    *runs_of("solved", [80, 81, 82], seconds=5, multiple=0),
    *runs_of("plain", [70, 71, 72]),
]


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    return write(tmp_path_factory.mktemp("field"), FIELD)


def test_a_row_with_fewer_seeds_is_shown_and_compared_but_has_no_rank(field, capsys):
    board = document(capsys, field, "--baseline", "plain")
    rows = board["settings"][0]["rows"]
    assert [row["label"] for row in rows] == ["dear", "solved", "plain", "lucky", "crashed"]
    assert (
        [row["rank"] for row in rows] == [method["mean_rank"] for method in board["methods"]] == [1, 2, 3, None, None]
    )
    assert (rows[3]["mean"], rows[3]["from_baseline"]["mean"]) == (99, 29)


@pytest.mark.parametrize(("form", "bold"), [("markdown", "**"), ("latex", r"\textbf{")])
def test_it_is_never_bold_and_a_note_says_why(form, bold, field, capsys):
    printed = leaderboard(capsys, field, "--format", form).out
    assert f"{bold}91.00" in printed
    assert "99.00" in printed
    assert f"{bold}99.00" not in printed
    assert "fewer seeds" in printed


def test_the_seeds_of_an_older_revision_ask_nothing_of_the_newer(tmp_path, capsys):
    newer = [*runs_of("a", [9], origin=origin(engine=2)), *runs_of("b", [8], origin=origin(engine=2))]
    rows = document(capsys, write(tmp_path, [*runs_of("a", [99, 99, 99]), *newer]))["settings"][0]["rows"]
    assert [(row["label"], row["rank"]) for row in rows] == [("a", 1), ("b", 2), ("a @engine-r1", None)]


def test_it_is_drawn_but_is_not_on_the_frontier(tmp_path):
    runs = boards({tmp_path / str(number): made for number, made in enumerate(FIELD)})
    chart = charts_of(Publication(runs, Layout(), None, None, {}, print).sources)[0]
    assert len(chart.series) == 5
    assert chart.frontier == [(5, 81), (200, 91), (200, 91)]


def test_the_page_recommends_full_rows_and_solved_ones_at_low_cost(field, show):
    page = show(field)
    expect(page.locator("#advice .pick")).to_have_text(["dear", "solved"])
    expect(page.locator("#advice li").last).to_contain_text("Best rank at low cost · 0.5\N{MULTIPLICATION SIGN}")
    assert set(page.locator("tr:has(.best) td.method:visible").all_text_contents()) == {"dear"}
    assert column(page, "setting", "rank") == ["1", "2", "3", "-", "-"]
    expect(page.locator(f"{RANKING} .notes")).to_contain_text("fewer seeds")
    page.goto(f"{page.url.partition('#')[0]}#filter=lucky+crashed")
    expect(page.locator("#advice")).to_contain_text("Nothing is ranked")
    expect(page.locator("#cost svg").first).to_be_visible()


@pytest.mark.parametrize("options", [(), ("--rows", "solved,dear")])
def test_a_run_without_a_network_costs_its_time_over_that_of_plain_training(options, field, capsys):
    costs = {method["label"]: method["cost"] for method in document(capsys, field, *options)["methods"]}
    assert (costs["solved"], costs["dear"]) == (0.5, 10)


def test_the_time_of_another_machine_gives_no_cost(tmp_path, capsys):
    elsewhere = runs_of("solved", [80], multiple=0, environment={"device_name": "H100"})
    methods = document(capsys, write(tmp_path, [*runs_of("plain", [70]), *elsewhere]))["methods"]
    assert [method["cost"] for method in methods] == [None, 1]
