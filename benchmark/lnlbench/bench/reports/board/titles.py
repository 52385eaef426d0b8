"""Short names that tell a leaderboard's tasks apart."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from lnlbench.core.display.numbers import percentage
from lnlbench.core.results.matching import recipe_words

Facts = tuple[str, str, str]
"""A task's data set, recipe and protocol."""


def _phrases(recipe: str, protocol: str, for_paper: bool) -> dict[str, str]:
    """One for each plugin of the recipe: `noise=symmetric noise.rate=0.2` is 'symmetric 0.2'."""
    parts: dict[str, list[str]] = defaultdict(list)
    for key, value in recipe_words(recipe).items():
        head, _, field = key.partition(".")
        if head in ("dataset", "subset", "votes", "corrections", "validation"):
            parts[head] += [f"{key.removeprefix('dataset.')}={value}"] if field else []
        elif for_paper and field == "rate":
            parts[head].append(percentage(value))
        elif for_paper and key == "ood":
            parts[head].append(f"open-set {value}")
        else:
            is_plain = not field or field in ("rate", "ratio")
            parts[head].append(value.removesuffix(".0") if is_plain else f"{field}={value}")
    if for_paper and "noise" not in parts:
        parts["noise"] = ["no added noise"]
    return {head: " ".join(words) for head, words in parts.items()} | {"protocol": protocol}


def titles(tasks: Sequence[Facts], names: Sequence[str] | None = None) -> list[list[str]]:
    """The lines of each title: the data set, then whatever differs between the tasks of that data set.

    With the data sets' display `names` they are for a paper, which has no room for recipes. There a plain data set
    also shows each corruption that not all tasks share. A preset's name says that already.
    """
    phrases = [_phrases(recipe, protocol, names is not None) for _, recipe, protocol in tasks]
    shown = names or [dataset for dataset, _, _ in tasks]
    seen = Counter((name, *phrase) for name, own in zip(shown, phrases, strict=True) for phrase in own.items())
    everywhere = Counter(phrase for own in phrases for phrase in own.items())
    sizes, taken, lines = Counter(shown), Counter[tuple[str, ...]](), []
    for (dataset, recipe, _), name, own in zip(tasks, shown, phrases, strict=True):
        words = recipe_words(recipe)
        told = {"imbalance", "ood", "noise"} & words.keys() if names and words.get("dataset") == dataset else set()
        differing = (
            text
            for head, text in own.items()
            if seen[name, head, text] < sizes[name] or (head in told and everywhere[head, text] < len(tasks))
        )
        title = (name, *filter(None, differing))
        taken[title] += 1
        lines.append([*title] if taken[title] == 1 else [*title, f"({taken[title]})"])
    return lines
