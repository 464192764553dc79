"""Reads the files of a job into one analysis."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, starmap
from typing import Self

from crashlog import environment
from crashlog.backlog import Aside, Backlog
from crashlog.files import LogFile, Read
from crashlog.lines.excerpts import Scanner
from crashlog.lines.line import Line
from crashlog.lines.routine import Routine
from crashlog.lines.unwrapping import LineReader
from crashlog.memo import BatchMemo
from crashlog.model import Analysis, Attempt, Crash, Ending, Kind, Severity
from crashlog.parsing.occurrences import ParsedFile, parse_file
from crashlog.parsing.reports import report_in
from crashlog.patterns import line_filter
from crashlog.rootcause.attempts import Run, Runs
from crashlog.rootcause.bystanders import with_root_placed
from crashlog.rootcause.hangs import Hangs
from crashlog.rootcause.priority import ending_by
from crashlog.rootcause.processes import Place, ProcessTable, Sighting
from crashlog.rootcause.reports import Findings, Reports
from crashlog.rootcause.roles import assign_roles
from crashlog.secrets import PrivateWords, redact

MAX_CRASHES = 50
#: Launchers and libraries introduce themselves in a file's first lines.
BANNER_LINES = 50
#: So many files that told nothing are named, and the rest are counted.
NAMED_FILES = 3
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
    def __init__(self, aside: Aside | None = None) -> None:
        self._runs, self._table, self._hangs, self._reports = Runs(), ProcessTable(), Hangs(), Reports()
        #: The tools' reports, read as logs, for when they are all that was given.
        self._reports_alone = Runs()
        self._private = PrivateWords(aside)
        self._environment = Backlog(environment.EnvironmentReader(), ENVIRONMENT_BACKLOG, aside)
        self._routine = Routine()
        self._lines, self._tell_environment = LineReader(self._routine), BatchMemo(_which_tell_environment)
        self._warnings: list[str] = []
        self._uninformative: list[str] = []
        self._logs = 0

    def having_read(self, logs: Iterable[LogFile]) -> Self:
        for log in logs:
            self._read(log)
        return self

    def _read(self, log: LogFile) -> None:
        self._routine.files += 1
        scanner = Scanner(brief=self._routine.is_known)
        chunks = self._private.watch(self._hangs.watch(log), is_redacted=log.is_redacted)
        excerpts, is_routine = self._routine.thinned(scanner.read(chunks))
        self._private.read_excerpts(excerpt.data for excerpt in excerpts)
        lines = self._lines.read(excerpts, is_routine)
        if scanner.overflowed:
            name = log.name or "The log"
            self._warnings.append(f"{name} has too many errors to read them all: the first and the last were read.")
        self._read_environment(lines)
        readings = parse_file(log.name, lines)
        if len(readings) == 1 and (report := report_in(readings[0])):
            self._reports.read(report, readings[0])
            self._reports_alone.read(readings)
            return
        self._read_log(readings)
        if lines and not any(map(_is_informative, readings)):
            self._uninformative.append(log.name)

    def _read_log(self, readings: Sequence[ParsedFile]) -> None:
        last = readings[-1]
        self._logs += bool(last.lines)
        self._runs.read(readings)
        self._table.read(last.name, last.lines)
        self._hangs.read(last.name, last.lines)
        self._reports.whereabouts.read(last)

    def _read_environment(self, lines: Sequence[Line]) -> None:
        distinct = {line.text: line for line in lines}
        marked = self._tell_environment.of(distinct)
        for text, line in distinct.items():
            if marked[text] or self._may_name_a_package(line):
                self._environment.hold(line.raw)
        self._environment.hand_over()

    def _may_name_a_package(self, line: Line) -> bool:
        return (line.index < BANNER_LINES or line.sign.rule != "text") and self._routine.is_new(line.raw)

    def analysis(self, noise: Sequence[str]) -> Analysis:
        has_logs = self._logs > 0 or self._reports.show_a_recovery
        *earlier, last = (self._runs if has_logs else self._reports_alone).in_order()
        own, crashed_at = self._named_crashes(last)
        found = self._reports.findings(own, last.outcome.finished) if has_logs else Findings()
        crashes = _ranked(last, own + found.crashes, noise)
        root = _root(crashes)
        ending: Ending = "finished" if found.succeeded and not root else last.outcome.ending(root)
        processes = self._table.processes(crashes, crashed_at)
        suspects, notes = self._hangs.explain(crashes, processes, self._table.name)
        earlier_roots = self._earlier_roots(earlier, found, noise)
        crashes += tuple(replace(crash, role="handled", outlived=True) for crash in earlier_roots if crash)
        if len(crashes) > MAX_CRASHES:
            self._warnings.append(f"Only {MAX_CRASHES} of the job's distinct errors are listed.")
        secrets = self._private.secrets() if crashes or notes else ()
        return Analysis(
            ending=ending,
            crashes=tuple(redacted(crash, secrets) for crash in crashes[:MAX_CRASHES]),
            processes=processes,
            suspects=tuple(suspects),
            warnings=(*self._warnings, *self._hangs.warnings, *self._told_nothing(found, ending)),
            environment=self._environment.reader().environment(),
            mentions=self._environment.reader().mentions(),
            notes=tuple(replace(note, text=redact(note.text, secrets)) for note in notes),
            attempts=_attempts(earlier_roots, root, ending, secrets),
            evidence=frozenset(self._reports.tools | self._hangs.evidence),
            names=self._private.names(self._table.hosts),
        )

    def _named_crashes(self, run: Run) -> tuple[list[Crash], dict[Sighting, Place]]:
        """With the place at which each process had its own."""
        table, folded = self._table, run.grouper.crashes()
        crashed_at: dict[Sighting, Place] = {}
        for crash, sightings in folded:
            for sighting in sightings:
                table.add(*sighting)
            if crash.kind != Kind.EXIT and not crash.outlived and crash.severity >= Severity.ERROR:
                crashed_at = sightings | crashed_at
        return [table.named(crash, sightings) for crash, sightings in folded], crashed_at

    def _earlier_roots(self, runs: Sequence[Run], found: Findings, noise: Sequence[str]) -> list[Crash | None]:
        if not runs:
            return [_root(assign_roles(found.earlier))] if found.earlier else []
        return [_root(_ranked(run, list(starmap(self._table.named, run.grouper.crashes())), noise)) for run in runs]

    def _told_nothing(self, found: Findings, ending: Ending) -> list[str]:
        """Most files of a job that finished have nothing to tell, and one file alone is answered by the verdict."""
        reasons = dict(found.useless)
        if self._routine.files > 1 and ending != "finished":
            logs = (name for name in self._uninformative if name not in self._hangs.dump_files)
            reasons |= dict.fromkeys(logs, "it shows no error, no progress and no ending")
        warnings = [redact(f"{name} told us nothing: {why}.") for name, why in islice(reasons.items(), NAMED_FILES)]
        if len(reasons) > NAMED_FILES:
            warnings.append(f"{len(reasons) - NAMED_FILES} more of the files told us nothing.")
        return warnings


def _which_tell_environment(texts: Collection[str]) -> dict[str, bool]:
    return dict.fromkeys(texts, False) | dict.fromkeys(_tell_environment(texts), True)


def _is_informative(reading: ParsedFile) -> bool:
    """A process that says little still shows that it ran, and a list of packages gives their versions."""
    if reading.activity.last_work or reading.activity.ran_to_its_end:
        return True
    has_error = any(occurrence.block.severity > Severity.HINT for occurrence in reading.occurrences)
    has_process = any(line.origin.process for line in reading.lines)
    return has_error or has_process or bool(_tell_environment([line.text for line in reading.lines]))


def _ranked(run: Run, crashes: list[Crash], noise: Sequence[str]) -> tuple[Crash, ...]:
    return with_root_placed(tuple(filter(_is_worth_listing, assign_roles(run.outcome.weigh(crashes), noise))))


def _is_worth_listing(crash: Crash) -> bool:
    """A troubled word, or a stack with no error, matters only where there is nothing better."""
    return crash.role == "root" or (crash.severity > Severity.HINT and crash.kind != Kind.STACK)


def _root(crashes: Sequence[Crash]) -> Crash | None:
    return crashes[0] if crashes and crashes[0].role == "root" else None


def _attempts(
    earlier: Sequence[Crash | None], root: Crash | None, ending: Ending, secrets: Collection[bytes]
) -> tuple[Attempt, ...]:
    if not earlier:
        return ()
    runs: list[tuple[Crash | None, Ending]] = [(crash, ending_by(crash) if crash else "unknown") for crash in earlier]
    return tuple(
        Attempt(number, ended, redact(crash.message, secrets), crash.file, crash.line)
        if crash
        else Attempt(number, ended)
        for number, (crash, ended) in enumerate([*runs, (root, ending)], 1)
    )
