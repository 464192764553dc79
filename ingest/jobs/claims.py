"""Who is working on an upload. A claim is a conditional UPDATE, so a task that is delivered twice runs once."""

import contextlib
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any, Self

from django.conf import settings
from django.db import Error, connection
from django.dispatch import Signal
from django.utils import timezone

from crashlog.files import LimitExceeded
from ingest.models import Upload
from kb.models.raw import row_with, update_rows

MAX_ATTEMPTS = 3
#: Often enough for a progress bar, and many times in the shortest lease.
BEAT_SECONDS = min(0.5, settings.CRASHKB_LEASE_SECONDS / 20)
#: An upload that unpacks to more than this, or is read for longer, is big, whatever its size as sent. It is then
#: begun again, so one of many files is known by their number, before much work can be lost.
SMALL_BYTES = 32 * 1024 * 1024
SMALL_LOGS = 300
SMALL_SECONDS = 10

#: Sent for each chunk that is read.
progressed = Signal()


class ClaimLost(Exception):
    """The upload was deleted, or queued again, while we worked on it."""


class TurnedOutBig(Exception):
    """It has to wait its turn with the other big ones."""


class Claim:
    """While it is entered, a thread shows life and writes `progress` to the row."""

    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        self.progress = 0.0
        #: Unpacked, in the pass that is under way: storing, or analysing.
        self.bytes_seen = 0
        #: A log that was read as it was stored proved to repeat a secret, and was stored once more without it.
        self.stored_again = False
        self._logs_seen = 0
        self._started = time.monotonic()
        self._over = threading.Event()

    @classmethod
    def take(cls, upload_id: str, *, big: bool) -> Self | None:
        token = uuid.uuid4()
        waiting = {"id": upload_id, "status": Upload.Status.QUEUED, "big": big}
        running = {"status": Upload.Status.RUNNING, "claim": token, "touched": timezone.now()}
        taken = update_rows(Upload, waiting, running, also="attempts = attempts + 1")
        upload = row_with(Upload, "id", upload_id) if taken else None
        return cls(upload) if upload and upload.claim == token else None

    def __enter__(self) -> Self:
        threading.Thread(target=self._beat, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._over.set()

    def update(self, **fields: Any) -> None:
        """Inside a transaction this also locks the row, which makes the rest of the transaction ours alone."""
        ours = {"id": self.upload.pk, "claim": self.upload.claim}
        if not update_rows(Upload, ours, {"touched": timezone.now(), **fields}):
            raise ClaimLost

    def fail(self, reason: str) -> None:
        self.update(status=Upload.Status.FAILED, error=reason, claim=None, finished=timezone.now())

    def give_back(self, **fields: Any) -> None:
        self.update(status=Upload.Status.QUEUED, claim=None, progress=0, **fields)

    def watched(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """Of one log. Stops the work between two chunks when it should not go on."""
        self._logs_seen += 1
        for chunk in chunks:
            self.bytes_seen += len(chunk)
            seconds = time.monotonic() - self._started
            if self._over.is_set():
                raise ClaimLost
            is_big = self.bytes_seen > SMALL_BYTES or self._logs_seen > SMALL_LOGS or seconds > SMALL_SECONDS
            if is_big and not self.upload.big:
                raise TurnedOutBig
            if seconds > (limit := settings.CRASHKB_MAX_ANALYSIS_SECONDS):
                raise LimitExceeded(f"Reading took over the limit of {limit} s (CRASHKB_MAX_ANALYSIS_SECONDS).")
            progressed.send(Claim)
            yield chunk

    def _beat(self) -> None:
        """Falls silent past the time limit, so that work which hangs is taken for dead."""
        deadline = self._started + settings.CRASHKB_MAX_ANALYSIS_SECONDS
        with contextlib.closing(connection):
            while not self._over.wait(BEAT_SECONDS) and time.monotonic() < deadline:
                try:
                    self.update(progress=min(99, int(self.progress)))
                except ClaimLost:
                    self._over.set()
                except Error:
                    connection.close()


def release_abandoned() -> None:
    lease = timedelta(seconds=settings.CRASHKB_LEASE_SECONDS)
    abandoned = Upload.objects.filter(status=Upload.Status.RUNNING, touched__lt=timezone.now() - lease)
    if not abandoned.exists():
        return
    abandoned.filter(attempts__gte=MAX_ATTEMPTS).update(
        status=Upload.Status.FAILED,
        claim=None,
        finished=timezone.now(),
        error=f"The worker stopped {MAX_ATTEMPTS} times while it read this log. Try a shorter part, with the end.",
    )
    abandoned.update(status=Upload.Status.QUEUED, claim=None, progress=0)
