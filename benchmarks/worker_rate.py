"""Small uploads a second for one Celery worker process, against an earlier release. Exits 1 on a missed target.

    python -m benchmarks.worker_rate OLD_COMMAND [--uploads 100] [--rounds 2] [--jobs FOLDER_OF_LOGS]

It needs CRASHKB_TEST_DATABASE_URL and CRASHKB_TEST_BROKER_URL, as the tests do. The worker is paused while the uploads
are sent, so that only its own work is timed. The logs are those of `load`, or the shortest of a folder's, and each
round has new ones.
"""

import argparse
import random
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.load import Client, cpu_seconds, job_logs, statuses
from benchmarks.old_release import old_command
from benchmarks.real_logs import read_folder
from tests.servers import TEAM_BROKER, TEAM_DATABASE, Site, wait_for

TARGET = 2
WARM_UP = 10


class Timing(NamedTuple):
    seconds: float
    cpu: float


class OneWorker:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.token = site.run("token", "create", "load").stdout.strip()
        site.serve()
        self.worker = psutil.Process(site.spawn("worker", "--concurrency", 1).pid)
        wait_for(lambda: site.http.get("/healthz").json()["workers"])
        wait_for(lambda: "crashkb_rematches_waiting 0" in site.http.get("/metrics").text)

    def work_through(self, logs: list[bytes]) -> Timing:
        processes = [self.worker, *self.worker.children(recursive=True)]
        client, done = Client(self.site, self.token), statuses(self.site)["done"] + len(logs)
        for process in processes:
            process.suspend()
        if {client.ask("/api/v1/uploads", log) for log in logs[:-1]} != {202}:
            sys.exit("An upload was refused.")
        last = self.site.send(logs[-1])
        cpu_before, started = cpu_seconds(processes), time.perf_counter()
        for process in processes:
            process.resume()
        self.site.outcome(last)
        timing = Timing(time.perf_counter() - started, cpu_seconds(processes) - cpu_before)
        wait_for(lambda: statuses(self.site)["done"] == done, seconds=10)
        return timing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("old", type=old_command, help="The earlier release's `crashkb`.")
    parser.add_argument("--uploads", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--jobs", type=Path, help="A folder of *.log files, which may be compressed.")
    arguments = parser.parse_args()
    if not (TEAM_DATABASE and TEAM_BROKER):
        sys.exit("Set CRASHKB_TEST_DATABASE_URL and CRASHKB_TEST_BROKER_URL.")
    count = arguments.uploads
    needed = WARM_UP + count * arguments.rounds
    if arguments.jobs:
        if len(logs := sorted(read_folder(arguments.jobs), key=len)[:needed]) < needed:
            sys.exit(f"This takes {needed} logs. Ask for fewer --uploads or --rounds.")
        random.Random(0).shuffle(logs)
    else:
        logs = job_logs(needed)
    with (
        tempfile.TemporaryDirectory() as scratch,
        Site(Path(scratch, "old"), command=arguments.old, STARTER_PACK=None) as old_site,
        Site(Path(scratch, "new"), STARTER_PACK=None) as new_site,
    ):
        workers = [OneWorker(old_site), OneWorker(new_site)]
        for worker in workers:
            worker.work_through(logs[:WARM_UP])
        shares = (logs[start : start + count] for start in range(WARM_UP, len(logs), count))
        rounds = [[worker.work_through(share) for worker in workers] for share in shares]
    old, new = map(min, zip(*rounds, strict=True))
    print(f"{count} uploads, best of {arguments.rounds}")
    for name, best in (("old", old), ("new", new)):
        print(f"{name}: {count / best.seconds:.1f} a second; the worker's CPU: {1000 * best.cpu / count:.0f} ms each")
    ratio = old.seconds / new.seconds
    print(f"{ratio:.2f} times as many (target: {TARGET}), on {new.cpu / old.cpu:.2f} of the CPU")
    sys.exit(None if ratio >= TARGET else "The target was missed.")


if __name__ == "__main__":
    main()
