"""The worker for a site with no broker: it polls the job rows, and runs the same Celery tasks."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import django
from django.conf import settings
from django.db import close_old_connections

from crashkb.celery import app
from ingest.jobs.bells import make_bell, wait_for_ring

POLL_SECONDS = 0.1
RESTART_SECONDS = 1
#: One process may be deep in a big log; the other is there for the small ones, and for the periodic jobs.
LANES = ("big", "small")
#: Pages come first when the machine is busy.
NICENESS = 5


@contextmanager
def embedded_worker() -> Iterator[None]:
    """Keeps child processes at work. Threads would stall the pages while they parse."""
    stopping, bells = threading.Event(), {lane: make_bell(big=lane == "big") for lane in LANES}

    def supervise(lane: str, child: subprocess.Popen[bytes]) -> None:
        while not stopping.wait(RESTART_SECONDS):
            if child.poll() is not None:
                child = _spawn(lane, bells[lane])
        child.kill()
        child.wait()

    supervisors = [
        threading.Thread(target=supervise, args=[lane, _spawn(lane, bells[lane])], daemon=True) for lane in LANES
    ]
    for supervisor in supervisors:
        supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        for supervisor in supervisors:
            supervisor.join()


def _spawn(lane: str, bell: socket.socket) -> subprocess.Popen[bytes]:
    """The child leaves when its stdin closes, which it does however we end."""
    command = [sys.executable, "-P", "-m", __name__, lane, str(bell.fileno())]
    return subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[bell.fileno()])


def _work(lane: str, bell: socket.socket) -> NoReturn:
    # These need Django set up, which this module does only when it is run.
    from crashkb.operations.heartbeat import HeartbeatWriter
    from ingest.jobs.claims import progressed
    from ingest.jobs.queue import queued

    app.loader.import_default_modules()
    heartbeat = HeartbeatWriter() if lane == "small" else None
    if heartbeat:
        progressed.connect(heartbeat.beat)
        for periodic in settings.CRASHKB_PERIODIC_SECONDS.items():
            threading.Thread(target=_repeat, args=periodic, daemon=True).start()
    waiting = queued().filter(big=lane == "big").values_list("pk", flat=True)
    while True:
        close_old_connections()
        upload_id = waiting.first()
        if heartbeat:
            heartbeat.beat()
        if not upload_id or app.tasks["ingest.tasks.analyse_upload"].apply((str(upload_id),)).result is not True:
            wait_for_ring(bell, POLL_SECONDS)


def _repeat(task: str, seconds: float) -> NoReturn:
    try:
        while True:
            close_old_connections()
            app.tasks[task].apply()
            time.sleep(seconds)
    finally:
        # A thread that died would end its job for good. A process is started again.
        traceback.print_exc()
        os._exit(1)


def _leave_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    os.nice(NICENESS)
    django.setup()
    _work(sys.argv[1], socket.socket(fileno=int(sys.argv[2])))
