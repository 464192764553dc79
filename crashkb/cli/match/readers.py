"""Processes that read the jobs' logs, while this one starts Django and asks the base."""

import multiprocessing
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import cycle
from multiprocessing.connection import Connection

from crashkb import settings
from crashkb.cli.match.conveyor import Conveyor
from crashkb.cli.match.forks import Consumer, fork, received
from crashkb.cli.match.jobs import Job
from crashkb.cli.match.unpacking import received_logs, send_logs
from crashlog.files import Read, Unreadable
from crashlog.model import Analysis

#: More would only wait for the one process that matches.
MOST_READERS = 4
#: Of the command itself, which has time to spare while a large job is read.
NICENESS = 10


class Readers:
    """They take the jobs in turn, and each reads ahead as far as its pipe holds. One large job gets two processes."""

    def __init__(self) -> None:
        self._pipes: list[Connection] = []
        self._turns: Iterator[Connection] = iter(())
        self.takes_long = False

    def start(self, jobs: Sequence[Job]) -> None:
        self.takes_long = len(jobs) == 1 and not jobs[0].is_small()
        reads: list[Read] = [job.logs for job in jobs]
        if self.takes_long:
            conveyor = Conveyor()
            fork(partial(send_logs, jobs[0], conveyor))
            conveyor.close_sender()
            reads = [partial(received_logs, conveyor)]
        count = min(len(jobs), os.cpu_count() or 1, MOST_READERS)
        for first in range(count):
            ours, theirs = multiprocessing.Pipe()
            with theirs:
                fork(partial(_analyse_all, reads[first::count], theirs, self.takes_long))
            self._pipes.append(ours)
        self._turns = cycle(self._pipes)
        if self.takes_long:
            os.nice(NICENESS)

    def tell(self, noise: Sequence[str]) -> None:
        """The base's harmless lines, without which no reader can finish."""
        for pipe in self._pipes:
            with suppress(ConnectionError):
                pipe.send(noise)

    def next_analysis(self) -> Analysis:
        """Of the jobs in their order. Raises Unreadable."""
        outcome: Analysis | Unreadable = received(next(self._turns))
        if isinstance(outcome, Unreadable):
            raise outcome
        return outcome

    def close(self) -> None:
        for process in multiprocessing.active_children():
            process.kill()
            process.join()


def _analyse_all(reads: Sequence[Read], pipe: Connection, is_alone: bool) -> None:
    # Imported late, so that the command itself does without the parsers.
    from crashlog import analyse_files
    from crashlog.multipattern import MultiPattern

    MultiPattern.cache_folder = settings.CRASHKB_HOME / "cache"
    noise = cache(pipe.recv)
    for read in reads:
        try:
            pipe.send(analyse_files(read, noise, Consumer if is_alone else None))
        except Unreadable as error:
            noise()  # or both ends could be waiting to write
            pipe.send(error)
