"""A large log through a whole upload, to its answer, against an earlier release. Exits 1 on a missed target.

    python -m benchmarks.upload_rate OLD_COMMAND [--megabytes 200] [--log FILE | --jobs FOLDER_OF_LOGS] [--rounds 3]

The log is generated, unless one is given, or a folder of real jobs' output to make it from. That is then the
healthy jobs' output and one crash, or with `--shape` all the jobs, or an archive of 5,000 crashed ranks.
"""

import argparse
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.load import cpu_seconds, site_processes
from benchmarks.old_release import old_command
from benchmarks.reading_logs import CAUSE, MB, write_job
from benchmarks.real_logs import read_folder, write_large, write_long_job, write_ranks
from tests.servers import Site, wait_for

TARGET = 2
IDLE_PERCENT = 20
RANKS = 5000


class Timing(NamedTuple):
    answered: float
    accepted: float
    cpu: float
    root: str | None


def _settle() -> None:
    """Neither side pays for what the other still has to do, or to write, after its answer."""
    os.sync()
    wait_for(lambda: psutil.cpu_percent(interval=0.3) < IDLE_PERCENT)


def upload(site: Site, log: Path) -> Timing:
    _settle()
    cpu_before, started = cpu_seconds(site_processes(site)), time.perf_counter()
    with log.open("rb") as body:
        upload_id = site.send(body)
    accepted = time.perf_counter() - started
    crashes = site.outcome(upload_id)["result"]["crashes"]
    answered, cpu = time.perf_counter() - started, cpu_seconds(site_processes(site)) - cpu_before
    return Timing(answered, accepted, cpu, crashes[0]["message"] if crashes else None)


def peak_mb(site: Site) -> float:
    """Of the largest of its processes, as Linux reports it."""
    statuses = (Path(f"/proc/{process.pid}/status").read_text() for process in site_processes(site))
    peaks = (line for status in statuses for line in status.splitlines() if line.startswith("VmHWM"))
    return max(int(line.split()[1]) for line in peaks) * 1024 / MB


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("old", type=old_command, help="The earlier release's `crashkb`.")
    parser.add_argument("--megabytes", type=int, default=200)
    given = parser.add_mutually_exclusive_group()
    given.add_argument("--log", type=Path)
    given.add_argument("--jobs", type=Path, help="A folder of *.log files, which may be compressed.")
    parser.add_argument("--shape", choices=("one-crash", "all", "ranks"), default="one-crash")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        Site(Path(scratch, "old"), command=arguments.old) as old_site,
        Site(Path(scratch, "new")) as new_site,
    ):
        log = arguments.log or Path(scratch, "large.log")
        if arguments.jobs and arguments.shape == "ranks":
            folder = write_ranks(Path(scratch, "ranks"), read_folder(arguments.jobs), RANKS)
            log = Path(shutil.make_archive(str(folder), "gztar", folder))
        elif arguments.jobs:
            write = write_large if arguments.shape == "all" else write_long_job
            write(log, read_folder(arguments.jobs), arguments.megabytes * MB)
        elif not arguments.log:
            write_job(log, arguments.megabytes * MB, ranks=64)
        sites = [old_site.start(), new_site.start()]
        wait_for(lambda: all(site.http.get("/healthz").json()["workers"] for site in sites))
        rounds = [[upload(site, log) for site in sites] for _ in range(arguments.rounds)]
        old, new = map(min, zip(*rounds, strict=True))
        print(f"{log.stat().st_size / MB:.0f} MB over loopback, best of {arguments.rounds}")
        for name, site, best in (("old", old_site, old), ("new", new_site, new)):
            times = f"accepted in {best.accepted:.2f} s, answered in {best.answered:.2f} s, CPU {best.cpu:.2f} s"
            print(f"{name}: {times}; the largest process peaked at {peak_mb(site):.0f} MB")
    ratio = old.answered / new.answered
    print(f"{ratio:.2f} times as fast (target: {TARGET}), on {new.cpu / old.cpu:.2f} of the CPU")
    if not (arguments.log or arguments.jobs) and new.root != CAUSE:
        sys.exit("The root is wrong.")
    sys.exit(None if ratio >= TARGET else "The target was missed.")


if __name__ == "__main__":
    main()
