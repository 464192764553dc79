"""Puts a log that a viewer saved newest first back in order."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from crashlog.formats import classify
from crashlog.formats.spec import FrameLine
from crashlog.lines.line import Line
from crashlog.patterns import lazy_regex, line_test

#: The share of changes that must go backwards. Clocks of several hosts disagree a little.
MOSTLY = 0.9
#: Fewer steps than this may count down by chance.
STEPS = 4
_END_LINES = 200

_STAMP = lazy_regex(r"(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.,]*")
#: An export gives the first line of each record its time in nanoseconds, and the others theirs in microseconds.
_NANOSECONDS = lazy_regex(r"\.\d{9}$")
_STEP = lazy_regex(r"(?i)\b(?:step|iter|iteration)\W{1,3}(\d{1,12})\b")
_has_step = line_test(r"(?i)\b(?:step|iter|iteration)\W+\d")


def oldest_first(lines: list[Line]) -> list[Line]:
    stamps = [found[0] if line.prefix and (found := _STAMP.match(line.prefix)) else "" for line in lines]
    backwards = _backwards([stamp[:-3] if _NANOSECONDS.search(stamp) else stamp for stamp in _distinct(stamps)])
    is_export = any(_NANOSECONDS.search(stamp) for stamp in stamps[:_END_LINES])
    is_descending = len(backwards) >= (1 if is_export else 2) and sum(backwards) >= MOSTLY * len(backwards)
    if (backwards and not any(backwards)) or (len(backwards) > 1 and not is_descending):
        return lines
    is_upside_down = _has_only_reversed_tracebacks(lines)
    if not (is_descending or is_upside_down or _counts_down(lines)):
        return lines
    if is_export:
        title = next(at for at, stamp in enumerate(stamps) if stamp)
        return lines[:title] + _reversed_records(lines[title:], lambda at: _starts_record(stamps, title + at))
    if is_upside_down:
        return lines[::-1]
    if is_descending:
        return _reversed_records(lines, lambda at: stamps[at] not in ("", stamps[at - 1]))
    # With no times, only its indentation holds a traceback together.
    return _reversed_records(lines, lambda at: not any(line.text.startswith(" ") for line in lines[at - 1 : at + 1]))


def _starts_record(stamps: list[str], at: int) -> bool:
    return bool(_NANOSECONDS.search(stamps[at])) or not stamps[at - 1].startswith(stamps[at])


def _distinct(stamps: Iterable[str]) -> list[str]:
    return [stamp for before, stamp in pairwise(["", *filter(None, stamps)]) if not before.startswith(stamp)]


def _backwards(values: Sequence[str] | Sequence[int]) -> list[bool]:
    """For each change, whether it went down."""
    return [later < earlier for earlier, later in pairwise(values) if later != earlier]  # type: ignore[operator]


def _reversed_records(lines: list[Line], starts_record: Callable[[int], bool]) -> list[Line]:
    starts = [0, *filter(starts_record, range(1, len(lines))), len(lines)]
    return [line for start, end in reversed(list(pairwise(starts))) for line in lines[start:end]]


def _has_only_reversed_tracebacks(lines: list[Line]) -> bool:
    """Their frames stand above their titles."""
    found = False
    for at, line in enumerate(lines):
        if line.text.endswith(":") and classify(line.text).rule == "traceback":
            if _starts_with_frame(lines[at + 1 : at + _END_LINES], line):
                return False
            found = found or _starts_with_frame(lines[max(0, at - _END_LINES) : at][::-1], line)
    return found


def _starts_with_frame(lines: list[Line], title: Line) -> bool:
    own = (line for line in lines if line.origin.stream == title.origin.stream and line.text not in ("", title.text))
    line = next(own, None)
    return line is not None and isinstance(classify(line.text).rule, FrameLine)


def _counts_down(lines: list[Line]) -> bool:
    ends = lines if len(lines) < 2 * _END_LINES else lines[:_END_LINES] + lines[-_END_LINES:]
    if not _has_step("\n".join([line.text for line in ends])):
        return False
    steps = (int(found[1]) for line in ends if _has_step(line.text) and (found := _STEP.search(line.text)))
    changes = 0
    for earlier, later in pairwise(steps):
        if later > earlier:  # as in nearly every log, at once
            return False
        changes += later < earlier
    return changes >= STEPS
