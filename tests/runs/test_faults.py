import errno
import json
import math
import os
import shlex
import signal
import sys

import pytest
import torch

from lnlbench.core.errors import LnlbenchError
from lnlbench.core.results.folder import RunFolder
from lnlbench.core.runs import checkpoints, lock
from lnlbench.core.runs.execute import execute
from tests.runs.support import TINY, TROUBLED, Listener, background, command, experiment, weights


@pytest.fixture
def interrupted(tmp_path, trouble, monkeypatch):
    """The folder of a run that failed in its third epoch, with a checkpoint after each of the first two."""
    monkeypatch.setattr(checkpoints, "LARGEST_SHARE_OF_TIME", math.inf)
    trouble.arrange("raise", epoch=3)
    with pytest.raises(ZeroDivisionError):
        execute(experiment(), tmp_path)
    return RunFolder.of(experiment(), tmp_path)


def resumed(output, unbroken):
    listener = Listener()
    outcome = execute(experiment(), output, observer=listener)
    assert outcome.result["metrics"] == unbroken.result["metrics"]
    torch.testing.assert_close(weights(outcome.folder), weights(unbroken.folder), rtol=0, atol=0)
    assert RunFolder(outcome.folder).diagnostics.read_text() == RunFolder(unbroken.folder).diagnostics.read_text()
    return listener


def test_a_resumed_run_ends_like_an_unbroken_one_and_leaves_no_litter(interrupted, tmp_path, unbroken):
    (interrupted.path / ".checkpoint.safetensors.1.partial").write_bytes(b"half")
    assert resumed(tmp_path, unbroken).epochs == [3, 4]
    left = {path.name for path in interrupted.path.iterdir()} - {".lock"}
    products = {"history.jsonl", "samples.parquet", "diagnostics.json", "model.safetensors"}
    assert left == {"config.yaml", *products, "result.json"}
    assert execute(experiment(), tmp_path).was_finished


@pytest.mark.parametrize("damage", [lambda data: data[:100], lambda data: data[:-1] + bytes([data[-1] ^ 1])])
def test_a_damaged_checkpoint_gives_way_to_the_one_before(damage, interrupted, tmp_path, unbroken):
    interrupted.checkpoint.write_bytes(damage(interrupted.checkpoint.read_bytes()))
    listener = resumed(tmp_path, unbroken)
    assert listener.resumed_after == 1
    assert "checkpoint.safetensors is damaged" in listener.notes[0]


def test_with_no_intact_checkpoint_only_force_starts_afresh(interrupted, tmp_path):
    interrupted.checkpoint.write_bytes(b"")
    interrupted.previous_checkpoint.write_bytes(b"rubbish")
    with pytest.raises(LnlbenchError, match=r"is damaged.*--force"):
        execute(experiment(), tmp_path)
    assert interrupted.previous_checkpoint.read_bytes() == b"rubbish"
    execute(experiment(), tmp_path, force=True, observer=(listener := Listener()))
    assert listener.epochs == [1, 2, 3, 4]


def test_a_full_disk_leaves_the_last_checkpoint(interrupted, tmp_path, unbroken):
    def fsync_of_small_files(descriptor):
        if os.fstat(descriptor).st_size > 10_000:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", fsync_of_small_files)
        for _ in range(2):
            with pytest.raises(LnlbenchError, match=r"checkpoint\.safetensors: No space left on device"):
                execute(experiment(), tmp_path)
    assert resumed(tmp_path, unbroken).resumed_after == 2


def test_a_checkpoint_of_other_code_is_refused(interrupted, tmp_path, monkeypatch):
    monkeypatch.setattr("lnlbench.core.runs.provenance.code_of", lambda plugin, kind: "edited")
    with pytest.raises(LnlbenchError, match=r"source code has changed.*--force"):
        execute(experiment(), tmp_path)
    assert interrupted.checkpoint.exists()


def test_divergence_is_recorded_with_its_epoch_and_term(tmp_path):
    diverging = experiment("method=erm", "train.lr=1e30")
    with pytest.raises(LnlbenchError, match="diverged in epoch 1"):
        execute(diverging, tmp_path)
    folder = RunFolder.of(diverging, tmp_path)
    assert json.loads(folder.failure.read_text())["failure"] == {"epoch": 1, "term": "loss"}
    assert not folder.result.exists()


def test_out_of_memory_names_the_settings_to_lower(tmp_path, trouble):
    trouble.arrange("exhaust", epoch=2)
    with pytest.raises(LnlbenchError, match=r"Out of memory\. Lower train\.batch_size \(now 128\)"):
        execute(experiment(), tmp_path)


def test_an_output_that_is_no_folder_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(LnlbenchError, match=r"Cannot write to .*--output"):
        execute(experiment(), tmp_path / "file")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_run_holds_its_folder_until_sigterm_stops_it_in_mid_epoch(tmp_path, trouble, unbroken, capsys, monkeypatch):
    monkeypatch.setattr(lock, "SECONDS_FOR_A_DYING_HOLDER", 0)
    words = ["run", TROUBLED, *TINY, "--output", str(tmp_path / "my runs")]
    trouble.arrange("hang", epoch=3)
    with background(*words, "--force") as first:
        trouble.wait_for("hang", epoch=3, process=first)
        status, printed = command(capsys, *words, "--force")
        assert status == 1
        assert f"is held by process {first.pid} on " in printed
        first.terminate()
        printed = first.communicate(timeout=120)[0]
    assert first.returncode == 128 + signal.SIGTERM
    assert shlex.split(printed.partition("To resume: ")[2]) == ["lnlbench", *words]
    assert resumed(tmp_path / "my runs", unbroken).resumed_after >= 1
