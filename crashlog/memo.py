"""Caches for a job's lines, which its processes repeat."""

from collections.abc import Callable, Collection, Mapping
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")

#: What one file passes on to the next is forgotten when its keys are this long in all.
MOST_CHARS = 2**20


class Memo(dict[K, V]):
    """`memo[key]` is the function's value for that key. `functools.cache` takes longer to make than a file to read."""

    def __init__(self, function: Callable[[K], V]) -> None:
        self._function = function

    def __missing__(self, key: K) -> V:
        value = self[key] = self._function(key)
        return value


class BatchMemo(Generic[V]):
    """For a function that gives the values of many texts at once."""

    def __init__(self, function: Callable[[Collection[str]], Mapping[str, V]]) -> None:
        self._function = function
        self._values: dict[str, V] = {}
        self._chars = 0

    def of(self, texts: Collection[str]) -> Mapping[str, V]:
        """It holds these texts, which must be distinct, and perhaps others."""
        values = self._values
        if new := [text for text in texts if text not in values]:
            values |= self._function(new)
            self._chars += sum(map(len, new))
        if self._chars > MOST_CHARS:
            self._values, self._chars = {}, 0
        return values
