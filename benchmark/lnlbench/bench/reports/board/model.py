"""A leaderboard with everything worked out. Every format shows this, and the JSON format is this less the runs."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from lnlbench.core.contracts.tracks import PIXELS, PROBE
from lnlbench.core.results.comparison import Difference, paired_difference
from lnlbench.core.results.leaderboard import Draw, Row
from lnlbench.core.results.metrics import Metric
from lnlbench.core.results.tuned import Tuning
from lnlbench.core.results.uncertainty import Interval

OVERVIEW = "Methods by tasks"
TRACK_NAMES = {PIXELS: "on raw images (pixel track)", PROBE: "on fixed features (probe track)"}
PRIVILEGED = "*"


@dataclass(frozen=True)
class Quoted:
    value: float
    difference: float | None
    """Ours less the published one."""
    source: str
    note: str


@dataclass(frozen=True)
class Change:
    """A value that a search chose, beside the one that it replaced."""

    key: str
    default: str | None
    """None if no run with the defaults says it."""
    chosen: str

    def __str__(self) -> str:
        return f"{self.key.removeprefix('method.')} {_rounded(self.default or 'default')} → {_rounded(self.chosen)}"


def _rounded(value: str) -> str:
    """A long list keeps its ends."""
    if len(items := value.split(",")) > 4:
        return ",".join([*items[:2], "...", items[-1]])
    try:
        return f"{float(value):.3g}"
    except ValueError:
        return value


@dataclass(frozen=True, eq=False)
class Entry:
    """One method, with one set of settings, in one task. Its figures are of the task's metric."""

    label: str
    name: str
    """As a paper prints it."""
    citations: list[str]
    """Keys of BibTeX entries."""
    own: bool
    """Its method is one of lnlbench's own."""
    sealed: bool
    """That method was designed without the sealed data sets."""
    plain: bool
    """Its method is plain training."""
    method: str
    method_settings: dict[str, Any]
    """As they were asked for."""
    used_settings: dict[str, str | None]
    """As text, with the values that the runs worked out for themselves, or None where they did not record it."""
    tuning: Tuning | None
    changes: list[Change]
    """Those that its search made."""
    privileged: list[str]
    revisions: dict[str, int]
    superseded: bool
    """By runs of a newer revision. It has no rank, and is compared with nothing."""
    lacks_seeds: bool
    """It has fewer than another row of its task. It is compared, but has no rank."""
    rank: int | None
    mean: float | None
    interval: Interval | None
    """The 95% interval that the test set's size allows."""
    deviation: float | None
    seeds: list[int]
    values: list[float]
    failed: int
    seconds: float | None
    backbone_images: float | None
    cost: float | None
    """Those images in multiples of one plain training's. Without any, its time in multiples of that training's."""
    hardware: list[str]
    means: dict[str, float]
    deviations: dict[str, float]
    from_leader: Difference | None
    tied_with_leader: bool | None
    """None for the leader, and where there are too few pairs to tell."""
    from_baseline: Difference | None
    untuned: str | None
    """For a tuned row, the label of the row with the defaults."""
    from_untuned: Difference | None
    published: dict[str, Quoted]
    command: str
    search_command: str | None
    runs: Row = field(repr=False)
    compared: dict[Draw, float] = field(repr=False)
    """The values that are paired with other rows'. A superseded row has none."""
    kept: bool = False
    """A search kept these defaults."""
    repeats_defaults: bool = False
    """Its search kept the defaults, so it has the figures and the rank of the row `untuned`."""

    def difference_from(self, other: "Entry") -> Difference | None:
        return None if other is self else paired_difference(self.compared, other.compared)


@dataclass(frozen=True, eq=False)
class Task:
    """One recipe under one protocol. People read "task"; the JSON format and the page's address keep this name."""

    place: int = field(repr=False)
    """Among all the tasks of the report."""
    title: list[str]
    name: list[str]
    """The title as a paper prints it."""
    about: str
    """Its data and training, in sentences."""
    traits: list[str]
    citations: list[str]
    sealed: bool
    """Its data set was kept from the design of lnlbench's own methods."""
    track: str
    metric: Metric
    published_metric: str
    """The one whose published figures are shown."""
    dataset: str
    recipe: str
    wrong_rate: float | None
    test_size: int | None
    protocol: str
    protocol_id: str
    encoder: str | None
    backbone: str
    epochs: int
    caveats: list[str]
    hardware: list[str]
    rows: list[Entry]
    """Best first."""
    repeats: list[Entry]
    """The tuned entries that repeat the defaults. They have no row, and count only in means over tasks."""

    @property
    def words(self) -> str:
        """Its name within a sentence."""
        return " ".join(self.name)

    @property
    def network(self) -> str:
        return f"a probe on {self.encoder or 'given vectors'}" if self.track == PROBE else self.backbone

    @property
    def training(self) -> str:
        return f"protocol {self.protocol} ({self.network}, {self.epochs} epochs, id {self.protocol_id})"

    @cached_property
    def by_label(self) -> dict[str, Entry]:
        return {row.label: row for row in (*self.rows, *self.repeats)}

    def repeats_of(self, row: Entry) -> list[Entry]:
        return [repeat for repeat in self.repeats if repeat.untuned == row.label]

    @property
    def times_compare(self) -> bool:
        return len(self.hardware) < 2

    @property
    def lacks_metric(self) -> bool:
        """As a data set without a tail has no few-shot classes."""
        return all(row.mean is None for row in self.rows) and any(row.means for row in self.rows)

    @property
    def leaders(self) -> list[Entry]:
        """A method that is alone leads nothing."""
        ranked = [row for row in self.rows if row.rank]
        return [row for row in ranked if row.rank == 1] if len(ranked) > 1 else []


@dataclass(frozen=True)
class Standing:
    """One method across the tasks of one track. Its figures are means over the ranked tasks."""

    track: str
    label: str
    name: str
    citations: list[str]
    privileged: list[str]
    mean_rank: float | None
    mean: float | None
    """Of each task's own metric. A row without a rank has it too."""
    sealed_mean: float | None
    seconds: float | None
    """None if a task's runs were made on different hardware."""
    cost: float | None


@dataclass(frozen=True)
class Leaderboard:
    metric: Metric
    """That of all tasks, or accuracy if they differ."""
    metrics: dict[str, Metric]
    baseline: str | None
    tasks: list[Task]
    ranked_tasks: list[int]
    methods: list[Standing]
    """By track, best first."""

    def name_of(self, label: str) -> str:
        return next((task.by_label[label].name for task in self.tasks if label in task.by_label), label)

    @property
    def tracks(self) -> dict[str, list[Task]]:
        """No table and no mean rank holds two of them."""
        names = dict.fromkeys(task.track for task in self.tasks)
        return {name: [task for task in self.tasks if task.track == name] for name in names}

    def ranked_in(self, track: str) -> list[Task]:
        return [self.tasks[index] for index in self.ranked_tasks if self.tasks[index].track == track]


def marked(name: str, row: Entry | Standing) -> str:
    return f"{name} {PRIVILEGED}" if row.privileged else name


def ranked_by(tasks: list[Task]) -> str:
    return " or ".join(sorted({task.metric.label for task in tasks}))
