"""The question "what is your data like?", and the tasks to which its answers lead."""

from collections.abc import Iterator
from dataclasses import dataclass

from lnlbench.bench.reports.board.descriptions import JUNK, LONG_TAIL, PRETRAINED, SCRATCH
from lnlbench.bench.reports.board.model import Leaderboard, Task
from lnlbench.bench.reports.board.standings import leaderboard_of
from lnlbench.core.contracts.tracks import PROBE

TRAITS = {
    "Samples": {
        "images": "Images",
        "text": "Text",
        "sound": "Sound",
        LONG_TAIL: "Long-tailed: unequal classes",
        JUNK: "With junk",
    },
    "Labels": {
        "crowd": "From a crowd",
        "votes": "Several for a sample",
        "rules": "From rules",
        "web": "From the web",
        "real": "Any real noise",
        "generated": "Generated noise",
    },
    "Training": {SCRATCH: "From scratch", PRETRAINED: "Fine-tuning"},
}
"""The usual ones, by topic. Any other that a plugin declares is offered as it is written."""


@dataclass(frozen=True)
class Answer:
    """The tasks of one track that have some traits."""

    board: Leaderboard
    traits: list[str]
    """All that its tasks share."""
    telling: list[str]
    """Those of them that other tasks of the track lack."""

    @property
    def track(self) -> str:
        return self.board.tasks[0].track

    @property
    def training(self) -> str:
        if self.track == PROBE:
            return "A small model learns from features that stay as they are, such as a pretrained encoder's."
        return f"A whole network is trained{' from scratch' * (SCRATCH in self.traits)}."


def question(board: Leaderboard) -> dict[str, dict[str, str]]:
    """By topic, the words for each trait that tells some of the tasks from others."""
    shared = _shared(board.tasks)
    telling = dict.fromkeys(trait for task in board.tasks for trait in task.traits if trait not in shared)
    usual = {trait for traits in TRAITS.values() for trait in traits}
    topics = TRAITS | {"Other": {trait: trait for trait in telling if trait not in usual}}
    offered = {topic: {trait: own[trait] for trait in own if trait in telling} for topic, own in topics.items()}
    return {topic: traits for topic, traits in offered.items() if traits}


def answers(board: Leaderboard, track: str) -> Iterator[Answer]:
    """One for each set of tasks that a choice of traits can leave. The first that has the chosen traits is theirs."""
    every = board.tracks[track]
    sets = {tuple(every)}
    for trait in {trait for task in every for trait in task.traits}:
        sets |= {tuple(task for task in tasks if trait in task.traits) for tasks in sets} - {()}
    for tasks in sorted(map(list, sets), key=lambda tasks: (-len(tasks), [task.place for task in tasks])):
        traits = _shared(tasks)
        telling = [trait for trait in traits if trait not in _shared(every)]
        yield Answer(leaderboard_of(tasks, board.metrics, board.baseline), traits, telling)


def _shared(tasks: list[Task]) -> list[str]:
    return [trait for trait in tasks[0].traits if all(trait in task.traits for task in tasks)]
