"""The scores as a table, and whether the default model does no harm."""

from collections.abc import Iterator

import pandas as pd

from studies.ground.cases import CLEAN

EASY_FROM = 95
"""The regression's balanced accuracy."""


def by_case(scores: pd.DataFrame) -> pd.DataFrame:
    """Means over the seeds, with a column for each measure and contender."""
    means = scores.drop(columns="seed").groupby(["set", "noise", "by"], sort=False).mean()
    return means.unstack(sort=False).dropna(axis=1, how="all")[["accuracy", "log loss", "flagged", "audit", "seconds"]]


def verdicts(table: pd.DataFrame) -> Iterator[str]:
    is_clean = table.index.get_level_values("noise") == CLEAN
    for name, part in {"Clean": table[is_clean], "Noisy": table[~is_clean]}.items():
        accuracy = part["accuracy"]
        means = ", ".join(f"{contender} {mean:.1f}" for contender, mean in accuracy.mean().items())
        yield f"{name}, {len(part)} cases: mean balanced accuracy {means}"
        yield f"  least against the regression: {_extremes((accuracy.ours - accuracy.regression).nsmallest(4))}"
    clean = table[is_clean]
    excess = clean["log loss"].ours - clean["log loss"].regression
    yield f"Clean, most log loss above the regression's: {_extremes(excess.nlargest(2))}"
    easy = clean[clean["accuracy"].regression > EASY_FROM]
    for name, flagged in {"estimator": easy["flagged"].ours, "audit": easy["audit"].ours}.items():
        yield f"Clean and easy, most % flagged by the {name}: {_extremes(flagged.nlargest(2))}"
    ratios = table["seconds"].ours / table["seconds"].cleanlab
    total = table["seconds"].ours.sum() / table["seconds"].cleanlab.sum()
    yield f"Time over cleanlab's: {total:.1f} in all, {ratios.median():.1f} at the median, {ratios.max():.1f} at most"


def _extremes(values: pd.Series) -> str:
    return "; ".join(f"{value:.2f} ({name}, {noise})" for (name, noise), value in values.items())
