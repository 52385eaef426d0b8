"""The grammar: `key=name` picks a plugin and `key.field=value` sets one of its settings."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import Any

import lnlbench_registry as registry
from lnlbench.core.errors import UsageError

Words = dict[str, Any]

PICKERS = ("method", "dataset", "imbalance", "ood", "noise", "protocol", "backbone")
SECTIONS = ("train", "validation", "subset", "votes", "corrections", "checked", "tuning")
SCALARS = ("encoder", "seed", "data_seed", "config")
GROUP_OF_KEY = {
    "method": "methods",
    "dataset": "datasets",
    "ood": "datasets",
    "imbalance": "corruptions",
    "noise": "corruptions",
    "protocol": "protocols",
    "suite": "suites",
}
FROM = "from"
"""In a saved config, where a plugin is found if its name does not say. No setting can be named like a keyword."""


def tidy_key(key: str) -> str:
    """`method.name` is how files spell `method`."""
    key = key.strip().lower().replace("-", "_")
    head, _, field = key.partition(".")
    return head if field == "name" and head in PICKERS else key


def is_word(text: str) -> bool:
    """Whether it starts as a word does, and so is no path."""
    return bool(re.match(r"\s*[\w.-]+=", text))


def parse_words(words: Iterable[str]) -> Words:
    """Values stay text: only their settings know their types. Of a repeated key the last counts."""
    parsed = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals or not key.strip() or not value.strip():
            raise UsageError(f"'{word}' is not of the form key=value, such as method=inlc or train.epochs=30.")
        parsed[tidy_key(key)] = value.strip()
    return parsed


def check_keys(words: Mapping[str, Any], fields: Iterable[str]) -> None:
    """`fields` are the dotted keys to suggest for a word that lacks its section."""
    for key, value in words.items():
        head, dot, _ = key.partition(".")
        if head in PICKERS or head in (SECTIONS if dot else SCALARS):
            continue
        meant = [field for field in fields if field.endswith(f".{key}")]
        hint = registry.suggest(head, [*PICKERS, *SCALARS, *(f"{section}.*" for section in SECTIONS)])
        raise UsageError(f"{key}={value}: there is no key '{key}'. {f'Did you mean {meant[0]!r}?' if meant else hint}")


def is_none(value: Any) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() in ("none", "null", "~", ""))


def as_list(value: str) -> list[str]:
    inner = value.strip().removeprefix("[").removesuffix("]")
    return [item.strip() for item in inner.split(",") if item.strip()]


def as_word(key: str, value: Any) -> str:
    if isinstance(value, type):
        return f"{key}={value.__name__}"
    if isinstance(value, registry.Plugin):
        return f"{key}={value.label}"
    if isinstance(value, list | tuple):
        return f"{key}=[{','.join(map(str, value))}]"
    return f"{key}={str(value).lower() if value is None or isinstance(value, bool) else value}"


def fields_of(words: Mapping[str, Any], key: str) -> Words:
    return {name.removeprefix(f"{key}."): value for name, value in words.items() if name.startswith(f"{key}.")}


def flatten(config: Mapping[str, Any]) -> Words:
    """A config with sections, as words."""
    words: Words = {}
    for key, value in config.items():
        if isinstance(value, Mapping):
            words |= {tidy_key(f"{key}.{field}"): inner for field, inner in value.items()}
        else:
            words[tidy_key(key)] = value
    return words


def _identity(key: str, choice: Any) -> Any:
    """Equal for all spellings of one choice."""
    group = GROUP_OF_KEY.get(key)
    if group and isinstance(choice, type):
        plugin = registry.from_class(group, choice)
        choice = plugin.address if plugin.is_portable else plugin.name
    if not isinstance(choice, str | PurePath):
        return choice
    if registry.is_file_reference(name := str(choice)):
        return registry.absolute(name)
    found = registry.matches(group, name) if group else []
    return registry.normalize(found[0].name if found else name)


def picks_same(key: str, choice: Any, words: Mapping[str, Any]) -> bool:
    """Whether `choice` is the plugin that `words` pick for the key."""
    return _identity(key, choice) in (_identity(key, words[name]) for name in (key, f"{key}.{FROM}") if name in words)


def merge(*layers: Mapping[str, Any]) -> Words:
    """Later layers win. One that picks another plugin for a key drops the settings inherited for that key."""
    merged: Words = {}
    for layer in layers:
        for key in PICKERS:
            if key not in layer or key not in merged or layer[key] == merged[key]:
                continue
            if not picks_same(key, layer[key], merged):
                merged = {name: value for name, value in merged.items() if not name.startswith(f"{key}.")}
            merged.pop(f"{key}.{FROM}", None)
        merged |= layer
    return merged
