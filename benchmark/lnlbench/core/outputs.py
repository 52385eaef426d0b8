"""The files that a command writes where the user says. It replaces only its own, and stays out of the data."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lnlbench.core.errors import LnlbenchError, UsageError
from lnlbench.toolkit.files import write_whole
from lnlbench_registry.failures import cache_folder

COMMENT_OF_SUFFIX = {".html": "<!-- {} -->", ".htm": "<!-- {} -->", ".md": "<!-- {} -->", ".tex": "% {}"}
COMMENT_OF_SUFFIX |= {".bib": "% {}", ".svg": "<!-- {} -->"}


def data_places(config: Mapping[str, Any]) -> list[Path]:
    """The user's own files and folders that a run's config names.

    Only a source of the user's own data has a title. The path of a published one is merely where the search starts.
    """
    keys = "dataset", "ood", "noise", "corrections"
    sections = [section for key in keys if (section := config.get(key)) and section.get("path")]
    places = [(Path(section["path"]).expanduser(), "title" in section) for section in sections]
    return [place for place, is_own in places if is_own or os.path.isfile(place)]  # noqa: PTH113  (never raises)


def refuse_inside_data(path: Path, data: Iterable[Path]) -> None:
    """Links count both where they lie and where they lead."""
    spellings = Path(os.path.abspath(path)), path.resolve()  # noqa: PTH100  (resolve would follow the links)
    around = {_identity(place) for spelling in spellings for place in (spelling, *spelling.parents)} - {None}
    for place in dict.fromkeys(data):
        if _identity(place) in around:
            harm = f"lies inside the data, {place}" if place.is_dir() else "is part of the data"
            raise UsageError(f"{path} {harm}, and lnlbench never writes there. Choose another --output.")


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


@dataclass(frozen=True)
class OutputFile:
    """`check` it before long work, and `write` it afterwards.

    A command knows its own file by a checksum. A format that has comments carries it in its last line, so the file is
    known on any machine. For other formats the checksum is kept in the cache.
    """

    path: Path
    command: str
    """As the user types it, such as 'data info'."""
    data: Sequence[Path] = ()

    def check(self) -> None:
        self._refuse_harm(new=b"")
        folder = next(place for place in self.path.resolve().parents if place.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
            raise UsageError(f"Cannot write {self.path}: {folder} is no writable folder. Choose another --output.")

    def write(self, content: bytes | str) -> None:
        content = content.encode() if isinstance(content, str) else content
        if self._comment:
            content = content.removesuffix(b"\n") + b"\n"
            content += self._seal(content)
        self._refuse_harm(content)
        write_whole(self.path.resolve(), content)
        if not self._comment:
            with suppress(LnlbenchError):  # with a read-only cache the next command asks for another name
                write_whole(self._receipt, _checksum(content))

    def _refuse_harm(self, new: bytes) -> None:
        refuse_inside_data(self.path, self.data)
        if self.path.exists() and not (self.path.is_file() and self._is_replaceable(new)):
            raise UsageError(
                f"{self.path} exists, and is not as `lnlbench {self.command}` wrote it, so it is left alone. "
                "Move it away or delete it, or choose another --output."
            )

    def _is_replaceable(self, new: bytes) -> bool:
        try:
            old = self.path.read_bytes()
            if old in (b"", new):
                return True
            if self._comment:
                *lines, last = old.replace(b"\r\n", b"\n").splitlines(keepends=True)  # git may convert line ends
                return last == self._seal(b"".join(lines))
            return self._receipt.read_bytes() == _checksum(old).encode()
        except OSError:
            return False

    @property
    def _comment(self) -> str | None:
        return COMMENT_OF_SUFFIX.get(self.path.suffix.lower())

    def _seal(self, content: bytes) -> bytes:
        checksum = _checksum(content.replace(b"\r\n", b"\n"))
        return f"{self._comment}\n".format(f"Written by lnlbench {self.command}, checksum {checksum}").encode()

    @property
    def _receipt(self) -> Path:
        return cache_folder() / "written" / _checksum(repr([self.command, self.path.resolve()]).encode())


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
