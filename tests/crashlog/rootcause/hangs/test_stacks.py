import pytest

from crashlog import analyse, analyse_text
from crashlog.files import LogFile
from tests.crashlog.joblogs import OUT_OF_MEMORY, analyse_files, interleaved, labelled, on_rank, steps, traceback
from tests.crashlog.rootcause.hangs.jobs import FIXTURES, analyse_fixture, note

MAIN = ("<module>", "train.py", 90)
REDUCING = [("all_reduce", "torch/distributed/distributed_c10d.py", 3252), ("step", "train.py", 24), MAIN]
AT_BARRIER = [("barrier", "torch/distributed/distributed_c10d.py", 5356), ("evaluate", "train.py", 40), MAIN]
RECEIVING = [("recv", "torch/distributed/distributed_c10d.py", 2400), ("stage", "train.py", 50), MAIN]
SAVING = [("write", "torch/serialization.py", 800), ("save_checkpoint", "train.py", 9), MAIN]
LOGGING = [("log_loss", "train.py", 60), MAIN]
LOADING = [("select", "selectors.py", 415), ("_worker_loop", "torch/utils/data/_utils/worker.py", 300), MAIN]
LAUNCHING = [("_invoke_run", "torch/distributed/elastic/agent/server/api.py", 870), ("<module>", "torchrun", 8)]


def py_spy(pid, frames):
    head = (
        f'Process {pid}: python train.py\nPython v3.11.7 (/usr/bin/python3.11)\n\nThread {pid} (idle): "MainThread"\n'
    )
    other = f'Thread {pid + 1} (idle): "Thread-1"\n    wait (threading.py:324)\n    _bootstrap (threading.py:995)\n'
    return head + "".join(f"    {name} ({file}:{line})\n" for name, file, line in frames) + other


def faulthandler(frames):
    other = 'Thread 0x00007f02 (most recent call first):\n  File "/lib/threading.py", line 995 in _bootstrap\n\n'
    main = "".join(f'  File "/app/{file}", line {line} in {name}\n' for name, file, line in frames)
    return f"Timeout (0:05:00)!\n{other}Thread 0x00007f01 (most recent call first):\n{main}"


def by_rank(*stacks):
    return analyse_files({f"rank{rank}.txt": py_spy(100 + 2 * rank, frames) for rank, frames in enumerate(stacks)})


@pytest.mark.parametrize("form", ["py-spy", "py-spy-json", "logs"])
def test_the_rank_that_sleeps_is_named_and_not_the_one_that_waits_for_it(form):
    analysis = analyse_fixture(f"late-rank/{form}")
    stacks = note(analysis, "stacks")
    assert analysis.suspects == ("rank 2",)
    assert stacks.text.startswith("Rank 2 is in save_checkpoint (train.py:9), under train_step (train.py:20).")
    assert "Ranks 0-1 wait in all_reduce, under train_step (train.py:24)." in stacks.text
    assert "train.py" in (FIXTURES / "late-rank" / stacks.file).read_text().splitlines()[stacks.line - 1]
    assert (analysis.root is None) == (form != "logs")


def test_the_tracebacks_of_a_timeout_show_who_entered_another_collective():
    logs = [(FIXTURES / f"other-collective/logs/rank{rank}.txt").read_text() for rank in range(4)]
    analysis = analyse_text("".join(log[log.index("[rank") :] for log in logs))
    assert analysis.suspects == ("rank 1",)
    assert note(analysis, "stacks").text.startswith("Rank 1 waits in barrier")


def test_a_rank_that_waits_elsewhere_is_not_blamed_when_another_left_no_traceback():
    logs = [(FIXTURES / f"late-rank/logs/rank{rank}.txt").read_text() for rank in (0, 1, 3)]
    assert analyse_text("".join(log[log.index("[rank") :] for log in logs)).suspects == ("rank 2",)


@pytest.mark.parametrize(
    ("stacks", "suspects"),
    [
        ([REDUCING, SAVING], ["rank 1"]),
        ([REDUCING, REDUCING, AT_BARRIER], ["rank 2"]),
        ([LOGGING, SAVING, LOGGING, LOGGING], ["rank 1"]),
        ([REDUCING] * 4, []),
        ([REDUCING, AT_BARRIER], []),
        ([REDUCING, REDUCING, SAVING, SAVING], []),
        ([REDUCING, SAVING, SAVING, SAVING], []),
        ([RECEIVING, REDUCING, REDUCING, REDUCING], []),
        ([SAVING], []),
    ],
)
def test_only_a_stack_that_stands_out_makes_a_suspect(stacks, suspects):
    analysis = by_rank(*stacks)
    assert list(analysis.suspects) == suspects
    assert note(analysis, "stacks")


def test_launchers_and_loader_workers_are_no_peers():
    stacks = [LAUNCHING, REDUCING, LOADING, REDUCING, LOADING, SAVING]
    assert analyse_text("".join(py_spy(10 * n, frames) for n, frames in enumerate(stacks, 1))).suspects == ("pid 60",)


@pytest.mark.parametrize(
    "form", [lambda rank, text: f"=== node7 rank {rank} ===\n{text}", on_rank, lambda n, text: labelled(f"{n}: ", text)]
)
def test_dumps_in_one_file_take_their_ranks_from_headings_or_labels(form):
    text = "".join(form(rank, py_spy(7, SAVING if rank == 5 else REDUCING)) for rank in range(8))
    assert analyse_text(text).suspects == ("rank 5",)


def test_the_odd_one_is_found_among_4096_ranks_in_one_file():
    analysis = analyse_files({"all": "".join(py_spy(n, SAVING if n == 3001 else REDUCING) for n in range(1, 4097))})
    assert analysis.suspects == ("pid 3001",)
    assert "and 4,089 more wait in all_reduce" in note(analysis, "stacks").text


def test_a_large_dump_is_compared_though_much_output_follows_it():
    dumps = "".join(py_spy(n, SAVING if n == 301 else REDUCING) for n in range(1, 513))
    output = b"collecting the state of this host\n" * 30_000
    assert analyse([LogFile("all", iter([dumps.encode(), output, output]))]).suspects == ("pid 301",)


def test_a_large_dump_that_the_job_long_outlived_is_not_read_whole():
    dumps = "".join(py_spy(n, SAVING if n == 301 else REDUCING) for n in range(1, 513))
    work = b"step 7 loss 0.25\n" * 60_000
    assert analyse([LogFile("all", iter([dumps.encode(), *[work] * 6]))]).suspects == ()


def test_interleaved_dumps_of_all_threads_are_compared():
    dumps = [on_rank(rank, faulthandler(SAVING if rank == 1 else REDUCING)) for rank in range(4)]
    assert analyse_text(steps(9) + interleaved(dumps)).suspects == ("rank 1",)


def test_dumps_that_name_no_process_are_grouped_without_a_suspect():
    analysis = analyse_text(faulthandler(REDUCING) * 2 + faulthandler(SAVING))
    assert analysis.suspects == ()
    assert "save_checkpoint" in note(analysis, "stacks").text


def test_a_job_that_worked_on_after_its_dumps_was_not_stuck():
    files = {f"rank{n}.log": faulthandler(REDUCING if n else SAVING) + steps(20) for n in range(3)}
    analysis = analyse_files(files)
    assert (analysis.suspects, analysis.notes) == ((), ())


def test_dumps_say_nothing_of_a_job_whose_cause_is_known():
    files = {f"rank{n}.log": faulthandler(REDUCING if n else SAVING) for n in range(3)}
    assert analyse_files(files | {"rank3.log": traceback(OUT_OF_MEMORY)}).suspects == ()


def test_hosts_that_give_out_the_same_pids_are_told_apart():
    dumps = [
        labelled(f"node{node}: ", py_spy(pid, SAVING if (node, pid) == (1, 20) else REDUCING))
        for node in range(3)
        for pid in (10, 20)
    ]
    assert analyse_text("".join(dumps)).suspects == ("pid 20 on node1",)


def test_dumps_beyond_the_limit_are_named_in_a_warning(monkeypatch):
    monkeypatch.setattr("crashlog.rootcause.hangs.dumps.DUMP_BYTES", 2**20)
    dumps = "".join(py_spy(n, REDUCING) for n in range(1, 8000))
    assert "Only the first 1 MB of the job's stack dumps were compared." in analyse_files({"all": dumps}).warnings
