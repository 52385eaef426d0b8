"""What `diagnostics.json` holds: all that the charts of a failure need beyond a run's result and history."""

LOSS_BINS, MOST_LOSS = 40, 10.0
"""The last bin also takes every greater loss."""
SCORE_BINS = 20
