import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crashlog import analyse_text
from crashlog.lines.prefixes import peel
from tests.crashlog.joblogs import OUT_OF_MEMORY, interleaved, labelled, steps, traceback

TEXTS = [
    log.read_text(encoding="utf-8") for log in sorted((Path(__file__).parents[2] / "fixtures/crashes").glob("*.log"))
]
KNOWN = [
    "2025-03-04 10:11:12 10.0.0.7 [3] ", "2025-03-04T10:11:12.123456789Z stderr F ", "[rank3]: ", "[default3]:",
    "[1,3]<stderr>:", "\x1b[36m(Trainer pid=77, ip=10.0.0.2)\x1b[0m ", "trainer-1  | ", "[pod/train-x7k2p/main] ",
    "Mar  4 10:11:12 gpu7 python[991]: ", "> ",
]  # fmt: skip
UNLISTED = ["12: ", "gpu-a7: ", "<<w3@gpu07>> ", "gpu07/3 ▸ ", "1741083072123,algo-1|", "{shard=3} :: "]


def essence(text):
    root = analyse_text(text).root
    return root.line, root.kind, root.message, root.signal, root.frames


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(TEXTS), st.lists(st.sampled_from(KNOWN + UNLISTED), min_size=1, max_size=2, unique=True))
def test_a_prefix_never_changes_the_root(text, prefixes):
    assert essence(labelled("".join(prefixes), text)) == essence(text)


@pytest.mark.parametrize("label", ["{}: ", "w{}@host> ", "<task {}> ", "trainer-{} main "])
def test_processes_are_told_apart_by_a_label_that_is_on_no_list(label):
    errors = ["RuntimeError: Connection reset by peer", OUT_OF_MEMORY, "RuntimeError: Connection reset by peer"]
    root, others = analyse_text(
        interleaved([labelled(label.format(n), traceback(e)) for n, e in enumerate(errors)])
    ).crashes
    assert root.text == traceback(OUT_OF_MEMORY).rstrip()
    assert (len(root.processes), len(others.processes)) == (1, 2)


def test_a_host_is_peeled_from_a_lone_error_among_its_steps():
    error = "E0304 10:00:00.000000 9 net.cc:3] The link is gone\n"
    root = analyse_text("job 7 starts\nwith 4 hosts\n" + labelled("gpu-07: ", steps(30) + error)).root
    assert (root.message, root.hosts) == ("The link is gone", ("gpu-07",))


def test_a_source_location_after_a_level_is_part_of_the_prefix():
    assert peel("[2025-03-04 10:11:12,600 E 17 18] logging.cc:361: PC: @ 0x7f01 lock()")[1] == "PC: @ 0x7f01 lock()"


def test_a_counter_in_the_prefix_does_not_split_a_process():
    text = "".join(f"{n:6}\t{line}\n" for n, line in enumerate(traceback(OUT_OF_MEMORY).splitlines(), 1))
    assert analyse_text(text).root.text == traceback(OUT_OF_MEMORY).rstrip()


@pytest.mark.parametrize(
    "text",
    [
        "RuntimeError: [Errno 2] gone",
        "[enforce fail at io.cc:7] write failed",
        "[signal SIGSEGV: segmentation violation]",
        "FATAL ERROR: heap limit",
        "  3: 0x10cda98 node::Abort()",
        "(0) INTERNAL: no kernel",
    ],
)
def test_what_only_looks_like_a_prefix_stays(text):
    assert peel(text)[1] == text


WRAPPINGS = {
    "colour": lambda text: "".join(f"\x1b[31m{line}\x1b[0m\n" for line in text.splitlines()),
    "double spacing": lambda text: text.replace("\n", " \n\n"),
    "a fence": lambda text: f"It stops with:\n\n```python\n{text}```\n\nAny ideas?\n",
    "a progress bar": lambda text: f"\r 1%|  | 1/90 [00:01<01:00, 1.0it/s]\r 2%|  | 2/90 [00:02<01:00, 1.0it/s]{text}",
    "lost indentation": lambda text: "".join(f"{line.strip()}\n" for line in text.splitlines()),
    "one flattened line": lambda text: text.replace("\n", " "),
    "one escaped line": lambda text: text.replace("\n", "\\n"),
    "bare CRs": lambda text: (steps(5) + text).replace("\n", "\r"),
    "Docker's JSON": lambda text: "".join(json.dumps({"log": f"{line}\n"}) + "\n" for line in text.splitlines()),
    "a JSON logger": lambda text: json.dumps({"level": "error", "msg": "Step failed", "exc_info": text}),
}


@pytest.mark.parametrize("wrap", WRAPPINGS.values(), ids=WRAPPINGS)
def test_wrapping_changes_neither_message_nor_frames(wrap):
    assert essence(wrap(traceback(OUT_OF_MEMORY)))[1:] == essence(traceback(OUT_OF_MEMORY))[1:]


def test_the_header_that_absl_prints_before_it_is_initialised_is_a_prefix():
    origin, text = peel("F0000 00:00:1741083072.123456     91 mesh.cc:40] The mesh has no root")
    assert (origin.level, text) == ("F", "The mesh has no root")


def test_records_that_a_console_padded_into_one_line_are_read_apart():
    row = "10:11:12 INFO     Loading the plan".ljust(120) + "10:11:13 ERROR    The plan has no stages"
    assert analyse_text(row).root.message == "The plan has no stages"


def test_lines_that_differ_only_in_their_digits_each_keep_their_own_writer_and_text():
    for rank, host in [(3, "10.0.0.7"), (8, "10.0.0.2"), (12, "10.0.0.2")]:
        origin, text = peel(f"{host}: [rank{rank}]: 2025-03-04 10:11:{rank:02} ERROR größe {rank} is odd")
        assert (origin.process, origin.host, origin.level) == (f"rank {rank}", host, "E")
        assert text == f"größe {rank} is odd"
