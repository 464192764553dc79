"""What people do to an upload. Pages and the API both call these."""

import secrets
from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import Any
from uuid import UUID, uuid4

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from crashlog.secrets import redact
from ingest.findings.answers import withdraw_answer
from ingest.jobs.claims import SMALL_BYTES, SMALL_LOGS
from ingest.jobs.queue import enqueue
from ingest.logstore.logs import SPOOL_FOLDER, delete_unreferenced
from ingest.models import Addition, Fingerprint, Spool, Upload
from ingest.upload.receiving import Received
from ingest.upload.refusals import Refused
from ingest.upload.splitting import copy_of, jobs_in


def create_upload(received: Received, **fields: Any) -> Upload:
    spool = _new_upload(received, _name(received), fields)
    _save_and_queue([spool])
    return spool.upload


def create_batch(received: Received, **fields: Any) -> UUID:
    """An upload for each job among the files, or for none. Raises Refused."""
    batch, spools = uuid4(), []
    for name, numbers in jobs_in(received):
        job = copy_of(received, numbers)
        with job.file:
            spools.append(_new_upload(job, redact(name)[:300], fields | {"batch": batch}))
    _save_and_queue(spools)
    return batch


def _new_upload(received: Received, name: str, fields: dict[str, Any]) -> Spool:
    """Its spool, which leads to it. Neither row is saved yet."""
    is_big = received.size > SMALL_BYTES or len(received.parts) > SMALL_LOGS
    upload = Upload(name=name, size=received.size, big=is_big, **fields)
    upload.ownerless = not (upload.owner_id or upload.visitor)
    return _spool(upload, received)


@transaction.atomic
def _save_and_queue(spools: list[Spool]) -> None:
    for spool in spools:
        spool.upload.save(force_insert=True)
        spool.save()
        enqueue(spool.upload)


def add_files(upload: Upload, received: Received, author_id: int | None = None) -> None:
    """The job is analysed again, whole. A worker that is on it now loses its claim. Raises Refused."""
    spool = _spool(upload, received)
    with transaction.atomic():
        # Expiry holds the row too. Without the logs, the findings would be replaced by those of the new file alone.
        row = Upload.objects.select_for_update().filter(pk=upload.pk).first()
        if row and (not row.verdict or row.logs.exists()):
            _queue_again(Upload.objects.filter(pk=upload.pk), size=F("size") + received.size)
            spool.addition = upload.additions.create(name=_name(received), size=received.size, author_id=author_id)
            spool.save()
            enqueue(upload)
            return
    default_storage.delete(spool.path)
    raise Refused(409, "expired", "This upload's logs have expired, so it can't be analysed again. Start a new one.")


@transaction.atomic
def remove_files(addition: Addition) -> None:
    """The job is analysed again without them. Raises Refused."""
    upload = Upload.objects.select_for_update().filter(pk=addition.upload_id).first()
    # Read again under the lock: a worker may have stored it since, or someone else removed it.
    if not (upload and (current := upload.additions.filter(pk=addition.pk).first())):
        return
    if not (upload.logs.exclude(addition=current).exists() or upload.spools.exclude(addition=current).exists()):
        raise Refused(409, "no_other_log", "No other log would be left to analyse. Delete the upload instead.")
    logs = list(current.logs.defer("frames"))
    paths = {*(log.path for log in logs), *current.spools.values_list("path", flat=True)}
    for log in logs:
        upload.feedback.filter(link__startswith=log.get_absolute_url()).delete()
    skipped = list((Counter(upload.skipped) - Counter(current.skipped)).elements())
    _queue_again(Upload.objects.filter(pk=upload.pk), size=F("size") - current.size, skipped=skipped)
    current.delete()
    transaction.on_commit(partial(_delete_files, paths), robust=True)
    enqueue(upload)


@transaction.atomic
def retry(upload: Upload) -> None:
    if _queue_again(Upload.objects.filter(pk=upload.pk, status=Upload.Status.FAILED)):
        enqueue(upload)


@transaction.atomic
def delete_upload(upload: Upload) -> None:
    withdraw_answer(upload)
    fingerprints = list(upload.findings.values_list("fingerprint", flat=True))
    spools = list(upload.spools.values_list("path", flat=True))
    Upload.objects.filter(pk=upload.pk).delete()
    Fingerprint.objects.filter(pk__in=fingerprints, findings=None).delete()
    transaction.on_commit(partial(_delete_files, spools), robust=True)
    transaction.on_commit(partial(delete_unreferenced, upload), robust=True)


def _delete_files(paths: Iterable[str]) -> None:
    for path in paths:
        default_storage.delete(path)


def _name(received: Received) -> str:
    return redact(received.name)[:300]


def _spool(upload: Upload, received: Received) -> Spool:
    path = default_storage.save(f"{SPOOL_FOLDER}/{secrets.token_hex(16)}", received.file)
    return Spool(upload=upload, path=path, parts=received.parts)


def _queue_again(row: QuerySet[Upload], **fields: Any) -> bool:
    fresh = {"status": Upload.Status.QUEUED, "claim": None, "attempts": 0, "progress": 0, "error": ""}
    return bool(row.update(touched=timezone.now(), **fresh, **fields))
