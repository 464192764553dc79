"""The grid of processes by host. It claims nothing about those that the log doesn't show."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from crashlog.model import Analysis, Crash, Process
from crashlog.natural_sort import natural_order
from ingest.models import StoredLog

#: Past this many, hosts on which nothing started the failure are only counted.
HOSTS_SHOWN = 64
HOSTS_IN_SIGHT = 12
#: And likewise the processes of one host, which are all of a job's if its logs name none.
CELLS_SHOWN = 1024
CELLS_IN_SIGHT = 128
_GRAVITY = ("root", "suspect", "separate", "follow_on", "handled", "quiet")
_MEANING = {
    "root": "had the root crash",
    "suspect": "the others waited for it",
    "separate": "failed in another way",
    "follow_on": "stopped afterwards",
    "handled": "had an error that the job outlived",
    "quiet": "no crash in the log",
}


@dataclass(frozen=True)
class Cell:
    name: str
    state: str
    #: Of its lines. None when the log only names it, or has expired.
    url: str | None = None

    @property
    def label(self) -> str:
        """A number. Local rank 0 of task 3 is 3.0."""
        parts = reversed(self.name.partition(" on ")[0].split(" of "))
        return ".".join(numbers[-1] for part in parts if (numbers := re.findall(r"\d+", part))) or self.name[:8]

    @property
    def meaning(self) -> str:
        return _MEANING[self.state]


@dataclass(frozen=True)
class Grid:
    sentence: str
    hosts: list[tuple[str, list[Cell]]]
    hosts_left_out: int
    #: Of the hosts that are shown.
    processes_left_out: int
    legend: list[Cell]


def process_grid(analysis: Analysis, logs: Mapping[str, StoredLog]) -> Grid | None:
    if len(analysis.processes) < 2:
        return None
    states = {process.name: _state(process, analysis) for process in analysis.processes}
    by_host: dict[str, list[Process]] = {}
    for process in sorted(analysis.processes, key=lambda p: (natural_order(p.host or ""), natural_order(p.name))):
        by_host.setdefault(process.host or "", []).append(process)

    def gravity(process: Process) -> int:
        return _GRAVITY.index(states[process.name])

    def cells(processes: list[Process]) -> list[Cell]:
        shown = sorted(processes, key=gravity)[:CELLS_SHOWN] if len(processes) > CELLS_IN_SIGHT else processes
        return [Cell(process.name, states[process.name], _url(process, analysis, logs)) for process in shown]

    counts, gravest = Counter(states.values()), sorted(by_host, key=lambda host: min(map(gravity, by_host[host])))
    # A long grid scrolls, and what matters must not be out of sight.
    shown = gravest[:HOSTS_SHOWN] if len(by_host) > HOSTS_IN_SIGHT else list(by_host)
    return Grid(
        sentence=_sentence(counts, analysis.root),
        hosts=[(host, cells(by_host[host])) for host in shown],
        hosts_left_out=len(by_host) - len(shown),
        processes_left_out=sum(max(0, len(by_host[host]) - CELLS_SHOWN) for host in shown),
        legend=[Cell("", state) for state in _GRAVITY if counts[state]],
    )


def _url(process: Process, analysis: Analysis, logs: Mapping[str, StoredLog]) -> str | None:
    """One that wrote nothing itself leads to what its launcher reported."""
    if process.line and process.file and process.file in logs:
        return logs[process.file].line_url(process.line, of=process.line)
    reports = (crash for crash in analysis.crashes if process.role and process.name in crash.processes)
    return next((logs[crash.file].line_url(crash.line) for crash in reports if crash.file in logs), None)


def _state(process: Process, analysis: Analysis) -> str:
    if process.name in analysis.suspects:
        return "suspect"
    return process.role or "quiet"


def _sentence(counts: Counter[str], root: Crash | None) -> str:
    total, crashed, stopped = counts.total(), counts["root"], counts["follow_on"]
    if root is None:
        return f"The log shows {total:,} processes."
    if root.unlabelled > max(1, crashed):
        clauses = [f"At least {root.unlabelled:,} processes had the root crash, and the log does not label them"]
    elif not crashed:
        clauses = [f"The log shows {total:,} processes, and does not say which had the root crash"]
    elif crashed == total:
        clauses = [f"All {total:,} processes seen crashed in the same way"]
    else:
        clauses = [f"{crashed:,} of the {total:,} processes seen crashed"]
    if stopped:
        clauses.append(f"{stopped:,} {'was' if stopped == 1 else 'were'} stopped afterwards")
    if counts["separate"]:
        clauses.append(f"{counts['separate']:,} failed in another way")
    return "; ".join(clauses) + "."
