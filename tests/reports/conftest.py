import random
from itertools import product

import pytest

from tests.reports.pages import built, tab
from tests.results.records import HOSTILE, on_probe, report, tuned, write

SCORES = {"erm": [50, 52, 51], "inlc": [70, 73, 71], HOSTILE: [72, 66, 69]}


@pytest.fixture(scope="module")
def show(tmp_path_factory):
    """Builds the page of the command's arguments and opens it, in one browser for the whole file."""
    (path := tmp_path_factory.mktemp("page") / "board.html").touch()
    with tab(path) as load:

        def show(*arguments, words="", **size):
            if arguments:
                path.unlink()
                built(path.parent, *arguments)
            return load(words, **size)

        yield show


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Three methods at two noise rates. The one with the hostile name is privileged."""
    reports = [
        report(
            method,
            accuracy - 10 * rate,
            seed,
            f"dataset=digits noise=symmetric noise.rate={rate}",
            {"many": 90, "medium": accuracy, "few": 100 - accuracy, "memorization": 100 - accuracy},
            privileged=["noise_rate"] * (method == HOSTILE),
        )
        for rate in (0.2, 0.4)
        for method, accuracies in SCORES.items()
        for seed, accuracy in enumerate(accuracies)
    ]
    history = [{"epoch": e, "accuracy": 40 + e % 3, "clean": {"precision": 0.9, "recall": 0.8}} for e in range(1, 6)]
    return write(tmp_path_factory.mktemp("runs"), reports, history)


@pytest.fixture(scope="module")
def mixed_runs(tmp_path_factory):
    """From three machines."""
    cost = {"seconds": 5, "backbone_images": 1000}
    reports = [
        report(method, accuracy, seed, environment={"device_name": name}, cost=cost)
        for method, accuracy, seed, name in [("inlc", 70, 0, "H100"), ("erm", 50, 0, "Xeon"), ("erm", 51, 1, "EPYC")]
    ]
    return write(tmp_path_factory.mktemp("runs"), reports)


@pytest.fixture(scope="session")
def crowd(tmp_path_factory):
    """Fifty methods on two tracks, at two noise rates, with three seeds. On the probe track each is also tuned."""
    draw, reports = random.Random(0), []
    names = ["erm", "elr-plus", "inlc", "ldam", "peer-loss", *(f"method-{number}" for number in range(45))]
    for (place, name), rate, seed in product(enumerate(names), (0.2, 0.4), range(3)):
        recipe, multiple = f"dataset=digits noise=symmetric noise.rate={rate}", 1 + place * 7 % 16
        for make, gain in ((report, 0), (on_probe, 5), (on_probe, 6)):
            score = 70 + gain + place * 13 % 50 / 3 - 20 * rate + draw.gauss(0, 1)
            made = make(name, score, seed, recipe, privileged=["noise_rate"] * (place % 4 == 3))
            made["metrics"] |= {"ece": 100 - score} | ({"few": score - 30} if rate == 0.2 else {})
            made["cost"] = {"seconds": 4 * multiple, "backbone_images": 6000 * multiple}
            made["dataset"] |= {"train_size": 100, "test_size": 500}
            reports.append(tuned(made, q=0.3) if gain == 6 else made)
    return write(tmp_path_factory.mktemp("crowd"), reports)
