"""Searches bytes for many patterns at once with Hyperscan, which reads gigabytes a second."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    import hyperscan


class MultiPattern:
    """Loaded and compiled on first use, since a short log is not searched at all."""

    #: Where a short-lived program keeps what it has compiled, which takes as long as scanning 100 MB.
    cache_folder: ClassVar[Path | None] = None

    def __init__(self, patterns: Sequence[str], *, every_match: bool = False, is_secret: bool = False) -> None:
        """Each pattern reports only once in a scan by default, so one that stands on every line costs no more."""
        self._patterns, self._every_match, self._is_secret = patterns, every_match, is_secret
        self._thread = threading.local()

    def first_end(self, data: bytes | memoryview) -> int:
        """Where the first match ends, or 0."""
        return next(iter(self.ends(data, most=1)), 0)

    def ends(self, data: bytes | memoryview, most: int) -> list[int]:
        """Where the first matches end, in order."""
        ends: list[int] = []

        def on_match(_index: int, _start: int, end: int, _flags: int, _context: object) -> bool:
            ends.append(end)
            return len(ends) >= most

        self._scan(data, on_match)
        return ends

    def all_in(self, data: bytes | memoryview) -> set[int]:
        """The indexes of the patterns that match."""
        found: set[int] = set()
        self._scan(data, lambda index, *_: found.add(index))
        return found

    @cached_property
    def _database(self) -> "hyperscan.Database":
        import hyperscan

        if self._is_secret or not self.cache_folder:
            return self._compile()
        key = repr((self._patterns, self._every_match))
        file = self.cache_folder / sha256(key.encode()).hexdigest()
        # Hyperscan refuses one that is cut off or damaged, or was made for another processor or by another version.
        with suppress(OSError, hyperscan.error):
            return hyperscan.loadb(file.read_bytes(), hyperscan.HS_MODE_BLOCK)
        database = self._compile()
        with suppress(OSError):
            file.parent.mkdir(mode=0o700, exist_ok=True)
            file.write_bytes(hyperscan.dumpb(database))
        return database

    def _compile(self) -> "hyperscan.Database":
        import hyperscan

        database, flags = hyperscan.Database(), 0 if self._every_match else hyperscan.HS_FLAG_SINGLEMATCH
        expressions = [pattern.encode() for pattern in self._patterns]
        database.compile(expressions, ids=list(range(len(expressions))), flags=flags)
        return database

    def _scan(self, data: bytes | memoryview, on_match: Callable[..., bool | None]) -> None:
        import hyperscan

        if not hasattr(self._thread, "scratch"):
            self._thread.scratch = hyperscan.Scratch(self._database)
        try:
            self._database.scan(data, on_match, scratch=self._thread.scratch)  # type: ignore[type-var]
        except hyperscan.ScanTerminated:
            return
