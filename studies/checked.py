"""What 100 checked labels are worth to `fit`, and whether the accuracy that it then prints can be believed."""

import argparse
import tempfile
from collections.abc import Iterator
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

import lnlbench
from lnlbench.core.config.resolve import resolve
from lnlbench.core.data.encoded import inputs_for
from lnlbench.core.data.variant import Variant, build_variant
from lnlbench.core.results.folder import RunFolder, read_report
from lnlbench_plugins.suites.board import REAL_DATA, TEN_THOUSAND

CHECKS, ROWS = 100, 800
FOR_COVERAGE: list[dict[str, Any]] = [
    *({"dataset": name} for name in ("labelme", "sentiment-polarity", "noisyag-news", "hausa")),
    {"dataset": "cifar10-idn", **TEN_THOUSAND},
    {"dataset": "cifar10", "noise": "asymmetric", "noise.rate": 0.4, **TEN_THOUSAND},
]

Row = dict[str, Any]


def gains(seeds: range) -> Iterator[Row]:
    """Test accuracy on the sets with real noise."""
    for seed in seeds:
        for data in REAL_DATA:
            row = {"set": data["dataset"], "seed": seed}
            for size in (0, CHECKS):
                with tempfile.TemporaryDirectory() as folder:
                    lnlbench.fit(data, {"checked.size": size, "seed": seed}, output=folder, progress=False)
                    row[f"{size} checks"] = read_report(RunFolder(Path(folder)).result)["metrics"]["accuracy"]
            yield row


@cache
def _encoded(number: int) -> Variant:
    experiment = resolve({"method": "linear", "protocol": "probe", **FOR_COVERAGE[number]})
    return inputs_for(experiment, build_variant(experiment.recipe, experiment.seed)).variant


def coverage(draws: range) -> Iterator[Row]:
    """Each draw has other rows and other checks. In every second round of the sets, the former labels are lost."""
    for draw, number in zip(draws, cycle(range(len(FOR_COVERAGE)))):
        variant, rng = _encoded(number), np.random.default_rng(draw)
        train, test = variant.train.take(rng.permutation(len(variant.train))[:ROWS]), variant.tests["test"]
        is_checked = np.arange(len(train)) < CHECKS
        before = {} if draw // len(FOR_COVERAGE) % 2 else {"label_before": train.label}
        data = np.asarray(train.images), np.where(is_checked, train.true_label, train.label)
        with tempfile.TemporaryDirectory() as folder:
            fitted = lnlbench.fit(dataset=data, is_checked=is_checked, output=folder, progress=False, **before)
            model = lnlbench.load_model(folder)
        predicted = np.array(model.class_names, int)[model(torch.tensor(np.asarray(test.images))).argmax(1)]
        winner, true = fitted.report["winner"], 100 * (predicted == test.label).mean()
        low, high = winner["true_accuracy"]["interval"]
        figures = {"printed": winner["true_accuracy"]["value"], "true": true, "agreement": winner["accuracy"]["value"]}
        yield {"set": variant.name, "draw": draw, "covered": low <= true <= high, "width": high - low, **figures}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["gains", "coverage"])
    parser.add_argument("count", type=int, help="of seeds, or of draws")
    arguments, rows = parser.parse_args(), []
    for row in {"gains": gains, "coverage": coverage}[arguments.study](range(arguments.count)):
        rows.append(row)
        print(row, flush=True)
    table = pd.DataFrame(rows).set_index("set").iloc[:, 1:].astype(float)
    means = table.groupby("set", sort=False).mean()
    print(pd.concat([means, table.mean().to_frame("all").T]).round(2).to_string())
