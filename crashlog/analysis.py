"""Reads the files of a job into one analysis."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

from crashlog import environment
from crashlog.backlog import Aside, Backlog, Fork
from crashlog.files import LogFile, Read
from crashlog.lines.excerpts import Excerpt, Scanner
from crashlog.lines.line import Line
from crashlog.lines.routine import Routine
from crashlog.lines.unwrapping import LineReader
from crashlog.memo import BatchMemo
from crashlog.model import Analysis, Crash
from crashlog.patterns import line_filter
from crashlog.rootcause.hangs import DumpWatcher
from crashlog.rootcause.job import FileLines, JobParser
from crashlog.secrets import PrivateWords, redact

#: Launchers and libraries introduce themselves in a file's first lines.
BANNER_LINES = 50
#: Fewer files are parsed sooner than a process is forked.
PARSED_ASIDE_FROM_FILE = 32
#: Of the lines that tell of the environment, so many characters may wait to be read.
ENVIRONMENT_BACKLOG = 4 * 2**20

_tell_environment = line_filter(environment.MARKER)


def analyse(logs: Iterable[LogFile], noise: Sequence[str] = ()) -> Analysis:
    """One pass in bounded memory. `noise` holds the example lines that maintainers marked harmless."""
    return _Job().having_read(logs).analysis(noise)


def analyse_files(read: Read, noise: Callable[[], Sequence[str]], aside: Aside | None = None) -> Analysis:
    """It warns of what it skipped, and asks for `noise` only when all is read. Raises crashlog.files.Unreadable."""
    skipped: list[str] = []
    analysis = _Job(aside).having_read(read(skipped.append)).analysis(noise())
    return replace(analysis, warnings=(*skipped, *analysis.warnings))


def analyse_text(text: str, noise: Sequence[str] = ()) -> Analysis:
    return analyse([pasted(text)], noise)


def pasted(text: str) -> LogFile:
    return LogFile("", iter([text.replace("\0", "").encode(errors="replace")]))


def redacted(crash: Crash, secrets: Collection[bytes] = ()) -> Crash:
    """`secrets` are those that the rest of its job names."""
    safe = partial(redact, known=secrets)
    frames = tuple(
        replace(frame, function=frame.function and safe(frame.function), file=frame.file and safe(frame.file))
        for frame in crash.frames
    )
    return replace(crash, message=safe(crash.message), lines=tuple(safe(crash.text).split("\n")), frames=frames)


class _Job:
    """Takes each file as far as its lines. What they mean is left to a JobParser, which may be in a fork."""

    def __init__(self, aside: Aside | None = None) -> None:
        self._aside, self._parser = aside, JobParser()
        self._parsing: Fork | None = None
        self._private, self._dumps, self._routine = PrivateWords(aside), DumpWatcher(), Routine()
        self._environment = Backlog(environment.EnvironmentReader(), ENVIRONMENT_BACKLOG, aside)
        self._lines, self._tell_environment = LineReader(self._routine), BatchMemo(_which_tell_environment)
        self._warnings: list[str] = []

    def having_read(self, logs: Iterable[LogFile]) -> Self:
        logs = iter(logs)
        log = next(logs, None)
        while log:
            name, (excerpts, is_routine) = log.name, self._scanned(log)
            if not (log := next(logs, None)):
                self._private.finish()
            lines = self._lines.read(excerpts, is_routine)
            file = FileLines(name, lines, self._dumps.found(lines), self._read_environment(lines))
            if not log:
                self._environment.finish()
            self._parse(file)
        return self

    def _scanned(self, log: LogFile) -> tuple[Sequence[Excerpt], bool]:
        """With whether it is a routine file."""
        self._routine.files += 1
        scanner = Scanner(brief=self._routine.is_known)
        chunks = self._private.watch(self._dumps.watch(log), is_redacted=log.is_redacted)
        excerpts, is_routine = self._routine.thinned(scanner.read(chunks))
        self._private.read_excerpts(excerpt.data for excerpt in excerpts)
        self._environment.hand_over(coming=sum(len(excerpt.data) for excerpt in excerpts))
        if scanner.overflowed:
            name = log.name or "The log"
            self._warnings.append(f"{name} has too many errors to read them all: the first and the last were read.")
        return excerpts, is_routine

    def _parse(self, file: FileLines) -> None:
        if self._aside and self._routine.files == PARSED_ASIDE_FROM_FILE:
            self._parsing = self._aside(partial(_parse_the_rest, self._parser))
        (self._parsing.send if self._parsing else self._parser.read)(file)

    def _read_environment(self, lines: Sequence[Line]) -> bool:
        """Whether any of them tells of it."""
        distinct = {line.text: line for line in lines}
        marked = self._tell_environment.of(distinct)
        for text, line in distinct.items():
            if marked[text] or self._may_name_a_package(line):
                self._environment.hold(line.raw)
        self._environment.hand_over()
        return any(map(marked.__getitem__, distinct))

    def _may_name_a_package(self, line: Line) -> bool:
        return (line.index < BANNER_LINES or line.sign.rule != "text") and self._routine.is_new(line.raw)

    def analysis(self, noise: Sequence[str]) -> Analysis:
        if self._parsing:
            self._parsing.send(noise)
        found, hosts = self._parsing.result() if self._parsing else self._parser.conclusion(noise)
        secrets = self._private.secrets() if found.crashes or found.notes else ()
        safe, reader = partial(redact, known=secrets), self._environment.reader()
        return replace(
            found,
            crashes=tuple(redacted(crash, secrets) for crash in found.crashes),
            warnings=(*self._warnings, *self._dumps.warnings, *found.warnings),
            environment=reader.environment(),
            mentions=reader.mentions(),
            notes=tuple(replace(note, text=safe(note.text)) for note in found.notes),
            attempts=tuple(replace(one, message=one.message and safe(one.message)) for one in found.attempts),
            names=self._private.names(hosts),
        )


def _parse_the_rest(parser: JobParser, messages: Iterator[Any]) -> tuple[Analysis, set[str]]:
    """They are the files, and last the noise."""
    while isinstance(message := next(messages), FileLines):
        parser.read(message)
    return parser.conclusion(message)


def _which_tell_environment(texts: Collection[str]) -> dict[str, bool]:
    return dict.fromkeys(texts, False) | dict.fromkeys(_tell_environment(texts), True)
