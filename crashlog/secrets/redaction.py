"""Applies the rules to the few lines that may hold a secret, and masks its repeats."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import starmap
from typing import TYPE_CHECKING

from crashlog.ahead import worked_ahead
from crashlog.multipattern import MultiPattern
from crashlog.secrets import assignments, encoded, nearby, nesting, private_keys
from crashlog.secrets.hints import compiled, hinted_lines, shapes_in
from crashlog.secrets.shapes import Shape
from crashlog.secrets.values import MASK, is_placeholder, looks_random

if TYPE_CHECKING:
    from concurrent.futures import Executor

#: Raise it when the rules find more than they did. What a site has stored is then redacted again.
REDACTION_VERSION = 3

_MOST_PASSES = 4
#: A generated secret is also masked where it is repeated with no name. Each is looked for in every later chunk.
_MOST_REMEMBERED = 16
_SHORTEST_REMEMBERED = 16
#: A chunk this long is searched for all of them at once, by so many of their first bytes.
_ONE_SEARCH_FROM_BYTES, _TELLING_BYTES = 2**16, 64
#: Processes print the same settings, and loops the same warnings. So many bytes of such lines are redacted only once.
_MOST_MEMO_BYTES = 4 * 2**20


def redact(text: str, known: Iterable[bytes] = ()) -> str:
    """Keeps every line where it is. Redacting again changes nothing. `known` are secrets that were found elsewhere."""
    return Redactor(known=set(known)).chunk(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")


def redact_chunks(
    chunks: Iterable[bytes], known: set[bytes] | None = None, threads: "Executor | None" = None
) -> Iterator[bytes]:
    """One chunk out for each one in. They must hold whole lines, as a `LogFile`'s do.

    The files of one job share `known`: its secrets are masked, and those that are found are added to it.
    """
    return starmap(Redactor(known=known).chunk, worked_ahead(hinted_lines, chunks, threads))


def secrets_in(text: str) -> list[str]:
    """The values that `redact` masks, but for the lines of private keys."""
    found: list[bytes] = []
    Redactor(found).chunk(text.encode(errors="surrogatepass"))
    return list(dict.fromkeys(secret.decode(errors="replace") for secret in found))


class Redactor:
    """Follows one text, since a secret may go on for lines, or stand a line below its name."""

    def __init__(self, found: list[bytes] | None = None, known: set[bytes] | None = None) -> None:
        self._keys = private_keys.PrivateKeys()
        self._files = encoded.EncodedFiles()
        self._names = nearby.OpenNames()
        self._parents = nesting.Parents()
        self._found = found
        self._remembered: set[bytes] = set()
        self._known = set() if known is None else known
        self._search: tuple[list[bytes], MultiPattern] | None = None
        self._memo: dict[bytes, bytes] = {}
        self._memo_bytes = 0

    def chunk(self, chunk: bytes, hinted: Sequence[int] | None = None) -> bytes:
        """Pass its `hinted_lines` if you have them."""
        redacted = chunk = self.by_rules(chunk, hinted)
        for secret in self._repeated_in(chunk):
            chunk = chunk.replace(secret, MASK)
        # A mask can bring the text around it under another rule.
        return chunk if chunk == redacted else Redactor(self._found).chunk(chunk)

    def _repeated_in(self, chunk: bytes) -> list[bytes]:
        """The secrets that it may hold, longest first."""
        secrets = sorted(self._remembered | self._known, key=lambda secret: (-len(secret), secret))
        if not secrets or len(chunk) < _ONE_SEARCH_FROM_BYTES:
            return secrets
        if not self._search or self._search[0] != secrets:
            starts = ["".join(f"\\x{byte:02x}" for byte in secret[:_TELLING_BYTES]) for secret in secrets]
            self._search = secrets, MultiPattern(starts, is_secret=True)
        return [secrets[index] for index in sorted(self._search[1].all_in(chunk))]

    def by_rules(self, chunk: bytes, hinted: Sequence[int] | None = None) -> bytes:
        """Leaves the repeats."""
        hinted = hinted_lines(chunk) if hinted is None else hinted
        parts: list[bytes] = []
        done = 0
        while done < len(chunk):
            start = done
            if is_idle := self._is_idle:
                if (passed := bisect_left(hinted, done)) == len(hinted):
                    break
                start = hinted[passed]
            end = chunk.find(b"\n", start) + 1 or len(chunk)
            if start > done:
                parts.append(chunk[done:start])
            line = (self._first_line if is_idle else self._line)(chunk[start:end])
            if parts:
                parts[-1] = self._masked(parts[-1], self._names.secrets_above(parts[-1], line))
            parts.append(line)
            done = end
        return b"".join([*parts, chunk[done:]])

    @property
    def _is_idle(self) -> bool:
        """Whether no earlier line bears on the next."""
        return not (self._keys.inside or self._files.inside or self._parents.inside or self._names.waiting)

    def _first_line(self, line: bytes) -> bytes:
        """One that follows an idle state. If it also leaves one, it will always read the same."""
        if known := self._memo.get(line):
            return known
        redacted = self._line(line)
        if self._is_idle and self._memo_bytes < _MOST_MEMO_BYTES:
            self._memo[line] = redacted
            self._memo_bytes += len(line)
        return redacted

    def _line(self, line: bytes) -> bytes:
        """Goes over a changed line again, since a mask can bring the text around it under another rule."""
        keys, keys_before = self._keys, copy(self._keys)
        line = self._masked(line, self._files.secrets(line))
        line = self._masked(line, self._parents.secrets(line))
        for _ in range(_MOST_PASSES):
            line, previous = self._apply_rules(keys.redact(line)), line
            if line == previous:
                break
            keys = copy(keys_before)
        self._names.see(line)
        return line

    def _apply_rules(self, line: bytes) -> bytes:
        has_assignment = compiled(assignments.HINT).search(line)
        for shape in shapes_in(line):
            line = self._masked(line, _shaped_secrets(shape, line))
        if has_assignment:
            line = self._masked(line, assignments.assigned_secrets(line))
        hints = (hint.span() for hint in compiled(nearby.HINT).finditer(line))
        line = self._masked(line, nearby.nearby_secrets(line, hints))
        return self._masked(line, self._names.secrets(line))

    def _masked(self, line: bytes, spans: Iterable[tuple[int, int]]) -> bytes:
        parts, done = [], 0
        for start, end in spans:
            self._remember(line[start:end])
            parts += [line[done:start], MASK]
            done = end
        return b"".join([*parts, line[done:]]) if parts else line

    def _remember(self, secret: bytes) -> None:
        if self._found is not None:
            self._found.append(secret)
        has_room = len(self._remembered) < _MOST_REMEMBERED
        if has_room and len(secret) >= _SHORTEST_REMEMBERED and looks_random(secret):
            self._remembered.add(secret)
            if len(self._known) < _MOST_REMEMBERED:
                self._known.add(secret)


def _shaped_secrets(shape: Shape, line: bytes) -> Iterator[tuple[int, int]]:
    for match in compiled(shape.pattern).finditer(line):
        if not is_placeholder(secret := match.group(1)) and shape.test(secret):
            yield match.span(1)
