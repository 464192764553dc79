"""Thins the files of a large job, whose processes print the same lines with other numbers."""

from collections.abc import Iterator, Sequence
from itertools import count, groupby
from typing import NamedTuple

from crashlog import environment
from crashlog.formats import HINT, classify
from crashlog.lines.excerpts import Excerpt
from crashlog.lines.learned_prefixes import LearnedPrefix, peel_learned
from crashlog.lines.markers import NUMBERS, quiet_bytes
from crashlog.lines.prefixes import Origin, peel
from crashlog.lines.terminal import plain

#: A job with more files has one for each process, and they are much alike.
FULL_FILES = 16
#: So many rows are kept at a file's end, and on each side of a row that is more than text.
CONTEXT = 2
#: And so many just before a crash.
BEFORE_CRASH = 4
MAX_SHAPES = 100_000

#: Another writer's label may have so many more digits.
_SLACK = 8
_FIGURES = NUMBERS + b" .-"


class _Shape(NamedTuple):
    """What holds for all the rows that differ only in their figures."""

    #: The rows to keep, counted from each such row.
    keeps: range
    #: So many bytes hold the labels of its writer, or 0 if it has none.
    lead: int


class Routine:
    """What a job's files have shown so far."""

    def __init__(self) -> None:
        self.files = 0
        #: Those of the last file that had any, a list for each round of learning.
        self.prefixes: list[list[LearnedPrefix]] = []
        self._shapes: dict[int, _Shape] = {}
        self._asked: set[int] = set()

    @property
    def is_known(self) -> bool:
        return self.files > FULL_FILES

    def is_new(self, text: str) -> bool:
        """False when it was asked of a line that differs only in its digits."""
        if len(self._asked) > MAX_SHAPES:
            self._asked.clear()
        before = len(self._asked)
        self._asked.add(hash(text.encode().translate(None, b"0123456789")))
        return len(self._asked) > before

    def thinned(self, excerpts: Sequence[Excerpt]) -> tuple[Sequence[Excerpt], bool]:
        """And whether they have no crash. From its first sign of one, a file is always read in full."""
        if not self.is_known:
            return excerpts, False
        for at, (offset, line, data) in enumerate(excerpts):
            if (size := quiet_bytes(data)) < len(data):
                before = [*excerpts[:at], Excerpt(offset, line, data[:size])]
                rest = Excerpt(offset + size, line + data.count(b"\n", 0, size), data[size:])
                thin = [part for excerpt in before if excerpt.data for part in self._parts(excerpt, has_crash=True)]
                return [*thin, rest, *excerpts[at + 1 :]], False
        return [part for excerpt in excerpts for part in self._parts(excerpt, has_crash=False)], True

    def _parts(self, excerpt: Excerpt, *, has_crash: bool) -> Iterator[Excerpt]:
        """Its ends, each writer's last row, and what is new or more than text."""
        if len(self._shapes) > MAX_SHAPES:
            self._shapes.clear()
        rows = excerpt.data.removesuffix(b"\n").split(b"\n")
        keys = list(map(hash, excerpt.data.translate(None, _FIGURES).split(b"\n")))[: len(rows)]
        end = excerpt.data.rstrip(b"\r\n").count(b"\n") + 1
        wanted = {0, *range(end - (BEFORE_CRASH if has_crash else CONTEXT), len(rows) if has_crash else end)}
        if has_crash:
            # The file's own prefixes are learnt from these, and a second attempt is told by its first lines.
            wanted.update(dict(zip(keys, count())).values(), dict(zip(keys[::-1], count(len(keys) - 1, -1))).values())
        last_by_lead = {}
        for at, row, key in zip(range(end), rows, keys, strict=False):
            if not (shape := self._shapes.get(key)):
                shape = self._shapes[key] = _shape_of(row, *self._peeled(row))
                wanted.add(at)
            if shape.keeps:
                wanted.update(at + distance for distance in shape.keeps)
            last_by_lead[row[: shape.lead]] = at
        if not wanted.issuperset(lasts := sorted(last_by_lead.values())):
            wanted.update({self._peeled(rows[at])[0].stream: at for at in lasts}.values())
        offset, line = excerpt.offset, excerpt.line
        for is_wanted, run in groupby(range(len(rows)), wanted.__contains__):
            data = b"".join([rows[at] + b"\n" for at in run])
            if is_wanted:
                yield Excerpt(offset, line, data)
            offset, line = offset + len(data), line + data.count(b"\n")

    def _peeled(self, row: bytes) -> tuple[Origin, str]:
        origin, text = peel(plain(row.decode(errors="replace")))
        for prefixes in self.prefixes:
            origin, text = peel_learned(prefixes, text, origin) or (origin, text)
        return origin, text


def _shape_of(row: bytes, origin: Origin, text: str) -> _Shape:
    """A version is kept wherever it stands, since hosts may differ in nothing else."""
    lead = max((_end_of(label.encode(), row) for label in origin.stream), default=0)
    if origin.level in ("E", "F") or classify(text).rule not in ("text", HINT):
        return _Shape(range(-CONTEXT, CONTEXT + 1), lead)
    return _Shape(range(1 if environment.gives_a_version(text) else 0), lead)


def _end_of(label: bytes, row: bytes) -> int:
    """A label that was made of several columns is not found as it is, and may stand anywhere."""
    return row.index(label) + len(label) + _SLACK if label in row else len(row) + _SLACK
