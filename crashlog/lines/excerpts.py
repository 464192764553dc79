"""One pass over a log's bytes that keeps only what is worth reading: both ends, and windows around markers."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

import stringzilla

from crashlog.lines.markers import (
    CRASH,
    INTERESTS,
    KB,
    LOGGED,
    NUMBERS,
    RESTART,
    Interest,
    MarkerSearch,
    Span,
    line_end,
    line_start,
)
from crashlog.patterns import lazy_regex

#: A file this small is read whole. Of a larger one, this much of the end is.
TAIL = 64 * KB
HEAD = 16 * KB
#: A large log may have a thousand ranks, and its head should show them all.
LARGE_LOG, LARGE_HEAD = 900 * KB, 144 * KB
BRIEF_HEAD, BRIEF_TAIL = 2 * KB, 12 * KB
#: A glimpse of each chunk tells whether the job was working there.
GLIMPSE = 200
#: Lines that differ only in their numbers have one shape. It gets a window this many times.
WINDOWS_PER_SHAPE = 2
#: So many repeated crash lines also get a window where they came last, for that time may have been the fatal one.
LATEST_WINDOWS = 12
#: Reading costs by the line as well as by the byte, so each line is charged this many more.
LINE_COST = 64
MAX_SHAPES = 100_000
SHAPE_BYTES = 400
#: Where a line's writer is named.
LABEL_BYTES = 100

_AFTER_HOUR = rb":\d\d:\d\d[.,\d]*"
#: `re` skips ahead quickly when every branch starts with a plain character.
_NOT_A_LABEL = lazy_regex(rb"0\d%s|1\d%s|2\d%s|Error\b.*|Exception\b.*|WARN\b.*" % ((_AFTER_HOUR,) * 3))


class Excerpt(NamedTuple):
    offset: int
    #: The number of its first line.
    line: int
    data: bytes

    @property
    def cost(self) -> int:
        return len(self.data) + LINE_COST * (self.data.count(b"\n") + self.data.count(b"\r"))


@dataclass(slots=True)
class _Pool:
    """The first and the last excerpts of one interest."""

    budget: int
    first: list[Excerpt] = field(default_factory=list)
    last: deque[Excerpt] = field(default_factory=deque)
    first_size: int = 0
    last_size: int = 0
    overflowed: bool = False

    def add(self, excerpt: Excerpt) -> None:
        if self.first_size < self.budget:
            self.first.append(excerpt)
            self.first_size += excerpt.cost
            return
        self.last.append(excerpt)
        self.last_size += excerpt.cost
        while self.last_size > self.budget:
            self.last_size -= self.last.popleft().cost
            self.overflowed = True


class Scanner:
    """Reads one file. A `brief` scan keeps less of its ends."""

    def __init__(self, brief: bool = False) -> None:
        self._brief = brief
        self._tail_bytes = BRIEF_TAIL if brief else TAIL
        self._search = MarkerSearch()
        self._pools = {interest: _Pool(interest.budget) for interest in INTERESTS}
        self._seen: dict[int, int] = {}
        #: Where the last window of each interest ends in the file, which may be in a chunk still to come.
        self._reach = dict.fromkeys(INTERESTS, 0)
        self._latest: dict[int, Excerpt] = {}
        self._heads: list[Excerpt] = []
        self._tail = Excerpt(0, 1, b"")
        self._offset, self._line = 0, 1

    @property
    def overflowed(self) -> bool:
        """Whether there was more of crashes than could be kept."""
        return self._pools[CRASH].overflowed

    def read(self, chunks: Iterable[bytes]) -> list[Excerpt]:
        chunks = iter(chunks)
        # A short file comes as its whole lines, and perhaps an unfinished last one.
        start = list(islice(chunks, 3))
        if 0 < len(start) < 3 and sum(map(len, start)) <= self._tail_bytes:
            return [Excerpt(0, 1, b"".join(start))]
        for chunk in chain(start, chunks):
            self.feed(chunk)
        return self.excerpts()

    def feed(self, chunk: bytes) -> None:
        if self._offset < HEAD:
            size = BRIEF_HEAD if self._brief else LARGE_HEAD if len(chunk) > LARGE_LOG else HEAD
            self._heads.append(Excerpt(self._offset, self._line, chunk[: line_end(chunk, size)]))
        self._scan(chunk)

    def excerpts(self) -> list[Excerpt]:
        """Of all that was fed so far, in the file's order."""
        pooled = [excerpt for pool in self._pools.values() for excerpt in (*pool.first, *pool.last)]
        return list(_without_overlaps([*self._heads, *pooled, *self._latest.values(), self._tail]))

    def _scan(self, chunk: bytes) -> None:
        if len(self._seen) > MAX_SHAPES:
            self._seen.clear()
        repeated: dict[int, tuple[int, int]] = {}
        spans = list(self._spans(chunk, repeated))
        latest = {shape: _window(chunk, *at, CRASH) for shape, at in list(repeated.items())[-LATEST_WINDOWS:]}
        starts = [start for start, _, _ in spans] + [start for start, _ in latest.values()]
        lines = _line_numbers(chunk, sorted({*starts, len(chunk)}), self._line)
        for start, end, interest in spans:
            self._pools[interest].add(Excerpt(self._offset + start, lines[start], chunk[start:end]))
        for shape, (start, end) in latest.items():
            self._latest.pop(shape, None)
            self._latest[shape] = Excerpt(self._offset + start, lines[start], chunk[start:end])
        self._latest = dict(list(self._latest.items())[-LATEST_WINDOWS:])
        self._offset, self._line = self._offset + len(chunk), lines[len(chunk)]
        self._tail = self._end_of(chunk if len(chunk) > 2 * TAIL else self._tail.data + chunk, self._tail_bytes)

    def _end_of(self, data: bytes, size: int) -> Excerpt:
        """About `size` bytes from the end of `data`, which ends where the scan stands."""
        data = data[line_start(data, len(data) - size) :]
        return Excerpt(self._offset - len(data), self._line - stringzilla.count(data, b"\n"), data)

    def _spans(self, chunk: bytes, repeated: dict[int, tuple[int, int]]) -> Iterator[Span]:
        """What to keep of the chunk. `repeated` is filled with the last place of each crash line seen before."""
        yield 0, line_end(chunk, GLIMPSE), LOGGED
        covered = {interest: max(0, reach - self._offset) for interest, reach in self._reach.items()}
        yield from ((0, line_end(chunk, end), interest) for interest, end in covered.items() if end)
        for start, end, interest in self._search.hits(chunk):
            line = chunk[start : min(end, start + SHAPE_BYTES)]
            shape = hash(line.translate(None, NUMBERS))
            if interest is RESTART or self._count(shape) <= WINDOWS_PER_SHAPE:
                if start < interest.before and not covered[interest]:
                    self._pools[interest].add(self._end_of(self._tail.data, interest.before))
                self._reach[interest] = self._offset + end + interest.after if interest.after else 0
                start, end = _window(chunk, start, end, interest)
            elif interest is not CRASH:
                continue
            else:
                repeated.pop(shape, None)
                repeated[shape] = start, end
                # The line alone is enough to count one more process in.
                if self._count(hash((shape, _NOT_A_LABEL.sub(b"", line)[:LABEL_BYTES]))) > 1:
                    continue
            if end > covered[interest]:
                yield max(start, covered[interest]), end, interest
                covered[interest] = end

    def _count(self, key: int) -> int:
        self._seen[key] = count = self._seen.get(key, 0) + 1
        return count


def _window(chunk: bytes, start: int, end: int, interest: Interest) -> tuple[int, int]:
    return line_start(chunk, start - interest.before), line_end(chunk, end - 1 + interest.after)


def _line_numbers(chunk: bytes, offsets: list[int], line: int) -> dict[int, int]:
    numbers, counted = {}, 0
    for offset in offsets:
        # Seven times as fast as `bytes.count`, which would take longer than the search for markers.
        line += stringzilla.count(chunk, b"\n", counted, offset)
        numbers[offset], counted = line, offset
    return numbers


def _without_overlaps(excerpts: list[Excerpt]) -> Iterator[Excerpt]:
    end = 0
    for excerpt in sorted(excerpts, key=lambda excerpt: excerpt.offset):
        skip = max(0, end - excerpt.offset)
        if skip < len(excerpt.data):
            yield Excerpt(excerpt.offset + skip, excerpt.line + excerpt.data.count(b"\n", 0, skip), excerpt.data[skip:])
            end = excerpt.offset + len(excerpt.data)
