import threading
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from crashlog import analyse
from ingest.jobs import analysis, claims
from ingest.logstore.logs import read_chunks
from ingest.models import Upload
from tests import logs

pytestmark = pytest.mark.django_db

STEPS = "step 1 loss 2.5 lr 3.0e-04 tokens/s 41234\n" * 80_000
SECRET = "export DB_PASSWORD=tr0ub4dor-x9\n"


def send(client, *texts):
    client.post("/uploads/", {"file": [SimpleUploadedFile(f"{n}.log", text.encode()) for n, text in enumerate(texts)]})
    return Upload.objects.get()


def work_on(upload):
    assert analysis.analyse_upload(str(upload.pk))
    upload.refresh_from_db()


def stored(upload):
    return [b"".join(read_chunks(log)).decode() for log in upload.logs.all()]


@pytest.fixture(autouse=True)
def folder(log_store, monkeypatch):
    """With no beats, since their thread can't see the test's transaction."""
    monkeypatch.setattr(claims, "BEAT_SECONDS", 600)
    return Path(default_storage.path(""))


@pytest.mark.parametrize("big", [False, True])
def test_a_new_upload_is_analysed_as_it_is_stored_and_never_read_back(client, monkeypatch, big):
    upload = send(client, STEPS, STEPS + SECRET + logs.SHARD_ERROR)
    Upload.objects.update(big=big)
    monkeypatch.setattr(analysis, "read_chunks", None)
    work_on(upload)

    first, second = stored(upload)
    assert (upload.status, upload.spools.count()) == ("done", 0)
    assert first == STEPS and second.endswith(logs.SHARD_ERROR) and "tr0ub4dor" not in second
    assert upload.findings.first().crash.file == "1.log"


def test_logs_are_stored_whole_though_the_engine_stops_reading_them(client, monkeypatch):
    def passing(chunks):
        yield from chunks

    def skim(files):
        for file in files:
            reader = passing(file.chunks)
            next(reader)
            reader.close()
        return analyse([])

    monkeypatch.setattr(analysis, "analyse_job", skim)
    work_on(upload := send(client, STEPS, STEPS))
    assert stored(upload) == [STEPS, STEPS]


def test_a_fault_of_the_engine_leaves_the_logs_stored_once_and_no_spool(client, monkeypatch, folder):
    def fail_on_the_second(files):
        next(files), next(files)
        raise ZeroDivisionError

    monkeypatch.setattr(analysis, "analyse_job", fail_on_the_second)
    work_on(upload := send(client, "one\n", "two\n"))

    assert (upload.status, upload.spools.count(), stored(upload)) == ("failed", 0, ["one\n", "two\n"])
    assert len(list(folder.rglob("*.zst"))) == 1


def test_a_limit_that_is_met_in_a_reading_thread_fails_the_upload_and_leaves_nothing(client, settings, folder):
    upload = send(client, "one\n", STEPS, STEPS)
    Upload.objects.update(big=True)
    settings.CRASHKB_MAX_UNPACKED_BYTES = len(STEPS) + 100
    work_on(upload)

    assert upload.status == "failed" and "limit" in upload.error
    assert not list(folder.rglob("*.zst"))
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("read-ahead")]


def test_an_upload_of_many_files_waits_with_the_big_ones_and_is_stored_once(client, monkeypatch, folder):
    monkeypatch.setattr(claims, "SMALL_LOGS", 2)
    monkeypatch.setattr("ingest.logstore.logs.SHARED_BYTES", 1)
    texts = [f"rank {rank} is up\n" for rank in range(4)]
    work_on(upload := send(client, *texts))
    assert (upload.status, upload.big, list(folder.rglob("*.zst"))) == ("queued", True, [])
    work_on(upload)
    assert (upload.status, stored(upload), len(list(folder.rglob("*.zst")))) == ("done", texts, 4)
