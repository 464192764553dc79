"""The source lines that a traceback echoes. They are not what the program said, but show how it built its message."""

from functools import lru_cache
from itertools import pairwise

from crashlog.formats import ALL, Rule, classify, says
from crashlog.formats.spec import FrameLine, Headline
from crashlog.patterns import lazy_regex

#: The line that a notebook or a test runner points at.
_MARKED_SOURCE = lazy_regex(r"\W{0,4}(?:-+>|❱) *\d+ ")
#: As against a call that failed further in, or an exception that was only raised again.
RAISE = lazy_regex(r"\b(?:raise [\w.]+(?:\(|$)|assert\b)")
_STRING = lazy_regex(r"""(["'])((?:\\.|\{[^{}]*\}|(?!\1)[^\\{])*+)\1""")
_PLACEHOLDER = lazy_regex(r"\{[^{}]*\}|%(?:\(\w+\))?[\d.]*[srdf]")


def raising_source(message: str, lines: tuple[str, ...]) -> str:
    """The echoed line right above the message, if there is one."""
    opening = message[:40]
    at = next((n for n, line in enumerate(lines) if opening and line.strip().startswith(opening)), 0)
    return lines[at - 1] if at > 1 and _is_echoed_source(lines[at - 1], lines[at - 2]) else ""


def placeholders(source: str, message: str) -> tuple[tuple[int, int], ...]:
    """Where each placeholder's value starts and ends in the message. Empty unless the format string fits it."""
    strings = [found[2] for found in _STRING.finditer(source)] if RAISE.search(source) else []
    literals = _PLACEHOLDER.split(max(strings, key=len, default="").replace("\\", ""))
    spans, at = [], message.find(": ") + 2
    for position, literal in enumerate(literals):
        start = len(message) if position and not literal else message.find(literal, at)
        if start < 0:
            return ()
        at = start + len(literal)
        spans.append((start, at))
    return tuple((before[1], after[0]) for before, after in pairwise(spans))


@lru_cache(maxsize=16)
def without_echoed_source(text: str) -> str:
    lines = pairwise(["", *text.split("\n")])
    return "\n".join(line for previous, line in lines if not _is_echoed_source(line, previous))


def rule_of(line: str) -> Rule:
    return classify(line.encode(errors="replace").decode()).rule


def _is_echoed_source(line: str, previous: str) -> bool:
    if _MARKED_SOURCE.match(line):
        return True
    frame, rule = rule_of(previous), rule_of(line)
    if not (isinstance(frame, FrameLine) and frame.in_traceback):
        return False
    if isinstance(rule, FrameLine):
        # A call such as `loss.backward()` is also how another language lists a frame, within a stack of its own.
        return rule.inside_only and rule.language != frame.language
    # With no source at hand, the exception comes right under its frame.
    is_exception = (isinstance(rule, Headline) and rule.in_traceback) or says(ALL.exception_names, line)
    return not is_exception and rule not in ("traceback", "chain")
