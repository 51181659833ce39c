from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")

#: Past this many, values repeat too seldom to be worth their memory.
MOST_REMEMBERED = 150_000


class Memo(dict[K, V]):
    """Works a value out on first lookup. A subscript is cheaper than a cached function's call."""

    def __init__(self, work_out: Callable[[K], V]) -> None:
        self._work_out = work_out

    def __missing__(self, key: K) -> V:
        if len(self) >= MOST_REMEMBERED:
            self.clear()
        value = self[key] = self._work_out(key)
        return value
