"""Light copies of runs: all that a report needs, in a few kB each, and no local path."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path

from lnlbench.core.contracts.tracks import PIXELS
from lnlbench.core.errors import LnlbenchError
from lnlbench.core.results.diagnostics import read_diagnostics
from lnlbench.core.results.folder import Report, RunFolder, at, read_report
from lnlbench.core.results.history import evaluated_epochs
from lnlbench.core.results.local_paths import paths_in_id, without_local_paths
from lnlbench.core.results.migrations.records import track_of
from lnlbench.toolkit.files import write_whole


def copy_runs(reports: Mapping[Path, Report], target: Path, warn: Callable[[str], None]) -> int:
    """Each keeps its place, `<dataset>/<method>/<id>`, where a sweep looks for it. Returns how many were written.

    An earlier copy is replaced, but never a whole run, nor a result by a failure.
    """
    sources: dict[Path, Path] = {}
    for source, report in reports.items():
        place = target.joinpath(*source.resolve().parts[1:][-3:])
        if reports[first := sources.setdefault(place, source)] is not report:
            raise LnlbenchError(f"{first} and {source} differ, and both would be copied to {place}. Choose one.")
    return sum(_copy(source, reports[source], RunFolder(place), warn) for place, source in sources.items())


def _copy(source: Path, report: Report, copy: RunFolder, warn: Callable[[str], None]) -> bool:
    if copy.config.exists() or ("metrics" not in report and copy.result.exists()):
        warn(f"{source} is not copied, since {copy.path} holds more than the copy would.")
        return False
    if settings := paths_in_id(report):
        warn(
            f"{source} is not copied, since its id rests on the local path in {settings[0]}. Run it with a relative "
            "path, or have the plugin list that setting as incidental."
        )
        return False
    report = without_local_paths(report)
    try:
        for earlier in filter(Path.exists, (copy.result, copy.failure)):
            read_report(earlier)
    except LnlbenchError as error:
        warn(f"{source} is not copied, since what it would replace is no copy of a run. {error}")
        return False
    if "metrics" not in report:
        write_whole(copy.failure, _compact(report))
        return True
    try:
        _copy_course(source, copy, track_of(report) == PIXELS)
    except LnlbenchError as error:
        warn(str(error))
    write_whole(copy.result, _compact(report))
    copy.failure.unlink(missing_ok=True)
    return True


def _copy_course(source: Path, copy: RunFolder, is_dear: bool) -> None:
    """Only a run that is dear to make again keeps the data of its diagnoses. Its classes lose their names."""
    epochs = evaluated_epochs(source)
    if not is_dear:
        epochs[:-1] = [{key: line[key] for key in ("epoch", "accuracy")} for line in epochs[:-1]]
    copy.write_history(epochs)
    if not (is_dear and (diagnostics := read_diagnostics(source))):
        copy.diagnostics.unlink(missing_ok=True)
        return
    if (extract := diagnostics.extract()).noise:
        extract.noise.classes = [str(number) for number in range(len(extract.noise.classes))]
    copy.write_diagnostics(extract.model_dump(exclude_defaults=True))


def _compact(report: Report) -> str:
    """A line for each section. The accuracies of the classes, most of a result with many classes, are rounded."""
    if isinstance(recalls := at(report, "metrics.per_class"), list):
        rounded = [round(recall, 3) if isinstance(recall, float) else recall for recall in recalls]
        report = report | {"metrics": report["metrics"] | {"per_class": rounded}}
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    sections = ",\n".join(f"{encode(name)}:{encode(section)}" for name, section in report.items())
    return f"{{\n{sections}\n}}\n"
