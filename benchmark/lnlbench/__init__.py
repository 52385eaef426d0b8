"""A benchmark for learning with noisy labels. Names load on first use, so the command line starts without torch."""

import ast
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    # isort: off
    from lnlbench.api.audits import audit as audit
    from lnlbench.api.data import load_data as load_data
    from lnlbench.api.estimator import NoisyLabelClassifier as NoisyLabelClassifier
    from lnlbench.api.fitting import Fit as Fit, fit as fit
    from lnlbench.api.model import evaluate as evaluate, export as export, load_model as load_model
    from lnlbench.api.results import load_results as load_results
    from lnlbench.api.training import Run as Run, run as run
    from lnlbench.api.tuning import Tuned as Tuned, tune as tune
    from lnlbench.core.contracts.batch import Batch as Batch, Batches as Batches
    from lnlbench.core.contracts.checks import Checks as Checks
    from lnlbench.core.contracts.corruption import Corruption as Corruption
    from lnlbench.core.contracts.method import Method as Method, Needs as Needs
    from lnlbench.core.contracts.network import Network as Network, Output as Output, in_mode as in_mode
    from lnlbench.core.contracts.passes import Loss as Loss, Part as Part, Pass as Pass, Step as Step
    from lnlbench.core.contracts.protocol import Protocol as Protocol
    from lnlbench.core.contracts.samples import Samples as Samples
    from lnlbench.core.contracts.search import Between as Between
    from lnlbench.core.contracts.settings import NoiseRate as NoiseRate, share as share
    from lnlbench.core.contracts.source import DatasetSource as DatasetSource
    from lnlbench.core.contracts.split import OPEN_SET as OPEN_SET, Split as Split
    from lnlbench.core.contracts.stage import Progress as Progress, Stage as Stage
    from lnlbench.core.contracts.suite import Suite as Suite
    from lnlbench.core.contracts.votes import Votes as Votes
    from lnlbench.core.errors import LnlbenchError as LnlbenchError, UsageError as UsageError
    # isort: on

    __version__: str
else:
    # The imports above are the one list of public names. Type checkers read them, and so does this.
    _HOMES = {
        alias.name: node.module
        for node in ast.walk(ast.parse(Path(__file__).read_bytes()))
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
        if alias.asname
    }
    __all__ = sorted(_HOMES)

    def __dir__() -> list[str]:
        """For completion in notebooks."""
        return [*__all__, "__version__"]

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("lnlbench")
        if name not in _HOMES:
            raise AttributeError(f"module 'lnlbench' has no attribute '{name}'")
        return getattr(import_module(_HOMES[name]), name)
