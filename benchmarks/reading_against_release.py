"""`crashkb match` against an earlier release, on real jobs' output. Exits 1 on a missed target.

python -m benchmarks.reading_against_release OLD_COMMAND FOLDER_OF_LOGS [--megabytes 200] [--files 5000] [--rounds 5]
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.old_release import old_command
from benchmarks.reading_logs import MB, Run, run
from benchmarks.reading_speed import MARKERS
from benchmarks.real_logs import (
    read_folder,
    write_large,
    write_long_job,
    write_many,
    write_packed,
    write_ranks,
    write_small,
)

#: A start is short, so it is timed this many times as often.
SMALL_ROUNDS = 5


def match(command: list[str], home: Path, path: Path) -> Run:
    env = {name: value for name, value in os.environ.items() if not name.startswith("CRASHKB_")}
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    done = run([*command, "match", "--json", str(path)], env | {"CRASHKB_HOME": str(home)})
    if not done.output or "verdict" not in done.result:
        sys.exit(f"{' '.join(command)} gave no answer for {path.name}.")
    return done


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("old", type=old_command, help="the earlier release's crashkb command")
    parser.add_argument("logs", type=Path, help="a folder of *.log files, which may be compressed")
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("--files", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    logs, missed = read_folder(arguments.logs), []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        sides = [(arguments.old, scratch / "old"), ([sys.executable, "-m", "crashkb"], scratch / "new")]
        small = write_small(scratch / "small.log", logs)
        large = write_large(scratch / "large.log", logs, arguments.megabytes * MB)
        long_job = write_long_job(scratch / "long.log", logs, arguments.megabytes * MB)
        works = [
            (f"a log of {small.stat().st_size // 1000} KB", small, 1.5),
            (f"{arguments.megabytes} MB with one crash", long_job, 2),
            (f"{arguments.megabytes} MB of all the jobs", large, 2),
            ("the same in gzip", write_packed(large), 1),
            (f"{arguments.files:,} small files", write_many(scratch / "many", logs, arguments.files), 2),
            (f"{arguments.files:,} crashed ranks", write_ranks(scratch / "ranks", logs, arguments.files), 2),
        ]
        for side in sides:
            match(*side, small)  # sets its base up, and caches its bytecode
        print(f"{'Best times, start-up included':<34}{'old':>8}{'new':>8}{'ratio':>8}{'target':>8}{'new CPU':>9}")
        for name, path, target in works:
            rounds = arguments.rounds * (SMALL_ROUNDS if path is small else 1)
            turns = [[match(*side, path) for side in sides] for _ in range(rounds)]
            old, new = (min(runs, key=lambda done: done.seconds) for runs in zip(*turns, strict=True))
            ratio = old.seconds / new.seconds
            figures = f"{old.seconds:8.2f}{new.seconds:8.2f}{ratio:8.2f}{target:8}{new.cpu_seconds:9.2f}"
            print(f"{name:<34}{figures}", flush=True)
            missed += [name] if ratio < target else []
        grep = min(run(["grep", "-acE", MARKERS, str(large)]).seconds for _ in range(arguments.rounds))
        print(f"{f'grep -cE on {arguments.megabytes} MB':<42}{grep:8.2f}")
    sys.exit(f"Targets missed: {', '.join(missed)}." if missed else None)


if __name__ == "__main__":
    main()
