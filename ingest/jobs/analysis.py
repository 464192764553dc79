"""The analysis of one upload, from its spool to its findings."""

import contextlib
import logging
from collections.abc import Iterator
from dataclasses import replace

from django.db import Error, InterfaceError, OperationalError, connection, transaction
from django.utils import timezone

from crashlog.files import LogFile, Unreadable
from crashlog.secrets.private_words import START_BYTES
from ingest.findings.store import match_crashes, save_findings
from ingest.findings.warnings import WarningReader
from ingest.jobs import storing
from ingest.jobs.claims import Claim, ClaimLost, TurnedOutBig
from ingest.jobs.queue import enqueue, queued
from ingest.jobs.slots import big_slot
from ingest.logstore.disk import is_disk_full
from ingest.logstore.logs import read_chunks
from ingest.logstore.names import learn_all_names
from ingest.models import Spool, StoredLog, Upload
from kb.diagnosis.reading import analyse_job
from kb.models.raw import rows_with

logger = logging.getLogger(__name__)


def analyse_upload(upload_id: str) -> bool:
    """Whether it was worked on. Safe to run twice, even at once."""
    if _claim_and_analyse(upload_id, big=False):
        return True
    if not queued().filter(pk=upload_id, big=True).exists():
        return False
    with big_slot() as free:
        worked = free and _claim_and_analyse(upload_id, big=True)
    # The others were dropped from the broker when they found no slot.
    if free and (waiting := queued().filter(big=True).first()):
        enqueue(waiting)
    return worked


def _claim_and_analyse(upload_id: str, *, big: bool) -> bool:
    if not (claim := Claim.take(upload_id, big=big)):
        return False
    with claim, contextlib.suppress(ClaimLost):
        try:
            _analyse(claim)
        except TurnedOutBig:
            claim.give_back(big=True, attempts=claim.upload.attempts - 1)
            enqueue(claim.upload)
        except (OperationalError, InterfaceError) as error:
            logger.warning("The database failed under upload %s, which will be tried again: %s", upload_id, error)
            connection.close()
        except ClaimLost:
            raise
        except Exception as error:
            claim.fail(_reason(error, upload_id))
    return True


def _reason(error: Exception, upload_id: str) -> str:
    if isinstance(error, Unreadable):
        return str(error)
    logger.exception("Upload %s could not be analysed", upload_id)
    if is_disk_full(error):
        return "The server ran out of disk while it stored this log. Try again when there is room."
    if isinstance(error, FileNotFoundError):
        return "The worker can't find this upload's files. The site and its workers must share CRASHKB_LOG_STORE."
    if isinstance(error, OSError):
        return "The log store did not answer. Try again."
    if isinstance(error, MemoryError):
        return "The worker ran out of memory on this log. Try a shorter part, with the end."
    return f"crashkb itself failed on this log ({type(error).__name__}). The worker's log has more."


def _analyse(claim: Claim) -> None:
    upload, warnings = claim.upload, WarningReader()
    with _logs(claim) as logs:
        claim.stored_again = False
        analysis = analyse_job(map(warnings.watch, logs) if upload.series else logs)
    if claim.stored_again:
        _analyse(claim)
        return
    # Now, and not while the answer is saved, which holds a lock.
    analysis = replace(analysis, names=dict(analysis.names))
    fingerprints = match_crashes(analysis.crashes)
    logged = warnings.found if upload.series else None
    is_short = claim.bytes_seen <= START_BYTES
    with transaction.atomic():
        done = {"status": Upload.Status.DONE, "claim": None, "progress": 100, "finished": timezone.now()}
        claim.update(**done, logged_warnings=logged, has_all_names=is_short)
        save_findings(upload, analysis, fingerprints)
    if not is_short and (answered := Upload.objects.filter(pk=upload.pk).first()):
        learn_all_names(answered)


@contextlib.contextmanager
def _logs(claim: Claim) -> Iterator[Iterator[LogFile]]:
    """A new upload is analysed as it is stored. Any other is stored first, since a part of it may prove unreadable."""
    upload = claim.upload
    spools = rows_with(Spool, "upload_id", upload.pk) if upload.attempts == 1 else []
    if len(spools) != 1 or spools[0].addition_id or rows_with(StoredLog, "upload_id", upload.pk):
        storing.store_spools(claim)
        yield _stored_logs(claim)
        return
    try:
        with contextlib.closing(storing.logs_as_stored(claim, spools[0], [], share=100)) as logs:
            yield logs
    except (Unreadable, TurnedOutBig, ClaimLost, OSError, Error):
        raise
    except Exception:
        # A fault of the engine's must not keep the log from its owner, nor its secrets in the spool.
        claim.bytes_seen = 0
        storing.store_spools(claim)
        raise


def _stored_logs(claim: Claim) -> Iterator[LogFile]:
    logs = list(claim.upload.logs.all())
    if not logs:
        raise Unreadable("The files of this upload have expired. Upload them again.")
    total, claim.bytes_seen = sum(log.size for log in logs), 0

    def chunks(log: StoredLog) -> Iterator[bytes]:
        for chunk in claim.watched(read_chunks(log)):
            claim.progress = storing.SHARE + (100 - storing.SHARE) * claim.bytes_seen / total
            yield chunk

    return (LogFile(log.name, chunks(log)) for log in logs)
