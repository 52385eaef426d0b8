"""For methods that are solved for, and take no gradient step."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field

from lnlbench import Stage

ClassWeight = Annotated[
    Literal["balanced"] | None,
    Field(description="balanced predicts all classes as equally common, and none as common as they are in training."),
]


def single_step(solve: Callable[[], None]) -> Stage:
    """One epoch, however many the protocol has."""
    return Stage("fit", 1e-6, start=solve, epoch=lambda _: iter(()))
