#!/usr/bin/env python3
"""Time `telltale ingest` on a made-up site's logs, then again with nothing new, then each study.

Given several numbers of logs, it times those sites by turns, and shows how much more a log costs in
the last than in the first. Ingest is timed with the logs dropped from the page cache, and with them
in it if they fit.

Making the logs takes longer than all the rest, and 16 kB of disk for each: with --dir they are
kept for the next time. The exit status is 1 if a figure misses its target.
"""

from __future__ import annotations

import argparse
import functools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from made_up import compiler_flags
from made_up_site import write_site

# The targets are for this many logs. Those for times grow in proportion beyond it.
STATED_LOGS = 100_000
LEAST_RATE, MOST_MEGABYTES, REPEAT_SECONDS, STUDY_SECONDS = 5000, 500, 2, 1
LOG_BYTES = 16_000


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


class Site:
    def __init__(self, build: Path, folder: Path, logs: int) -> None:
        self.command, self.folder, self.logs = staged_command(build), folder, logs
        self.catalog, self.accounting = folder / "site.db", folder / "accounting.txt"
        if not self.accounting.exists():
            folder.mkdir(parents=True, exist_ok=True)
            make_logs(build, folder, logs)

    def each_log(self) -> Iterator[BinaryIO]:
        """With no list of them all, which would count as the memory of later commands."""
        for folder, _, names in os.walk(self.folder / "logs"):
            for name in names:
                with open(os.path.join(folder, name), "rb", buffering=0) as log:
                    yield log

    def ingest_again(self) -> Cost:
        return measure(self.command, "ingest", "-q", "--db", self.catalog, self.folder / "logs")

    def ingest_anew(self) -> Cost:
        for old in self.folder.glob("site.db*"):
            old.unlink()
        os.sync()
        cost = self.ingest_again()
        count = (self.command, "query", "--db", self.catalog, "SELECT count(*) FROM runs")
        stored = int(subprocess.check_output([*count, "--format", "csv"]).split()[1])
        if stored != self.logs:
            sys.exit(f"the catalog has {stored} runs")
        return cost

    def ingest_from_disk(self) -> Cost:
        for log in self.each_log():
            os.posix_fadvise(log.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        return self.ingest_anew()

    def ingest_from_memory(self) -> Cost:
        for log in self.each_log():
            log.read()
        return self.ingest_anew()

    def ask(self, study: str) -> Cost:
        more = ("--accounting", self.accounting) if study.startswith("coverage") else ()
        return measure(self.command, "query", "--db", self.catalog, "--format", "csv", *more, study)


def compare(what: str, sites: list[Site], costs: list[Cost], stated_seconds: float) -> bool:
    met = all(
        cost.seconds <= stated_seconds * max(site.logs / STATED_LOGS, 1)
        for site, cost in zip(sites, costs)
    )
    figures = "".join(f"{cost.seconds:9.3f}{cost.cpu_seconds:9.3f}" for cost in costs)
    if len(sites) > 1:
        figures += f"{costs[-1].seconds / sites[-1].logs / (costs[0].seconds / sites[0].logs):9.2f}"
    print(f"{what:22}{figures}{'' if met else '  MISSED'}", flush=True)
    return met


def by_turns(sites: list[Site], step: Callable[[Site], Cost], rounds: int) -> list[Cost]:
    turns = [[step(site) for site in sites] for _ in range(rounds)]
    return [min(costs) for costs in zip(*turns)]


def time_ingest(sites: list[Site], rounds: int) -> bool:
    most_seconds = STATED_LOGS / LEAST_RATE
    costs = by_turns(sites, Site.ingest_from_disk, rounds)
    met = [compare("ingest from disk", sites, costs, most_seconds)]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    small = [site for site in sites if site.logs * LOG_BYTES < memory / 4]
    megabytes = {site: cost.megabytes for site, cost in zip(sites, costs)}
    if small:
        cached = by_turns(small, Site.ingest_from_memory, rounds)
        for site, cost in zip(small, cached):
            megabytes[site] = max(megabytes[site], cost.megabytes)
        met.append(compare("ingest from memory", small, cached, most_seconds))
    for site, most in megabytes.items():
        met.append(most <= MOST_MEGABYTES)
        sizes = f"{most:.0f} MB of memory, {site.catalog.stat().st_size / 1e6:.0f} on disk"
        print(f"  {site.logs} logs: {sizes}{'' if met[-1] else '  MISSED'}")
    return all(met)


def benchmark(sites: list[Site], ingests: int, rounds: int) -> bool:
    columns = "".join(f"{site.logs:9}{'CPU':>9}" for site in sites)
    print(f"{'seconds for logs:':22}{columns}{'  per log' if len(sites) > 1 else ''}")
    met = [time_ingest(sites, ingests)]
    again = by_turns(sites, Site.ingest_again, rounds)
    met.append(compare("ingest again", sites, again, REPEAT_SECONDS))
    listing = subprocess.check_output([sites[0].command, "query", "--list", "--format", "json"])
    for study in (row["study"] for row in json.loads(listing)["rows"]):
        costs = by_turns(sites, functools.partial(Site.ask, study=study), rounds)
        met.append(compare(study, sites, costs, STUDY_SECONDS))
    return all(met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("build", type=Path, help="a finished build folder, with MPI")
    add("--logs", type=int, nargs="+", default=[STATED_LOGS], help="how many (default: 100000)")
    add("--ingests", type=int, default=2, help="rounds of a whole ingest (default: 2)")
    add("--rounds", type=int, default=3, help="of each other command (default: 3)")
    add("--dir", type=Path, help="keeps the logs and the catalogs")
    arguments = parser.parse_args()
    if min(*arguments.logs, arguments.ingests, arguments.rounds) < 1:
        parser.error("--logs, --ingests and --rounds must be at least 1")
    with tempfile.TemporaryDirectory() as scratch:
        build, folder = arguments.build.resolve(), Path(arguments.dir or scratch).resolve()
        sites = [Site(build, folder / str(logs), logs) for logs in arguments.logs]
        return not benchmark(sites, arguments.ingests, arguments.rounds)


if __name__ == "__main__":
    sys.exit(main())
