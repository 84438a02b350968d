"""Values that reruns need, worked out once."""

from collections.abc import Callable, Sequence
from operator import is_
from typing import Any, cast


class Memo:
    def __init__(self) -> None:
        self._values: dict[object, Any] = {}

    def get[Value](self, key: object, compute: Callable[[], Value]) -> Value:
        if key not in self._values:
            self._values[key] = compute()
        return cast(Value, self._values[key])

    def latest[Value](
        self, place: object, inputs: Sequence[object], compute: Callable[[], Value]
    ) -> Value:
        """One value for each place, kept for as long as its inputs are the same objects."""
        before, value = self._values.get(place, (None, None))
        if before is None or not all(map(is_, before, inputs, strict=True)):
            self._values[place] = inputs, (value := compute())
        return cast(Value, value)
