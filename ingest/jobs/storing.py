"""Turns an upload's spools into stored logs: unpack, decode, redact, store."""

import threading
from collections.abc import Collection, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, count
from typing import IO, BinaryIO, cast

from django.core.files.storage import default_storage
from django.db import Error, transaction

from crashlog.files import LogFile, Source, Unreadable, read_logs
from crashlog.files.ranges import RangeReader
from crashlog.files.stream import drain
from crashlog.secrets import JobRedactor, redact
from ingest.jobs.claims import Claim
from ingest.jobs.repeats import digests_of, recognising, stored_without
from ingest.logstore.logs import LogWriter, delete_unreferenced
from ingest.models import Addition, Spool, StoredLog
from kb.diagnosis.reading import reading_limits
from kb.models.batches import BATCH, insert_objects
from kb.models.raw import delete_row
from kb.text import storable

#: How much of the progress bar storing takes, when analysing comes after it.
SHARE = 60
#: They search and compress the chunks of a big upload, while its own thread unpacks and analyses them.
_THREADS = 2
_CLOSING_SECONDS = 1


def store_spools(claim: Claim) -> None:
    """Raises Unreadable when the upload is left with no log at all."""
    if claim.upload.attempts > 1:
        delete_unreferenced(claim.upload)
    spools = list(claim.upload.spools.all())
    for spool in spools:
        earlier = list(claim.upload.logs.all())
        try:
            drain(logs_as_stored(claim, spool, earlier, share=SHARE))
        except Unreadable as error:
            if spool is spools[-1] and not earlier:
                raise
            # One bad file among several requests' worth must not fail the job for good.
            _commit(claim, spool, [], [str(error)])


def logs_as_stored(
    claim: Claim, spool: Spool, earlier: Sequence[StoredLog], *, share: int
) -> Generator[LogFile, None, None]:
    """Each log is stored as it is read. They are committed after the last, and deleted if it is not reached.

    `earlier` are the upload's other logs. This takes `share` of the progress bar.
    """
    names = {log.name for log in earlier}
    # Removing an added file leaves a gap.
    numbers = count(max((log.number for log in earlier), default=0) + 1)
    masked: list[StoredLog] = []
    skipped: list[str] = []
    threads = ThreadPoolExecutor(_THREADS, "read-ahead") if claim.upload.big else None
    file = default_storage.open(spool.path)
    redactor, writer = JobRedactor(threads), LogWriter()
    try:
        with writer:
            for log in read_logs(_sources(spool, file, claim, share), reading_limits(), skipped.append):
                name = _unused(redact(storable(log.name), redactor.found), names)
                names.add(name)
                row = StoredLog(upload=claim.upload, number=next(numbers), name=name)
                chunks = redactor.redact(recognising(log.chunks, claim.upload.secret_digests, redactor.found))
                chunks = claim.watched(writer.passing(row, chunks, threads))
                # Through `chain`, a reader that stops early can't close them.
                yield LogFile(name, chain(chunks), is_plain=True, is_redacted=True)
                drain(chunks)
            logs = writer.save()
        found = redactor.found
        masked.extend(stored_without(logs, found, redactor.early_chunks))
        masked.extend(stored_without(earlier, found))
        claim.stored_again |= bool(masked)
        _commit(claim, spool, logs + masked, skipped, found)
    except Error:
        # The commit may have gone through. The next attempt removes these files if it did not.
        raise
    except (Exception, GeneratorExit):
        for path in {row.path for row in (*writer.stored, *masked)}:
            default_storage.delete(path)
        raise
    finally:
        if threads:
            threads.shutdown(cancel_futures=True)
            # A deleted file's blocks are freed as it is closed, and the answer's commit would wait for that.
            threading.Timer(_CLOSING_SECONDS, file.close).start()
        else:
            file.close()


def _commit(
    claim: Claim, spool: Spool, logs: list[StoredLog], skipped: list[str], secrets: Collection[bytes] = ()
) -> None:
    """Of two logs with one number, the later takes the other's place."""
    upload, latest = claim.upload, {log.number: log for log in logs}.values()
    skipped = [redact(storable(warning), secrets) for warning in skipped]
    upload.skipped += skipped
    upload.secret_digests += [digest for digest in digests_of(secrets) if digest not in upload.secret_digests]
    new, rewritten = [log for log in latest if not log.pk], [log for log in latest if log.pk]
    replaced = {log.path for log in logs} - {log.path for log in latest}
    if rewritten:
        replaced.update(upload.logs.filter(pk__in=[log.pk for log in rewritten]).values_list("path", flat=True))
    for log in new:
        log.addition_id = spool.addition_id
    with transaction.atomic():
        claim.update(skipped=upload.skipped, secret_digests=upload.secret_digests)
        if spool.addition_id:
            Addition.objects.filter(pk=spool.addition_id).update(skipped=skipped)
        insert_objects(new)
        StoredLog.objects.bulk_update(rewritten, ["path", "size", "frames"], batch_size=BATCH)
        delete_row(spool)
        for path in (spool.path, *replaced):
            transaction.on_commit(partial(default_storage.delete, path), robust=True)


def _unused(name: str, names: set[str]) -> str:
    """Crashes name their file, so two files of a job can't share a name."""
    return name if name not in names else next(n for i in count(2) if (n := f"{name} ({i})") not in names)


def _sources(spool: Spool, file: IO[bytes], claim: Claim, share: int) -> Iterator[Source]:
    """Seekable, so that a zip needs no copy."""
    total = sum(size for _, size in spool.parts)

    def read_range(start: int, offset: int, length: int) -> bytes:
        claim.progress = share * (start + offset) / total
        file.seek(start + offset)
        return file.read(length)

    def open_part(start: int, size: int) -> BinaryIO:
        return cast(BinaryIO, RangeReader(size, partial(read_range, start)))

    start = 0
    for name, size in spool.parts:
        yield Source(name, partial(open_part, start, size))
        start += size
