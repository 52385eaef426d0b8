import json
import os
import socket
import subprocess
import sys
from datetime import timedelta
from unittest.mock import Mock

import psutil
import pytest
import torch

from lnlbench.core.compute.devices import Devices
from lnlbench.core.errors import LnlbenchError, UsageError
from lnlbench.core.results.folder import RunFolder
from lnlbench.core.runs.launch import launch
from lnlbench.core.runs.order import Order
from lnlbench.core.runs.series import Series
from tests.runs.support import (
    PATIENCE,
    TINY,
    TROUBLED,
    Listener,
    experiment,
    is_alive,
    weights,
)

EXACT = "train.precision=fp64"


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return launch(experiment(EXACT), tmp_path_factory.mktemp("alone"))


def assert_two_processes_agree(folder, alone):
    result = json.loads((folder / "result.json").read_text())
    assert (result["environment"]["processes"], alone.result["environment"]["processes"]) == (2, 1)
    assert result["metrics"]["per_class"] == alone.result["metrics"]["per_class"]
    assert result["cost"]["backbone_images"] == alone.result["cost"]["backbone_images"]
    torch.testing.assert_close(weights(folder), weights(alone.folder), rtol=1e-7, atol=1e-9)
    pair, one = (json.loads(RunFolder(each).diagnostics.read_text()) for each in (folder, alone.folder))
    assert (pair["looks"], pair["noise"]) == (one["looks"], one["noise"])


def test_two_processes_stop_together_at_each_accident_and_end_as_one_process_does(tmp_path, trouble, alone):
    pair = experiment(EXACT, "train.processes=2")
    trouble.arrange("raise", epoch=2)
    trouble.arrange("kill", epoch=3)
    with pytest.raises(LnlbenchError, match=r"ZeroDivisionError.*troubled\.py") as raised:
        launch(pair, tmp_path)
    assert "Traceback" in raised.value.__notes__[0]
    assert not is_alive(trouble.wait_for("raise", epoch=2))
    with pytest.raises(LnlbenchError, match="Process 1 of 2 was killed by SIGKILL"):
        launch(pair, tmp_path)
    assert not any(child.children() for child in psutil.Process().children())

    outcome = launch(pair, tmp_path, observer=(listener := Listener()))
    assert listener.resumed_after >= 1
    assert listener.epochs == list(range(listener.resumed_after + 1, 5))
    assert listener.steps == 4 * len(listener.epochs)
    assert_two_processes_agree(outcome.folder, alone)
    assert launch(pair, tmp_path).was_finished


def test_two_processes_record_their_divergence(tmp_path):
    pair = experiment("method=erm", "train.lr=1e30", "train.processes=2")
    with pytest.raises(LnlbenchError, match="diverged in epoch 1"):
        launch(pair, tmp_path)
    assert RunFolder.of(pair, tmp_path).failure.exists()


def test_under_torchrun_one_process_speaks(tmp_path, alone):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    words = ["-m", "lnlbench", "run", TROUBLED, *TINY, EXACT, "--output", tmp_path]
    loopback = {"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {}
    ended = subprocess.run(
        [sys.executable, *torchrun, *words], capture_output=True, text=True, timeout=PATIENCE, env=os.environ | loopback
    )
    assert ended.returncode == 0, ended.stderr
    assert (ended.stdout.count("accuracy "), ended.stderr.count("epoch 4/4")) == (1, 1)
    assert_two_processes_agree(RunFolder.of(experiment(EXACT), tmp_path).path, alone)


@pytest.mark.parametrize(
    ("words", "message"),
    [(["train.processes=3", "train.batch_size=2"], "only 2"), (["train.processes=100"], "at most 8")],
)
def test_too_many_processes_are_refused(words, message, tmp_path, monkeypatch):
    monkeypatch.setattr("lnlbench.core.runs.hardware.cores", lambda: 2)
    with pytest.raises(UsageError, match=message):
        launch(experiment(*words), tmp_path)


@pytest.mark.parametrize(
    ("here", "words", "message"),
    [(4, [], "4 of them on this machine: each process needs a GPU"), (2, ["train.batch_size=4"], "is only 4")],
)
def test_a_launcher_may_not_start_too_many_either(here, words, message, tmp_path, monkeypatch):
    for name, value in {"LOCAL_RANK": 0, "WORLD_SIZE": 8, "LOCAL_WORLD_SIZE": here}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr("lnlbench.core.runs.hardware.uses_gpu", bool)
    monkeypatch.setattr("lnlbench.core.runs.hardware.gpus", lambda: ["0", "1"])
    with pytest.raises(UsageError, match=message):
        launch(experiment(*words), tmp_path)


def test_the_wait_for_other_processes_can_be_raised(tmp_path, monkeypatch):
    monkeypatch.setenv("LNLBENCH_WAIT_MINUTES", "300")
    assert Devices(experiment().train).accelerator.init_handler.to_kwargs() == {"timeout": timedelta(hours=5)}

    monkeypatch.setenv("LOCAL_RANK", "0")
    monkeypatch.setenv("RANK", "0")
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setattr(torch.distributed, "init_process_group", join := Mock(side_effect=ConnectionError))
    with pytest.raises(ConnectionError):
        Series(str(tmp_path / "rendezvous")).carry_out(Order(experiment().config(), str(tmp_path)), Listener())
    assert join.call_args.kwargs["timeout"] == timedelta(hours=5)

    monkeypatch.setenv("LNLBENCH_WAIT_MINUTES", "5h")
    with pytest.raises(UsageError, match="whole number of minutes"):
        Devices(experiment().train)


def test_the_word_must_agree_with_the_launcher(tmp_path, monkeypatch):
    monkeypatch.setenv("LOCAL_RANK", "0")
    monkeypatch.setenv("WORLD_SIZE", "4")
    with pytest.raises(UsageError, match="the launcher has started 4"):
        launch(experiment("train.processes=2"), tmp_path)
