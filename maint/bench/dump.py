#!/usr/bin/env python3
"""Compare the time that Telltale and a peer take to dump a Darshan log as text.

Runs each in turn and keeps its least time. The exit status is 1 if the ratio misses its target.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

# The most time that Telltale may take, as a share of darshan-parser's.
TARGET = 0.3


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("telltale", help="the telltale command")
    parser.add_argument("peer", help="the peer's parser, such as darshan-parser")
    parser.add_argument("log", type=Path, help="a Darshan log")
    parser.add_argument("--rounds", type=int, default=15, help="runs of each (default: 15)")
    parser.add_argument(
        "--output", default=os.devnull, help="where the text goes (default: nowhere)"
    )
    arguments = parser.parse_args()
    if not arguments.log.is_file():
        parser.error(f"{arguments.log} is not a file")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def count_data_lines(command: list[str]) -> int:
    lines = subprocess.check_output(command).splitlines()
    return sum(1 for line in lines if line and not line.startswith(b"#"))


def run_once(command: list[str], output: str) -> float:
    with open(output, "wb") as file:
        start = time.perf_counter()
        subprocess.run(command, stdout=file, check=True)
        return time.perf_counter() - start


def main() -> int:
    arguments = parse_arguments()
    options = ["--show-incomplete", str(arguments.log)]
    commands = [[arguments.telltale, "parse", *options], [arguments.peer, *options]]
    lines, peer_lines = map(count_data_lines, commands)
    if lines != peer_lines:
        sys.exit(f"Telltale prints {lines} data lines, but the peer {peer_lines}")

    rounds = [[run_once(c, arguments.output) for c in commands] for _ in range(arguments.rounds)]
    ours, peers = (min(times[index] for times in rounds) for index in (0, 1))
    ratio = ours / peers
    print(f"{lines} data lines: Telltale {ours:.3f} s, peer {peers:.3f} s")
    print(f"ratio {ratio:.2f}, target {TARGET}: {'met' if ratio <= TARGET else 'MISSED'}")
    return int(ratio > TARGET)


if __name__ == "__main__":
    sys.exit(main())
