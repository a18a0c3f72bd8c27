#!/usr/bin/env python3
"""Compare the time that Telltale and a peer add to each call.

Runs percall.c bare, under Telltale and under the peer in turn, and keeps each case's least time.
The exit status is 1 if a ratio misses its target.
"""

from __future__ import annotations

import argparse
import math
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

# The most that Telltale may add to a call, as a share of what Darshan with AutoPerf adds.
TARGETS = {
    "iprobe": 0.15,
    "sendrecv_self": 0.5,
    "irecv_isend_waitall": 0.6,
    "allreduce_1rank": 0.5,
    "pwrite8": 0.2,
    "pread8": 0.2,
    "open_close": 0.2,
    "open_close_relative": 0.2,
    "fwrite8": 0.15,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("telltale", type=Path, help="libtelltale.so")
    parser.add_argument("peer", type=Path, help="the peer's library, such as libdarshan.so")
    parser.add_argument("cases", nargs="*", help="cases of percall.c (default: all)")
    parser.add_argument("--mpicc", default="mpicc", help="of the MPI that both were built for")
    parser.add_argument("--mpiexec", help="the launcher (default: named like --mpicc)")
    parser.add_argument("--rounds", type=int, default=7, help="runs of each kind (default: 7)")
    parser.add_argument("--dir", type=Path, help="where the I/O cases put their files")
    arguments = parser.parse_args()
    arguments.mpiexec = arguments.mpiexec or arguments.mpicc.replace("mpicc", "mpiexec")
    for library in (arguments.telltale, arguments.peer):
        if not library.is_file():
            parser.error(f"{library} is not a file")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def run_once(arguments: argparse.Namespace, folder: Path, library: Path | None) -> dict[str, float]:
    """Nanoseconds per call, by case. A tool that leaves no log was not measuring."""
    with tempfile.TemporaryDirectory(dir=folder) as logs:
        environment = {
            **os.environ,
            "TELLTALE_LOG_DIR": logs,
            "DARSHAN_LOGPATH": logs,
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        }
        preload = ["env", f"LD_PRELOAD={library.resolve()}"] if library else []
        launcher = [*shlex.split(arguments.mpiexec), "-n", "1", *preload]
        command = [*launcher, str(folder / "percall"), str(folder), *arguments.cases]
        output = subprocess.check_output(command, cwd=logs, env=environment, text=True)
        if library and not os.listdir(logs):
            sys.exit(f"{library} left no log: was it built for this MPI library?")
    rows = (line.split() for line in output.splitlines())
    return {row[0]: float(row[1]) for row in rows if len(row) == 2 and row[1][0].isdigit()}


def measure(arguments: argparse.Namespace, folder: Path) -> dict[str, list[float]]:
    """The least time of each case: bare, under Telltale and under the peer."""
    source = Path(__file__).with_name("percall.c")
    compiler = [*shlex.split(arguments.mpicc), "-O2", "-w", "-pthread"]
    subprocess.run([*compiler, str(source), "-o", str(folder / "percall")], check=True)
    libraries = (None, arguments.telltale, arguments.peer)
    least: dict[str, list[float]] = {}
    for _ in range(arguments.rounds):
        for column, library in enumerate(libraries):
            for case, time in run_once(arguments, folder, library).items():
                times = least.setdefault(case, [math.inf] * len(libraries))
                times[column] = min(times[column], time)
    return least


def report(least: dict[str, list[float]]) -> bool:
    """Print the table, and tell whether every target was met."""
    all_met = True
    print(f"{'ns per call':22}{'bare':>9}{'Telltale':>10}{'peer':>10}{'ratio':>8}{'target':>8}")
    for case, (bare, ours, theirs) in least.items():
        ratio = (ours - bare) / (theirs - bare) if theirs > bare else math.nan
        line = f"{case:22}{bare:9.1f}{ours - bare:+10.1f}{theirs - bare:+10.1f}"
        if case in TARGETS:
            met = ratio <= TARGETS[case]
            all_met &= met
            line += f"{ratio:8.2f}{TARGETS[case]:8.2f}  {'met' if met else 'MISSED'}"
        print(line)
    return all_met


def main() -> int:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="percall.", dir=arguments.dir) as folder:
        least = measure(arguments, Path(folder).resolve())
    unknown = [case for case in arguments.cases if case not in least]
    if unknown:
        sys.exit(f"percall.c has no case {', '.join(unknown)}")
    return 0 if report(least) else 1


if __name__ == "__main__":
    sys.exit(main())
