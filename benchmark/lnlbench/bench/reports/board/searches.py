"""What a search changed, and the searches that changed nothing."""

from lnlbench.bench.reports.board.model import Change
from lnlbench.bench.reports.board.used_settings import used_settings
from lnlbench.core.config.tuning import LEARNING_RATE
from lnlbench.core.results.leaderboard import Row
from lnlbench.core.results.metrics import Metric


def repeats_defaults(row: Row, untuned: Row | None, metric: Metric) -> bool:
    """Whether its search kept the defaults, and the row with the defaults has all its seeds."""
    if not (row.tuning and untuned) or row.tuning.words or row.is_superseded:
        return False
    return row.values(metric.path).keys() <= untuned.values(metric.path).keys()


def changes(row: Row, untuned: Row | None) -> list[Change]:
    """A method's defaults are known from the row that ran with them."""
    if not (tuning := row.tuning):
        return []
    defaults = {f"method.{name}": value for name, value in (used_settings(untuned) if untuned else {}).items()}
    defaults[LEARNING_RATE] = str(tuning.protocol_lr)
    words = (word.partition("=") for word in tuning.words)
    return [Change(key, defaults.get(key), value) for key, _, value in words]
