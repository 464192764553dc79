"""Logs in the store: a zstd frame for each chunk, so that any slice opens quickly and `zstd -d` reads the whole."""

import contextlib
import secrets
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from functools import partial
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


class LogWriter:
    """Use it in a `with`. Nothing is in the store until `save`."""

    def __init__(self, upload: Upload, number: int, name: str) -> None:
        self._log = StoredLog(upload=upload, number=number, name=name, size=0, line_count=0, frames=[])
        self._draft = Draft("log")
        self._ends_a_line = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._draft.close()

    def passing(self, chunks: Iterable[bytes], threads: Executor | None = None) -> Iterator[bytes]:
        """The same chunks, each written as it is taken."""
        log = self._log
        for chunk, frame in worked_ahead(partial(zstandard.compress, level=1), filter(None, chunks), threads):
            log.frames.append([log.line_count, self._draft.tell(), len(frame)])
            self._draft.append(frame)
            log.size += len(chunk)
            log.line_count += stringzilla.count(chunk, b"\n")
            self._ends_a_line = chunk.endswith(b"\n")
            yield chunk

    def save(self) -> StoredLog:
        """Stores the file, and returns its row unsaved."""
        log, draft = self._log, self._draft
        log.line_count += not self._ends_a_line
        draft.finish()
        log.path = default_storage.save(f"{log.upload.folder}/{secrets.token_hex(8)}.zst", draft)
        return log


def write_log(upload: Upload, number: int, name: str, chunks: Iterable[bytes]) -> StoredLog:
    """Stores the file, and returns its row unsaved."""
    with LogWriter(upload, number, name) as writer:
        drain(writer.passing(chunks))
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
