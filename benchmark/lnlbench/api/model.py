"""`lnlbench.load_model`, `lnlbench.evaluate` and `lnlbench.export`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lnlbench.api.arguments import as_words
from lnlbench.core.config.resolve import resolve_recipe
from lnlbench.core.config.words import Words, as_word
from lnlbench.core.contracts.method import Method
from lnlbench.core.errors import UsageError
from lnlbench.core.inputs.encoder import Report
from lnlbench.core.outputs import OutputFile
from lnlbench.own_data.inference.evaluation import Evaluation, evaluate_models
from lnlbench.own_data.inference.load import data_of, restore_model
from lnlbench.own_data.inference.model import Model

Place = str | os.PathLike[str]


def load_model(
    folder: Place, *, method: str | type[Method] | None = None, backbone: str | None = None, bf16: bool = True
) -> Model:
    """A run's model: a CPU `torch.nn.Module` in evaluation mode, with `class_names`, `preprocess` and `features`.

    It needs neither the data nor a network. `method` names the run's method if that is no longer where it was. With
    `bf16=False` the backbone runs in float32 even where the run used bfloat16. `backbone` names a run's own
    backbone, as FILE.py:NAME, and so allows that file to be run.
    """
    return restore_model(Path(folder), method, bf16, backbone)


def evaluate(
    folders: Place | Sequence[Place], *words: str | Mapping[str, Any], split: str | None = None, **settings: Any
) -> dict[str, Any]:
    """What `lnlbench evaluate --json` prints, for one run's folder or several. The other arguments name the data."""
    paths = [Path(folders)] if isinstance(folders, str | os.PathLike) else list(map(Path, folders))
    return evaluation_of(paths, as_words(words, settings), split).as_json()


def evaluation_of(
    folders: Sequence[Path], words: Words, split: str | None, report: Report = lambda *_: None
) -> Evaluation:
    if not folders:
        raise UsageError("Name the folder of at least one run, before the words for the data.")
    for key, value in words.items():
        if key.partition(".")[0] not in ("dataset", "subset"):
            raise UsageError(f"{as_word(key, value)}: an evaluation takes only words under dataset and subset.")
    recipe = resolve_recipe(words)
    return evaluate_models({str(folder): restore_model(folder) for folder in folders}, recipe, split, report)


def export(folder: Place, output: Place = "model.onnx", *, method: str | type[Method] | None = None) -> list[Path]:
    """Writes a run's model as ONNX, as `lnlbench export` does, and returns the files."""
    from lnlbench.own_data.inference.export.graph import check_libraries, onnx_file
    from lnlbench.own_data.inference.export.script import script_for

    if (path := Path(output).expanduser()).suffix.lower() != ".onnx":
        raise UsageError(f"--output {path}: the name must end in .onnx.")
    check_libraries()
    model, data = load_model(folder, method=method, bf16=False).float(), data_of(Path(folder))
    graph, script = (OutputFile(file, "export", data) for file in (path, path.with_name(f"{path.stem}_onnx.py")))
    targets = [graph, script] if (feeder := model.intake.script()) else [graph]
    for target in targets:
        target.check()
    graph.write(onnx_file(model))
    if feeder:
        script.write(script_for(path.name, feeder))
    return [target.path for target in targets]
