"""Finds where in a file a job was started again."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import dropwhile, islice, takewhile

from crashlog.formats import ALL, HINT, captured, is_about_a_peer, says
from crashlog.lines.line import Line
from crashlog.lines.masks import masked
from crashlog.lines.timestamps import seconds_between, time_in
from crashlog.memo import Memo
from crashlog.model import Kind, Severity
from crashlog.parsing.block import Block
from crashlog.parsing.progress import is_preparing, says_finished, shows_progress
from crashlog.patterns import lazy_regex, line_test

#: Lines of progress that show a new attempt at work.
WORK_LINES = 3
#: A job that was told to stop may work on for this many.
GRACE_LINES = 200
#: No grace period is this long, and no requeued job is back sooner.
REQUEUE_SECONDS = 120
#: A program has started again when this share of its first lines come again.
OPENING_LINES, REOPENED = 12, 0.75

_says_resuming = line_test(ALL.resuming)
_COUNTER = lazy_regex(r"(?i)(?:step|iter|iteration|epoch)\W{0,6}(\d{1,12})")


@dataclass(slots=True)
class _Failure:
    """What has been read since an attempt began to fail."""

    #: The index of its last line so far.
    end: int
    last_work: Line | None
    first: Line
    #: The launcher's line that promises a restart, and the scheduler's that allows one.
    promise: Line | None = None
    kill: Line | None = None
    #: The launcher ended for good before anything started afresh.
    gave_up: bool = False
    reopened: dict[str, int] = field(default_factory=dict)
    #: The index of the first line that shows a fresh start.
    fresh_start: int | None = None
    work: list[Line] = field(default_factory=list)


class Restarts:
    """Of one file."""

    def __init__(self, lines: Sequence[Line], blocks: Sequence[Block]) -> None:
        #: The index of the first line of each attempt but the first, and whether a launcher announced it.
        self._starts = dict.fromkeys(_appended_runs(lines), True)
        self._failure: _Failure | None = None
        self._last_work: Line | None = None
        self._grave = [block for block in blocks if block.severity >= Severity.UNCAUGHT]
        self._deaths = {block.head.index for block in self._grave if not says(ALL.catching_intros, block.intro)}
        #: The lines that tell of a death or of a restart, in order.
        self._marks = dict.fromkeys(line.index for line in lines if self._is_mark(line))
        self._passed_over: list[Sequence[Line]] = []
        self._gives_up, self._resumes = Memo(partial(says, ALL.giving_up)), Memo(_says_resuming)
        if self._marks and not self._starts:
            self._failing = {
                line.index for block in blocks if block.severity >= Severity.LOGGED for line in block.lines
            }
            listed = (captured(ALL.listed_exits, line.text) for line in lines if line.sign.rule == "chatter")
            #: The pids in launchers' closing accounts. No restart followed their deaths.
            self._last_children = {said["pid"] for said in listed if said}
            self._read(lines)

    @property
    def starts(self) -> list[int]:
        """A start that nobody announced was a slow process's output after all, if only consequences follow it."""
        starts = sorted(self._starts)
        spans = zip(starts, [*starts[1:], float("inf")], strict=False)
        return [start for start, end in spans if self._starts[start] or not self._holds_only_consequences(start, end)]

    @property
    def awaited(self) -> bool:
        """The file ends on the promise of a restart, which another file may show."""
        return bool(self._failure and self._failure.promise)

    def _is_mark(self, line: Line) -> bool:
        return line.index in self._deaths or (line.sign.rule != "text" and says(ALL.restarts, line.text))

    def _holds_only_consequences(self, start: int, end: float) -> bool:
        deaths = [block for block in self._grave if start <= block.head.index < end]
        return bool(deaths) and all(map(_is_a_consequence, deaths))

    def _read(self, lines: Sequence[Line]) -> None:
        before_work = takewhile(lambda line: not (line.index in self._deaths or _is_work(line)), lines)
        first = list(islice((line for line in before_work if line.sign.rule == "text"), OPENING_LINES))
        self._opening = {masked(line.text) for line in first}
        failing_from = min(self._failing, default=0)
        self._greeting = {masked(line.text) for line in first if line.index < failing_from}
        read = 0
        for at in self._marks:
            if at < read:
                continue
            self._passed_over.append(working := lines[read:at])
            self._last_work = next(filter(_is_work, reversed(working)), self._last_work)
            read = self._read_failure(lines, at)
        if self._failure:
            self._settle(self._failure)

    def _read_failure(self, lines: Sequence[Line], start: int) -> int:
        """Reads on until the job is at work again, and returns where that is."""
        for at in range(start, len(lines)):
            if at in self._marks:
                self._read_death(lines[at])
            if not self._failure:
                return at
            self._read_aftermath(self._failure, lines[at], self._is_plain(lines[at]))
        return len(lines)

    def _opens(self, line: Line) -> bool:
        """Whether the log began with such a line. One that also comes during the work shows no start."""
        shape = masked(line.text) if self._opening else ""
        while shape in self._opening and self._passed_over:
            during_work = dropwhile(lambda other: not _is_work(other), self._passed_over.pop())
            self._opening -= {masked(other.text) for other in during_work}
        return shape in self._opening

    def _is_plain(self, line: Line) -> bool:
        """A new attempt's first lines may have been taken for the rest of the last one's error."""
        if line.sign.rule != "text" and line.sign.rule is not HINT:
            return False
        return line.index not in self._failing or self._opens(line) or self._resumes[line.text]

    def _read_death(self, line: Line) -> None:
        if failure := self._failure:
            self._settle(failure, line)
        failure = self._failure = self._failure or _Failure(line.index, self._last_work, line)
        is_promise = says(ALL.restarts, line.text) and line.sign.groups.get("pid") not in self._last_children
        if is_promise and (not failure.promise or line.sign.rule != "chatter"):
            failure.promise = line
        if says(ALL.requeues, line.text):
            failure.kill = line

    def _read_aftermath(self, failure: _Failure, line: Line, is_plain: bool) -> None:
        if not is_plain:
            if not failure.kill and self._gives_up[line.text]:
                failure.promise = None
                failure.gave_up |= not failure.reopened
            if not failure.work and (line.index in self._failing or line.sign.rule == "chatter"):
                failure.end = line.index
        elif self._starts_afresh(failure, line):
            failure.fresh_start = failure.fresh_start or min(failure.reopened.values(), default=line.index)
        elif line.index > failure.end + 1 and _may_have_finished(failure) and says_finished(line):
            self._start(failure, failure.fresh_start or failure.end + 1)
        elif _is_work(line):
            self._read_work(failure, line)

    def _starts_afresh(self, failure: _Failure, line: Line) -> bool:
        if failure.fresh_start:
            return False
        if self._opens(line):
            failure.reopened.setdefault(masked(line.text), line.index)
            return len(failure.reopened) >= REOPENED * len(self._opening)
        # What a dying process flushes may be its own start, unless such lines were already getting through.
        work = failure.last_work
        is_unbuffered = work and (line.prefix or not (work.prefix or "%|" in work.text))
        return bool(failure.kill or failure.promise or is_unbuffered) and self._resumes[line.text]

    def _read_work(self, failure: _Failure, line: Line) -> None:
        previous = failure.work[-1] if failure.work else failure.last_work
        if failure.kill and not failure.fresh_start and previous and _is_a_leap(previous, line):
            failure.fresh_start = line.index
        failure.work.append(line)
        self._last_work = line
        is_in_grace = failure.kill and not failure.fresh_start and len(failure.work) < GRACE_LINES
        if len(failure.work) >= WORK_LINES and not is_in_grace:
            self._settle(failure)
            self._failure = None

    def _settle(self, failure: _Failure, death: Line | None = None) -> None:
        """Starts a new attempt if one has been seen to work, or to die in its turn."""
        has_worked = len(failure.work) >= WORK_LINES
        is_announced = failure.promise or failure.kill
        has_died = death and (failure.kill or failure.last_work or failure.work or self._is_a_rerun(failure, death))
        if failure.fresh_start and (has_worked or has_died):
            start = failure.fresh_start
            self._start(failure, failure.end + 1 if is_announced and failure.end < start and has_worked else start)
        elif failure.promise and (has_worked or (death and failure.work and not failure.kill)):
            self._start(failure, failure.end + 1)
        elif failure.promise and death and _reports_again(failure.promise, death):
            self._start(failure, failure.promise.index + 1)

    def _is_a_rerun(self, failure: _Failure, death: Line) -> bool:
        """A program, run again into one file, dies in a new way. So may a slow rank, until its launcher has ended."""
        is_another = masked(death.text) != masked(failure.first.text)
        is_greeted = failure.fresh_start and len(failure.reopened.keys() & self._greeting) > 1
        if not (is_greeted and is_another):
            return False
        return failure.gave_up or not self._names_processes

    @cached_property
    def _names_processes(self) -> bool:
        return any(block.process or block.reported or block.facts for block in self._grave)

    def _start(self, failure: _Failure, index: int) -> None:
        self._starts[index] = bool(failure.promise or failure.kill)
        self._failure = None


def _appended_runs(lines: Sequence[Line]) -> list[int]:
    """Where each but the first starts."""
    chatter = [line for line in lines if line.sign.rule == "chatter"]
    after_footers = [line.index + 1 for line in chatter if says(ALL.run_footers, line.text)]
    return after_footers[:-1] if after_footers else [x.index for x in chatter if says(ALL.run_titles, x.text)][1:]


def _may_have_finished(failure: _Failure) -> bool:
    """Whether a line that says so is a new attempt's. A script says it whatever became of its program."""
    if failure.fresh_start and failure.work:
        return True
    if failure.kill:
        return len(failure.work) >= WORK_LINES and not says(ALL.time_limits, failure.kill.text)
    return failure.promise is not None


def _is_work(line: Line) -> bool:
    return shows_progress(line) and not is_preparing(line)


def _is_a_leap(previous: Line, line: Line) -> bool:
    """The clock has jumped ahead, or the count of steps back."""
    then, now = time_in(previous.prefix, None), time_in(line.prefix, None)
    if then and now and (seconds_between(then, now) or 0) >= REQUEUE_SECONDS:
        return True
    before, after = _COUNTER.search(previous.text), _COUNTER.search(line.text)
    return bool(before and after and previous.origin == line.origin and int(after[1]) < int(before[1]) - 1)


def _reports_again(report: Line, line: Line) -> bool:
    """A launcher reports one child an attempt. Only its label or its id tells it from another host's."""
    first, second = ((x.origin.stream, captured(ALL.thread_prefixes, x.prefix)) for x in (report, line))
    is_another_child = report.sign.groups.get("pid") != line.sign.groups.get("pid")
    return line.sign.rule is report.sign.rule and is_another_child and first == second and any(first)


def _is_a_consequence(block: Block) -> bool:
    if block.kind == Kind.EXIT:
        return block.signal is None or block.signal == "SIGTERM"
    return is_about_a_peer(block.message) or says(ALL.summaries, block.message)
