"""The data card of a snapshot."""

import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from lnlbench.core.config.experiment import Choice, Recipe
from lnlbench.toolkit.export_record import Credit, ExportRecord, read_record

COLUMNS = {
    "image": "The image",
    "label": "The given label, which may be wrong. Train on this one",
    "votes": "The labels that several annotators gave, which `label` sums up",
    "voters": "A number for whoever cast each vote; empty if that is not known",
    "is_checked": "Whether somebody has checked `label`",
    "checked_as": "`suspect` if it was checked because it looked wrong, and otherwise `random`",
    "label_before": "What a checked label was before its check, or -1",
    "true_label": "The true class, or -1 for an open-set image. For evaluation only",
    "is_open_set": "Whether the image belongs to none of the classes",
    "source_index": "The row in the source's split; for an open-set image, the row that it replaced",
    "path": "The file's name in the source",
    "group": "Related images share it. Keep them on one side of any split",
}
RATES = {"id_noise_rate": "Wrong in-distribution labels", "ood_rate": "Open-set images", "wrong_rate": "Both together"}


def credits_of(recipe: Recipe) -> list[Credit]:
    choices = {"dataset": recipe.dataset, **recipe.corruptions()}
    return [credit for key, choice in choices.items() if choice for credit in _credits(key, choice)]


def _credits(key: str, choice: Choice[Any]) -> list[Credit]:
    values = dict(choice.settings)
    if (path := values.get("path")) and (earlier := read_record(Path(path).expanduser())):
        return earlier.credits
    name = values.get("repo") or values.get("title") or vars(choice.kind).get("base") or choice.name
    brings_data = key in ("dataset", "ood") or path
    licence = (getattr(choice.kind, "licence", "") or "Not stated here: see the source.") if brings_data else ""
    credit = Credit(name=f"{key}: {name}", licence=licence, citation=choice.kind.paper)
    return [credit] if licence or credit.citation else []


def data_card(record: ExportRecord, columns: list[str], repo: str | None) -> str:
    data = record.dataset
    files = [{"split": split, "path": f"data/{split}-[0-9]*-of-*.parquet"} for split in record.splits]
    # `datasets` caches a folder under its name and this part of its card, so two exports must differ here.
    description = f"Fingerprint {data['fingerprint']} of {data['recipe']}"
    metadata = {
        "task_categories": ["image-classification"],
        "tags": ["noisy-labels", "lnlbench"],
        "configs": [{"config_name": "default", "description": description, "data_files": files}],
    }
    noisy = dict.fromkeys(record.noisy_splits, " (with labels as noisy as the training labels)")
    facts = [
        ("Seed", record.seed),
        ("Fingerprint", data["fingerprint"]),
        ("Classes", len(data["class_counts"])),
        ("Largest and smallest class", f"{max(data['class_counts']):,} and {min(data['class_counts']):,} images"),
        *((f"Rows in {split}", f"{rows:,}{noisy.get(split, '')}") for split, rows in record.splits.items()),
        *((text, "not known" if data[key] is None else f"{data[key]:.2%} of train") for key, text in RATES.items()),
    ]
    word = f"dataset.repo={repo}" if repo else "dataset.path=FOLDER"
    word += "" if "test" in record.splits else " dataset.test_size=0"
    paragraphs = [
        f"---\n{yaml.safe_dump(metadata, sort_keys=False)}---",
        f"# {_plain(data['name'])}",
        f"Images for learning with noisy labels, written by lnlbench {version('lnlbench')} from this recipe:",
        f"    {' '.join(data['recipe'].splitlines())} seed={record.seed}",
        _table(("Fact", "Value"), facts),
        "## Use",
        f'```python\nfrom datasets import load_dataset\n\ndata = load_dataset("{repo or "FOLDER"}")\n```',
        f"```\nlnlbench run method=inlc dataset=hf {word} protocol={record.protocol}\n```",
        _table(("Column", "Meaning"), [(column, COLUMNS[column]) for column in columns]),
        "## Sources",
        "The sources' terms apply to the images and labels.",
        _table(("Source", "Licence", "Citation"), [(c.name, c.licence, c.citation) for c in record.credits]),
    ]
    return "\n\n".join(paragraphs) + "\n"


def _plain(value: object) -> str:
    """Text in which Markdown finds no markup."""
    return re.sub(r"[\\`*\[\]<>|#&$~]|\b_|_\b", r"\\\g<0>", " ".join(str(value).split()))


def _table(header: tuple[str, ...], rows: list[Any]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(_plain, line))} |" for line in lines)
