"""The tables and ablations of the INLC paper."""

from collections.abc import Iterator

from lnlbench import Suite
from lnlbench_plugins.suites.table import DIVIDEMIX_ON_WEB_IMAGES, Cell, PaperTable, Words

PAPERS_ORDER: Words = {"order": "ood-first"}
"""The default order is that of the paper's variant S2."""
VARIANTS: dict[str, Words] = {
    "": {},
    "focal": {"focal_gamma": 2},
    "s2": {},
    "no-debias": {"debias": False},
    "loss-score": {"score": "loss"},
    "no-strong": {"strong_view": False},
    "bank-256": {},
    **{f"bank-{size}": {"bank_size": size} for size in (32, 64, 128, 512)},
}
ON_WEBVISION: dict[str, Words] = {
    "inlc": {"epsilon": 0.7, "tau_id": 0.1, **PAPERS_ORDER},
    "dividemix": DIVIDEMIX_ON_WEB_IMAGES,
    "elr-plus": {"beta": 0.7, "weight": 3, "refine": False, "weight_ramp": 0, "gamma_ramp": 0},
    "co-teaching": {"noise_rate": 0.2},  # the usual estimate; the data has no true labels
}


class InlcTable(PaperTable):
    paper, citation = "inlc", "Zheng et al. 2025"

    def protocol(self, cell: Cell) -> str:
        return "webvision" if cell["dataset"] == "mini-webvision" else "inlc"

    def method_settings(self, cell: Cell) -> Words:
        if cell["dataset"] == "mini-webvision":
            return ON_WEBVISION.get(cell["method"], {})
        is_ood_first = cell["method"] == "inlc" and cell["variant"] != "s2"
        return VARIANTS[cell["variant"]] | (PAPERS_ORDER if is_ood_first else {})


class Table1(InlcTable):
    """INLC's table 1: 17 rows on long-tailed CIFAR-10 and CIFAR-100 with open-set images and label noise."""

    table = 1


class Table2(InlcTable):
    """INLC's table 2: many-, medium- and few-shot accuracy in the hardest CIFAR-10 setting."""

    table = 2


class Table3(InlcTable):
    """INLC's table 3: mini-WebVision, tested on its own and on ImageNet's validation images."""

    table = 3


class Table4(InlcTable):
    """INLC's table 4: without debiasing, without the Jensen-Shannon score, and without the strong view."""

    table = 4


class Table5(InlcTable):
    """INLC's table 5: the size of the feature banks."""

    table = 5


class Figure4(Suite):
    """INLC's figure 4: w_id, alpha, beta and epsilon, one at a time. The grid is this benchmark's choice."""

    grid = {
        "w_id": (0, 0.25, 0.75, 1),
        "alpha": (0, 0.01, 0.5, 1),
        "beta": (0, 0.01, 0.5, 1),
        "epsilon": (0.01, 0.2, 0.4, 0.8),
    }

    def runs(self) -> Iterator[Words]:
        default = next(run for run in Table5().runs() if "method.bank_size" not in run)
        yield default
        for name, values in self.grid.items():
            yield from (default | {f"method.{name}": value} for value in values)
