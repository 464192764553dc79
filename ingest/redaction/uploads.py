"""Takes leaked text out of an upload: its rows, its fingerprints and its logs."""

import contextlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import tee

from django.core.files.storage import default_storage
from django.db import models, transaction

from crashlog.model import Crash
from crashlog.secrets import redact_chunks
from ingest.findings.fingerprints import crash_of, matched_fingerprint
from ingest.findings.rematch_queue import schedule
from ingest.findings.store import match_crashes, save_findings, stored_analysis
from ingest.logstore.logs import by_file, delete_unreferenced, read_chunks, rewritten
from ingest.models import Addition, Chore, Feedback, Finding, Fingerprint, Spool, StoredLog, Upload
from ingest.models.lock import answers_lock
from kb.history.erasing import Eraser
from kb.history.purged_phrases import eraser_for
from kb.models import PurgedPhrase

#: What holds an upload's text, beside its own row. Its marks and sightings are derived from these.
PARTS = (Finding, Feedback, StoredLog, Addition, Spool)


class Busy(Exception):
    """A worker has the upload, or has just had it."""


def rows_of(upload: Upload) -> list[models.Model]:
    return [upload, *(row for model in PARTS for row in model.objects.filter(upload=upload))]


def rewrite_upload(upload: Upload, eraser: Eraser) -> bool:
    """Whether it held anything to erase. It is then answered again, since its crashes read differently. Raises Busy."""
    rows = [row for row in rows_of(upload) if eraser.changes(row)]
    if not rows:
        return False
    crashes = tuple(Crash.from_json(eraser.json(finding.data)) for finding in upload.findings.all())
    fingerprints = match_crashes(crashes)
    with _at_rest(upload):
        for row in rows:
            eraser.rewrite(row)
        upload.refresh_from_db()
        if upload.verdict:
            save_findings(upload, replace(stored_analysis(upload, []), crashes=crashes), fingerprints)
    return True


def rewrite_fingerprint(fingerprint: Fingerprint, eraser: Eraser) -> None:
    """It is derived again too, since its words and the explanations of its matches hold the text in pieces."""
    if not eraser.changes(fingerprint):
        return
    same = Fingerprint.objects.filter(pk=fingerprint.pk)
    with answers_lock():
        same.filter(findings=None).delete()
        eraser.rewrite(fingerprint)
        same.update(engine_version=0)
        # In case this process is stopped before it gets to it.
        schedule(Chore.Kind.FINGERPRINT, [fingerprint.pk])
    if crash := crash_of(fingerprint.pk):
        matched_fingerprint(crash)


def redact_logs(upload: Upload, secrets: Collection[bytes] = ()) -> None:
    """Of secrets and purged text. One that changes is stored anew, and then takes the old file's place. Raises Busy."""
    rewrite = partial(_redacted, secrets, list(PurgedPhrase.objects.filter(thread=None)))
    for sharing in by_file(upload.logs.all()):
        if not any(_is_changed_by(rewrite, log) for log in sharing):
            continue
        new = rewritten(sharing, rewrite)
        with _at_rest(upload):
            # Another run may have taken them for strays.
            if not all(map(default_storage.exists, {log.path for log in new})):
                raise Busy
            for log in new:
                unchanged = StoredLog.objects.filter(pk=log.pk, path=sharing[0].path)
                unchanged.update(path=log.path, size=log.size, frames=log.frames)
    # Always, since the last run may have been stopped just before it did this.
    with _at_rest(upload):
        delete_unreferenced(upload)


def _is_changed_by(rewrite: Callable[[Iterable[bytes]], Iterator[bytes]], log: StoredLog) -> bool:
    stored, copied = tee(read_chunks(log))
    return any(before != after for before, after in zip(stored, rewrite(copied), strict=True))


def _redacted(secrets: Collection[bytes], purged: Sequence[PurgedPhrase], chunks: Iterable[bytes]) -> Iterator[bytes]:
    for chunk in redact_chunks(chunks, set(secrets)):
        text = chunk.decode(errors="surrogateescape")
        yield eraser_for(text, purged).text(text).encode(errors="surrogateescape")


@contextlib.contextmanager
def _at_rest(upload: Upload) -> Iterator[None]:
    """Holds its row, if no worker has touched it since it was read."""
    same = Upload.objects.filter(pk=upload.pk, finished=upload.finished).exclude(status=Upload.Status.RUNNING)
    with transaction.atomic():
        if not same.select_for_update().exists():
            raise Busy
        yield
