"""The words that name a corrected table."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from lnlbench.core.contracts.settings import BaseSettings
from lnlbench.core.errors import LnlbenchError, UsageError
from lnlbench.core.sources.digest import whole_digest


class CorrectionsSettings(BaseSettings):
    incidental = frozenset({"path"})

    path: Path | None = Field(default=None, description="An audit's corrected table, to lay over the data.")
    digest: str | None = Field(default=None, description="Of the table; filled in, so that another gets other ids.")

    @model_validator(mode="after")
    def _fill_in_digest(self) -> Self:
        if self.digest and not self.path:
            raise ValueError("name the table of this digest with corrections.path=")
        if self.path and not self.digest:
            vars(self)["digest"] = whole_digest([self._file()])  # settings are frozen
        return self

    def config(self) -> dict[str, Any]:
        """Empty without a table."""
        return {"path": str(self.path.expanduser().absolute()), "digest": self.digest} if self.path else {}

    def unchanged_file(self) -> Path:
        if whole_digest([file := self._file()]) != self.digest:
            raise LnlbenchError(
                f"{self.path} is no longer the table of corrections.digest={self.digest}. "
                "Add corrections.digest=none to use it as it is now."
            )
        return file

    def _file(self) -> Path:
        if not (self.path and (file := self.path.expanduser()).is_file()):
            raise UsageError(f"corrections.path={self.path}: there is no such file.")
        return file
