"""The folder that `fit` writes: the winning run's own files, the report, and the list of what was set aside."""

import json
import shutil
from pathlib import Path
from typing import Any

from lnlbench.core.errors import UsageError
from lnlbench.core.outputs import OutputFile, refuse_inside_data
from lnlbench.core.results.folder import RunFolder


class FitFolder:
    def __init__(self, path: Path, data: list[Path]) -> None:
        refuse_inside_data(path, data)
        if path.is_file():
            raise UsageError(f"--output {path} is a file. Name a folder.")
        self.run, self.workplace = RunFolder(path), path / ".fit"
        self._report, self._set_aside = (OutputFile(path / name, "fit", data) for name in ("fit.json", "set-aside.csv"))

    def finished(self, request: str) -> dict[str, Any] | None:
        """The report of an earlier fit to the same words and data."""
        try:
            report = json.loads(self._report.path.read_bytes())
            return report if report["request"] == request and self.run.is_finished else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def check_free(self, force: bool) -> None:
        run = self.run
        if run.result.exists() and not force:
            raise UsageError(f"{run.path} holds another model. Add --force to replace it, or choose another --output.")
        if not (run.result.exists() or run.replacement.result.exists()):
            for file in filter(Path.exists, (run.config, *run.products)):
                raise UsageError(f"{file} exists and belongs to no finished run. Choose another --output.")
        self._report.check()
        self._set_aside.check()

    def adopt(self, finished: RunFolder, report: dict[str, Any], set_aside: str) -> None:
        """An earlier model stays whole until this one is."""
        self.run.adopt_replacement()
        self._report.path.unlink(missing_ok=True)
        finished.path.replace(self.run.replacement.path)
        self.run.adopt_replacement()
        shutil.rmtree(self.workplace)
        self._set_aside.write(set_aside)
        self._report.write(json.dumps(report, indent=2) + "\n")
