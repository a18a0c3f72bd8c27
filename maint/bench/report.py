#!/usr/bin/env python3
"""Compare the time that Telltale and PyDarshan take to make the HTML report of a Darshan log.

Runs each in turn and keeps its least time. The exit status is 1 if the ratio misses its target.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# The most time that Telltale may take, as a share of PyDarshan's.
TARGET = 0.05


def time_report(command: list[str]) -> tuple[float, int]:
    """The seconds that the command takes, and the size of the page that it writes."""
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        start = time.perf_counter()
        if subprocess.run([*command, "--output", page], stdout=subprocess.DEVNULL).returncode:
            sys.exit(f"{command[0]} made no report")
        return time.perf_counter() - start, page.stat().st_size


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("telltale", help="the telltale command")
    parser.add_argument("python", help="a Python that can import darshan")
    parser.add_argument("log", help="a Darshan log")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each (default: 3)")
    arguments = parser.parse_args()
    if not Path(arguments.log).is_file() or arguments.rounds < 1:
        parser.error("it needs a log that exists, and at least one round")

    commands = {
        "Telltale": [arguments.telltale, "report", arguments.log],
        "PyDarshan": [arguments.python, "-m", "darshan", "summary", arguments.log],
    }
    rounds = [[time_report(c) for c in commands.values()] for _ in range(arguments.rounds)]
    best = [min(results) for results in zip(*rounds)]
    for name, (seconds, size) in zip(commands, best):
        print(f"{name}: {seconds:.3f} s, {size / 1000:.0f} kB")
    ratio = best[0][0] / best[1][0]
    print(f"ratio {ratio:.4f}, target {TARGET}: {'met' if ratio <= TARGET else 'MISSED'}")
    return int(ratio > TARGET)


if __name__ == "__main__":
    sys.exit(main())
