"""Names, descriptions and BibTeX entries, from a package's folder `citations` or a class's `bibtex`. No plugin runs."""

import ast
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

import lnlbench_registry as registry
from lnlbench.core.config.words import FROM

FOLDER, NAMES = "citations", "names.toml"
NETWORKS = "networks"
_KEY = re.compile(r"@\w+\s*\{\s*([\w:./+-]+)\s*,")


class Credit(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = ""
    cite: list[str] = []
    sealed: bool = False
    """Of a data set, and of an own method: the method's defaults were fixed before the two met."""
    about: str = ""
    """Of a data set, corruption or protocol: a sentence for a stranger. `{rate:.0%}` stands for a setting."""
    traits: list[str] = []
    """Of the same: what a reader may ask for, such as "text" or "crowd"."""
    plain: bool = False
    """Of a method: it is plain training, which does nothing about the noise."""

    @property
    def is_own(self) -> bool:
        """Whether lnlbench itself is among its sources."""
        return "lnlbench" in self.cite


_CREDITS = TypeAdapter(dict[str, dict[str, Credit]])


@dataclass(frozen=True)
class _Package:
    credits: dict[str, dict[str, Credit]]
    """By group and name."""
    entries: dict[str, str]


def bibtex_entries(text: str) -> dict[str, str]:
    """By key. An entry begins a line with '@', and ends at the last closing brace before the next."""
    pieces = re.split(r"^[ \t]*(?=@)", re.sub(r"(?m)^[ \t]*%.*\n?", "", text), flags=re.MULTILINE)
    return {key[1]: piece[: piece.rfind("}") + 1] for piece in pieces if (key := _KEY.match(piece))}


def _read(folder: Path) -> _Package:
    credits = _CREDITS.validate_python(tomllib.loads((folder / NAMES).read_text("utf-8-sig")))
    entries = bibtex_entries("\n".join(file.read_text("utf-8-sig") for file in sorted(folder.glob("*.bib"))))
    if unknown := set(credits) - {*registry.GROUPS, NETWORKS}:
        raise ValueError(f"[{min(unknown)}] is no kind of plugin. {registry.suggest(min(unknown), registry.GROUPS)}")
    if lacking := {key for group in credits.values() for credit in group.values() for key in credit.cite} - {*entries}:
        raise ValueError(f"it cites '{min(lacking)}', which no .bib file beside it holds")
    return _Package(credits, entries)


@cache
def _own() -> _Package:
    return _read(Path(__file__).parents[2] / FOLDER)


def network_citations(network: str) -> list[str]:
    """For any text that holds a network's name."""
    return [key for word, credit in _own().credits[NETWORKS].items() if word in network for key in credit.cite]


def _written_in(address: str) -> str | None:
    """The text that FILE.py:CLASS gives `bibtex` today, so that adding or mending an entry needs no new run."""
    file, _, name = address.rpartition(":")
    with suppress(OSError, SyntaxError, ValueError):
        is_here = registry.is_file_reference(address) and Path(file).is_file()
        statements = ast.parse(Path(file).read_bytes()).body if is_here else []
        for line in (
            x for kind in statements if isinstance(kind, ast.ClassDef) and kind.name == name for x in kind.body
        ):
            match line:
                case ast.Assign([ast.Name("bibtex")], value) | ast.AnnAssign(ast.Name("bibtex"), _, value):
                    return str(value.value) if isinstance(value, ast.Constant) else None
    return None


class Citations:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._packages: dict[str, _Package] = {}
        self._credits: dict[tuple[str, str, str, str], Credit] = {}
        self._entries = dict(_own().entries)

    def credit(self, group: str, section: Mapping[str, Any], recorded: object = None) -> Credit:
        """For a section of a run's config, and the `bibtex` that the run recorded for that plugin."""
        name, address = str(section["name"]), str(section.get(FROM) or section["name"])
        if (key := (group, name, address, text := str(recorded or ""))) not in self._credits:
            declared = self._declared(group, name, address) or Credit()
            entries = {} if declared.cite else bibtex_entries(_written_in(address) or text)
            self._entries = entries | self._entries
            self._credits[key] = declared.model_copy(
                update={"name": declared.name or name, "cite": declared.cite or list(entries)}
            )
        return self._credits[key]

    def bibliography(self, keys: Iterable[str]) -> str:
        """`keys` are those of credits that were asked for."""
        return "\n".join(f"{self._entries[key]}\n" for key in sorted(set(keys)))

    def _declared(self, group: str, name: str, address: str) -> Credit | None:
        plugins = [] if registry.is_file_reference(address) else registry.matches(group, address)
        for plugin in (plugin for plugin in plugins if name in (plugin.name, plugin.label)):
            package = self._package(re.split(r"[.:]", plugin.target)[0])
            if credit := package.credits.get(group, {}).get(plugin.name):
                self._entries |= {key: package.entries[key] for key in credit.cite}
                return credit
        return None

    def _package(self, name: str) -> _Package:
        if name not in self._packages:
            self._packages[name], spec = _Package({}, {}), find_spec(name)
            folders = [Path(place, FOLDER) for place in (spec and spec.submodule_search_locations) or ()]
            if folder := next((folder for folder in folders if (folder / NAMES).is_file()), None):
                try:
                    self._packages[name] = _read(folder)
                except ValidationError as error:
                    first = error.errors()[0]
                    self._warn(f"{folder / NAMES}: {'.'.join(map(str, first['loc']))}: {first['msg']}.")
                except (OSError, ValueError) as error:
                    self._warn(f"{folder / NAMES}: {error}")
        return self._packages[name]
