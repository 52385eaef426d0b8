"""A leaderboard with everything worked out. Every format shows this, and the JSON format is this."""

from dataclasses import dataclass
from typing import Any

from lnlbench.results.comparison import Difference
from lnlbench.results.metrics import Metric


@dataclass(frozen=True)
class Quoted:
    value: float
    difference: float | None
    """Ours less the published one."""
    source: str
    note: str


@dataclass(frozen=True)
class Entry:
    """One method, with one set of settings, in one setting. `mean`, `deviation` and `values` are of the metric."""

    label: str
    method: str
    method_settings: dict[str, Any]
    privileged: list[str]
    rank: int | None
    mean: float | None
    deviation: float | None
    seeds: list[int]
    values: list[float]
    failed: int
    seconds: float | None
    backbone_images: float | None
    hardware: list[str]
    means: dict[str, float]
    from_leader: Difference | None
    tied_with_leader: bool | None
    """None for the leader, and where there are too few pairs to tell."""
    from_baseline: Difference | None
    published: dict[str, Quoted]
    command: str


@dataclass(frozen=True)
class Setting:
    """One recipe under one protocol."""

    title: list[str]
    dataset: str
    recipe: str
    wrong_rate: float | None
    protocol: str
    protocol_id: str
    backbone: str
    epochs: int
    caveats: list[str]
    hardware: list[str]
    rows: list[Entry]
    """Best first."""

    @property
    def training(self) -> str:
        return f"protocol {self.protocol} ({self.backbone}, {self.epochs} epochs, id {self.protocol_id})"


@dataclass(frozen=True)
class Standing:
    """One method across the settings. `mean_rank` and `seconds` are over the ranked settings."""

    label: str
    privileged: list[str]
    mean_rank: float | None
    seconds: float | None


@dataclass(frozen=True)
class Leaderboard:
    metric: Metric
    metrics: dict[str, Metric]
    baseline: str | None
    settings: list[Setting]
    ranked_settings: list[int]
    methods: list[Standing]
    """Best first."""
