"""The one model of label noise, behind the default method, `prototypes` and the audit. Begin at learning.py."""
