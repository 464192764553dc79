"""Gathers what a job's files say of a hang, and weighs one kind of evidence against another."""

from collections.abc import Sequence
from dataclasses import replace

from crashlog.formats import ALL, is_about_a_peer, says
from crashlog.lines.excerpts import Excerpt
from crashlog.lines.line import Line
from crashlog.lines.unwrapping import read_lines
from crashlog.model import Crash, Kind, Note, Process
from crashlog.rootcause.hangs.collectives import Recorders
from crashlog.rootcause.hangs.dumps import Dumps
from crashlog.rootcause.hangs.losses import nan_note
from crashlog.rootcause.hangs.naming import Namer
from crashlog.rootcause.hangs.silence import Silence
from crashlog.rootcause.hangs.stack_dumps import Source, Stack, StackReader
from crashlog.rootcause.hangs.stacks import Stacks
from crashlog.rootcause.hangs.watchdogs import Watchdogs
from crashlog.rootcause.priority import was_killed
from crashlog.secrets import redact

#: A dump's heading and title may pass for ordinary text.
TITLE_LINES = 3


class Hangs:
    def __init__(self) -> None:
        self._recorders, self._stacks = Recorders(), Stacks()
        self._watchdogs, self._silence = Watchdogs(), Silence()
        self._nan: Note | None = None
        self._folded = self._one_log = False
        #: The files that hold a dump.
        self.dump_files: set[str] = set()
        #: The kinds of dump that were read: `stacks`, `flight_recorder`.
        self.evidence: set[str] = set()

    def read(self, name: str, lines: Sequence[Line], dumps: Dumps) -> None:
        """Takes in a file's lines, once their writers are credited."""
        if dumps.recorder:
            self._recorders.read(name, dumps.recorder)
            self.dump_files.add(name)
            self.evidence.add("flight_recorder")
        text = "\n".join(texts := {line.text: None for line in lines})
        self._watchdogs.read(name, lines, texts)
        self._silence.read(name, lines)
        self._nan = self._nan or nan_note(name, lines, text)
        if not dumps.shows_stacks:
            return
        self._folded = dumps.is_folded
        self._one_log = self._one_log or len({line.origin.process for line in lines} - {None}) > 1
        scanned, unscanned = StackReader(), StackReader()
        first = next((at for at, line in enumerate(lines) if line.sign.rule in ("traceback", "title", "chatter")), 0)
        scanned.read(lines[max(0, first - TITLE_LINES) :])
        for chunk in dumps.chunks:
            unscanned.read(read_lines([Excerpt(0, 1, chunk)]))
        stacks = _merged(scanned.stacks(), unscanned.stacks(), lines)
        self._stacks.add(name, stacks)
        if any(stack.source != "traceback" for stack in stacks):
            self.dump_files.add(name)
            self.evidence.add("stacks")

    def explain(
        self, crashes: Sequence[Crash], processes: Sequence[Process], name: Namer
    ) -> tuple[tuple[str, ...], tuple[Note, ...]]:
        """The suspects and the notes. `name` gives the result's name for a process and its host."""
        root = crashes[0] if crashes and crashes[0].role == "root" else None
        timed_out = root is not None and says(ALL.timeouts, root.message)
        seen = [process.name for process in processes]
        stacks = self._stacks.finding(_telling_sources(root, timed_out), name, seen)
        # The surest first: the recorders see every group, and a stack only where a process is.
        collectives = [self._recorders.finding(), self._watchdogs.absent(timed_out)]
        if timed_out:
            collectives += [self._watchdogs.behind(name), self._watchdogs.mismatched(name)]
        findings = [*collectives, stacks]
        if timed_out and not self._folded and not any(finding.suspects for finding in findings):
            complained = [process for crash in crashes if _waited(crash) for process in crash.processes]
            collectives.append(self._watchdogs.silent(name, complained, seen, self._one_log))
        suspects = next((finding.suspects for finding in (*collectives, stacks) if finding.suspects), ())
        collective = max(collectives, key=lambda finding: (bool(finding.suspects), bool(finding.note)))
        silence = self._silence.note(root) if root and was_killed(root) else None
        notes = filter(None, (collective.note, stacks.note, silence, self._nan))
        return tuple(map(redact, suspects)), tuple(replace(note, text=redact(note.text)) for note in notes)


def _telling_sources(root: Crash | None, timed_out: bool) -> list[Source]:
    """A process also dumps its threads when it faults, and then the others' stacks show no hang."""
    if timed_out:
        return ["outside dump", "own dump", "traceback"]
    is_stalled = not root or root.kind == Kind.STACK or was_killed(root) or is_about_a_peer(root.message)
    return ["outside dump", "own dump"] if is_stalled else ["outside dump"]


def _waited(crash: Crash) -> bool:
    """When one process gives up, those that wait with it lose their connections."""
    return crash.role != "handled" and (says(ALL.timeouts, crash.message) or says(ALL.lost_peers, crash.message))


def _merged(scanned: list[Stack], unscanned: list[Stack], lines: Sequence[Line]) -> list[Stack]:
    """Only the scan knows the numbers of lines, and whose file it is."""
    if not unscanned:
        return scanned
    owner = next((line.origin for line in lines if not line.origin.stream), None)
    numbers = {(stack.source, stack.pid or stack.process): stack.line for stack in scanned}
    for stack in unscanned:
        if owner:
            stack.process, stack.host = stack.process or owner.process, stack.host or owner.host
        stack.line = numbers.get((stack.source, stack.pid or stack.process), 0)
    return [stack for stack in (*scanned, *unscanned) if stack.line or stack.pid or stack.process]
