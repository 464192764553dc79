import contextlib
import itertools

import pytest

from crashkb.operations import bootstrap
from crashlog.matching import check_signature
from crashlog.secrets import redaction
from ingest.logstore.logs import read_chunks
from ingest.models import Upload
from ingest.redaction import job
from kb.history.editing import edit_noise
from kb.importing.filing import Filer
from kb.importing.threads import Post, Thread
from kb.models import Change, Noise, Signature, Stamp
from tests.builders import make_issue
from tests.curating import answered, catch_up, document, edit, fresh
from tests.database import tables_holding
from tests.github import report
from tests.ingest.jobs.test_analysis import send, stored, work_on
from tests.logs import LEASE_ERROR, SHARD_ERROR

pytestmark = pytest.mark.usefixtures("db", "log_store")

SECRET = "Zq8fK2mXw9Lt4vB7nR3c"
LEAKING = LEASE_ERROR.replace("during compaction", f"for API key {SECRET}")
LOG = f"cwd /home/jdoe/job\n- name: HF_TOKEN\n  value: {SECRET[::-1]}\n{LEAKING}"


@contextlib.contextmanager
def older_rules():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(redaction.Redactor, "chunk", lambda self, chunk, hinted=None: chunk)
        yield


def finish():
    job.begin()
    job.redact_again(60)
    assert not is_due()


def is_due():
    return Stamp.objects.filter(name="redacting").exists()


def log_of(upload):
    return b"".join(read_chunks(upload.logs.get())).decode()


def test_all_that_is_stored_is_redacted_a_row_at_a_time_and_the_base_first(log_store):
    with older_rules():
        issue = make_issue(f"revoked-{SECRET.lower()}", LEAKING, title=f"API key {SECRET}")
        edit(issue, summary="Set password=changeme.")
        edit_noise("kim", "Marked", add=[f"ERROR: retrying with token {SECRET}"])
        posts = [Post(author="sam", text=report(SHARD_ERROR) + f"\nI use WANDB_API_KEY {SECRET}")]
        Filer().file(Thread(title="Trouble", url="https://github.com/acme/trainer/issues/1", posts=posts))
        answered(f"KeyError: 'no quota for API key {SECRET}'")
        upload = answered(LOG, name=f"api_key {SECRET}")
        upload.feedback.create(kind="offer", text=f"Use API key {SECRET}")
        Upload.objects.update(analysis=upload.analysis | {"names": {}}, has_all_names=False)
        catch_up()
    job.begin()
    holders = [tables_holding(SECRET)]
    while is_due():
        job.redact_again(0)
        holders.append(tables_holding(SECRET))
    catch_up()

    assert next(tables for tables in holders if not any(name.startswith("kb_") for name in tables))
    assert not tables_holding(SECRET)
    assert log_of(upload) == LOG.replace(SECRET, "[REDACTED]").replace(SECRET[::-1], "[REDACTED]")
    assert len(list(log_store.rglob("*.zst"))) == 2
    assert (fresh(upload).issue, fresh(upload).analysis["names"]) == (issue, {"jdoe": "user"})
    assert (document(issue)["summary"], Noise.objects.count()) == ("Set password=changeme.", 1)


@pytest.mark.parametrize(
    "rules",
    [
        {"all_of": [f"API key {SECRET}"]},
        {"all_of": ["lease was revoked", SECRET]},
        {"all_of": [f"key {SECRET[:9]}"], "none_of": ["REDACTED"]},
        {"regex": r"revoked .* key \w{20}"},
        {"regex": f"revoked|{SECRET}"},
    ],
)
def test_every_rule_still_matches_its_example_and_no_other_redacted_crash(rules):
    with older_rules():
        make_issue("lease", signatures=[{"example": LEAKING, **rules}])
    finish()
    signature = Signature.objects.get()
    check_signature(signature.example, signature.rules)
    assert not tables_holding(SECRET[:9])
    assert (answered(LEAKING).verdict, answered(f"{SHARD_ERROR.strip()} token=[REDACTED]").verdict) == ("known", "new")


def test_a_site_without_secrets_is_left_as_it_is():
    make_issue("torn", signatures=[{"example": SHARD_ERROR, "regex": r"footer of \S+", "none_of": ["header"]}])
    upload = answered(SHARD_ERROR)
    before = list(Change.objects.values()), list(upload.findings.values()), list(upload.logs.values())
    finish()
    assert (list(Change.objects.values()), list(upload.findings.values()), list(upload.logs.values())) == before


def test_a_log_that_cannot_be_read_holds_up_no_other_and_is_tried_again(log_store, monkeypatch):
    with older_rules():
        first, second = sorted([answered(LOG), answered(LOG)], key=lambda upload: upload.pk)
    file = log_store / first.logs.get().path
    away = file.rename(log_store / "away")
    job.begin()
    job.redact_again(60)
    assert is_due()
    assert SECRET not in log_of(second)

    away.rename(file)
    monkeypatch.setattr(job.time, "time", itertools.count(job.time.time() + 100).__next__)
    job.redact_again(60)
    assert (is_due(), SECRET in log_of(first)) == (False, False)


def test_new_rules_begin_the_job_once(settings, monkeypatch, django_assert_num_queries):
    settings.CRASHKB_STARTER_PACK = False
    Stamp.objects.create(name="schema", value=bootstrap.schema_version())
    bootstrap.prepare_base()
    with older_rules():
        make_issue("lease", LEAKING)
    bootstrap.prepare_base()
    assert tables_holding(SECRET)

    monkeypatch.setattr(bootstrap, "REDACTION_VERSION", 999)
    bootstrap.prepare_base()
    assert not tables_holding(SECRET)
    with django_assert_num_queries(1):
        job.redact_again()


def test_an_upload_keeps_its_answer_all_through_the_redaction_of_its_issue():
    with older_rules():
        make_issue("lease", signatures=[{"example": LEAKING, "all_of": [f"API key {SECRET}"]}])
        upload = answered(LEAKING)
        catch_up()
    job.begin()
    while is_due():
        job.redact_again(0)
        catch_up()
        assert fresh(upload).verdict == "known"


def test_a_stored_crash_loses_a_secret_that_only_its_log_names():
    with older_rules():
        upload = answered(f"Using API key: {SECRET}\n" + "step\n" * 50 + LEASE_ERROR.replace("compaction", SECRET))
    finish()
    catch_up()
    assert (tables_holding(SECRET), SECRET in log_of(upload)) == (set(), False)


def test_logs_that_share_a_file_are_all_kept_when_one_is_redacted_again(client, log_store):
    texts = ["rank 0 is up\n", LOG, "rank 2 is up\n"]
    with older_rules():
        work_on(upload := send(client, *texts))
    [before] = log_store.rglob("*.zst")
    finish()
    [after] = log_store.rglob("*.zst")
    assert after != before
    assert stored(upload) == [text.replace(SECRET, "[REDACTED]").replace(SECRET[::-1], "[REDACTED]") for text in texts]
