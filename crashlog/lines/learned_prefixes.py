"""Finds prefixes that are on no list, from what the lines of one log have in common."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from crashlog.formats import ALL, classify
from crashlog.formats.spec import FrameLine, Headline
from crashlog.lines.prefixes import Origin, name_process, peel, starts_with_time, with_zeros
from crashlog.model import Severity
from crashlog.patterns import lazy_regex, line_filter, line_test

#: The share of a log's distinct lines that must start alike.
DOMINANT = 0.75
MAX_COLUMNS = 8
MAX_LEARNED = 12
SAMPLE = 2000
#: How much of a line is looked at.
LEAD_CHARS = 240

_DIGITS = lazy_regex(r"\d\d*")
_WORD = lazy_regex(r"\w(?:[\w.-]*\w)?")
_CELL = lazy_regex(r"[^\s|]*\||\S*?[>\])]:|\S+")
_ANCHOR = lazy_regex(ALL.line_starts)
_has_anchor = line_test(ALL.line_starts)
_unlabelled = line_filter(ALL.unlabelled)
#: Columns that belong to the program's own text, however many lines share them.
_CONTENT = lazy_regex(
    rf"{ALL.not_prefixes}|\d+%.*|(?i:step|epoch|iter(?:ation)?|batch):?"
    r"|.*(?i:error|exception|assert|fail|warning|panic|fatal|loss).*|\S+\.(?:py|cu|cc|cpp|go|c|h|so)\b.*"
)
#: Times and long counters, which name no process.
_MEASURES = lazy_regex(r"\d+(?::\d\d)+(?:[.,]\d+)?|(?<![\w.])\d+\.\d+(?![.\d])|\d{8,}|\b\d+m?s\b")
_PLAIN = lazy_regex(r"[A-Za-z_]+[.,:]?")
#: Few jobs have so many ranks.
_LEAST_PID = 20_000
_HOST = lazy_regex(r"([A-Za-z][\w.-]*):")


class LearnedPrefix(NamedTuple):
    pattern: re.Pattern[str]
    #: The columns that tell one process from another.
    naming: tuple[int, ...]

    def peel(self, text: str, origin: Origin) -> tuple[Origin, str] | None:
        found = self.pattern.match(text)
        if not found:
            return None
        label = " ".join([found[column + 1] for column in self.naming])
        return _labelled(origin, label) if label else origin, text[found.end() :]


def peel_learned(prefixes: list[LearnedPrefix], text: str, origin: Origin) -> tuple[Origin, str] | None:
    for prefix in prefixes:
        if peeled := prefix.peel(text, origin):
            return peel(peeled[1], peeled[0])
    return None


@lru_cache(maxsize=8192)
def _labelled(origin: Origin, label: str) -> Origin:
    label = _MEASURES.sub("", label)
    return origin.labelled(label, *_identify(label))


def _identify(label: str) -> tuple[str | None, str | None]:
    """A process and a host. A bare number is a rank, or a pid if it is long, and a word with a colon a host."""
    if host := _HOST.fullmatch(label):
        return None, host[1]
    name = " ".join(_WORD.findall(label))
    if name.isdecimal():
        number = int(name[:9])
        return f"rank {number}" if number < _LEAST_PID else f"pid {number}", None
    return name_process(label) or name or None, None


def learn_prefixes(texts: Sequence[str]) -> list[LearnedPrefix]:
    leads = [text[:LEAD_CHARS].strip() for text in texts]
    distinct = set(leads) - {""}
    key_of = {lead: lead.encode().translate(None, b"0123456789") for lead in distinct - _unlabelled(distinct)}
    leads = [lead for lead in leads if lead in key_of]
    keys = [key_of[lead] for lead in leads]
    examples, counts, copies = dict(zip(keys, leads, strict=True)), Counter(keys), Counter(leads)
    patterns = _patterns(tuple(map(with_zeros, examples.values())), tuple(counts.values()))
    return [_with_naming(re.compile(pattern), copies, len(patterns) > 1) for pattern in patterns[:MAX_LEARNED]]


@lru_cache(maxsize=4)  # the files of a job's ranks differ only in their digits
def _patterns(lines: tuple[str, ...], counts: tuple[int, ...]) -> list[str]:
    """Given a line of each shape, and how many have it."""
    shapes = dict(zip(map(_zeroed, lines), counts, strict=True))
    return list(dict.fromkeys([*_dominant(_sampled(list(lines))), *_anchored(shapes)]))


@lru_cache(maxsize=8192)
def _zeroed(text: str) -> str:
    return _DIGITS.sub("0", text)


def _sampled(lines: list[str]) -> list[str]:
    return lines[:: len(lines) // SAMPLE + 1]


def _dominant(lines: list[str]) -> Iterator[str]:
    """The leading columns in which nearly all distinct lines hold one of a few values, numbers aside."""
    alone = len(lines) == 1
    needed = 1 if alone else max(2, DOMINANT * len(lines))
    columns: list[list[str]] = []
    labels: list[int] = []
    while len(columns) < MAX_COLUMNS:
        cells = [(_zeroed(found[0]), line) for line in lines if (found := _CELL.match(line))]
        values = _usual_values([cell for cell, _ in cells], least=1 if alone else 2)
        rows = [line for cell, line in cells if cell in values]
        if len(rows) < needed or (columns and all(peel(row)[1] != row for row in rows)) or _would_spoil(rows):
            break
        lines = [_rest(line) for line in rows]
        columns.append(sorted(values))
        if _is_label(columns, len(rows), follows_label=len(columns) - 1 in labels) or all(map(starts_with_time, lines)):
            labels.append(len(columns))
        elif alone and len(columns) > 3:
            break
    # Some lines have only the first columns.
    yield from (_pattern(columns[:length]) for length in reversed(labels))


def _usual_values(cells: list[str], least: int) -> set[str]:
    shapes = Counter(map(_punctuation, cells))
    shape = max(shapes, key=shapes.__getitem__, default="")
    usual = (cell for cell, count in Counter(cells).items() if count >= least)
    return {cell for cell in usual if _punctuation(cell) == shape and not _CONTENT.fullmatch(cell)}


@lru_cache(maxsize=8192)
def _punctuation(cell: str) -> str:
    return _WORD.sub("w", cell)


def _would_spoil(lines: list[str]) -> bool:
    """Frames and repeated errors start alike too, and without their first column they are no longer recognised."""
    sample = lines[:: len(lines) // 50 + 1]
    return 3 * sum(_is_known(line) and not _is_known(_rest(line)) for line in sample) > len(sample)


def _is_known(text: str) -> bool:
    rule = classify(text).rule
    return isinstance(rule, FrameLine) or (isinstance(rule, Headline) and rule.severity > Severity.LOGGED)


def _rest(line: str) -> str:
    return line[found.end() :].lstrip() if (found := _CELL.match(line)) else line


def _is_label(columns: list[list[str]], rows: int, follows_label: bool) -> bool:
    """A plain word may just be how these sentences start. One line alone needs a number and a separator."""
    values = columns[-1]
    if rows == 1:
        return not values[0][-1].isalnum() and "0" in columns[0][0] and len(columns) <= 3
    is_plain = all(_PLAIN.fullmatch(value) for value in values)
    return not is_plain or (len(values) == 1 and follows_label) or (rows > 5 and (len(values) == 1 or ":" in values[0]))


def _anchored(shapes: Mapping[str, int]) -> Iterator[str]:
    """Words must stand before two different anchors. What ends like a label need only start another line."""
    anchors = filter(None, map(_ANCHOR.search, filter(_has_anchor, shapes)))
    leads = Counter(tuple(_CELL.findall(anchor.string[: anchor.start()])) for anchor in anchors)
    for lead, count in leads.most_common(SAMPLE // 20):
        if 0 < len(lead) <= 2 and lead[-1][-1] in ":|>":
            count = sum(lines for shape, lines in shapes.items() if shape.startswith(lead[0]))
        if count > 1 and 0 < len(lead) <= MAX_COLUMNS and not any(map(_CONTENT.fullmatch, lead)):
            yield _pattern([[cell] for cell in lead])


def _pattern(columns: list[list[str]]) -> str:
    cells = ("|".join(re.escape(value).replace("0", r"\d+") for value in column) for column in columns)
    return r"\s*" + r"\s*".join(f"({cell})" for cell in cells) + r"(?:[ \t]|$|(?<=[^\w\s]))"


def _with_naming(pattern: re.Pattern[str], copies: Mapping[str, int], has_rivals: bool) -> LearnedPrefix:
    """A column names processes if its values come again and again, as a counter's do not."""
    found = list(filter(None, map(pattern.match, copies)))
    rows, count = dict.fromkeys(match.groups() for match in found), sum(copies[match.string] for match in found)
    columns = [set(_MEASURES.sub("", "\n".join(column)).split("\n")) for column in zip(*rows, strict=True)]
    naming = [
        index
        for index, (value, *others) in enumerate(columns)
        if ((1 + len(others)) * 1.5 <= count or count == 1)
        and (others or _DIGITS.search(value) or (has_rivals and _HOST.fullmatch(value)))
    ]
    return LearnedPrefix(pattern, tuple(naming))
