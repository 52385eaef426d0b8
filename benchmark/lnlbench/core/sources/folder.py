from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from lnlbench.core.errors import LnlbenchError, UsageError
from lnlbench.core.sources.folder_layout import split_homes
from lnlbench.core.sources.listing import MARK, ListedSettings, ListedSource, Listing
from lnlbench.core.sources.one_hot import ROBOFLOW_TABLE, roboflow_labels
from lnlbench.core.sources.server_paths import loosely
from lnlbench.core.sources.source import OwnSettings
from lnlbench.toolkit.class_names import classes_of
from lnlbench.toolkit.image_files import IMAGE_SUFFIXES, Contents, as_text, contents, subfolders

# Why an image is left out: it has no place, or its place is no class.
BY_FOLDER = "it lies in no class folder", "the name of its folder stands for no label"
BY_TABLE = f"no {ROBOFLOW_TABLE} lists it", "it has no label"

Placed = dict[str, tuple[str, str]]
"""The split and the label of each image."""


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
        return _listing(root, dict.fromkeys(images, ("train", "")), found.left_out())
    if tables := [name for name in found.others if Path(name).name.lower() == ROBOFLOW_TABLE]:
        return _listed_by_roboflow(root, found, tables, settings)
    homes = split_homes(root, images)
    placed = {image: place for image in images if (place := _split_and_folder(image, homes))}
    if not placed:
        raise LnlbenchError(
            f"The images in {root} lie in no class folder. Make one for each class, or use a table with dataset=csv."
        )
    classed, unused = _sorted_into_classes(root, images, placed, settings, BY_FOLDER)
    return _listing(root, classed, found.left_out() + _empty_folders(root, homes, set(placed.values())) + unused)


def _listed_by_roboflow(root: Path, found: Contents, tables: list[str], settings: OwnSettings) -> Listing:
    on_disk = {loosely(image): image for image in found.images}
    exact, (written, marks) = set(found.images), roboflow_labels(root, tables, settings)
    file_of = {name: name if name in exact else on_disk.get(loosely(name), name) for name in written}
    placed = {file_of[name]: place for name, place in written.items()}
    # A listed file that is missing is named with the other unreadable ones.
    classed, unused = _sorted_into_classes(root, dict.fromkeys([*found.images, *placed]), placed, settings, BY_TABLE)
    others = {name: reason for name, reason in found.others.items() if name not in tables}
    listing = _listing(root, classed, replace(found, others=others).left_out() + unused)
    if not (marks := {file_of[name]: mark for name, mark in marks.items()}):
        return listing
    class_of: dict[str, str | None] = {placed[image][1]: name for image, (_, name) in classed.items()}
    return replace(listing, columns=listing.columns | {MARK: list(map(marks.get, classed))}, class_of=class_of)


def _sorted_into_classes(
    root: Path, images: Iterable[str], placed: Placed, settings: OwnSettings, reasons: tuple[str, str]
) -> tuple[Placed, list[str]]:
    """The images whose label is a class, and those that are left out."""
    class_of = classes_of((label for _, label in placed.values()), settings, root)
    classed, left_out = {}, []
    for image in images:
        split, label = placed.get(image, ("", ""))
        if name := class_of.get(label):
            classed[image] = split, name
        else:
            left_out.append(f"{as_text(image)}: {reasons[image in placed]}")
    return classed, left_out


def _listing(root: Path, placed: Placed, left_out: list[str]) -> Listing:
    files = [f"{root}/{image}" for image in placed]
    splits, labels = [split for split, _ in placed.values()], [label for _, label in placed.values()]
    return Listing({"file": files, "path": list(placed), "split": splits, "label": labels}, left_out)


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
