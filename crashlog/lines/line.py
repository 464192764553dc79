"""One line of a log, apart from its prefixes."""

from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any

from crashlog.formats import TEXT, Sign
from crashlog.lines.prefixes import Origin
from crashlog.patterns import lazy_regex

_DIGITS = lazy_regex(r"\d+")


@dataclass(slots=True, eq=False)
class Line:
    number: int
    prefix: str
    text: str
    origin: Origin
    #: How many lines the scan passed over just before this one.
    skipped: int = 0
    sign: Sign = TEXT
    #: Its place among the file's lines that were kept.
    index: int = 0
    #: A blank line of the same process comes before it, double spacing aside.
    after_blank: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        """Several times as fast as the default."""
        return Line, _values(self)

    @property
    def raw(self) -> str:
        return self.prefix + self.text

    def continues(self, other: "Line") -> bool:
        """Whether it has no header of its own: the rest of a record has the prefixes of its start, or fewer."""
        return not self.prefix or _shape(other.prefix).startswith(_shape(self.prefix))

    def unquote_prefix(self, other: "Line") -> None:
        """A `>` that the other line lacks is no quotation of the log. The program set this line off under that one."""
        head, mark, tail = self.prefix.rpartition(">")
        if mark and not tail.strip() and _shape(head) == _shape(other.prefix):
            self.prefix, self.text = head, mark + tail + self.text

    def move_to_prefix(self, origin: Origin, rest: str) -> None:
        self.prefix += self.text[: len(self.text) - len(rest)]
        self.origin, self.text = origin, rest


_values = attrgetter(*(field.name for field in fields(Line)))


def _shape(prefix: str) -> str:
    return "".join(_DIGITS.sub("0", prefix).split())
