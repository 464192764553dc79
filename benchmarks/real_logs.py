"""Builds large inputs from a folder of real jobs' logs."""

import gzip
import shutil
from itertools import cycle, islice
from pathlib import Path

from crashlog import analyse
from crashlog.files import LogFile, read_logs, sources_at

FILE_LINES = 20
RANK_LINES = 60


def read_folder(folder: Path) -> list[bytes]:
    logs = [path for path in sorted(folder.iterdir()) if ".log" in path.suffixes]
    return [b"".join(log.chunks) for path in logs for log in read_logs(sources_at(path), verbatim=True)]


def write_small(path: Path, logs: list[bytes]) -> Path:
    path.write_bytes(_shortest_crash(logs))
    return path


def _shortest_crash(logs: list[bytes], lines: int = 0) -> bytes:
    """It has a traceback, so that the base is asked too."""
    return min((log for log in logs if b"Traceback (most" in log and log.count(b"\n") >= lines), key=len)


def write_large(path: Path, logs: list[bytes], size: int) -> Path:
    with path.open("wb") as file:
        for log in cycle(logs):
            if file.tell() >= size:
                break
            file.write(log)
    return path


def write_long_job(path: Path, logs: list[bytes], size: int) -> Path:
    """The output of the jobs that did not crash, and then one crash."""
    healthy = [log for log in logs if not analyse([LogFile("", iter([log]))]).root]
    with write_large(path, healthy, size).open("ab") as file:
        file.write(_shortest_crash(logs))
    return path


def write_packed(log: Path) -> Path:
    path = log.with_suffix(".log.gz")
    with log.open("rb") as plain, gzip.open(path, "wb", compresslevel=1) as packed:
        shutil.copyfileobj(plain, packed)
    return path


def write_many(folder: Path, logs: list[bytes], count: int) -> Path:
    """Each file holds the next few lines of the logs, so that no two are alike."""
    folder.mkdir()
    lines = cycle(b"".join(logs).split(b"\n"))
    for rank in range(count):
        (folder / f"rank{rank}.log").write_bytes(b"\n".join(islice(lines, FILE_LINES)) + b"\n")
    return folder


def write_ranks(folder: Path, logs: list[bytes], count: int) -> Path:
    """Every rank has the same short crashed log, under its own label."""
    folder.mkdir()
    lines = _shortest_crash(logs, RANK_LINES).split(b"\n")
    for rank in range(count):
        (folder / f"rank{rank}.log").write_bytes(b"".join(b"[rank%d]: %s\n" % (rank, line) for line in lines))
    return folder
