from pathlib import Path

from lnlbench import LnlbenchError, UsageError
from lnlbench.toolkit.class_names import classes_of
from lnlbench.toolkit.image_files import IMAGE_SUFFIXES, as_text, contents, subfolders
from lnlbench_plugins.datasets.own.folder_layout import split_homes
from lnlbench_plugins.datasets.own.listing import ListedSettings, ListedSource, Listing, Part
from lnlbench_plugins.datasets.own.source import OwnSettings


class Folder(ListedSource):
    """Your own images, in a folder for each class: side by side, or under train/, val/ and test/."""

    class Settings(ListedSettings):
        def listing(self) -> Listing:
            if not self.place.is_dir():
                raise UsageError(f"{self.path} is a file, not a folder. A table of labels is read by dataset=csv.")
            return folder_listing(self.place, self)

    revision = 3


def folder_listing(root: Path, settings: OwnSettings) -> Listing:
    if settings.asked_column:
        raise UsageError(
            f"dataset.group_column={settings.asked_column}: a folder of images has no columns. "
            "Name the groups with dataset.group_pattern=, or use a table with dataset=csv."
        )
    found = contents(root)
    if not (images := found.images):
        example = f" Left out: {found.left_out()[0]}." if found.others else ""
        raise LnlbenchError(f"{root} holds no image: no file ends in {', '.join(IMAGE_SUFFIXES)}.{example}")
    if settings.is_pool:
        pool = Part([f"{root}/{image}" for image in images], images, [""] * len(images))
        return Listing({"train": pool}, found.left_out())
    homes = split_homes(root, images)
    placed = {image: place for image in images if (place := _split_and_folder(image, homes))}
    if not placed:
        raise LnlbenchError(
            f"The images in {root} lie in no class folder. Make one for each class, or use a table with dataset=csv."
        )
    class_of = classes_of((folder for _, folder in placed.values()), settings, root)
    listing = Listing({}, found.left_out() + _empty_folders(root, homes, set(placed.values())))
    for image in images:
        split, folder = placed.get(image, ("", ""))
        if name := class_of.get(folder):
            listing.parts.setdefault(split, Part()).add(f"{root}/{image}", image, name)
        else:
            reason = "the name of its folder stands for no label" if folder else "it lies in no class folder"
            listing.left_out.append(f"{as_text(image)}: {reason}")
    return listing


def _split_and_folder(image: str, homes: dict[str, str]) -> tuple[str, str] | None:
    for split, home in homes.items():
        if image.startswith(home) and (end := image.find("/", len(home))) > 0:
            return split, image[len(home) : end]
    return None


def _empty_folders(root: Path, homes: dict[str, str], filled: set[tuple[str, str]]) -> list[str]:
    return [
        f"{as_text(home + name)}/: this class folder holds no image"
        for split, home in homes.items()
        for name in subfolders(root / home)
        if (split, name) not in filled
    ]
