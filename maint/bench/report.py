#!/usr/bin/env python3
"""Compare the time that Telltale and PyDarshan take to make the HTML report of a Darshan log.

Runs each in turn and keeps its least time. The exit status is 1 if the ratio misses its target.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

import bench

# The most time that Telltale may take, as a share of PyDarshan's.
TARGET = 0.05


def time_report(command: list[object]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        seconds = bench.timed([*command, "--output", page]).seconds
        if not page.is_file():
            sys.exit(f"{command[0]} made no report")
    return seconds


def main() -> int:
    parser = bench.parser(__doc__, rounds=3)
    parser.add_argument("telltale", help="the telltale command")
    parser.add_argument("python", help="a Python that can import darshan")
    parser.add_argument("log", type=bench.existing_file, help="a Darshan log")
    arguments = parser.parse_args()

    commands = [
        [arguments.telltale, "report", arguments.log],
        [arguments.python, "-m", "darshan", "summary", arguments.log],
    ]
    rounds = [[time_report(command) for command in commands] for _ in range(arguments.rounds)]
    ours, theirs = (min(times) for times in zip(*rounds))
    return not bench.report_ratio(ours, theirs, TARGET)


if __name__ == "__main__":
    sys.exit(main())
