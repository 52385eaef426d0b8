"""Applying a recipe's corruptions: imbalance, open-set replacement, label noise, then a shuffle."""

from dataclasses import replace

import numpy as np

from lnlbench.core.config.experiment import Choice, Recipe
from lnlbench.core.contracts.checks import UNKNOWN
from lnlbench.core.contracts.corruption import Corruption
from lnlbench.core.contracts.images import Images, LazyImages, NoPixels
from lnlbench.core.contracts.randomness import generator
from lnlbench.core.contracts.source import DatasetSource
from lnlbench.core.contracts.split import OPEN_SET, Split
from lnlbench.core.data.load import draw, load_pool, naming_all
from lnlbench.core.data.voting import aggregated
from lnlbench.core.errors import LnlbenchError, UsageError
from lnlbench.core.inputs.images.column import Joined
from lnlbench.core.inputs.kinds import kind_held_by, kind_of
from lnlbench.core.inputs.left_out import skip_word
from lnlbench.toolkit.shares import share_of


def corrupt(train: Split, recipe: Recipe, seed: int) -> tuple[Split, list[str]]:
    """The corrupted rows, and the files and rows that were left out of the open-set pool."""
    skipped: list[str] = []
    if recipe.imbalance:
        train = _apply(recipe.imbalance, train, recipe, seed)
    if recipe.ood:
        train, skipped = _replace_with_open_set(train, recipe.ood, generator(seed, "ood"))
    if recipe.noise:
        train = _with_checks_of(train, _add_noise(_before_checks(train), recipe.noise, recipe, seed))
    # Sources and imbalances may group rows by class, and the index would give the truth away.
    return train.take(generator(seed, "shuffle").permutation(len(train))), skipped


def _apply(choice: Choice[Corruption], split: Split, recipe: Recipe, seed: int) -> Split:
    corruption = choice.kind(choice.settings, seed)
    corruption.device = recipe.device
    try:
        return corruption.apply(split)
    except NoPixels as error:
        word = f"{choice.kind.slot}={choice.name}"
        raise UsageError(f"{word} reads images, and the data holds {kind_of(split).name}.") from error


def _replace_with_open_set(
    train: Split, ood: Choice[DatasetSource], rng: np.random.Generator
) -> tuple[Split, list[str]]:
    if others := [kind.name for kind in (kind_of(train), kind_held_by(ood.kind, ood.settings)) if not kind.has_pixels]:
        raise UsageError(f"ood={ood.name} replaces images by images. It cannot work with {others[0]}.")
    count = share_of(len(train), ood.settings.rate)
    if not count:
        return train, []
    pool, skipped = load_pool(ood.kind(ood.settings), train)
    if count > len(pool):
        raise UsageError(f"ood.rate={ood.settings.rate} asks for {count:,} images, but '{ood.name}' has {len(pool):,}.")
    if count > len(unchecked := np.flatnonzero(~train.is_checked)):
        raise UsageError(f"ood.rate={ood.settings.rate} asks for more than the {len(unchecked):,} unchecked rows.")
    rows = rng.choice(unchecked, count, replace=False)
    drawn = draw(pool, rng.choice(len(pool), count, replace=False))
    with naming_all([drawn], skip_word("ood", ood.settings)):
        images = _with_replaced(train.images, rows, drawn)
    true_label = _with_values(train.true_label, rows, OPEN_SET)
    strangers = rng.integers(2**63, size=count)  # they are no copies or relatives any more
    content, picture, group = (_with_values(x, rows, strangers) for x in (train.content, train.picture, train.group))
    return replace(train, images=images, true_label=true_label, content=content, picture=picture, group=group), skipped


def _with_values(column: np.ndarray | None, rows: np.ndarray, values: np.ndarray | int) -> np.ndarray | None:
    if column is not None:
        column = column.copy()
        column[rows] = values
    return column


def _with_replaced(images: Images, rows: np.ndarray, others: Images) -> Images:
    if isinstance(images, np.ndarray):
        images = images.copy()
        images[rows] = np.asarray(others)
        return images
    assert isinstance(images, LazyImages) and isinstance(others, LazyImages)
    numbers = images.rows.copy()
    numbers[rows] = len(images.files) + others.rows
    return replace(images, files=Joined(images.files, others.files), rows=numbers)


def _before_checks(train: Split) -> Split:
    before = train.checks().before.numpy()
    return replace(train, label=np.where(before == UNKNOWN, train.label, before), check=None, label_before=None)


def _with_checks_of(train: Split, noisy: Split) -> Split:
    """As if the checks came after the noise: they keep their labels, and what the noise drew is the label before."""
    if train.check is None:
        return noisy
    label, before = (
        np.where(train.is_checked, train.label, noisy.label),
        np.where(train.is_checked, noisy.label, UNKNOWN),
    )
    return replace(noisy, label=label, check=train.check, label_before=before)


def _add_noise(train: Split, noise: Choice[Corruption], recipe: Recipe, seed: int) -> Split:
    inside = ~train.is_open_set
    changed = _apply(noise, train.relabel(train.label).take(inside), recipe, seed)
    noisy = aggregated(changed, recipe.votes.aggregator, seed).label
    if len(noisy) != inside.sum() or not ((noisy >= 0) & (noisy < train.num_classes)).all():
        raise LnlbenchError(f"noise={noise.name} must give every row a label in 0..{train.num_classes - 1}.")
    label = train.label.copy()
    label[inside] = noisy
    if changed.votes is None or changed.voters is None:
        return train.relabel(label)
    # An open-set image gets the votes of an image with its label, so that their number and discord do not betray it.
    lender, rng = inside.cumsum() - 1, generator(seed, "open-set votes")
    for wanted in np.unique(label[~inside]):
        borrowers, alike = ~inside & (label == wanted), np.flatnonzero(noisy == wanted)
        lender[borrowers] = rng.choice(alike if len(alike) else len(noisy), borrowers.sum())
    votes, voters = changed.votes[lender], changed.voters[lender]
    return replace(train, label=noisy[lender], votes=votes, voters=voters, voter_names=changed.voter_names)
