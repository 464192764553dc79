"""All that comparing needs of a crash, and the terms that the index finds it by."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from functools import cache, lru_cache
from typing import Any, NamedTuple, Self

from crashlog.formats.signals import signals_in
from crashlog.matching.echoed_source import RAISE, placeholders, raising_source
from crashlog.matching.frames import StackFrame, normalize_frames, packages_of
from crashlog.matching.messages import details_of, message_of
from crashlog.matching.shapes import HUMP, word_form
from crashlog.matching.tokens import content, tokenize
from crashlog.model import Crash
from crashlog.patterns import lazy_regex

#: Covers reading too. Raise it with any change that gives a stored example another profile, or a crash other matches.
ENGINE_VERSION = 7

#: What crashes say whatever their cause.
ANY_CRASH = (
    "Fatal Python error: Segmentation fault (core dumped)\n*** SIGSEGV (@0x0) received by PID 1234; stack trace: ***",
    "terminate called after throwing an instance of 'std::exception'\n  what():  Aborted (core dumped)\nSIGABRT",
    "Killed\nTerminated by signal 9 (SIGKILL)\nSIGTERM",
    'Traceback (most recent call last):\n  File "main.py", line 12, in <module>\nRuntimeError: unknown error',
    "ValueError\nTypeError\nKeyError\nAssertionError: assertion failed\nCheck failed",
    'Exception in thread "main" java.lang.NullPointerException: null',
    "panic: runtime error: invalid memory address or nil pointer dereference",
    "thread 'main' panicked at src/main.rs:1:1:\ncalled `Option::unwrap()` on a `None` value",
    "ERROR: The job crashed. An unexpected internal error occurred: something went wrong",
    "Process finished with exit code 1\nCommand exited with non-zero exit status 1",
)

_MOST_TERMS = 48
_MOST_RELATED = 24
_MOST_OFFSETS = 8

#: After a frame's number or an at sign, or as an offset into a library.
_FRAME_ADDRESS = lazy_regex(
    r"(?:^\W{0,9}(?:#?\d+:?|(?:PC: )?@) +|\.(?:so[.\d]*|dylib|dll)\(?\+)0x[0-9a-f]*([0-9a-f]{3})\b", re.MULTILINE
)


@dataclass(frozen=True, slots=True)
class Profile:
    message: str = ""
    details: tuple[str, ...] = ()
    signal: str = ""
    frames: tuple[StackFrame, ...] = ()
    related: tuple[str, ...] = ()
    offsets: tuple[str, ...] = ()
    #: How many of the details were printed before the message.
    earlier: int = 0
    #: The language of the stack, if it has only one and that isn't native code, which any of them may call.
    runtime: str = ""
    #: The innermost frame itself raised the message, as far as the log shows.
    raised_here: bool = False
    #: Where the message has the values that its format string was given.
    placeholders: tuple[tuple[int, int], ...] = ()
    #: It has no frames, and says only what crashes of any cause say, as `Killed` does.
    is_bare: bool = False

    @property
    def error_lines(self) -> tuple[str, ...]:
        return (self.message, *self.details)

    def said_before(self, line: str) -> tuple[str, ...]:
        printed = (*self.details[: self.earlier], self.message, *self.details[self.earlier :])
        return printed[: printed.index(line)]

    def terms(self) -> dict[str, float]:
        """The heaviest, each with its greatest weight."""
        terms: dict[str, float] = {}
        for term, weight in sorted((*self._word_terms(), *self._stack_terms()), key=lambda item: -item[1]):
            if len(terms) < _MOST_TERMS:
                terms.setdefault(term, weight)
        return terms

    def _word_terms(self) -> Iterator[tuple[str, float]]:
        if self.is_bare:
            yield f"!{self.signal}", 2
        if self.signal:
            yield self.signal.lower(), 0.5
        for position, text in enumerate(self.error_lines):
            for token in tokenize(text):
                prominence = (0.4 if position else 1) * (0.3 if token.advice else 1) / (1 + 0.3 * token.sentence)
                yield token.text, max(token.weight, 0.3) * prominence
        yield from ((word, 0.15) for word in self.related)

    def _stack_terms(self) -> Iterator[tuple[str, float]]:
        for depth, frame in enumerate(self.frames, 1):
            weight = (0.6 if frame.python else 1.5) * (0.5 if frame.helper else 1) / depth**0.5
            yield frame.term, weight
            if not frame.python:
                yield from ((f"@{place}", 0.5 * weight) for place in (frame.file, frame.library) if place)
        # One message is the same in every build, so it says more than these.
        worth = 0.5 if self.message else 1.2
        yield from ((f"+{offset}", worth / depth**0.5) for depth, offset in enumerate(self.offsets, 1))

    def to_json(self) -> dict[str, Any]:
        return dict(json.loads(json.dumps({field.name: getattr(self, field.name) for field in fields(self)})))

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """Blank for what another version of the engine stored, until that is rebuilt."""
        values: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in data.items()}
        try:
            values["placeholders"] = tuple(map(tuple, data["placeholders"]))
            values["frames"] = tuple(map(StackFrame._make, data["frames"]))
            return cls(**values)
        except (KeyError, TypeError):
            return cls()


class Example(NamedTuple):
    crash: Crash
    profile: Profile


@lru_cache(maxsize=32)
def read_example(text: str) -> Example | None:
    """None for blank text. Cached, since checking, previewing and saving a signature each need it."""
    # Imported late: the base holds its examples already read, so a match needs no parser.
    from crashlog.examples import example_crash

    crash = example_crash(text)
    return Example(crash, profile(crash)) if crash else None


def profile(crash: Crash) -> Profile:
    message, frames = message_of(crash), normalize_frames(crash.frames)
    details, earlier = details_of(crash, message)
    languages = {frame.language for frame in crash.frames}
    source = raising_source(message, crash.lines)
    return Profile(
        message=message,
        details=details,
        signal=crash.signal or next((name for name, _, _ in signals_in("" if message else crash.message)), ""),
        frames=frames,
        related=_related_words(crash, message, frames),
        offsets=page_offsets(crash),
        earlier=earlier,
        runtime=languages.pop() if len(languages) == 1 and "native" not in languages else "",
        raised_here=bool(message and frames) and frames[0].throws and (not source or bool(RAISE.search(source))),
        placeholders=placeholders(source, message),
        is_bare=not frames and all(map(_is_generic, (message, *details))),
    )


def page_offsets(crash: Crash) -> tuple[str, ...]:
    """Code is loaded at a random page, so the last three digits of an address hold for one build, symbols or not."""
    return tuple(_FRAME_ADDRESS.findall(crash.text)[:_MOST_OFFSETS])


def _related_words(crash: Crash, message: str, frames: tuple[StackFrame, ...]) -> tuple[str, ...]:
    """The parts of the names in the message and the innermost frames, which outlast a rewording or a renaming."""
    names = [message[:400], *(f"{frame.function} {frame.file}" for frame in frames[:3]), *packages_of(crash.frames)]
    parts = (word_form(part, False) for name in names for part in HUMP.findall(name))
    return tuple(dict.fromkeys(form.text for form in parts if form.weight >= 1 and len(form.text) > 2))[:_MOST_RELATED]


def _is_generic(text: str) -> bool:
    tokens = tokenize(text)
    telling = (*content(tokens), *(token for token in tokens if token.weight > 0.5))
    return all(token.text in _generic_words() or token.text.isdigit() for token in telling)


@cache
def _generic_words() -> frozenset[str]:
    return frozenset(token.text for text in ANY_CRASH for token in tokenize(text))
