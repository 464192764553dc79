"""The processes that read for `crashkb match` give what one process would."""

import gzip
import json
import os
import signal
import subprocess
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from crashkb import settings
from crashkb.cli.match import conveyor, jobs, readers
from crashkb.cli.match.jobs import Job
from crashlog import analyse_files
from crashlog.files import LimitExceeded, Unreadable
from crashlog.secrets import SecretReader, private_words
from tests import logs
from tests.servers import Site, has_ended, wait_for

SECRET = "Rw7Nc2Kx9PbT4mZh6YdQ"
PACKAGES = "".join(f"package{chr(97 + n % 26)}{n}==1.{n}.0\n" for n in range(200))
STEPS = "".join(f"step {step} loss 2.{step} größe 512\n" for step in range(100_000))
LONG = f"export API_KEY={SECRET}\ncwd /home/mwanjiru\n{PACKAGES}{STEPS}{logs.LEASE_ERROR[:-1]} for {SECRET}\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(settings, "CRASHKB_HOME", tmp_path)
    monkeypatch.setattr(readers, "NICENESS", 0)
    monkeypatch.setattr(private_words, "START_BYTES", 2**20)


def job_of(folder, files):
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Job(folder.name, [folder.name], None)


def read(*all_jobs, noise=()):
    with closing(readers.Readers()) as started:
        started.start(all_jobs)
        started.tell(noise)
        return [started.next_analysis() for _ in all_jobs]


@pytest.mark.parametrize("slot_bytes", [conveyor.SLOT_BYTES, 2**16], ids=["through memory", "too large for it"])
def test_a_large_job_is_read_as_by_one_process(tmp_path, monkeypatch, slot_bytes):
    monkeypatch.setattr(conveyor, "SLOT_BYTES", slot_bytes)
    monkeypatch.setattr(conveyor, "SLOTS", 2)
    files = {"a.log": LONG, "b.log.gz": gzip.compress(logs.HEALTHY.encode())[:-20], "c.png": b"\x89PNG", "d.log": "x=1"}
    job = job_of(tmp_path / "job", files)
    [analysis], alone = read(job), analyse_files(job.logs, tuple)
    assert analysis == replace(alone, names=dict(alone.names))
    assert analysis.root.message.endswith("for [REDACTED]")
    assert (analysis.names, analysis.environment["packagea0"]) == ({"mwanjiru": "user"}, "1.0.0")
    assert [warning[:9] for warning in analysis.warnings[:2]] == ["job/b.log", "job/c.png"]


def test_many_jobs_come_back_in_their_order_with_the_harmless_lines_applied(tmp_path):
    errors = [f"ERROR: the {letter * 5} queue could not be drained" for letter in "klmnopq"]
    all_jobs = [job_of(tmp_path / f"job{n}", {"log": error}) for n, error in enumerate(errors)]
    found = [(one.crashes[0].message, bool(one.root)) for one in read(*all_jobs, noise=[errors[2]])]
    assert found == [(error.removeprefix("ERROR: "), error != errors[2]) for error in errors]


def test_a_limit_that_is_met_in_the_middle_of_a_log_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(settings, "CRASHKB_MAX_UNPACKED_BYTES", 7 * 2**20)
    with pytest.raises(LimitExceeded, match="7 MB"):
        read(job_of(tmp_path / "job", {"a.log.gz": gzip.compress(STEPS.encode() * 4, 1)}))


def test_a_log_is_not_answered_from_its_start_when_its_unpacker_dies(tmp_path, monkeypatch):
    def logs_then_death(job, warn):
        yield from whole(job, warn)
        os.kill(os.getpid(), signal.SIGKILL)

    whole = Job.logs
    monkeypatch.setattr(jobs.Job, "logs", logs_then_death)
    with pytest.raises(Unreadable, match="has died"):
        read(job_of(tmp_path / "job", {"a.log": STEPS}))


def test_nothing_is_shown_unmasked_when_the_search_for_secrets_dies(tmp_path, monkeypatch):
    monkeypatch.setattr(SecretReader, "see", lambda *_: os.kill(os.getpid(), signal.SIGKILL))
    with pytest.raises(Unreadable, match="has died"):
        read(job_of(tmp_path / "job", {"a.log": LONG}))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_reader_outlives_the_command(tmp_path, number):
    with Site(tmp_path / "site", team=False) as site:
        command = site.spawn("match", "-", stdin=subprocess.PIPE)
        children = wait_for(lambda: (found := psutil.Process(command.pid).children())[1:] and found)
        command.send_signal(number)
        assert command.wait() in (-number, 128 + number)
        assert wait_for(lambda: all(map(has_ended, children)))
        command.stdin.close()


def test_a_pipe_is_read_by_a_reader(tmp_path):
    with Site(tmp_path / "site", team=False) as site:
        result = json.loads(site.run("match", "--json", "-", input=LONG).stdout)
    assert (result["crashes"][0]["file"], SECRET in json.dumps(result)) == ("stdin", False)


FIXTURES = Path(__file__).parents[3] / "fixtures"


@pytest.mark.parametrize(
    "job", sorted(FIXTURES.glob("hangs/*")) + sorted(FIXTURES.glob("jobs/*")), ids=lambda p: p.name
)
def test_files_are_parsed_in_a_fork_as_by_one_process(job, monkeypatch):
    monkeypatch.setattr("crashlog.analysis.PARSED_ASIDE_FROM_FILE", 1)
    monkeypatch.setattr(jobs, "SMALL_BYTES", 0)
    job = Job(job.name, [str(job)], None)
    [analysis], alone = read(job), analyse_files(job.logs, tuple)
    assert analysis == replace(alone, names=dict(alone.names))


def test_a_job_of_many_files_has_its_secrets_masked_and_its_harmless_lines_applied(tmp_path):
    harmless = "ERROR: the spare queue could not be drained"
    files = {f"rank{rank}.log": f"cwd /home/mwanjiru\n{harmless}\n" for rank in range(50)}
    files |= {"rank50.log": f"{logs.LEASE_ERROR[:-1]} for {SECRET}\n", "rank51.log": f"export API_KEY={SECRET}\n"}
    [analysis] = read(job_of(tmp_path / "job", files), noise=[harmless])
    assert [(crash.role, len(crash.processes)) for crash in analysis.crashes] == [("root", 1), ("handled", 50)]
    assert analysis.root.message.endswith("for [REDACTED]")
    assert analysis.names == {"mwanjiru": "user"}


def test_a_job_is_not_answered_from_its_first_files_when_its_parser_dies(tmp_path, monkeypatch):
    monkeypatch.setattr("crashlog.analysis._parse_the_rest", lambda *_: os.kill(os.getpid(), signal.SIGKILL))
    with pytest.raises(Unreadable, match="has died"):
        read(job_of(tmp_path / "job", {f"rank{rank}.log": logs.LEASE_ERROR for rank in range(200)}))
