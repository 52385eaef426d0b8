"""Where a recipe's data lies, so that no command writes there."""

from pathlib import Path

from lnlbench.core.config.experiment import Recipe
from lnlbench.core.data.variant import Variant
from lnlbench.core.outputs import data_places


def places_of(recipe: Recipe) -> list[Path]:
    choices = {"dataset": recipe.dataset, **recipe.corruptions()}
    config = {key: choice and choice.config() for key, choice in choices.items()}
    return data_places(config | {"corrections": recipe.corrections.config()})


def image_folders(recipe: Recipe, variant: Variant) -> list[Path]:
    """Those that a table's paths or a folder's links lead to. The folder that holds the table is not one of them."""
    settings = recipe.dataset.config()
    if not settings.get("path"):
        return []
    place = Path(settings["path"])
    start = Path(settings.get("root") or (place if place.is_dir() else place.parent))
    names = {name for split in variant.splits.values() if split.path is not None for name in split.path if name}
    folders = {name.rpartition("/")[0] for name in names}
    return [start / folder for folder in sorted(folders) if (start / folder).resolve() != place.parent.resolve()]
