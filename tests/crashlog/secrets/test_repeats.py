import pytest

from crashlog import analyse
from crashlog.files import LogFile
from crashlog.multipattern import MultiPattern
from crashlog.secrets import JobRedactor, hints, private_words

SECRET = "Rw7Nc2Kx9PbT4mZh6YdQ"
COMMIT = "9f2c41d07be3a58c6d1e9f2c41d07be3a58c6d1e"
NAMED = f"export COMET_API_KEY={SECRET}\nbuilt from commit {COMMIT}\n"
CRASH = f'Traceback (most recent call last):\n  File "a.py", line 1, in f\nValueError: {SECRET} is not in {COMMIT}\n'
JOBS = [[[NAMED + CRASH]], [[CRASH, NAMED]], [[NAMED], [CRASH]], [[CRASH], [NAMED]]]


def files_of(job):
    return ((f"{number}.log", (chunk.encode() for chunk in chunks)) for number, chunks in enumerate(job))


def analysed(job):
    return analyse(LogFile(*file) for file in files_of(job))


@pytest.mark.parametrize("job", JOBS)
def test_a_crash_loses_a_secret_that_only_another_line_or_file_names(job):
    analysis = analysed(job)
    assert analysis.root.message == f"ValueError: [REDACTED] is not in {COMMIT}"
    assert SECRET not in repr(analysis)


def test_what_follows_a_secret_s_name_loses_it_and_what_went_before_is_told_of():
    redactor = JobRedactor()
    redacted = [b"".join(redactor.redact(chunks)).decode() for _, chunks in files_of([[CRASH], [NAMED], [CRASH]])]
    assert [SECRET in text for text in redacted] == [True, False, False]
    assert (redactor.found, redactor.early_chunks) == ({SECRET.encode()}, 1)


def test_a_secret_in_the_first_chunk_is_not_late():
    redactor = JobRedactor()
    assert SECRET not in b"".join(redactor.redact([(CRASH + NAMED).encode(), CRASH.encode()])).decode()
    assert redactor.early_chunks == 0


def test_past_the_start_of_a_long_job_secrets_come_from_its_excerpts(monkeypatch):
    monkeypatch.setattr(private_words, "START_BYTES", 10)
    assert SECRET not in repr(analysed([["step 1\n", "step 2\n", "step 3\n", NAMED], [CRASH]]))


def test_repeats_are_masked_in_long_chunks_and_no_secret_reaches_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(MultiPattern, "cache_folder", tmp_path)
    monkeypatch.setattr(hints, "_is_worth_clues", lambda _: False)
    other, steps = "Zq8f.K2m+Xw9Lt4vB7nR3c", "step 1 loss 2.5\n" * 5000
    texts = [NAMED + steps, steps + CRASH, f"{steps}password={other}\n", f"{steps}{other} and {SECRET}\n"]
    redacted = b"".join(JobRedactor().redact(text.encode() for text in texts)).decode()
    assert redacted == "".join(texts).replace(SECRET, "[REDACTED]").replace(other, "[REDACTED]")
    assert not list(tmp_path.iterdir())
