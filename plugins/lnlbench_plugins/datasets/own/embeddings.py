import hashlib
from pathlib import Path
from typing import Any

from pydantic import Field

from lnlbench import LnlbenchError, UsageError
from lnlbench.toolkit.split_names import SplitSettings
from lnlbench.toolkit.tables import Encoding, read_table
from lnlbench_plugins.datasets.own.source import OwnSettings, OwnSource


class Embeddings(OwnSource):
    """Your own feature vectors, of text, audio or anything else: .npz, Parquet, or .npy with a table of labels."""

    class Settings(SplitSettings, OwnSettings):
        incidental = frozenset({"path", "labels", "encoding"})

        labels: Path | None = Field(
            default=None, description="A CSV, Parquet or NumPy file with a label for each vector, if they lie apart."
        )
        features_column: str | None = Field(default=None, description="The name of the vectors; none tries usual ones.")
        label_column: str | None = Field(default=None, description="The name of the labels; none tries usual ones.")
        encoding: Encoding = "utf-8-sig"

        @property
        def labels_place(self) -> Path | None:
            if self.labels and not self.labels.expanduser().is_file():
                raise UsageError(f"dataset.labels={self.labels}: there is no such file.")
            return self.labels and self.labels.expanduser().absolute()

        def current_digest(self) -> str:
            if self.place.is_dir():
                raise UsageError(f"{self.path} is a folder. Give an .npz, .npy or .parquet file of vectors.")
            return hashlib.sha256(b"".join(map(_digest, filter(None, (self.place, self.labels_place))))).hexdigest()[
                :12
            ]

    settings: Settings
    holds_vectors = True
    protocol = "probe"
    revision = 2

    def load(self) -> Any:
        from lnlbench.toolkit.labelled_vectors import LABELS, labelled_vectors
        from lnlbench.toolkit.vector_files import UNNAMED, VECTOR_SUFFIXES, given_columns, open_columns

        settings = self.settings
        settings.check_digest(settings.current_digest())
        headings = (settings.label_column,) if settings.label_column else LABELS
        stored = beside = open_columns(settings.place)
        if (place := settings.labels_place) and place.suffix.lower() in VECTOR_SUFFIXES:
            beside = open_columns(place)
        elif place:
            words = {"label": "dataset.label_column", "encoding": "dataset.encoding"}
            table = read_table(place, {"label": headings}, encoding=settings.encoding, words=words)
            beside = given_columns(table.others | {headings[0]: table.columns["label"]}, str(place))
        elif UNNAMED in stored.readers:
            raise UsageError(f"{settings.path} holds only vectors. Add dataset.labels=, a table with a row for each.")
        label = beside.require(
            headings, "Name the labels with dataset.label_column=, or their file with dataset.labels=."
        )
        self.vectors = stored.vectors(
            stored.vector_column(settings.features_column, "Name the vectors with dataset.features_column=.")
        )
        splits, self.left_out = labelled_vectors(len(self.vectors), beside, settings, label)
        return splits


def _digest(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise LnlbenchError(f"Cannot read {path}: {error.strerror}.") from error
