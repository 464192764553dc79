"""Logs in the store: a zstd frame for each chunk, so that any slice opens quickly and `zstd -d` reads the whole."""

import contextlib
import secrets
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from copy import copy
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Self

import stringzilla
import zstandard
from django.core.files.storage import default_storage

from crashlog.ahead import worked_ahead
from crashlog.files.stream import drain
from ingest.logstore.disk import Draft
from ingest.models import StoredLog, Upload

#: Apart from the logs, so that strays, which still hold secrets, are found with one listing.
SPOOL_FOLDER = "spool"
#: Storing a file costs more than reading a small log. So those of one request share a file until it is this large.
SHARED_BYTES = 256 * 1024


class LogWriter:
    """Lays logs end to end in new files. Use it in a `with`. The last are not in the store until `save`."""

    def __init__(self) -> None:
        #: Their rows, unsaved.
        self.stored: list[StoredLog] = []
        self._drafted: list[StoredLog] = []
        self._draft = Draft("log")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._draft.close()

    def passing(self, log: StoredLog, chunks: Iterable[bytes], threads: Executor | None = None) -> Iterator[bytes]:
        """The same chunks, each written as it is taken. They must all be. `log` is told where they lie."""
        if self._draft.tell() >= SHARED_BYTES:
            self.save()
            self._draft.close()
            self._draft = Draft("log")
        log.size, log.line_count, log.frames, ends_a_line = 0, 0, [], True
        for chunk, frame in worked_ahead(partial(zstandard.compress, level=1), filter(None, chunks), threads):
            log.frames.append([log.line_count, self._draft.tell(), len(frame)])
            self._draft.append(frame)
            log.size += len(chunk)
            log.line_count += stringzilla.count(chunk, b"\n")
            ends_a_line = chunk.endswith(b"\n")
            yield chunk
        log.line_count += not ends_a_line
        self._drafted.append(log)

    def save(self) -> list[StoredLog]:
        """Returns all that it has stored."""
        if self._drafted:
            self._draft.finish()
            path = default_storage.save(f"{self._drafted[0].upload.folder}/{secrets.token_hex(8)}.zst", self._draft)
            for log in self._drafted:
                log.path = path
            self.stored += self._drafted
            self._drafted = []
        return self.stored


def by_file(logs: Iterable[StoredLog]) -> list[list[StoredLog]]:
    """Those that share a file are rewritten together, so that the file can be deleted."""
    return [list(sharing) for _, sharing in groupby(sorted(logs, key=attrgetter("path")), attrgetter("path"))]


def rewritten(logs: Iterable[StoredLog], rewrite: Callable[[Iterator[bytes]], Iterable[bytes]]) -> list[StoredLog]:
    """Stores copies of the logs of one file, and returns their rows unsaved."""
    with LogWriter() as writer:
        for log in logs:
            drain(writer.passing(copy(log), rewrite(read_chunks(log))))
        return writer.save()


def read_chunks(log: StoredLog, first_frame: int = 0) -> Iterator[bytes]:
    decompressor = zstandard.ZstdDecompressor()
    with default_storage.open(log.path) as file:
        for _, offset, length in log.frames[first_frame:]:
            file.seek(offset)
            yield decompressor.decompress(file.read(length))


def delete_unreferenced(upload: Upload) -> None:
    """Removes the upload's stored files that no row points to. Only for whoever holds its claim, or has deleted it."""
    kept = set(StoredLog.objects.filter(upload=upload).values_list("path", flat=True))
    with contextlib.suppress(FileNotFoundError):
        for path in {f"{upload.folder}/{name}" for name in default_storage.listdir(upload.folder)[1]} - kept:
            default_storage.delete(path)
        if not kept:
            default_storage.delete(upload.folder)
