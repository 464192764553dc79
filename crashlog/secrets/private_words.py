"""The secrets and the names that a job's logs give away, which its answer must then mask."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from crashlog.backlog import Aside, Backlog
from crashlog.secrets.names import NameReader, is_private
from crashlog.secrets.repeats import SecretReader

#: So much of a job is read whole. After that, only the lines that the analysis keeps.
START_BYTES = 8 * 2**20
_MOST_HELD_BYTES = 32 * 2**20


class PrivateWords:
    def __init__(self, aside: Aside | None = None) -> None:
        self._secrets = Backlog(SecretReader(), _MOST_HELD_BYTES, aside)
        self._names = Backlog(NameReader(), _MOST_HELD_BYTES, aside)
        #: Those of the file that is being read.
        self._backlogs: list[Backlog[Any]] = []
        self._bytes_left = START_BYTES

    def watch(self, chunks: Iterable[bytes], *, is_redacted: bool = False) -> Iterator[bytes]:
        """Of one file."""
        self._backlogs = [self._names] if is_redacted else [self._names, self._secrets]
        for chunk in chunks:
            if self._bytes_left > 0:
                self._hold(chunk)
            self._bytes_left -= len(chunk)
            yield chunk

    def read_excerpts(self, parts: Iterable[bytes]) -> None:
        """What was kept of a file, which adds nothing if it was read whole."""
        if self._bytes_left <= 0:
            self._hold(b"\n".join(parts))
        for backlog in self._backlogs:
            backlog.hand_over()

    def finish(self) -> None:
        """After the job's last file."""
        self._secrets.finish()
        self._names.finish()

    def secrets(self) -> set[bytes]:
        return self._secrets.reader().found

    def names(self, hosts: Iterable[str]) -> Mapping[str, str]:
        """Each with its kind. `hosts` are those that label its lines."""
        return _Names(self._names, set(hosts))

    def _hold(self, text: bytes) -> None:
        for backlog in self._backlogs:
            backlog.hold(text)


class _Names(Mapping[str, str]):
    """They are read when they are first asked for, as in most diagnoses they never are."""

    def __init__(self, backlog: Backlog[NameReader], hosts: set[str]) -> None:
        self._backlog, self._hosts = backlog, hosts

    def __getitem__(self, name: str) -> str:
        return self._found[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._found)

    def __len__(self) -> int:
        return len(self._found)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle holds the names, and none of the log."""
        return dict, (self._found,)

    @cached_property
    def _found(self) -> dict[str, str]:
        found = self._backlog.reader().found
        return found | {host: "host" for host in sorted(self._hosts) if host not in found and is_private(host)}
