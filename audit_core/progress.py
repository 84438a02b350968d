"""How long work reports itself, and where it can be stopped."""

from collections.abc import Callable
from typing import TypeAlias

# Takes the step's name and the fraction of it that is done; may raise `CancelledError`.
Progress: TypeAlias = Callable[[str, float], None]


def silent(step: str, done: float) -> None:
    """The progress callback of a caller who is not watching."""
