"""A Python file and the files around it that it imports, read without running any."""

import ast
import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path


def import_root(path: Path) -> Path:
    """The folder that imports count from: the file's own, or the one that holds its package."""
    return next((folder for folder in path.parents if not (folder / "__init__.py").is_file()), path.parent)


def package_of(path: Path) -> str:
    return ".".join(path.parent.relative_to(import_root(path)).parts)


def is_library(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def source_module(statement: ast.ImportFrom, package: str) -> str:
    """The absolute name of the module in `from MODULE import ...`."""
    parts = package.split(".")
    parents = parts[: len(parts) + 1 - statement.level] if statement.level else []
    return ".".join(filter(None, [*parents, statement.module]))


def _imported_names(text: bytes, package: str) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):  # loading the file reports these
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{source_module(node, package)}.{alias.name}" for alias in node.names)


@lru_cache(1024)  # every run of a sweep or search has its method's files read again
def _imported_modules(text: bytes, package: str) -> frozenset[str]:
    """With their parents."""
    names = (name.strip(".").split(".") for name in _imported_names(text, package))
    return frozenset(".".join(parts[: depth + 1]) for parts in names for depth in range(len(parts)))


def local_imports(path: Path) -> dict[str, Path]:
    """By module name, in order: the files under its import root that it imports, directly or not."""
    root, found, seen = import_root(path), dict[str, Path](), set[str]()
    pending = [] if is_library(path) else [path]
    while pending:
        importer = pending.pop()
        package = ".".join(importer.parent.relative_to(root).parts)
        for module in _imported_modules(importer.read_bytes(), package) - seen:
            seen.add(module)
            stem = f"{root}/{module.replace('.', '/')}"  # most are libraries, and a Path for each is slow
            if file := next(filter(os.path.isfile, (f"{stem}.py", f"{stem}/__init__.py")), None):
                found[module] = Path(file)
                pending.append(found[module])
    return dict(sorted(found.items()))


def source_digest(*paths: Path) -> str:
    """Of the text of some files and their local imports, wherever they lie and whatever their line endings."""
    imported = [file for path in paths for file in local_imports(path).values()]
    texts = (file.read_bytes().replace(b"\r\n", b"\n") for file in [*paths, *imported])
    return hashlib.sha256(b"\0".join(texts)).hexdigest()
