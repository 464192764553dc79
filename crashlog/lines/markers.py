"""Finds the lines of a chunk that hold a marker, at a cost that stays bounded when a log is full of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import re2

from crashlog import environment
from crashlog.formats import ALL
from crashlog.multipattern import MultiPattern
from crashlog.patterns import options

KB = 1024
LINE_BYTES = 64 * KB
#: One pass tells which markers a block holds, and each of those then costs a pass of its own.
BLOCK_BYTES = 64 * KB
#: The lines that are still taken from a chunk whose crash markers are out of hits.
LINES_PER_FLOOD = 40
#: Programs state their environment as they start, so only this much of a file is searched for it.
ENVIRONMENT_BYTES = 8 * KB * KB
#: Lines that differ only in these have one shape.
NUMBERS = b"0123456789abcdef"


@dataclass(frozen=True, slots=True, eq=False)
class Interest:
    """How much to keep for a class of markers."""

    #: The window around a line of a new shape.
    before: int
    after: int
    #: Bytes kept from the first hits, and as many again from the last.
    budget: int
    #: The hits that each marker may spend at once. Out of hits, it is muted until the next chunk.
    hits: int
    #: The hits that it earns back with each chunk.
    refill: int = 10


#: Where a line with a marker starts and ends, and the gravest interest in it.
Span = tuple[int, int, Interest]

#: So many hits cost less than the search of a flooded chunk does.
CRASH = Interest(before=12 * KB, after=16 * KB, budget=4096 * KB, hits=5000, refill=100)
#: Every attempt of a job may end alike, and each must be seen.
RESTART = Interest(before=12 * KB, after=16 * KB, budget=512 * KB, hits=1000)
#: Where ranks interleave line by line, one stack spreads over megabytes.
STACK = Interest(before=2 * KB, after=4 * KB, budget=1024 * KB, hits=20_000)
LOGGED = Interest(before=KB // 4, after=KB // 2, budget=96 * KB, hits=1000)
ENVIRONMENT = Interest(before=0, after=0, budget=160 * KB, hits=1500)
INTERESTS = (RESTART, CRASH, STACK, LOGGED, ENVIRONMENT)

#: Gravest first.
_MARKERS: list[tuple[str, Interest]] = [
    (ALL.restart_markers, RESTART),
    *((marker, CRASH) for marker in ALL.markers),
    (ALL.frame_markers, STACK),
    (ALL.level_markers, LOGGED),
]
_CRASH_MARKERS = range(1, 1 + len(ALL.markers))
_markers = MultiPattern([marker for marker, _ in _MARKERS])
_each_marker = [MultiPattern([marker], every_match=True) for marker, _ in _MARKERS]


@cache
def _environment_marker() -> Any:
    """RE2's, since it has too few plain words for Hyperscan to be quick."""
    return re2.compile(environment.MARKER.encode(), options())


def line_start(data: bytes, at: int) -> int:
    """A CR counts as a line's end here, or one progress bar could be a megabyte's line."""
    if at <= 0:
        return 0
    floor = at - LINE_BYTES if at > LINE_BYTES else 0
    start = data.rfind(b"\n", floor, at) + 1 or floor
    return data.rfind(b"\r", start, at) + 1 or start


def line_end(data: bytes, at: int) -> int:
    end = data.find(b"\n", at, at + LINE_BYTES) + 1 or min(len(data), at + LINE_BYTES)
    return data.find(b"\r", at, end - 2) + 1 or end


def quiet_bytes(data: bytes) -> int:
    """So many come before the first line with a sign of a crash or a stack. They may hold error lines."""
    ends = [_each_marker[index].first_end(data) for index in _markers.all_in(data) - {len(_MARKERS) - 1}]
    return data.rfind(b"\n", 0, min(ends) - 1) + 1 if ends else len(data)


class MarkerSearch:
    """Through the chunks of one file."""

    def __init__(self) -> None:
        #: The hits that each marker has left, once it has spent any.
        self._left: dict[int, int] = {}
        self._searched = self._environment_hits = 0

    def hits(self, chunk: bytes) -> list[Span]:
        """In order."""
        for index, left in self._left.items():
            interest = _MARKERS[index][1]
            self._left[index] = min(interest.hits, left + interest.refill)
        spans = _marked_lines(chunk, self._left)
        if any(not left for index, left in self._left.items() if index in _CRASH_MARKERS):
            spans = {span[0]: span for span in _last_of_each_shape(chunk)} | spans
        if self._searched < ENVIRONMENT_BYTES:
            spans = {span[0]: span for span in self._environment_lines(chunk)} | spans
        self._searched += len(chunk)
        return [spans[start] for start in sorted(spans)]

    def _environment_lines(self, chunk: bytes) -> Iterator[Span]:
        self._environment_hits, end = max(0, self._environment_hits - ENVIRONMENT.refill), 0
        while self._environment_hits < ENVIRONMENT.hits and (found := _environment_marker().search(chunk, end)):
            self._environment_hits += 1
            start, end = line_start(chunk, found.start()), line_end(chunk, found.end() - 1)
            yield start, end, ENVIRONMENT


def _marked_lines(data: bytes, left: dict[int, int]) -> dict[int, Span]:
    """By their starts. Their hits are taken from `left`."""
    spans: dict[int, Span] = {}
    offset = 0
    while offset < len(data):
        block = memoryview(data)[offset : data.find(b"\n", offset + BLOCK_BYTES) + 1 or len(data)]
        for index in sorted(_markers.all_in(block)):
            interest = _MARKERS[index][1]
            ends = _each_marker[index].ends(block, most) if (most := left.get(index, interest.hits)) else []
            left[index] = most - len(ends)
            for end in ends:
                if (start := line_start(data, offset + end - 1)) not in spans:
                    spans[start] = start, line_end(data, offset + end - 1), interest
        offset += len(block)
    return spans


def _last_of_each_shape(chunk: bytes) -> Iterator[Span]:
    """Crash lines from the chunk's end backwards. A flood has few shapes, so the one line that differs is found."""
    rows, shapes = chunk.split(b"\n"), chunk.translate(None, NUMBERS).split(b"\n")
    last = sorted(dict(zip(shapes, range(len(rows)), strict=True)).values(), reverse=True)
    distinct = b"\n".join([rows[index] for index in last]) + b"\n"
    left = {index: LINES_PER_FLOOD if index in _CRASH_MARKERS else 0 for index in range(len(_MARKERS))}
    for _, (start, end, _) in sorted(_marked_lines(distinct, left).items())[:LINES_PER_FLOOD]:
        if (at := chunk.rfind(distinct[start:end])) >= 0:
            yield line_start(chunk, at), at + end - start, CRASH
