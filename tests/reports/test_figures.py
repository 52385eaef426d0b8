import io
import re

import pytest
from matplotlib.figure import Figure
from PIL import Image

from lnlbench import UsageError
from tests.results.records import HOSTILE, NOISY, leaderboard, report, write


@pytest.fixture
def drawn(monkeypatch, capsys):
    """The figure of these arguments, without the cost of rendering it."""

    def draw(*arguments):
        figures = []
        monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
        leaderboard(capsys, *arguments, "--format", "svg")
        return figures[0]

    return draw


def in_grey(line):
    return line.get_marker(), line.get_fillstyle()


def series(figure):
    (legend,) = figure.legends
    lines = {in_grey(line): line for line in figure.axes[0].lines}
    return {
        text.get_text(): lines[in_grey(handle)].get_xydata().round(2).tolist()
        for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=True)
    }


def test_a_pdf_is_a_vector_figure_of_column_width_and_is_the_same_each_time(runs, tmp_path, capsys):
    for name in ("a.pdf", "b.pdf"):
        leaderboard(capsys, runs, "--chart", "noise", "--output", tmp_path / name)
    content = (tmp_path / "a.pdf").read_bytes()
    assert content == (tmp_path / "b.pdf").read_bytes()
    assert re.search(rb"/MediaBox \[ 0 0 234 ", content)
    assert not re.search(rb"/Subtype /(Type3|Image)", content)


def test_svg_and_png_are_written_at_the_width_asked_for(runs, tmp_path, capsys):
    for name in ("a.svg", "a.png"):
        leaderboard(capsys, runs, "noise.rate=0.2", "--width", 4, "--output", tmp_path / name)
    assert 'width="288pt"' in (tmp_path / "a.svg").read_text("utf-8")
    assert Image.open(io.BytesIO((tmp_path / "a.png").read_bytes())).width == 1200


@pytest.mark.parametrize("chart", ["cost", "cost:time", "curves", "shots", "selection:clean", "memorization"])
def test_every_chart_of_the_page_is_a_figure_with_a_panel_for_each_setting(chart, runs, drawn):
    figure = drawn(runs, "--chart", chart)
    assert [axes.get_title() for axes in figure.axes] == ["Digits, symmetric 20%", "Digits, symmetric 40%"]
    assert set(series(figure)) == {"INLC", "ERM", f"{HOSTILE} *"}


def test_a_figure_names_the_rows_that_it_cannot_draw(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(Figure, "savefig", lambda *_, **__: None)
    write(tmp_path, [report("erm", 60, metrics={"memorization": 5}), report("gce", 50)])
    assert "want of data: GCE." in leaderboard(capsys, tmp_path, "--chart", "memorization", "--format", "svg").err


def test_series_differ_without_colour(crowd, drawn):
    handles = drawn(crowd, "track=pixels", "--chart", "noise", "--top", 12).legends[0].legend_handles
    assert len(set(map(in_grey, handles))) == 12
    assert len({handle.get_linestyle() for handle in handles[:4]}) == 4


def test_a_method_keeps_its_colour_and_marker_from_one_figure_to_the_next(crowd, drawn):
    def look_of_erm(*options):
        (legend,) = drawn(crowd, "track=pixels", *options).legends
        handle = legend.legend_handles[[text.get_text() for text in legend.get_texts()].index("ERM")]
        return handle.get_color(), handle.get_marker()

    assert look_of_erm("--rows", "erm,inlc") == look_of_erm("--rows", "ldam,peer-loss,erm", "--chart", "noise")


def test_the_noise_chart_starts_from_the_clean_data(tmp_path, drawn):
    recipes = {"dataset=digits": 90, NOISY: 80, NOISY.replace("0.2", "0.4"): 60, "dataset=mnist": 1}
    write(tmp_path, [report("erm", score, recipe=recipe) for recipe, score in recipes.items()])
    assert series(drawn(tmp_path, "--chart", "noise")) == {"ERM": [[0, 90], [20, 80], [40, 60]]}


def test_checked_labels_give_curves_and_other_methods_level_lines(tmp_path, drawn):
    def checked(method, size, score):
        return report(method, score, privileged=["checked_labels"]) | {"variant": {"checked.size": size}}

    curves = [checked("glc", 25, 60), checked("glc", 100, 80), report("posterior", 72), checked("posterior", 25, 71)]
    figure = drawn(write(tmp_path, [*curves, report("erm", 50)]), "--chart", "checked.size")
    assert series(figure) == {"GLC *": [[1, 60], [2, 80]], "Posterior *": [[0, 72], [1, 71]], "ERM": [[0, 50], [2, 50]]}
    assert [tick.get_text() for tick in figure.axes[0].get_xticklabels()] == ["0", "25", "100"]


def test_a_swept_setting_includes_its_default(tmp_path, drawn):
    reports = [report("gce", score, variant={"q": q}) for q, score in ((0.9, 70), (0.1, 60))]
    default, slower = report("gce", 80), report("gce", 75, protocol_id="slower")
    for made in (default, slower):
        made["config"]["method"]["q"] = 0.7
    slower["config"]["train"]["lr"] = 0.001
    write(tmp_path, [*reports, default, slower, report("erm", 50)])
    assert series(drawn(tmp_path, "--chart", "method.q")) == {"GCE": [[0.1, 60], [0.7, 80], [0.9, 70]]}
    assert series(drawn(tmp_path, "--chart", "sweep:train.lr")) == {"GCE": [[0, 75], [0.05, 80]]}
    with pytest.raises(UsageError, match=r"sweep:train\.lr, sweep:method\.q"):
        drawn(tmp_path, "--chart", "sweep")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--chart nose --format svg", "Did you mean 'noise'"),
        ("--chart curves --format svg", "it needs the runs' history.jsonl. These runs fill: cost, noise"),
        ("--chart cost:money --format svg", "cost:time, cost:samples"),
        ("--top 13 --format svg", "can tell 12 rows apart"),
        ("--format pdf", "needs a file"),
    ],
)
def test_a_figure_that_cannot_be_made_says_why(options, message, crowd, capsys):
    with pytest.raises(UsageError, match=message):
        leaderboard(capsys, crowd, "track=pixels", "noise.rate=0.2,0.4", *options.split())
