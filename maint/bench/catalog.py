#!/usr/bin/env python3
"""Time `telltale ingest` on a made-up site's logs, then again with nothing new, then each study.

Making the logs takes longer than all the rest, and 16 kB of disk for each: with --dir they are
kept for the next time. The exit status is 1 if a figure misses its target.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from made_up import compiler_flags
from made_up_site import write_site

# The targets are for this many logs. Those for times grow in proportion beyond it.
STATED_LOGS = 100_000
LEAST_RATE, MOST_MEGABYTES, REPEAT_SECONDS, STUDY_SECONDS = 5000, 500, 2, 1


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(*command: object) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"{process.args!r} failed")
    seconds = time.perf_counter() - start
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def staged_command(build: Path) -> Path:
    subprocess.run(["make", "-s", "-C", build, "stage"], check=True)
    return Path(json.loads((build / "test" / "build.json").read_text())["prefix"], "bin/telltale")


def make_logs(build: Path, folder: Path, logs: int) -> None:
    """In a process of its own, since a child's peak memory starts from its parent's."""
    program = folder / "write_logs"
    source = Path(__file__).with_name("write_logs.c")
    subprocess.run(
        ["cc", "-O2", str(source), *compiler_flags(build), "-o", str(program)], check=True
    )
    if not os.fork():
        write_site(program, build / ".libs" / "libtelltale.so", folder, logs)
        os._exit(0)
    if os.wait()[1]:
        sys.exit("the logs could not be made")
    os.sync()


def report(what: str, cost: Cost, most_seconds: float, more: str = "") -> bool:
    met = cost.seconds <= most_seconds
    figures = f"{cost.seconds:7.2f} {cost.cpu_seconds:7.2f} {most_seconds:7.2f}"
    print(f"{what:22} {figures}  {more}{'' if met else '  MISSED'}", flush=True)
    return met


def benchmark(build: Path, folder: Path, logs: int, rounds: int) -> bool:
    command, catalog, accounting = (
        staged_command(build),
        folder / "site.db",
        folder / "accounting.txt",
    )
    if not accounting.exists():
        folder.mkdir(parents=True, exist_ok=True)
        make_logs(build, folder, logs)
    growth = max(logs / STATED_LOGS, 1)
    ingest = (command, "ingest", "--quiet", "--db", catalog, folder / "logs")
    query = (command, "query", "--db", catalog, "--format", "csv")

    print(f"{f'{logs} logs':22} {'seconds':>7} {'CPU':>7} {'target':>7}")

    def ingest_anew() -> Cost:
        for old in folder.glob("site.db*"):
            old.unlink()
        return measure(*ingest)

    first = min(ingest_anew() for _ in range(rounds))
    stored = subprocess.check_output([*map(str, query), "SELECT count(*) FROM runs"]).split()[1]
    if int(stored) != logs:
        sys.exit(f"the catalog has {int(stored)} runs")
    sizes = f"{first.megabytes:.0f} MB of memory, {catalog.stat().st_size / 1e6:.0f} MB on disk"
    met = [
        report("ingest", first, logs / LEAST_RATE, f"{logs / first.seconds:.0f} a second, {sizes}"),
        first.megabytes <= MOST_MEGABYTES,
        report(
            "ingest again", min(measure(*ingest) for _ in range(rounds)), REPEAT_SECONDS * growth
        ),
    ]
    listing = json.loads(subprocess.check_output([command, "query", "--list", "--format", "json"]))
    for study in (row["study"] for row in listing["rows"]):
        more = ("--accounting", accounting) if study.startswith("coverage") else ()
        cost = min(measure(*query, *more, study) for _ in range(rounds))
        met.append(report(study, cost, STUDY_SECONDS * growth))
    return all(met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a finished build folder, with MPI")
    parser.add_argument("--logs", type=int, default=STATED_LOGS, help="how many (default: 100000)")
    parser.add_argument("--rounds", type=int, default=2, help="of each command (default: 2)")
    parser.add_argument("--dir", type=Path, help="keeps the logs and the catalog")
    arguments = parser.parse_args()
    if arguments.logs < 1 or arguments.rounds < 1:
        parser.error("--logs and --rounds must be at least 1")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(arguments.dir or scratch).resolve() / str(arguments.logs)
        return not benchmark(arguments.build.resolve(), folder, arguments.logs, arguments.rounds)


if __name__ == "__main__":
    sys.exit(main())
