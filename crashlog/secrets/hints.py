"""Finds the few lines that may hold a secret.

A hint is what a rule needs in a line, and RE2 looks for them all at once. A clue is a plainer pattern that each match
of a hint holds. Hyperscan finds clues four times as fast, so in long logs RE2 reads only from a clue on.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

import re2

from crashlog.multipattern import MultiPattern
from crashlog.secrets import assignments, encoded, nearby, nesting, private_keys
from crashlog.secrets.shapes import SHAPES

#: The rules by number: the shapes, and then the two that go by a name.
RULES = (*(shape.pattern for shape in SHAPES), assignments.HINT, nearby.HINT)
HINTS = (*RULES, private_keys.HINT, encoded.HINT, nesting.HINT)
#: Every name of an assignment is among those of `nearby`.
CLUES = (
    *(shape.clue or shape.pattern for shape in SHAPES),
    *nearby.CLUES,
    private_keys.HINT,
    encoded.HINT,
    nesting.CLUE,
)

#: An automaton for all the hints has to build several times as many states as these two, which only a long text repays.
_APART = (nearby.HINT,), tuple(hint for hint in HINTS if hint != nearby.HINT)
_TOGETHER_FROM_BYTES = 2**17

#: What RE2 reads after a clue. It doubles while clues keep coming, so that a log full of them costs no more.
_REACH_BYTES = 8 * 1024
#: Compiling the clues takes a quarter of a second, so a process does without them until it has searched this much.
_CLUES_FROM_BYTES = 2**19
#: A few lines, such as a crash's, are read by RE2 alone, and do not count.
_SHORT_BYTES = 512

first_clue = MultiPattern(CLUES).first_end
_searched_bytes = 0


def hinted_lines(chunk: bytes) -> list[int]:
    """Where each line with a hint starts."""
    scanners = [_scanner(hints) for hints in (_APART if len(chunk) < _TOGETHER_FROM_BYTES else [HINTS])]
    starts = set()
    for first, end in _stretches(chunk) if _is_worth_clues(chunk) else [(0, len(chunk))]:
        for scanner in scanners:
            start = first
            while start < end and (hint := scanner.search(chunk, start, end)):
                starts.add(chunk.rfind(b"\n", start, hint.start()) + 1 or start)
                start = chunk.find(b"\n", hint.start()) + 1 or end
    return sorted(starts)


def _stretches(chunk: bytes) -> Iterator[tuple[int, int]]:
    """Runs of whole lines, which hold all its clues."""
    start = reach = 0
    while start < len(chunk):
        # A clue may end in a line end. The last line may lack one, so it is always read.
        clue = start + max(0, (first_clue(memoryview(chunk)[start:]) or len(chunk) - start) - 2)
        reach = 2 * reach if clue - start < reach else _REACH_BYTES
        end = chunk.find(b"\n", clue + reach) + 1 or len(chunk)
        yield chunk.rfind(b"\n", start, clue) + 1 or start, end
        start = end


def _is_worth_clues(chunk: bytes) -> bool:
    global _searched_bytes
    if len(chunk) < _SHORT_BYTES:
        return False
    _searched_bytes += len(chunk)
    return _searched_bytes >= _CLUES_FROM_BYTES


def rules_in(line: bytes) -> list[int]:
    return sorted(_rule_set().Match(line) or ())


@cache
def compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _options())


@cache
def _scanner(hints: tuple[str, ...]) -> Any:
    options = _options()
    options.never_capture = True
    return re2.compile("|".join(f"(?:{hint})" for hint in hints).encode(), options)


@cache
def _rule_set() -> Any:
    rules = re2.Set.SearchSet(_options())
    for pattern in RULES:
        rules.Add(pattern.encode())
    rules.Compile()
    return rules


def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.never_nl = True
    # With less, the automaton is thrown away and rebuilt as it scans.
    options.max_mem = 64 * 2**20
    return options
