from tests.findings.albums import seen  # noqa: F401
from tests.findings.reviewing import browser, reviewer  # noqa: F401
