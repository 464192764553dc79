"""Lets other threads do the work on a log's chunks that needs no GIL, such as searching and compressing."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

T = TypeVar("T")

CHUNKS_AHEAD = 4
#: Less is done sooner than it is handed over.
LEAST_BYTES = 2**16


def worked_ahead(
    work: Callable[[bytes], T], chunks: Iterable[bytes], threads: "Executor | None"
) -> Iterator[tuple[bytes, T]]:
    """Each chunk with its result, in order. `Executor.map` would take in the whole log at once."""
    coming: deque[tuple[bytes, Future[T]]] = deque()
    for chunk in chunks:
        if not threads or (len(chunk) < LEAST_BYTES and not coming):
            yield chunk, work(chunk)
            continue
        coming.append((chunk, threads.submit(work, chunk)))
        if len(coming) > CHUNKS_AHEAD:
            chunk, result = coming.popleft()
            yield chunk, result.result()
    yield from ((chunk, result.result()) for chunk, result in coming)
