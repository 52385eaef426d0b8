from collections import Counter, defaultdict
from pathlib import Path

import pytest

import lnlbench_registry as registry
from lnlbench.bench.reports.board.published import Published
from lnlbench.bench.sweep.plan import plan
from lnlbench.core.config.resolve import resolve
from lnlbench.core.config.words import parse_words
from tests.results.records import leaderboard, report_of, write

CELLS = {"inlc": [272, 10, 8, 16, 5], "dmm": [84, 32, 7, 11, 15]}
TABLES = {f"{paper}-table{n}": count for paper, counts in CELLS.items() for n, count in enumerate(counts, 1)}
HARDEST = "suite=inlc-table1 dataset=cifar10 imbalance.ratio=100 ood.rate=0.2 noise=symmetric noise.rate=0.2"


def experiments(words):
    return [run.experiment for run in plan(parse_words(words.split()), Path())]


@pytest.mark.parametrize(("name", "count"), [("inlc-figure4", 17), ("board-cifar", 44)])
def test_a_suite_has_its_runs(name, count):
    assert len(experiments(f"suite={name}")) == count


def test_the_boards_hold_every_method_that_can_run_there():
    methods = {plugin.name for plugin in registry.plugins("methods") if plugin.distribution == "lnlbench"}
    methods -= {"checked-only", "glc", "l2rw", "mw-net"}
    usual = methods - {"vote-shares", "crowd-layer", "conal", "geo-reg", "annot-mix", "true-labels"}
    boards = [("board-digits", usual, 2), ("board-probe", usual - {"csa"}, 6), ("board-real", methods - {"csa"}, 8)]
    for name, expected, settings in boards:
        runs = Counter(words["method"] for words in registry.find("suites", name).load()().runs())
        assert runs == dict.fromkeys(expected, 3 * settings) | {"inlc": 6 * settings}  # and its literal reading


def test_the_board_of_checked_labels_has_each_size_for_each_method_that_asks():
    sizes = defaultdict(list)
    for run in experiments("suite=board-checked dataset=hausa seed=0"):
        sizes[run.method.name].append(run.recipe.checked.size)
    assert sizes["erm"] == sizes["true-labels"] == [0] and sizes["posterior"][0] == 0
    assert sizes["checked-only"] == sizes["glc"] == sizes["l2rw"] == sizes["mw-net"] == [25, 50, 100, 200, 400]


@pytest.mark.parametrize("name", TABLES)
def test_every_published_figure_stands_beside_a_run_of_its_table(name):
    published, ids = Published(pytest.fail), {experiment.id for experiment in experiments(f"suite={name}")}
    assert len(ids) == TABLES[name]
    for figure in registry.find("suites", name).load()().published():
        experiment = resolve(figure.words)
        assert experiment.id in ids
        assert published.beside(report_of(experiment))[figure.metric].value == figure.value
        if not experiment.recipe.noise:  # real noise: there is no true rate, and only Clothing1M has clean validation
            needs = experiment.method.kind.needs(experiment.method.settings)
            assert not needs.noise_rate or experiment.method.settings.noise_rate
            assert needs.validation != "clean" or figure.words["dataset"] == "clothing1m"


@pytest.mark.parametrize(
    "change", ["protocol=quick", "train.epochs=199", "backbone=resnet18", "ood=cifar100", "method.alpha=2"]
)
def test_no_figure_stands_beside_another_experiment(change):
    (experiment,) = experiments(f"{HARDEST} method=mixup {change}")
    assert Published(pytest.fail).beside(report_of(experiment)) == {}


def test_a_figure_shows_its_source_our_difference_and_whether_it_was_inferred(tmp_path, capsys):
    write(tmp_path, [report_of(one) for one in experiments(f"{HARDEST} method=erm,csa train.processes=2")])
    lines = [" ".join(line.split()) for line in leaderboard(capsys, tmp_path).out.splitlines()]
    assert "erm 50.00 1 42.87 (+7.13) 2 s" in lines
    assert "csa 50.00 1 †50.88 (-0.88) 2 s" in lines
    assert "† column order inferred." in lines
    assert any(line.startswith("Published, not measured here: Zheng et al. 2025, table 1.") for line in lines)


def test_another_protocol_and_pool_keep_the_table_s_cells():
    runs = experiments("suite=inlc-table4 protocol=quick ood=cifar100")
    assert len(runs) == 16
    assert {(run.train.epochs, run.recipe.ood.name, run.recipe.ood.settings.rate) for run in runs} == {
        (30, "cifar100", 0.1),
        (30, "cifar100", 0.2),
    }


def test_a_broken_suite_costs_only_its_figures(monkeypatch):
    monkeypatch.setattr("lnlbench_plugins.suites.dmm.Table3.published", lambda self: 1 / 0)
    problems = []
    assert Published(problems.append).beside(report_of(experiments("suite=inlc-table5")[0]))
    assert len(problems) == 1
    assert "suite=dmm-table3" in problems[0]
