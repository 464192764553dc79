"""Picks the dumps out of a job's files as they pass: a flight recorder's, and stacks too many for the scan."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from crashlog.files import LogFile, Unreadable, flight_recorder
from crashlog.formats import ALL
from crashlog.lines.line import Line
from crashlog.patterns import line_test, pattern_set

#: The scan drops stacks that repeat. So a larger chunk is read whole, if a dump shows in this much of its start.
SCANNED_WHOLE, SAMPLE_BYTES = 2**16, 2**13
#: Enough for 4,096 ranks of a hundred frames each.
DUMP_BYTES = 32 * 2**20
#: A job that prints this much after a dump was not stuck in it, so the scan's share of that dump is enough.
OUTLIVED_BYTES = 4 * 2**20

_ANY_THREAD = ALL.thread_titles.replace("^", "")
_threads_in = pattern_set([_ANY_THREAD])
_folded_in = pattern_set([ALL.folded])
_shows_stacks = line_test(f"{_ANY_THREAD}|{ALL.timeouts}|{ALL.lost_peers}")


class Dumps(NamedTuple):
    """Of one file."""

    recorder: flight_recorder.Dump | None
    #: Whether its lines hold threads, or errors whose stacks may show a hang.
    shows_stacks: bool = False
    #: Those that hold its stack dumps.
    chunks: Sequence[bytes] = ()
    #: Whether it or an earlier file prints one line for several processes.
    is_folded: bool = False


class DumpWatcher:
    def __init__(self) -> None:
        self._dump_bytes, self._folded = 0, False
        # Of the file that is being read.
        self._recorder: flight_recorder.Dump | None = None
        self._dump_chunks: list[bytes] = []
        self._last_chunks: Sequence[bytes] = ()
        self.warnings: tuple[str, ...] = ()

    def watch(self, log: LogFile) -> Iterator[bytes]:
        """Takes in the dumps that the scan would not keep whole, and passes on what is to be read as a log."""
        self._recorder, self._dump_chunks, self._last_chunks = None, [], ()
        first = next(log.chunks, b"")
        chunks: Iterator[bytes] = chain([first], log.chunks)
        if flight_recorder.is_dump(first):
            with suppress(Unreadable):
                self._recorder = flight_recorder.from_json(chunk.decode() for chunk in chunks)
            return
        if not log.is_plain:
            # Imported late: most logs have been through it already.
            from crashlog.files.exports import unwrap_export

            chunks = unwrap_export(chunks)
        previous, was_read, since_dump = b"", False, 0
        for chunk in chunks:
            is_dump = len(chunk) > SCANNED_WHOLE and bool(_threads_in(chunk[:SAMPLE_BYTES] + chunk[-SAMPLE_BYTES:]))
            since_dump = 0 if is_dump else since_dump + len(chunk)
            if since_dump > OUTLIVED_BYTES and self._dump_chunks:
                self._dump_bytes -= sum(map(len, self._dump_chunks))
                self._dump_chunks = []
            if is_dump and self._dump_bytes >= DUMP_BYTES:
                self.warnings = (f"Only the first {DUMP_BYTES >> 20} MB of the job's stack dumps were compared.",)
            elif is_dump or was_read:
                self._dump_bytes += len(chunk)
                self._dump_chunks.append(chunk)
            self._last_chunks, previous, was_read = (previous, chunk), chunk, is_dump
            yield chunk

    def found(self, lines: Sequence[Line]) -> Dumps:
        """In the file that was watched last, whose lines these are."""
        if not _shows_stacks(text := "\n".join({line.text: None for line in lines})):
            return Dumps(self._recorder)
        self._folded = self._folded or any(map(_folded_in, self._last_chunks))
        # With no thread among these lines, the dumps were an earlier attempt's.
        chunks = self._dump_chunks if self._dump_chunks and _threads_in(text.encode()) else ()
        return Dumps(self._recorder, True, chunks, self._folded)
