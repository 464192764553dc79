"""Finds the few lines that may hold a secret.

A hint is what a rule needs in a line, and RE2 looks for many at once. A clue is a plainer pattern that each match of a
hint holds. Hyperscan finds clues four times as fast, so in long logs RE2 reads only from a clue on.
"""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import Any

import re2

from crashlog.multipattern import MultiPattern
from crashlog.secrets import assignments, encoded, nearby, nesting, private_keys
from crashlog.secrets.shapes import SHAPES, Shape

#: What RE2 reads after a clue. It doubles while clues keep coming, so that a log full of them costs no more.
_REACH_BYTES = 8 * 1024
#: Compiling the clues takes a quarter of a second, so a process does without them until it has searched this much.
_CLUES_FROM_BYTES = 2**19
#: A few lines, such as a crash's, are read by RE2 alone, and do not count.
_SHORT_BYTES = 512

_searched_bytes = 0


class Family:
    """Hints that are searched for together."""

    def __init__(self, hints: Sequence[str], clues: Sequence[str]) -> None:
        self._hints, self.first_clue = hints, MultiPattern(clues).first_end

    def lines_in(self, chunk: bytes, by_clues: bool) -> Iterator[int]:
        for start, end in self._stretches(chunk) if by_clues else [(0, len(chunk))]:
            while start < end and (hint := self._scanner.search(chunk, start, end)):
                yield chunk.rfind(b"\n", start, hint.start()) + 1 or start
                start = chunk.find(b"\n", hint.start()) + 1 or end

    def _stretches(self, chunk: bytes) -> Iterator[tuple[int, int]]:
        """Runs of whole lines, which hold all its clues."""
        start = reach = 0
        while start < len(chunk):
            # A clue may end in a line end. The last line may lack one, and is then read in any case.
            if not (clue_end := self.first_clue(memoryview(chunk)[start:])) and chunk.endswith(b"\n"):
                return
            clue = start + max(0, (clue_end or len(chunk) - start) - 2)
            reach = 2 * reach if clue - start < reach else _REACH_BYTES
            end = chunk.find(b"\n", clue + reach) + 1 or len(chunk)
            yield chunk.rfind(b"\n", start, clue) + 1 or start, end
            start = end

    @cached_property
    def _scanner(self) -> Any:
        options = _options()
        options.never_capture = True
        return re2.compile("|".join(f"(?:{hint})" for hint in self._hints).encode(), options)


#: One automaton for both would have to build several times as many states, and the clues of shapes are far rarer.
FAMILIES = (
    Family(
        (*(shape.pattern for shape in SHAPES), private_keys.HINT, encoded.HINT),
        (*(shape.clue or shape.pattern for shape in SHAPES), private_keys.HINT, encoded.HINT),
    ),
    # Every name of an assignment is among those of `nearby`.
    Family((assignments.HINT, nearby.HINT, nesting.HINT), (*nearby.CLUES, nesting.CLUE)),
)


def hinted_lines(chunk: bytes) -> list[int]:
    """Where each line with a hint starts."""
    by_clues = _is_worth_clues(chunk)
    return sorted({start for family in FAMILIES for start in family.lines_in(chunk, by_clues)})


def _is_worth_clues(chunk: bytes) -> bool:
    global _searched_bytes
    if len(chunk) < _SHORT_BYTES:
        return False
    _searched_bytes += len(chunk)
    return _searched_bytes >= _CLUES_FROM_BYTES


def shapes_in(line: bytes) -> list[Shape]:
    return [SHAPES[index] for index in sorted(_shape_set().Match(line) or ())]


@cache
def compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _options())


@cache
def _shape_set() -> Any:
    shapes = re2.Set.SearchSet(_options())
    for shape in SHAPES:
        shapes.Add(shape.pattern.encode())
    shapes.Compile()
    return shapes


def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.never_nl = True
    # With less, the automaton is thrown away and rebuilt as it scans.
    options.max_mem = 64 * 2**20
    return options
