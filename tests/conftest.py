import gc
import os
import tempfile

import pytest
from hypothesis import settings

pytest_plugins = ["tests.tiny_weights"]

# Tests run side by side and offline, whatever data the machine has.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ.pop("LNLBENCH_DATA_DIR", None)
# Results are pinned on the CPU, so every test and child process gets that. tests/devices/test_gpu.py shows a GPU again.
if not os.environ.get("LNLBENCH_TEST_GPU"):
    os.environ.setdefault("LNLBENCH_HIDDEN_GPUS", os.environ.get("CUDA_VISIBLE_DEVICES", "0"))
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
_cache = tempfile.TemporaryDirectory(prefix="lnlbench-tests-")
os.environ["LNLBENCH_CACHE_DIR"] = _cache.name
os.environ["HF_HUB_CACHE"] = f"{_cache.name}/hub"

gc.set_threshold(50_000)  # or collecting takes a fifth of the time that importing does

settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def pytest_collection_finish():
    gc.freeze()  # or every full collection walks the million objects that the imports made


@pytest.fixture(scope="session", autouse=True)
def without_waiting_for_the_disk():
    """No test cuts the power."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", lambda descriptor: None)
        yield


@pytest.fixture
def engine_of_stored_runs(monkeypatch):
    """Runs that the engine's first revision stored count as current."""
    monkeypatch.setattr("lnlbench.core.contracts.revisions.ENGINE_REVISION", 1)
