"""glog, absl and TSL: failed checks, status errors, and the failure signal handler's stack dumps."""

from crashlog.formats.spec import ADDRESS, Format, FrameLine, Headline, diagnosis, signal_dump
from crashlog.model import Severity

_CODES = (
    "INTERNAL|INVALID_ARGUMENT|RESOURCE_EXHAUSTED|FAILED_PRECONDITION|DEADLINE_EXCEEDED|UNAVAILABLE|UNIMPLEMENTED"
    "|DATA_LOSS|ABORTED|OUT_OF_RANGE|PERMISSION_DENIED"
)

FORMAT = Format(
    markers=(
        "Check failed",
        "Non-OK-status",
        r"\*\*\* (?:SIG|Aborted at|Begin stack|Check fail|Received sig)",
        r"F\d{4} \d\d:\d\d",
        r": F [\w./]+:\d+\]",
    ),
    headlines=(
        Headline("fatal_check", r"(?P<message>(?:Check failed|CHECK failed|Non-OK-status|RET_CHECK failure)\b.*)"),
        signal_dump(r"(?P<message>\*\*\* (?P<signal>SIG[A-Z]+)\b.* received (?:by PID (?P<pid>\d+)|at time).*)"),
        signal_dump(r"\*\*\* Received signal (?P<signal>\d+) \*\*\*"),
        diagnosis("error", rf"^\s*(?:\(\d+\) )?(?:{_CODES}): \S", Severity.LOGGED),
    ),
    frames=(
        FrameLine(rf"^\s*(?P<stop>PC: )?@\s+(?:{ADDRESS}|\(nil\))(?:\s+(?:\d+|\(unknown\))\s)?\s*(?P<function>.*)"),
        # TSL and Paddle print bare symbols.
        FrameLine(
            r"^\s*(?:\d+\s+)?(?P<function>(?:[\w:<>*&]+ ){0,3}\w+(?:::|<)(?:[^=:]|::|\[abi:)*\)(?: const)?)$",
            inside_only=True,
        ),
        FrameLine(r"^\s*(?P<function>_?Py[A-Za-z]*_\w+|__libc_start_main|_start|clone|main)$", inside_only=True),
    ),
    stack_titles=(r"\*\*\* (?:Begin stack trace|Check failure stack trace|BEGIN)",),
    chatter=(r"\*\*\* (?:End stack trace|END|Aborted at \d+)",),
)
