"""Masks an upload's secrets in what was stored before they were named, and in files that are added afterwards."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

import stringzilla
from django.utils.crypto import salted_hmac

from crashlog.secrets import redact_chunks
from ingest.logstore.logs import by_file, read_chunks, rewritten
from ingest.models import StoredLog

#: So much of a secret is kept, to tell where to try its digest.
START_BYTES = 4

#: A secret's start in hexadecimal, its length, and its digest.
Digest = list[str]


def digests_of(secrets: Iterable[bytes]) -> list[Digest]:
    return [[secret[:START_BYTES].hex(), str(len(secret)), _digest(secret)] for secret in sorted(secrets)]


def recognising(chunks: Iterable[bytes], digests: Collection[Digest], found: set[bytes]) -> Iterator[bytes]:
    """The same chunks. A secret that has one of the digests is added to `found` before its chunk is handed on."""
    for chunk in chunks:
        for start, length, digest in digests:
            at, wanted = -1, bytes.fromhex(start)
            while (at := chunk.find(wanted, at + 1)) >= 0:
                if _digest(value := chunk[at : at + int(length)]) == digest:
                    found.add(value)
                    break
        yield chunk


def stored_without(
    logs: Sequence[StoredLog], secrets: Collection[bytes], most: int | None = None
) -> Iterator[StoredLog]:
    """For each file that holds any of them, stores a copy that doesn't. Gives the rows of its logs, unsaved.

    With `most`, only so many of their first chunks can hold one.
    """
    chunks = islice(((log, chunk) for log in logs for chunk in read_chunks(log)), most if secrets else 0)
    holding = {log.path for log, chunk in chunks if any(stringzilla.contains(chunk, secret) for secret in secrets)}
    for sharing in by_file(log for log in logs if log.path in holding):
        yield from rewritten(sharing, lambda chunks: redact_chunks(chunks, set(secrets)))


def _digest(secret: bytes) -> str:
    """Keyed, so that the database alone is no help in guessing."""
    return salted_hmac("secret of an upload", secret, algorithm="sha256").hexdigest()
