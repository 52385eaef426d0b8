import shutil
import tarfile
from functools import cache

import pytest

from tests.own.conftest import private_caches  # noqa: F401
from tests.released.stored import ARCHIVES


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    """Gives the folder of a release's archive."""

    @cache
    def unpacked(release):
        with tarfile.open(ARCHIVES[release]) as archive:
            archive.extractall(folder := tmp_path_factory.mktemp("released"), filter="data")
        return folder

    return unpacked


@pytest.fixture
def take(unpacked, tmp_path):
    """Copies these parts of a release's archive, and its images and vectors, into the working directory."""

    def take(release, *parts):
        folder = unpacked(release)
        for part in ("new", *["vectors"] * (folder / "vectors").exists(), *parts):
            (shutil.copytree if (folder / part).is_dir() else shutil.copy)(folder / part, tmp_path / part)

    return take
