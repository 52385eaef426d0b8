import json
import shutil
from dataclasses import replace

import pytest
from matplotlib.figure import Figure

from lnlbench import UsageError
from lnlbench.bench.reports.charts.diagnoses import DIAGNOSES
from lnlbench.bench.reports.page import diagnoses
from lnlbench.core.config.resolve import resolve
from lnlbench.core.results.diagnostics import read_diagnostics
from lnlbench.core.results.history import read_history
from lnlbench.core.runs.execute import execute
from lnlbench.testing.toy import TOY_WORDS, toy_variant
from tests.browser import PHONE, opened, scrolls_sideways
from tests.results.records import leaderboard, on_probe, report, write

CLASSES = ("<b>$x^</b>", "</script>", r"\frac{")


def trained(output, methods, **changes):
    variant = toy_variant()
    variant = replace(variant, train=replace(variant.train, class_names=CLASSES, **changes))
    for method in methods:
        execute(resolve(TOY_WORDS | {"method": method}), output, build=lambda *_: variant)
    return output


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("real"), ["erm", "dividemix"])


def folder_of(runs, method):
    return next(runs.glob(f"*/{method}/*/"))


@pytest.fixture
def draw(monkeypatch, capsys):
    """A chart's panels that have marks, and what the command said."""

    def draw(runs, chart, *options):
        figures = []
        monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
        said = leaderboard(capsys, runs, "--chart", chart, *options, "--format", "svg").err
        return [axes for axes in figures[0].axes if axes.has_data()], " ".join(said.split())

    return draw


def test_the_lines_are_the_runs_own_figures(real, draw):
    folder, only = folder_of(real, "dividemix"), ("--rows", "dividemix")
    metrics, history = json.loads((folder / "result.json").read_text())["metrics"], read_history(folder)
    *_, rare_recall = draw(real, "selection:epochs", *only)[0]
    recalls = [100 * line["clean_few"]["recall"] for line in history if "clean_few" in line]
    assert list(rare_recall.lines[-1].get_ydata()) == pytest.approx(recalls, abs=0.06)
    _, _, wrong, _ = draw(real, "memorization:epochs", *only)[0]
    assert wrong.lines[-1].get_ydata()[-1] == pytest.approx(metrics["memorization"], abs=0.06)
    (classes,) = draw(real, "classes", *only)[0]
    assert list(classes.lines[-1].get_ydata()) == pytest.approx(metrics["per_class"], abs=0.06)


def test_each_histogram_holds_all_of_its_kind(real, draw):
    panels, _ = draw(real, "losses", "--rows", "dividemix,erm")
    assert [axes.get_title() for axes in panels][1:3] == ["Epoch 4", "Its own score"]
    assert len(panels) == 5, "ERM has no score"
    sums = [sum(steps.get_data().values) for axes in panels for steps in axes.patches]
    assert sums == pytest.approx([100] * 10, abs=1)


def test_classes_go_from_head_to_tail_in_groups(tmp_path, draw):
    made = report("erm", 50, metrics={"per_class": [float(number) for number in range(100)]})
    made["dataset"]["class_counts"] = list(range(1, 101))
    (axes,), _ = draw(write(tmp_path, [made]), "classes")
    assert axes.lines[-1].get_xydata()[[0, -1]].tolist() == [[5.5, 94.5], [95.5, 4.5]]


@pytest.mark.parametrize("chart", ["noise:matrix", "features"])
def test_the_names_of_classes_stay_text(chart, real, capsys):
    picture = leaderboard(capsys, real, "--rows", "erm", "--chart", chart, "--format", "svg").out
    assert "&lt;b&gt;$x^&lt;/b&gt;" in picture
    assert "</script>" not in picture


def test_rows_that_cannot_be_drawn_are_named_with_the_reason(real, draw, tmp_path):
    assert "since its history records no selection: ERM." in draw(real, "selection:epochs")[1]
    runs = shutil.copytree(real, tmp_path / "runs")
    (folder_of(runs, "erm") / "diagnostics.json").write_text('{"looks": []}')
    said = draw(runs, "calibration")[1]
    assert "is damaged" in said
    assert "have no diagnostics.json: ERM." in said
    with pytest.raises(UsageError, match=r"(?s)none of these rows.*no diagnostics\.json: ERM"):
        draw(runs, "losses", "--rows", "erm")


def test_without_true_labels_it_draws_what_is_left(tmp_path, draw):
    runs = trained(tmp_path, ["dividemix"], true_label=None)
    assert [len(axes.patches) for axes in draw(runs, "losses")[0]] == [1, 1, 1]
    assert draw(runs, "memorization:epochs")[0][0].get_ylabel() == "Given, fitted (%)"
    assert [axes.get_title() for axes in draw(runs, "noise:matrix")[0] if axes.images] == ["From its predictions"]
    with pytest.raises(UsageError, match="no true labels"):
        draw(runs, "selection:epochs")


def test_a_copy_of_a_run_from_pixels_keeps_an_extract_without_names(real, tmp_path, capsys):
    for source, target in ((real, "kept"), (tmp_path / "kept", "again")):
        leaderboard(capsys, source, "--copy-to", tmp_path / target)
    whole, kept, again = (folder_of(runs, "dividemix") for runs in (real, tmp_path / "kept", tmp_path / "again"))
    text = (kept / "diagnostics.json").read_text()
    assert text == (again / "diagnostics.json").read_text()
    assert len(text) < 2500
    assert "script" not in text
    assert read_diagnostics(kept).early.all["wrong"].losses == read_diagnostics(whole).early.all["wrong"].losses
    assert [look.all["wrong"].size for look in read_diagnostics(kept).looks] == [12] * 4


def test_a_copy_of_a_probe_run_keeps_only_its_last_selection(real, tmp_path, capsys):
    runs = write(tmp_path / "runs", [on_probe("dividemix", 50)], read_history(folder_of(real, "dividemix")))
    shutil.copy(folder_of(real, "dividemix") / "diagnostics.json", folder_of(runs, "method"))
    leaderboard(capsys, runs, "--copy-to", tmp_path / "kept")
    kept = folder_of(tmp_path / "kept", "method")
    assert read_diagnostics(kept) is None
    assert ["clean" in line for line in read_history(kept)] == [False, False, False, True]


def test_an_opened_row_shows_its_charts_or_says_why_not(real, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(diagnoses, "MOST_WHOLE", 1)
    leaderboard(capsys, real, "--baseline", "dividemix", "--output", tmp_path / "board.html")
    with opened(tmp_path / "board.html", **PHONE) as page:
        assert page.locator(".diagnoses svg").count() == 0
        page.evaluate("location.hash = 'open=dividemix&open=erm'")
        page.wait_for_selector(".diagnoses svg")
        titles = page.locator(".diagnoses h3").all_inner_texts()
        text = " ".join(page.locator(".diagnoses").all_text_contents())
        assert set(titles) == {diagnosis.title for diagnosis in DIAGNOSES.values()}
        assert (titles.count("Features"), titles.count("Selection"), titles.count("Losses")) == (1, 1, 2)
        assert "its history records no selection: Selection." in text
        assert "room for that in only 1 of its rows" in text
        assert CLASSES[0] in text
        assert not scrolls_sideways(page)
