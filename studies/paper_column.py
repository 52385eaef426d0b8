"""Our runs beside the hardest column of INLC's table 1. `python -m studies.paper_column` prints both tables.

A leaderboard shows a published figure only beside a run of the paper's own protocol, and these are not.
"""

import tomllib
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

import pandas as pd

import lnlbench_registry as registry
from lnlbench.core.contracts.revisions import ENGINE_REVISION, revision_of
from lnlbench.core.results.collect import collect
from lnlbench.core.results.folder import Report
from lnlbench_plugins.suites.inlc import Table1

COLUMN = {"imbalance.ratio": "100", "ood.rate": "0.2", "noise": "symmetric", "noise.rate": "0.2"}
DATA = {"cifar10-lt": "CIFAR-10-LT", "cifar100-lt": "CIFAR-100-LT"}
HEADLINE = "inlc-plus", "inlc", "cbs", "logit-adjust", "erm"
NAMES = tomllib.loads(files("lnlbench_plugins").joinpath("citations/names.toml").read_text("utf-8"))["methods"]


def published(dataset: str) -> pd.Series:
    """By method, the best first. A method's first figure is its own, and the others are of variants."""
    wanted, figures = COLUMN | {"dataset": dataset.removesuffix("-lt")}, {}
    for figure in Table1().published():
        if wanted.items() <= figure.words.items():
            figures.setdefault(figure.words["method"], figure.value)
    return pd.Series(figures).sort_values(ascending=False)


def measured(reports: Iterable[Report], dataset: str, protocol: str) -> pd.DataFrame:
    """By method, at its defaults. The first engine trained alike, so its run counts where a seed has no newer one."""
    runs = []
    for report in reports:
        config, revisions = report["config"], report["origin"]["revisions"]
        method, task = config["method"]["name"], (config["dataset"]["name"], config["protocol"]["name"])
        is_plain = task == (dataset, protocol) and not report["variant"] and not config.get("tuning")
        if is_plain and revisions["method"] == revision_of(registry.find("methods", method).load()):
            runs.append((method, config["seed"], revisions["engine"], report["metrics"]["accuracy"]))
    table = pd.DataFrame(runs, columns=["method", "seed", "engine", "accuracy"]).sort_values("engine")
    newest = table.drop_duplicates(["method", "seed"], keep="last").groupby("method")
    return newest.agg(accuracy=("accuracy", "mean"), seeds=("seed", "size"), oldest=("engine", "min"))


def headline(reports: list[Report]) -> str:
    columns = {}
    for dataset, title in DATA.items():
        columns[f"{title}<br>here"] = _with_seeds(measured(reports, dataset, "small"))
        columns[f"{title}<br>INLC's paper"] = _decimal(published(dataset))
    return _markdown(_named(pd.DataFrame(columns).reindex(HEADLINE)))


def baselines(reports: list[Report]) -> str:
    paper, pixels = published("cifar10-lt"), measured(reports, "cifar10-lt", "small")
    features = measured(reports, "cifar10-lt", "probe").accuracy
    columns = {
        "INLC's paper": _decimal(paper),
        "here, from pixels": _with_seeds(pixels),
        "gap": (pixels.accuracy - paper).dropna().map("{:+.1f}".format),
        "here, on features": _decimal(features),
    }
    table = _named(pd.DataFrame(columns).reindex(paper.index))
    correlations = [
        f"{paper.corr(ours, 'spearman'):.2f} of {ours.index.isin(paper.index).sum()}"
        for ours in (pixels.accuracy, features)
    ]
    table.loc["Rank correlation with the paper"] = ["", correlations[0], "", correlations[1]]
    return _markdown(table)


def _decimal(figures: pd.Series) -> pd.Series:
    return figures.map("{:.1f}".format)


def _with_seeds(rows: pd.DataFrame) -> pd.Series:
    cells = (f"{row.accuracy:.1f} ({row.seeds})" + " †" * (row.oldest < ENGINE_REVISION) for row in rows.itertuples())
    return pd.Series(cells, rows.index, dtype=object)


def _named(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(lambda method: NAMES[method]["name"]).fillna("-")


def _markdown(table: pd.DataFrame) -> str:
    lines = [("method", *table.columns), (":--", *["--:"] * len(table.columns)), *table.itertuples()]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


if __name__ == "__main__":
    stored = list(collect([Path("leaderboard")]).reports.values())
    print(headline(stored), baselines(stored), sep="\n")
