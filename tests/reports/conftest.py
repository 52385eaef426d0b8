import pytest

from tests.results.records import HOSTILE, report, write

SCORES = {"erm": [50, 52, 51], "inlc": [70, 73, 71], HOSTILE: [72, 66, 69]}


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
