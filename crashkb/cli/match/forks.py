"""Runs work in forks of this process, which start with all that it has loaded."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from crashkb.operations.processes import leave_with_parent
from crashlog.files import Unreadable

DIED = "A process that read the logs has died."


def fork(work: Callable[[], object]) -> None:
    def run() -> None:
        # Ctrl-C is for the command, which then stops its readers.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        leave_with_parent()
        work()

    multiprocessing.get_context("fork").Process(target=run).start()


class Consumer:
    """A fork that works on the items that are sent to it."""

    def __init__(self, work: Callable[[Iterator[Any]], object]) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        self._is_finished = False
        with theirs:
            fork(lambda: theirs.send(work(iter(theirs.recv, None))))

    def send(self, item: object) -> None:
        with suppress(ConnectionError):  # `result` tells of its death
            self._pipe.send(item)

    def finish(self) -> None:
        if not self._is_finished:
            self.send(None)
        self._is_finished = True

    def result(self) -> Any:
        self.finish()
        return received(self._pipe)


def received(pipe: Connection) -> Any:
    """Raises Unreadable if the other process has died, as when memory ran out."""
    try:
        return pipe.recv()
    except (EOFError, ConnectionError) as error:
        raise Unreadable(DIED) from error
