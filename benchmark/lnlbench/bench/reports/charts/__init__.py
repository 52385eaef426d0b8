"""The charts. A new one goes into `kinds.py` or `diagnoses.py`; the page and the figures then draw it."""
