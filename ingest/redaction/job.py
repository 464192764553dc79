"""Redacts again all that is stored, after the rules have learned more: what is public first, a slice at a time."""

import json
import logging
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from django.db import InterfaceError, OperationalError, connection, models, transaction
from django.db.models import QuerySet

from crashlog.secrets import SecretReader
from crashlog.secrets.values import MASK
from ingest.findings import reverse_index
from ingest.findings.rematch_queue import schedule
from ingest.logstore.logs import read_chunks
from ingest.logstore.names import learn_all_names
from ingest.models import Chore, Fingerprint, Upload
from ingest.redaction.uploads import Busy, redact_logs, rewrite_fingerprint, rewrite_upload, rows_of
from kb.history.erasing import Eraser, content_of
from kb.history.rewriting import rewrite_crashes, rewrite_issue, rewrite_noise, versions_of
from kb.models import Change, ImportedThread, Lookup, Proposal, QueuedThread, ReportedCrash, Stamp

SECONDS = 5
#: Other workers leave the job alone for this long after one has begun a slice. Working twice only wastes time.
LEASE_SECONDS = 30
#: After a pass that had to leave something out. It doubles each time, since a log may be missing for good.
RETRY_SECONDS = 30
AUTHOR, NOTE = "crashkb", "Redacted secrets that an earlier release missed"
#: The stamp that holds the progress. With none, there is nothing to do.
_CHECKPOINT = "redacting"
_IDS_AT_ONCE = 100
_OF_THREADS = (Lookup, ImportedThread, Proposal, QueuedThread)

logger = logging.getLogger(__name__)

#: A stage's number, and the last id that it has done.
Place = tuple[int, str]


@dataclass(frozen=True)
class _Progress:
    place: Place = (0, "")
    #: Just before the first row that this pass had to leave out.
    retry_from: Place | None = None
    retries: int = 0
    not_before: float = 0
    #: Tells a job that was begun again from the one that a worker is still at.
    run: str = ""

    def __str__(self) -> str:
        return json.dumps(asdict(self))


def begin(stage: int = 0) -> None:
    progress = _Progress((stage, ""), run=secrets.token_hex(4))
    Stamp.objects.update_or_create(name=_CHECKPOINT, defaults={"value": str(progress)})


def begin_with_logs() -> None:
    """A job that is under way has more than logs to do, and starts over."""
    begin(0 if Stamp.objects.filter(name=_CHECKPOINT).exists() else len(_stages()) - 1)


def redact_again(seconds: float = SECONDS) -> None:
    """Safe to stop anywhere, and to run twice at once. Costs one query when there is nothing to do."""
    if not (stamp := Stamp.objects.filter(name=_CHECKPOINT).first()):
        return
    progress = _Progress(**json.loads(stamp.value))
    if time.time() < progress.not_before:
        return
    leased = str(replace(progress, not_before=round(time.time() + LEASE_SECONDS, 3)))
    if not Stamp.objects.filter(name=_CHECKPOINT, value=stamp.value).update(value=leased):
        return
    # Even if the lease has run out meanwhile: a log that takes longer than that must still get done.
    ours = Stamp.objects.filter(name=_CHECKPOINT, value__contains=progress.run)
    if left := _slice(progress, time.monotonic() + seconds):
        ours.update(value=str(left))
    else:
        ours.delete()
        _drop_old_pages()


def _drop_old_pages() -> None:
    """SQLite's two files keep what was overwritten until a checkpoint, which a quiet site may never come to."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _slice(progress: _Progress, deadline: float) -> _Progress | None:
    """What is left to do after it."""
    for place, work in _steps(*progress.place):
        try:
            work()
        except (OperationalError, InterfaceError):
            raise
        except Exception as error:
            if not isinstance(error, Busy):
                logger.exception("Redacting again failed at %s, and will be tried again", place)
            progress = replace(progress, retry_from=progress.retry_from or progress.place)
        progress = replace(progress, place=place)
        if time.monotonic() >= deadline:
            return progress
    if not progress.retry_from:
        return None
    later = round(time.time() + RETRY_SECONDS * 2**progress.retries)
    return _Progress(progress.retry_from, None, progress.retries + 1, later, progress.run)


def _steps(first: int, last: str) -> Iterator[tuple[Place, Callable[[], None]]]:
    for number, (rows, column, work) in list(enumerate(_stages()))[first:]:
        ids = rows.order_by(column).values_list(column, flat=True).distinct()
        while batch := list((ids.filter(**{f"{column}__gt": last}) if last else ids)[:_IDS_AT_ONCE]):
            for found in batch:
                last = str(found)
                yield (number, last), partial(work, found)
        last = ""


def _stages() -> list[tuple[QuerySet[Any], str, Callable[[Any], None]]]:
    """Each as its rows, the column that it goes through, and its work. A new one needs a new REDACTION_VERSION."""
    return [
        (Change.objects.exclude(issue=None), "issue_id", _issue),
        (Change.objects.filter(issue=None), "subject", _noise),
        (ReportedCrash.objects.all(), "pk", _reported_crash),
        *((model.objects.all(), "pk", partial(_row, model)) for model in _OF_THREADS),
        (Upload.objects.all(), "pk", _upload),
        (Fingerprint.objects.all(), "pk", _fingerprint),
        (Upload.objects.exclude(logs=None), "pk", _logs),
    ]


@transaction.atomic
def _issue(issue_id: int) -> None:
    # Maintainers write `password=changeme` on purpose, so their prose loses only what was generated.
    if rewrite_issue(issue_id, Eraser.of_secrets(versions_of(issue_id), redacting=False), AUTHOR, NOTE):
        # Its history now hides that anything changed, and explanations of matches quote its examples.
        schedule(Chore.Kind.FINGERPRINT, reverse_index.matching_issue(issue_id))
        # Or they would lose their answer, and be announced as new, until their own turn came.
        for pk in list(Upload.objects.filter(issue=issue_id).values_list("pk", flat=True)):
            with suppress(Busy):
                _upload(str(pk))


def _noise(subject: str) -> None:
    rewrite_noise(Eraser.of_secrets(versions_of(None)), AUTHOR, NOTE)


def _row(model: type[models.Model], pk: int) -> None:
    for row in model._base_manager.filter(pk=pk):
        Eraser.of_secrets(content_of(row)).rewrite(row)


def _reported_crash(pk: int) -> None:
    for crash in ReportedCrash.objects.filter(pk=pk):
        rewrite_crashes([crash], Eraser.of_secrets(content_of(crash, crash.thread)))


def _upload(pk: str) -> None:
    for upload in Upload.objects.filter(pk=pk):
        rewrite_upload(upload, Eraser.of_secrets(content_of(*rows_of(upload))))


def _fingerprint(pk: int) -> None:
    for fingerprint in Fingerprint.objects.filter(pk=pk):
        rewrite_fingerprint(fingerprint, Eraser.of_secrets(content_of(fingerprint)))


def _logs(pk: str) -> None:
    for upload in Upload.objects.filter(pk=pk):
        secrets_named = _secrets_named_in_logs(upload)
        # Rows first, since a redacted log no longer tells what its secrets were.
        _erase_from_rows(upload, secrets_named)
        redact_logs(upload, secrets_named)
        learn_all_names(upload)


def _secrets_named_in_logs(upload: Upload) -> set[bytes]:
    reader = SecretReader()
    for log in upload.logs.all():
        for chunk in read_chunks(log):
            reader.see(chunk)
    return reader.found


def _erase_from_rows(upload: Upload, found: set[bytes]) -> None:
    """A crash may repeat a secret with no name."""
    if not found:
        return
    eraser = Eraser((secret.decode(errors="replace") for secret in found), MASK.decode())
    with transaction.atomic():
        fingerprints = list(Fingerprint.objects.filter(findings__upload=upload).distinct())
        rewrite_upload(upload, eraser)
        for fingerprint in fingerprints:
            rewrite_fingerprint(fingerprint, eraser)
