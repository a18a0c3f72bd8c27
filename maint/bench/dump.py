#!/usr/bin/env python3
"""Compare the time that Telltale and a peer take to dump a Darshan log as text.

Runs each in turn and keeps its least time. The exit status is 1 if the ratio misses its target.
"""

from __future__ import annotations

import os
import subprocess
import sys
import time

import bench

# The most time that Telltale may take, as a share of darshan-parser's.
TARGET = 0.3


def count_data_lines(command: list[str]) -> int:
    lines = subprocess.check_output(command).splitlines()
    return sum(1 for line in lines if line and not line.startswith(b"#"))


def run_once(command: list[str], output: str) -> float:
    with open(output, "wb") as file:
        start = time.perf_counter()
        subprocess.run(command, stdout=file, check=True)
        return time.perf_counter() - start


def main() -> int:
    parser = bench.parser(__doc__, rounds=15)
    parser.add_argument("telltale", help="the telltale command")
    parser.add_argument("peer", help="the peer's parser, such as darshan-parser")
    parser.add_argument("log", type=bench.existing_file, help="a Darshan log")
    parser.add_argument("--output", default=os.devnull, help="for the text (default: nowhere)")
    arguments = parser.parse_args()

    options = ["--show-incomplete", str(arguments.log)]
    commands = [[arguments.telltale, "parse", *options], [arguments.peer, *options]]
    lines, peer_lines = map(count_data_lines, commands)
    if lines != peer_lines:
        sys.exit(f"Telltale prints {lines} data lines, but the peer {peer_lines}")
    print(f"{lines} data lines")

    rounds = [[run_once(c, arguments.output) for c in commands] for _ in range(arguments.rounds)]
    ours, theirs = (min(times) for times in zip(*rounds))
    return not bench.report_ratio(ours, theirs, TARGET)


if __name__ == "__main__":
    sys.exit(main())
