"""What a server did after an error: answered its next request, stopped in good order, or died."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property

from crashlog.formats import ALL, captured, says
from crashlog.lines.line import Line
from crashlog.model import Kind, Severity
from crashlog.parsing.block import Block
from crashlog.patterns import line_filter

#: An error this near to a refused request, or to the start of a shutdown, is its reason.
NEAR = 4
#: How many lines a shutdown may take.
SHUTDOWN_LINES = 400
#: A server that logs no answers has gone on when it logs this many lines of information.
INFO_LINES = 3

_a_servers = line_filter(f"{ALL.answers}|{ALL.tasks_done}|{ALL.stop_requests}|{ALL.stopped}")


class Server:
    """As one file shows it. The log of any other program has no answers and no shutdown."""

    def __init__(self, lines: Sequence[Line], blocks: Sequence[Block], working: Sequence[Line]) -> None:
        self._lines = lines
        telling = _a_servers({line.text: None for line in lines})
        said = [line for line in lines if line.text in telling] if telling else []
        statuses = {line.index: _status(line) for line in said}
        self._logs_answers = any(statuses.values())
        self._answers = [index for index, status in statuses.items() if 0 < status < 500]
        self._refusals = [index for index in self._answers if statuses[index] >= 400]
        #: Lines that show the engine at work.
        self._served = [line.index for line in working if not says(ALL.idling, line.text)] if self._logs_answers else []
        errors = [block for block in blocks if block.severity >= Severity.LOGGED] if said else []
        self._deaths = {block.head.index for block in errors if _tells_of_a_death(block)}
        self._deaths_in_order = sorted(self._deaths)
        #: The indexes of the first and the last line of a shutdown that no failure brought about.
        self.shutdown = _shutdown(said) or (_signalled(said, lines[-1]) if self._answers else None)
        if self.shutdown and any(self._brought_about(block, self.shutdown[0]) for block in errors):
            self.shutdown = None

    @cached_property
    def _informing(self) -> list[int]:
        return [line.index for line in self._lines if line.origin.level == "I" and line.sign.rule == "text"]

    def died_of(self, block: Block) -> bool:
        return block.head.index in self._deaths

    def survived(self, block: Block) -> bool:
        """Whether the error failed only one request, or came of being stopped."""
        if self.shutdown and block.head.index > self.shutdown[0]:
            return _comes_of_stopping(block, is_over=block.head.index > self.shutdown[1])
        if self.died_of(block) or block.severity > Severity.ERROR:
            return False
        if not self._logs_answers and _is_a_requests(block) and not _tells_of_a_death(block):
            informed = len(self._informing) - bisect_right(self._informing, block.last.index)
            return self.shutdown is not None or informed >= INFO_LINES
        answer, death = _next(self._answers, block), _next(self._deaths_in_order, block)
        if death is None and _next(self._served, block) is not None:
            return True
        went_on = self.shutdown is not None or (answer is not None and (death is None or answer < death))
        return went_on and self._failed_a_request(block)

    def _failed_a_request(self, block: Block) -> bool:
        if self.died_of(block) or not (self._answers or self.shutdown):
            return False
        at = bisect_left(self._refusals, block.lines[0].index - 1)
        return (
            any(refusal - block.last.index <= NEAR for refusal in self._refusals[at : at + 1])
            or (block.severity == Severity.LOGGED and says(ALL.answers, block.message))
            or _is_a_requests(block)
        )

    def _brought_about(self, block: Block, start: int) -> bool:
        """A server also stops in good order when its engine has died."""
        if block.head.index > start or self._failed_a_request(block):
            return False
        answer = _next(self._answers, block)
        return self.died_of(block) or (start - block.last.index <= NEAR and (answer is None or answer > start))


def _is_a_requests(block: Block) -> bool:
    if any(says(ALL.request_intros, text) for text in (block.intro or block.message, block.lines[0].text)):
        return True
    return any(says(ALL.request_files, groups.get("file", "")) for groups, _ in block.frames)


def _status(line: Line) -> int:
    """0 for a line that is no answer."""
    return 200 if says(ALL.tasks_done, line.text) else int(captured(ALL.answers, line.text).get("status", 0))


def _next(indexes: Sequence[int], block: Block) -> int | None:
    at = bisect_right(indexes, block.last.index)
    return indexes[at] if at < len(indexes) else None


def _shutdown(said: Sequence[Line]) -> tuple[int, int] | None:
    end = next((line.index for line in reversed(said) if says(ALL.stopped, line.text)), -1)
    during = (line for line in said if end - SHUTDOWN_LINES < line.index < end)
    return next(((line.index, end) for line in during if says(ALL.stop_requests, line.text)), None)


def _signalled(said: Sequence[Line], last: Line) -> tuple[int, int] | None:
    """A server that was sent a signal was stopped on purpose, even if the log ends before it is done."""
    recent = (line for line in said if line.index > last.index - SHUTDOWN_LINES)
    return next(((x.index, last.index) for x in recent if "signal" in captured(ALL.stop_requests, x.text)), None)


def _tells_of_a_death(block: Block) -> bool:
    """A failed request's traceback may end by saying that the engine is dead."""
    wording = f"{ALL.summaries}|{ALL.dead_children}"
    return block.severity >= Severity.UNCAUGHT or says(wording, block.message) or says(wording, block.last.text)


def _comes_of_stopping(block: Block, is_over: bool) -> bool:
    if block.kind == Kind.KILLED or block.headline.whole_job:
        return False
    if block.signal:
        return block.signal in ("SIGTERM", "SIGINT") or (is_over and block.signal == "SIGKILL")
    is_cancelled = says(f"{ALL.interrupts}|{ALL.control_flow}|{ALL.summaries}|{ALL.lost_peers}", block.message)
    return is_cancelled or (block.severity <= Severity.ERROR and not is_over)
