"""Learns a job's secrets where they are named, so that they are also masked where they stand with no name."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from crashlog.secrets.redaction import Redactor, redact_chunks

if TYPE_CHECKING:
    from concurrent.futures import Executor


class JobRedactor:
    """Redacts the files of one job as they pass, in order."""

    def __init__(self, threads: "Executor | None" = None) -> None:
        self._threads = threads
        self.found: set[bytes] = set()
        #: So many chunks had passed before the last secret was found. Only they can still hold one.
        self.early_chunks = 0
        self._chunks = self._secrets = 0

    def redact(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in redact_chunks(chunks, self.found, self._threads):
            if len(self.found) > self._secrets:
                self.early_chunks, self._secrets = self._chunks, len(self.found)
            self._chunks += 1
            yield chunk


class SecretReader:
    def __init__(self) -> None:
        self.found: set[bytes] = set()
        self._redactor = Redactor(known=self.found)

    def see(self, chunk: bytes) -> None:
        self._redactor.by_rules(chunk)
