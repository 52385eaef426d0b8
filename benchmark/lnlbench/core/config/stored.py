"""The plugins of a stored run, picked without running a file that only its config names."""

import lnlbench_registry as registry
from lnlbench.core.config.named_files import PLUGINS, STAND_INS, NotNamed, identity, recall, remember
from lnlbench.core.config.words import FROM, Words
from lnlbench.core.errors import LnlbenchError

PICKERS_OF_DATA = ("dataset", "imbalance", "ood", "noise")
OF_DATA = (*PICKERS_OF_DATA, "validation", "subset", "votes", "corrections", "checked", "seed", "data_seed")


def stored_method(words: Words) -> Words:
    try:
        return _with_named_file("method", words)
    except NotNamed as doubt:
        raise LnlbenchError(
            f"The run's method is {doubt}. It was not run. If you trust a file to be that method, name it once: "
            "lnlbench predict --method FILE.py:CLASS, or in Python load_model(..., method='FILE.py:CLASS'). "
            "For a pickled estimator, name the file above with lnlbench show FILE.py:CLASS."
        ) from None


def remember_stand_in(words: Words, plugin: registry.Plugin) -> None:
    """For the stored method's file. It serves only while that is not among the named ones itself."""
    if (stated := _stated("method", words)) and registry.is_file_reference(plugin.address):
        remember(STAND_INS, stated, plugin.address)


def stored_data(words: Words) -> Words:
    """Only the words that describe its data, so that neither its method nor its protocol is picked."""
    words = {key: value for key, value in words.items() if key.partition(".")[0] in OF_DATA or key == "train.device"}
    for key in PICKERS_OF_DATA:
        try:
            words = _with_named_file(key, words)
        except NotNamed as doubt:
            raise LnlbenchError(
                f"The run's {key}= is {doubt}. It was not run. If you trust that file or a copy of it, name it once: "
                "lnlbench show FILE.py:CLASS."
            ) from None
    return words


def _stated(key: str, words: Words) -> str | None:
    names = (str(words.get(name)) for name in (key, f"{key}.{FROM}"))
    return next(map(registry.absolute, filter(registry.is_file_reference, names)), None)


def _with_named_file(key: str, words: Words) -> Words:
    if not (stated := _stated(key, words)):
        return words
    reference = recall(stated, (PLUGINS, identity(str(words.get(key)), stated)), (STAND_INS, stated))
    return words | {key: reference, f"{key}.{FROM}": None}
