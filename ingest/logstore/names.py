"""Learns the users and hosts that a long log names past its start. A report waits for that, but no answer does."""

from contextlib import suppress

from django.db import transaction

from crashlog.secrets import NameReader
from ingest.logstore.logs import read_chunks
from ingest.models import Upload


def learn_all_names(upload: Upload) -> None:
    """Does nothing if they are known. While the log store is down, it leaves them for the next time."""
    if upload.has_all_names or upload.status != Upload.Status.DONE:
        return
    reader = NameReader()
    with suppress(OSError):
        for log in upload.logs.all():
            for chunk in read_chunks(log):
                reader.see(chunk)
        with transaction.atomic():
            for row in Upload.objects.select_for_update().filter(pk=upload.pk, finished=upload.finished):
                upload.analysis["names"] = row.analysis["names"] = reader.found | row.analysis.get("names", {})
                upload.has_all_names = row.has_all_names = True
                row.save(update_fields=["analysis", "has_all_names"])
