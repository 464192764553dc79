"""Holds a job's text back from a reader until it is asked for, or has a fork read it while the job is parsed."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, Generic, Protocol, TypeVar

Texts = list[str | bytes]


class Fork(Protocol):
    def send(self, item: Any, /) -> None: ...

    def finish(self) -> None:
        """Nothing more will be sent, so it may end and free its memory."""

    def result(self) -> Any:
        """Waits for it to finish."""


#: Starts a function in a fork of this process, on all that will be sent to it.
Aside = Callable[[Callable[[Iterator[Any]], Any]], Fork]


class Reader(Protocol):
    def see(self, text: Any, /) -> None: ...


R = TypeVar("R", bound=Reader)

#: The share of what may be held that is worth a fork, or a message to it.
_HANDED_SHARE = 1 / 256


class Backlog(Generic[R]):
    """The reader sees the same texts in the same order with `aside` as without."""

    def __init__(self, reader: R, most: int, aside: Aside | None = None) -> None:
        """No more than `most` characters are held."""
        self._reader, self._most, self._aside = reader, most, aside
        self._fork: Fork | None = None
        self._held: Texts = []
        self._size = 0

    def hold(self, text: str | bytes) -> None:
        self._held.append(text)
        self._size += len(text)
        if self._size > self._most:
            self._pass_on()

    def hand_over(self, coming: int = 0) -> None:
        """Call it when a processor is about to be free.

        A fork keeps all the memory that it began with. So one is started now if enough characters are `coming`.
        """
        size = self._size if self._fork else self._size + coming
        if self._aside and size >= self._most * _HANDED_SHARE:
            self._pass_on()

    def finish(self) -> None:
        """Nothing more will be held."""
        if self._fork:
            self._pass_on()
            self._fork.finish()

    def reader(self) -> R:
        """Once it has seen all that was held."""
        if self._fork:
            self._reader, self._fork = self._fork.result(), None
        self._aside = None
        self._pass_on()
        return self._reader

    def _pass_on(self) -> None:
        held, self._held, self._size = self._held, [], 0
        if self._fork:
            self._fork.send(held)
        elif self._aside:
            self._fork = self._aside(partial(_having_seen, self._reader, held))
        else:
            _having_seen(self._reader, held)


def _having_seen(reader: R, first: Texts, later: Iterable[Texts] = ()) -> R:
    for text in chain(first, chain.from_iterable(later)):
        reader.see(text)
    return reader
