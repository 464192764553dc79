"""Crash formats, a file each, and `classify`, which says what one line is in any of them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Literal

from crashlog.formats import (
    allocators,
    collectives,
    cpp,
    cuda,
    dotnet,
    faulthandler,
    fortran,
    gdb,
    generic,
    glog,
    go,
    julia,
    jvm,
    kernel,
    macos,
    mpi,
    node,
    paddle,
    pip,
    python,
    ray,
    runner,
    rust,
    sanitizers,
    schedulers,
    shell,
    tensorflow,
    torchrun,
    tpu,
    valgrind,
)
from crashlog.formats.spec import FrameLine, Headline
from crashlog.patterns import pattern_set

#: Where two formats claim a line, the earlier one has it: an exception may quote a check, and a check a CUDA error.
FORMATS = tuple(
    module.FORMAT
    for module in (
        runner, jvm, dotnet, julia, paddle, python, faulthandler, collectives, cuda, cpp, fortran, rust, go, node,
        sanitizers, valgrind, allocators, glog, tensorflow, tpu, macos, gdb, mpi, torchrun, ray, schedulers, kernel,
        shell, pip, generic,
    )
)  # fmt: skip

Part = Literal["traceback", "chain", "title", "detail", "chatter", "text"]
Rule = Headline | FrameLine | Part


@dataclass(frozen=True, slots=True)
class Sign:
    """What a line is, and the groups that its pattern captured."""

    rule: Rule
    groups: Mapping[str, str] = field(default_factory=dict)


TEXT = Sign("text")


def _rules() -> list[tuple[str, Rule]]:
    """In order of precedence. Frames come before headlines, for a function may be named anything."""
    rules: list[tuple[str, Rule]] = [(pattern, "title") for pattern in paddle.FORMAT.stack_titles]
    rules += [
        (python.TRACEBACK_TITLE, "traceback"),
        (python.CHAIN, "chain"),
        (python.QUOTING_A_FRAME, python.EXCEPTION),
    ]
    frames = [frame for form in FORMATS for frame in form.frames]
    rules += [(frame.pattern, frame) for frame in frames if not frame.inside_only]
    rules += [(pattern, "detail") for form in FORMATS for pattern in form.details]
    rules += [(line.pattern, line) for form in FORMATS[:-1] for line in form.headlines]
    rules += [(pattern, "title") for form in FORMATS for pattern in form.stack_titles]
    rules += [(frame.pattern, frame) for frame in frames if frame.inside_only]
    rules += [(pattern, "chatter") for form in FORMATS for pattern in form.chatter]
    return rules + [(line.pattern, line) for line in (*generic.FORMAT.headlines, generic.HINT)]


_RULES = _rules()
_rules_in = pattern_set(pattern for pattern, _ in _RULES)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


@lru_cache(maxsize=4096)
def classify(text: str) -> Sign:
    """RE2 tries every rule in one pass; `re` then reads the groups of the one that won."""
    hits = _rules_in(text.encode())
    if not hits:
        return TEXT
    pattern, rule = _RULES[min(hits)]
    found = None if isinstance(rule, str) else _compiled(pattern).search(text)
    groups = found.groupdict() if found else {}
    # A name may stand in two branches of a pattern, with a digit added.
    return Sign(rule, {name.rstrip("2"): value for name, value in groups.items() if value})
