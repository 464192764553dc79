from crashlog.lines.excerpts import Excerpt
from crashlog.lines.routine import FULL_FILES, Routine
from crashlog.lines.unwrapping import LineReader
from tests.crashlog.joblogs import OUT_OF_MEMORY, analyse_files, chat, interleaved, labelled, line_of, steps, traceback

FILES = FULL_FILES + 8
LAST = f"part{FILES - 1}.log"


def job(last, usual=None):
    usual = usual or (lambda number: chat(20) + steps(30))
    return analyse_files({f"part{number}.log": usual(number) for number in range(FILES - 1)} | {LAST: last})


def test_a_crash_in_a_late_file_has_its_line_and_frames():
    text = chat(20) + steps(30) + traceback(OUT_OF_MEMORY) + chat(10)
    root = job(text).root
    assert (root.file, root.line, len(root.frames)) == (LAST, line_of(text, OUT_OF_MEMORY), 2)


def test_an_error_line_among_routine_lines_is_read():
    text = chat(20) + steps(30) + "ERROR: the shard server refused our lease\n" + chat(6)
    root = job(text).root
    assert (root.file, root.line) == (LAST, line_of(text, "ERROR"))


def test_only_the_last_rank_may_say_that_the_job_finished():
    assert job(chat(20) + steps(30) + "Training completed.\n" + chat(10)).ending == "finished"


def test_each_writer_of_a_late_file_is_a_process_though_its_label_is_on_no_list():
    def node(number):
        text = "".join(f"{word} is ready\n" for word in ("loader", "model", "optimizer", "sampler")) + steps(10)
        return interleaved([labelled(f"<<slot-{4 * number + slot}>>: ", text) for slot in range(4)])

    assert len(job(node(FILES - 1), node).processes) == 4 * FILES


def test_a_version_that_differs_in_one_late_file_is_not_reported_as_the_jobs():
    def log(version):
        return chat(5) + f"PyTorch version: {version}\n" + steps(30)

    assert job(log("2.3.1"), lambda number: log("2.3.1")).environment["torch"] == "2.3.1"
    assert "torch" not in job(log("2.4.0"), lambda number: log("2.3.1")).environment


def test_the_steps_before_each_ranks_crash_are_not_all_parsed():
    routine, text = Routine(), chat(3) + steps(100) + traceback(OUT_OF_MEMORY) + steps(30)
    routine.files = FILES
    for _ in range(2):
        excerpts, is_routine = routine.thinned([Excerpt(0, 1, text.encode())])
    kept, rows = LineReader(routine).read(excerpts, is_routine), text.splitlines()
    crash = line_of(text, "Traceback")
    assert all(line.raw == rows[line.number - 1] for line in kept)
    assert [line.number for line in kept if line.number >= crash] == list(range(crash, len(rows) + 1))
    assert sum(line.number < crash for line in kept) < 12


def test_a_prefix_that_only_the_crashed_file_has_is_learnt():
    text = labelled("<<spare-7>>: ", chat(20) + steps(30) + traceback(OUT_OF_MEMORY))
    root = job(text).root
    assert (root.message, len(root.frames), root.processes) == (OUT_OF_MEMORY, 2, ("spare-7",))


def test_an_error_that_every_rank_worked_past_is_no_root_beside_their_crash():
    text = "ERROR: the shard server refused our lease\n" + steps(60) + traceback(OUT_OF_MEMORY)
    found = job(text, lambda number: text)
    assert [(crash.role, crash.outlived) for crash in found.crashes] == [("root", False), ("handled", True)]
