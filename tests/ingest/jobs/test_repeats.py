from pathlib import Path

import pytest
from django.core.files.storage import default_storage

from crashlog.secrets.private_words import START_BYTES
from ingest.jobs import analysis, claims
from ingest.models import Fingerprint, Upload
from ingest.redaction.uploads import rows_of
from ingest.upload import actions
from tests.ingest.jobs.test_analysis import send, stored, work_on
from tests.ingest.views.test_added_files import add

pytestmark = pytest.mark.django_db

SECRET = "Rw7Nc2Kx9PbT4mZh6YdQ"
NAMED = f"export COMET_API_KEY={SECRET}\n"
CRASH = f'Traceback (most recent call last):\n  File "a.py", line 1, in f\nValueError: {SECRET} refused okonkwo\n'
STEP = "step 1 loss 2.5 lr 3.0e-04\n"
LONG = STEP * (START_BYTES // len(STEP) + 100_000)


@pytest.fixture(autouse=True)
def no_beats(log_store, monkeypatch):
    monkeypatch.setattr(claims, "BEAT_SECONDS", 600)


def assert_only_the_secret_is_gone(upload, texts):
    assert stored(upload) == [text.replace(SECRET, "[REDACTED]") for text in texts]
    assert upload.findings.first().crash.message == "ValueError: [REDACTED] refused okonkwo"
    assert SECRET not in repr([vars(row) for row in (*rows_of(upload), *Fingerprint.objects.all())])
    files = {str(path) for path in Path(default_storage.path("")).rglob("*") if path.is_file()}
    assert files == {default_storage.path(log.path) for log in upload.logs.all()}


@pytest.mark.parametrize(
    "texts",
    [[CRASH, NAMED], [STEP, CRASH, STEP * 2, NAMED], [CRASH + LONG + NAMED + LONG]],
    ids=["next file", "among others", "long log"],
)
def test_a_secret_is_masked_before_the_place_that_names_it(client, texts, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        work_on(upload := send(client, *texts))
    assert_only_the_secret_is_gone(upload, texts)


@pytest.mark.parametrize("texts", [[NAMED, CRASH], [CRASH, NAMED]], ids=["named first", "named later"])
def test_an_added_file_shares_its_secrets_with_the_earlier_ones(client, texts, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        work_on(upload := send(client, texts[0]))
        add(client, upload, texts[1])
        work_on(upload)
    assert_only_the_secret_is_gone(upload, texts)


@pytest.mark.parametrize("learned_by", ["the worker", "the page"])
def test_a_report_masks_a_name_from_the_middle_of_a_long_log(client, monkeypatch, learned_by):
    if learned_by == "the page":
        monkeypatch.setattr(analysis, "learn_all_names", lambda upload: None)
    work_on(upload := send(client, f"{LONG}saved /home/okonkwo/run\n{STEP * 20_000}{CRASH}"))
    assert upload.has_all_names == (learned_by == "the worker")
    assert "refused user1" in client.get(upload.get_absolute_url()).text
    assert Upload.objects.get().analysis["names"] == {"okonkwo": "user"}


def test_a_big_upload_loses_its_secrets_too(client, monkeypatch, django_capture_on_commit_callbacks):
    monkeypatch.setattr(actions, "SMALL_BYTES", START_BYTES)
    texts = [f"{LONG}tokens:\n  comet: {SECRET}\n{STEP}{CRASH}"]
    with django_capture_on_commit_callbacks(execute=True):
        work_on(upload := send(client, *texts))
    assert upload.big
    assert_only_the_secret_is_gone(upload, texts)
