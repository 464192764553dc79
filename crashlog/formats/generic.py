"""Errors in no known format, told by their wording or by the level at which they were logged."""

from crashlog.formats.spec import Format, Headline, Stage, diagnosis
from crashlog.model import Severity

_TROUBLE = (
    r"errors?|fail(?:ed|ure|s)|cannot|can't|could(?: not|n't)|unable to|invalid|not found|no such|denied|refused"
    r"|illegal|unsupported|incompatible|undefined|unexpected|exception|fatal|crash(?:ed)?|aborting|out of memory"
    r"|timed out|corrupt(?:ed)?|not (?:supported|implemented|permitted|enough)|no space left|does not exist"
    r"|has no attribute|no module named|mismatch(?:ed)?|is nan|non-finite|exceeded|unimplemented|unavailable"
    r"|unrecognized|insufficient|not (?:registered|allowed|compatible|defined|built|valid)|too (?:old|many|large)"
    r"|must (?:be|have)|already in use"
)

FATAL_LEVEL = Headline("fatal_error", "")
ERROR_LEVEL = diagnosis("error", "", Severity.LOGGED)
#: A word counts where it stands alone: `failed=0` and `error_rate` are measurements.
HINT = diagnosis(
    "error", rf"(?i)(?:^|[\s(\[:])(?:{_TROUBLE})(?:$|[.,;!)\]]|:? +[^\d\s=]|:$| +\d+[^\d.])", Severity.HINT
)
#: Too common to be worth a wide window.
LEVEL_MARKERS = ("ERROR|FATAL|CRITICAL", r"E\d{3,4} \d\d:\d\d", r": E [\w./]+:\d+\]", r"[Ee]rror: |[Ff]atal: ")

FORMAT = Format(
    markers=(r"\.py: error: ",),
    headlines=(
        Headline("error", r"^\S+\.py: error: |python[\d.]*: (?:can't open file|No module named)", Severity.UNCAUGHT),
        Headline(
            "signal",
            r"(?i:(?:caught|received|got|fatal) signal)\W+(?P<signal>SIG(?:SEGV|BUS|ILL|FPE|ABRT)|11)\b",
            Severity.ERROR,
            Stage.SIGNAL,
        ),
        # An exception behind words that are no known prefix.
        Headline(
            "python_exception", r"[\s:|>\]](?P<message>(?:\w+\.)*[A-Z]\w+(?:Error|Exception): \S.*)", Severity.LOGGED
        ),
        diagnosis(
            "error",
            r"^\s*(?:\S+: ){0,3}(?i:(?:fatal |critical |internal )?error|fatal|failed|panic)(?:\[\w+\]| \w*\d+)?"
            r" ?[:!]\s*(?:$|[^\d\s-]|-?\d+[^\d.]|-\D)"
            r"|^\s*(?:Error (?:in|while|during|loading)|An? (?:\w+ )?(?:error|exception) "
            r"(?:has )?occurred)\b|: (?:command not found|No such file or directory|Permission denied"
            r"|No space left on device|Disk quota exceeded)$|^make(?:\[\d+\])?: \*\*\* |^Execution halted|^CMake Error",
            Severity.LOGGED,
        ),
    ),
    chatter=(r"^(?:[\s=*_~+#-]|─|━){3,}$",),
)
