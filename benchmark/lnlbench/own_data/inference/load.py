"""A run's model, from the files of its folder alone."""

import logging
from contextlib import suppress
from pathlib import Path

from safetensors import SafetensorError

from lnlbench.core.config.file import read_config
from lnlbench.core.config.words import PICKERS, fields_of, is_none
from lnlbench.core.contracts.method import Method
from lnlbench.core.device import keeping_generators
from lnlbench.core.engine.snapshot import DamagedSnapshot, Snapshot
from lnlbench.core.errors import LnlbenchError, UsageError
from lnlbench.core.outputs import data_places
from lnlbench.core.results.folder import RunFolder
from lnlbench.own_data.inference.model import Model
from lnlbench.own_data.inference.rebuild import epochs_in, rebuild

RUNS_NAMED = 5


def finished_run(path: Path) -> RunFolder:
    folder = RunFolder(path.expanduser())
    if folder.model.is_file() and folder.config.is_file():
        return folder
    if not folder.path.is_dir():
        raise UsageError(f"{path} is not a folder. Give the folder that `lnlbench run` printed.")
    if folder.config.is_file():
        raise LnlbenchError(f"{path} has no {folder.model.name}: the run has not finished, or it diverged.")
    below = sorted(file.parent for depth in (1, 2, 3) for file in folder.path.glob("*/" * depth + folder.model.name))
    hint = "".join(f"\n    {run}" for run in below[:RUNS_NAMED]) + "\n    ..." * (len(below) > RUNS_NAMED)
    raise UsageError(f"{path} is not a run's folder: it has no config.yaml.{hint and ' Runs below it:'}{hint}")


def restore_model(
    path: Path, method: str | type[Method] | None = None, bf16: bool = True, backbone: str | None = None
) -> Model:
    """`method` stands in for the run's own, where that was a file that has moved or a class of another process."""
    checkpoint = _last_checkpoint(RunFolder(path.expanduser()))
    folder = RunFolder(path.expanduser()) if checkpoint else finished_run(path)
    words = read_config(folder.config)
    bf16 = bf16 and words.get("train.precision") in ("auto", "bf16")
    model = rebuild(words, checkpoint or Snapshot(folder.model), method, bf16, backbone)
    if not is_none(name := words.get("encoder")):
        try:
            with keeping_generators():
                model.front.insert(0, model.intake.stored_encoder(str(name), folder.encoder, bf16))
        except (OSError, SafetensorError) as error:
            message = f"{folder.encoder} is missing or damaged. It holds the model's encoder, {name}."
            raise LnlbenchError(message) from error
    return model.eval()


def data_of(path: Path) -> list[Path]:
    """The user's files and folders that a run trained on, where nothing may be written."""
    if not (config := RunFolder(path.expanduser()).config).is_file():
        return []
    words = read_config(config)
    return data_places({key: fields_of(words, key) for key in (*PICKERS, "corrections")})


def _last_checkpoint(folder: RunFolder) -> Snapshot | None:
    """Of a run that has been stopped, or is still going. Whoever uses it is told so."""
    if folder.model.is_file() or folder.failure.exists() or not folder.config.is_file():
        return None
    for file in (folder.checkpoint, folder.previous_checkpoint):
        with suppress(DamagedSnapshot):
            if "model" in (extras := (snapshot := Snapshot(file)).extras()):
                logging.getLogger("lnlbench").warning(
                    f"{folder.path} has not finished. This is its checkpoint after epoch {epochs_in(extras)} of "
                    f"{extras['epochs']}, which may be much worse than the finished model."
                )
                return snapshot
    return None
