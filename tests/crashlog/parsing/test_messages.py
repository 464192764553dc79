import pytest

from crashlog import analyse_text
from tests.crashlog.joblogs import chat, steps, traceback

ERROR = "ValueError: Exception encountered when calling Block.call()."


@pytest.mark.parametrize(
    "rest",
    [
        "The mask has one axis too many.\nReshape it first.",
        "\nA symbolic `Tensor` cannot be used as a bool.",
        "\nArguments received:\n  inputs of shape (2, 3)",
    ],
)
def test_a_message_runs_on_over_lines_and_paragraphs(rest):
    assert analyse_text(traceback(f"{ERROR}\n{rest}")).root.lines[-1] == rest.splitlines()[-1]


@pytest.mark.parametrize(
    "other",
    [
        "\nI get this error with `torch.compile` only.",
        "\nExpected behavior",
        "2025-03-04 10:11:12 INFO closing the writer",
        "wandb: Waiting for the upload",
        steps(1),
        chat(3),
    ],
)
def test_what_merely_follows_a_message_is_left_out(other):
    assert analyse_text(traceback(ERROR) + other).root.lines[-1] == ERROR


@pytest.mark.parametrize(
    ("text", "telling"),
    [
        (
            "RuntimeError: Check failed: t\n*** Begin stack trace ***\n\txla::Get(int)\n*** End stack trace ***\n{}",
            "t is on the CPU",
        ),
        (
            "py4j.protocol.Py4JJavaError: An error occurred while calling o1.run.\n{}",
            ": java.lang.OutOfMemoryError: heap",
        ),
        ("{}\nSegmentation fault (core dumped)", "allocator: unsupported page size"),
    ],
)
def test_a_telling_line_beside_a_crash_is_kept_with_it(text, telling):
    assert telling in analyse_text(text.format(telling)).root.lines


def test_an_eviction_keeps_its_reason():
    text = "Reason:         Evicted\nMessage:        The node was low on resource: ephemeral-storage."
    assert analyse_text(text).root.text == text


def test_words_that_two_error_lines_share_are_no_prefix():
    text = "OpenBLAS blas_init: pthread_create failed for thread 5\nOpenBLAS blas_init: the limit is 64 threads"
    assert analyse_text(text).root.text == text


def test_an_abort_keeps_the_last_words_before_it():
    text = steps(5) + "mesh has a hole at vertex 9\nAborted (core dumped)"
    assert analyse_text(text).root.lines == ("mesh has a hole at vertex 9", "Aborted (core dumped)")


def test_another_fatal_record_is_no_part_of_the_message():
    record = "F0101 00:00:0{0}.000000 7{0} ring.h:80] Leaving the ring: {1}\n\nRPC: /ring.Service/Join\n"
    analysis = analyse_text(record.format(1, "this seat is taken") + record.format(9, "nobody came"))
    assert [crash.message for crash in analysis.crashes] == [
        "Leaving the ring: this seat is taken",
        "Leaving the ring: nobody came",
    ]
    assert "nobody came" not in analysis.root.text


def test_a_field_is_kept_under_an_error_and_dropped_under_a_debuggers_frame():
    assert "  depth = 77" in analyse_text("ValueError: Constraints were violated\n  depth = 77\n").root.lines
    frames = "#0  0x7f01 in ring_peek () at ring.c:4\n        state = failed\n#1  0x7f02 in main () at main.c:9\n"
    crashes = analyse_text(f"Program received signal SIGSEGV, Segmentation fault.\n{frames}").crashes
    assert [[frame.function for frame in crash.frames] for crash in crashes] == [["ring_peek", "main"]]
    assert "state" not in crashes[0].text
