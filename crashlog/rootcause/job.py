"""Parses the lines of each of a job's files, and says at the end what happened."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, starmap
from typing import NamedTuple

from crashlog.lines.line import Line
from crashlog.model import Analysis, Attempt, Crash, Ending, Kind, Severity
from crashlog.parsing.occurrences import ParsedFile, parse_file
from crashlog.parsing.reports import report_in
from crashlog.rootcause.attempts import Run, Runs
from crashlog.rootcause.bystanders import with_root_placed
from crashlog.rootcause.hangs import Dumps, Hangs
from crashlog.rootcause.priority import ending_by
from crashlog.rootcause.processes import Place, ProcessTable, Sighting
from crashlog.rootcause.reports import Findings, Reports
from crashlog.rootcause.roles import assign_roles
from crashlog.secrets import redact

MAX_CRASHES = 50
#: So many files that told nothing are named, and the rest are counted.
NAMED_FILES = 3


class FileLines(NamedTuple):
    name: str
    lines: list[Line]
    dumps: Dumps
    tells_environment: bool


class JobParser:
    def __init__(self) -> None:
        self._runs, self._table, self._hangs, self._reports = Runs(), ProcessTable(), Hangs(), Reports()
        #: The tools' reports, read as logs, for when they are all that was given.
        self._reports_alone = Runs()
        self._uninformative: list[str] = []
        self._files = self._logs = 0

    def read(self, file: FileLines) -> None:
        self._files += 1
        readings = parse_file(file.name, file.lines)
        if len(readings) == 1 and (report := report_in(readings[0])):
            self._reports.read(report, readings[0])
            self._reports_alone.read(readings)
            return
        last = readings[-1]
        self._logs += bool(last.lines)
        self._runs.read(readings)
        self._table.read(last.name, last.lines)
        self._hangs.read(last.name, last.lines, file.dumps)
        self._reports.whereabouts.read(last)
        if file.lines and not (file.tells_environment or any(map(_is_informative, readings))):
            self._uninformative.append(file.name)

    def conclusion(self, noise: Sequence[str]) -> tuple[Analysis, set[str]]:
        """It is not yet redacted, and has no environment. With it come all the hosts that label lines."""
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
        cut = [f"Only {MAX_CRASHES} of the job's distinct errors are listed."] if len(crashes) > MAX_CRASHES else []
        analysis = Analysis(
            ending=ending,
            crashes=crashes[:MAX_CRASHES],
            processes=processes,
            suspects=tuple(suspects),
            warnings=(*cut, *self._told_nothing(found, ending)),
            notes=notes,
            attempts=_attempts(earlier_roots, root, ending),
            evidence=frozenset(self._reports.tools | self._hangs.evidence),
        )
        return analysis, self._table.hosts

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
        if self._files > 1 and ending != "finished":
            logs = (name for name in self._uninformative if name not in self._hangs.dump_files)
            reasons |= dict.fromkeys(logs, "it shows no error, no progress and no ending")
        warnings = [redact(f"{name} told us nothing: {why}.") for name, why in islice(reasons.items(), NAMED_FILES)]
        if len(reasons) > NAMED_FILES:
            warnings.append(f"{len(reasons) - NAMED_FILES} more of the files told us nothing.")
        return warnings


def _is_informative(reading: ParsedFile) -> bool:
    """A process that says little still shows that it ran."""
    if reading.activity.last_work or reading.activity.ran_to_its_end:
        return True
    has_error = any(occurrence.block.severity > Severity.HINT for occurrence in reading.occurrences)
    has_process = any(line.origin.process for line in reading.lines)
    return has_error or has_process


def _ranked(run: Run, crashes: list[Crash], noise: Sequence[str]) -> tuple[Crash, ...]:
    return with_root_placed(tuple(filter(_is_worth_listing, assign_roles(run.outcome.weigh(crashes), noise))))


def _is_worth_listing(crash: Crash) -> bool:
    """A troubled word, or a stack with no error, matters only where there is nothing better."""
    return crash.role == "root" or (crash.severity > Severity.HINT and crash.kind != Kind.STACK)


def _root(crashes: Sequence[Crash]) -> Crash | None:
    return crashes[0] if crashes and crashes[0].role == "root" else None


def _attempts(earlier: Sequence[Crash | None], root: Crash | None, ending: Ending) -> tuple[Attempt, ...]:
    if not earlier:
        return ()
    runs: list[tuple[Crash | None, Ending]] = [(crash, ending_by(crash) if crash else "unknown") for crash in earlier]
    return tuple(
        Attempt(number, ended, crash.message, crash.file, crash.line) if crash else Attempt(number, ended)
        for number, (crash, ended) in enumerate([*runs, (root, ending)], 1)
    )
