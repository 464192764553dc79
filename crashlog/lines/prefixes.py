"""Prefixes that are known by their shape, and what each tells of a line's process, host and level."""

import re
from functools import lru_cache
from typing import NamedTuple

from crashlog.formats import ALL, captured
from crashlog.formats.spec import CLOCK, SOURCE
from crashlog.patterns import lazy_regex

MAX_PREFIXES = 12
PREFIX_CHARS = 240
#: All of a line's prefixes lie within so many.
LAYOUT_CHARS = 800

_DATE = r"(?:\d{4}[-/.]\d\d[-/.]\d\d|\d\d[-/]\d\d(?:[-/]\d{2,4})?|(?:[A-Z][a-z]{2} )?[A-Z][a-z]{2} +\d\d?(?:, \d{4})?)"
_IP = r"\d{1,3}(?:\.\d{1,3}){3}"
_LEVEL = r"(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|SEVERE|CRITICAL|FATAL)"
#: Brackets that are the message itself.
_NOT_A_TAG = rf"{ALL.not_prefixes}|\[(?i:epoch|step|iter|batch|episode|round)\w*\W{{0,3}}\d|\[['\"\[]"

_SHAPES = {
    "record": ALL.record_prefixes,
    "time": rf"(?:{_DATE}[T _-]{{1,3}})?{CLOCK}(?::(?!\d)|(?: -(?= )| \|)?(?![\w:]))|\d{{10}}\.\d+(?= )",
    "pipe": r"std(?:out|err) [FP](?= |$)|<std(?:out|err)>:|std(?:out|err)(?:/[A-Z]+ | *[|:])",
    "level": rf"(?!FATAL ERROR){_LEVEL}(?::[\w.]+:(?!:)|:| +[|-](?= )|(?= ))",
    "writer": ALL.writer_prefixes,
    "address": rf"{_IP}(?::(?!\d)|(?= ))|localhost:(?= |$)",
    "daemon": r"(?:[\w.-]+ )?[\w./-]+\[\d+(?::\d+)?\]:|[\w.-]+ kernel:|kernel:|\w+\[\d+:\d+\]",
    "label": ALL.label_prefixes,
    "tag": rf"(?=\[)(?!{_NOT_A_TAG})\[(?:[^\[\]]|\[[^\[\]]*\]){{1,120}}\](?!\(|, )(?::| -(?= ))?",
    "service": r"[A-Za-z][\w.-]*[_-]\w+ +\|(?= |$)",
    "source": rf"{SOURCE}(?:\]| -(?= ))|{ALL.plain_prefixes}|>+(?= |$)",
}
_PREFIX = lazy_regex(" {0,12}+(?:" + "|".join(f"(?P<{name}>{shape})" for name, shape in _SHAPES.items()) + ") ?")
_SILENT = ("time", "pipe", "source")
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
#: A logger's name, which is only recognised after a time or a level, and its place, only after a level.
_NAME = rf"[\w.:<>-]+ +[-|>](?= )|[\w./-]+\.py +\|(?= )|[\w.]+:(?= \[{_LEVEL}\])|[-|](?= )"
_AFTER_TIME = lazy_regex(rf" ?(?:{_NAME}) ?")
_AFTER_LEVEL = lazy_regex(rf" *(?:{_NAME}|\w+\.cc:\d+:(?= )|{SOURCE} --(?= )) ?")
_LEVEL_IN = lazy_regex(rf"\b{_LEVEL}\b|(?<=\d )[IWEFC](?= \d)|(?:^|(?<=^\[))[IWEF](?=\d{{3}}| |\]$)")
#: Some loggers write a level in lower case, alone in its brackets.
_LEVEL_TAG = lazy_regex(rf"(?i)\[({_LEVEL})\]")
_RANK = lazy_regex(rf"(?i)(?:\brank[ =_:-]*|{ALL.rank_labels})(\d+)")
_HOST = lazy_regex(
    rf"\bip=({_IP})|^({_IP}|localhost)|^\[([A-Za-z\d][\w.-]*[A-Za-z][\w.-]*):\d+ *(?::\d+:\d+)?\]|^\[pod/([^/\]]+)"
)
_PID = lazy_regex(r"\bpid=(\d+)|^\[[\w.-]*[A-Za-z][\w.-]*:(\d+) *(?::\d+:\d+)?\]")
_WORKER = lazy_regex(r"\[((?:[A-Za-z][\w./-]*?[-_ ]?|[\w.-]+[:/])?\d{1,5})\]|\[(pod/[^\]]+)\]|\(?([\w.-]+) *[|)]")
_INDEX = lazy_regex(r"\[ ?\d+\]:?")
_SOURCE_TAG = lazy_regex(rf"\[{SOURCE}")


class Origin(NamedTuple):
    """Who wrote a line, as far as its prefixes say."""

    #: The launcher's labels, outermost first. Lines that share them are one process's output.
    stream: tuple[str, ...] = ()
    process: str | None = None
    host: str | None = None
    device: str | None = None
    #: The first letter of the log level.
    level: str | None = None

    def labelled(self, label: str, process: str | None = None, host: str | None = None) -> "Origin":
        """A rank is the best name that a process can have."""
        keeps_name = self.process and self.process.startswith("rank") and not (process or "").startswith("rank")
        name = self.process if keeps_name else process or self.process
        return self._replace(stream=(*self.stream, label), process=name, host=self.host or host)


NOBODY = Origin()


def peel(text: str, origin: Origin = NOBODY) -> tuple[Origin, str]:
    """The line without its prefixes."""
    layout = with_zeros(text[:LAYOUT_CHARS])
    telling, end = _layout(layout, bool(origin.level), bool(origin.host), bool(origin.process))
    for shape, start, stop in telling:
        origin = _told(shape, text[start:stop], origin)
    return origin, text[end:]


def with_zeros(text: str) -> str:
    """In place of each digit."""
    return text.encode(errors="replace").translate(_ZEROS).decode()


@lru_cache(maxsize=8192)
def _layout(text: str, has_level: bool, has_host: bool, has_process: bool) -> tuple[list[tuple[str, int, int]], int]:
    """Where the prefixes lie that tell of the writer, and where the last one ends. No digit's value changes that."""
    origin = Origin((), "?" if has_process else None, "?" if has_host else None, None, "?" if has_level else None)
    telling, at, logger = [], 0, None
    for _ in range(MAX_PREFIXES):
        found = _PREFIX.match(text, at, at + PREFIX_CHARS)
        if found and (shape := found.lastgroup):
            if shape == "tag" and _INDEX.fullmatch(found["tag"]) and not _expects_index(origin):
                break
            if shape not in _SILENT:
                telling.append((shape, *found.span(shape)))
                origin = _told(shape, found[shape], origin)
            is_header = shape in ("time", "level") or (origin.level and shape == "tag")
            logger = (_AFTER_LEVEL if origin.level else _AFTER_TIME) if is_header else None
        elif not (logger and (found := logger.match(text, at, at + PREFIX_CHARS))):
            break
        at = found.end()
    return telling, at


def _told(shape: str, prefix: str, origin: Origin) -> Origin:
    return _written_by(prefix, origin) if shape == "writer" else _told_by(shape, _without_times(prefix), origin)


def _expects_index(origin: Origin) -> bool:
    """`[3]` after a host is a worker. Elsewhere it may count steps or frames, and only the whole log can tell."""
    return bool(origin.level or (origin.host and not origin.process))


def starts_with_time(text: str) -> bool:
    return bool(_FULL_TIME.match(text))


_FULL_TIME = lazy_regex(rf"{_DATE}[T ]{CLOCK}(?: |$)")
_TIMES = lazy_regex(rf"{CLOCK}(?: +\d+(?= ))?")


def _without_times(prefix: str) -> str:
    """So that the prefixes of one process repeat, and are read once."""
    return _TIMES.sub("0 0", prefix) if len(prefix) > 12 else prefix


@lru_cache(maxsize=8192)
def _told_by(shape: str, prefix: str, origin: Origin) -> Origin:
    if shape == "tag" and _LEVEL_TAG.match(prefix):
        prefix = prefix.upper()
    if shape in ("record", "level", "tag") and (level := _LEVEL_IN.search(prefix)):
        letter = {"S": "E", "C": "F" if len(level[0]) == 1 else "E", "N": "I"}.get(level[0][0], level[0][0])
        return origin._replace(level=letter)
    if shape == "daemon" and " " in prefix:
        return origin._replace(host=origin.host or prefix.split()[0])
    if shape not in ("address", "label", "tag", "service") or _SOURCE_TAG.match(prefix):
        return origin
    process, machine = name_process(prefix), _first(_HOST.search(prefix))
    if origin.level:
        # Inside a log record, a tag names the writer but is missing from the record's other lines.
        return origin._replace(process=origin.process or process) if _RANK.search(prefix) else origin
    return origin.labelled(prefix, process, machine) if process or machine or shape == "label" else origin


@lru_cache(maxsize=8192)
def _written_by(prefix: str, origin: Origin) -> Origin:
    said = captured(ALL.writer_prefixes, f"{prefix} ")
    process, host = origin.process or f"pid {said['pid']}", origin.host or said["host"]
    return origin._replace(process=process, host=host, device=f"GPU {said['device']}")


def name_process(label: str) -> str | None:
    if rank := _RANK.search(label):
        return f"rank {int(rank[1])}"
    if pid := _first(_PID.search(label)):
        return f"pid {int(pid)}"
    name = _first(_WORKER.match(label))
    return f"worker {name}" if name and name.isdigit() else name


def _first(found: re.Match[str] | None) -> str | None:
    return next(filter(None, found.groups())) if found else None
