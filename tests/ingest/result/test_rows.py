import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crashlog.model import Crash, Kind
from ingest.result.rows import SHOWN_CHARACTERS, read_rows
from tests.ingest.logstore.test_logs import written

pytestmark = pytest.mark.usefixtures("log_store")


def shown(chunks, first=1, last=9):
    [log] = written(chunk.encode() for chunk in chunks)
    return {number: [row.text for row in rows] for number, rows in read_rows(log, first, last, {}, {}).items()}


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck), database=None)
@given(st.lists(st.text("ab\n\r", max_size=8), max_size=8), st.integers(1, 12), st.integers(0, 5))
def test_a_slice_is_the_same_rows_however_the_log_was_chunked(chunks, first, more):
    lines = "".join(chunks).removesuffix("\n").split("\n") if any(chunks) else []
    rows = {number: list(filter(None, line.split("\r"))) or [""] for number, line in enumerate(lines, 1)}
    assert shown(chunks, first, first + more) == {n: row for n, row in rows.items() if first <= n <= first + more}


def test_a_long_row_is_shown_by_its_two_ends():
    [long], following = shown(["start" + "x" * 50_000, "y" * 50_000 + "end\nnext\n"]).values()
    assert (long[:5], long[-3:], following) == ("start", "end", ["next"])
    assert len(long) < SHOWN_CHARACTERS + 10


def test_a_cause_in_the_middle_of_a_long_row_is_kept():
    [log] = written([b"x" * 9000 + b"KeyError: 'lr'" + b"y" * 9000])
    crash = Crash(Kind.PYTHON_EXCEPTION, "a.log", 1, 1, "KeyError: 'lr'", ())
    [[row]] = read_rows(log, 1, 1, {1: [crash]}, {}).values()
    assert "KeyError: 'lr'" in row.text


def test_a_progress_bar_shows_its_last_state_and_hides_nothing_else():
    bars = [f"{n}%|{'█' * (n // 10)}| {n}/100 [00:{n:02}<00:10, 9.87it/s]" for n in range(60)]
    line = "\r".join([*bars[:30], "disk quota reached", *bars[30:]])
    assert shown([line]) == {1: [bars[29], "disk quota reached", bars[59]]}
