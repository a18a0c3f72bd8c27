#!/usr/bin/env python3
"""Compare the time that Telltale and a peer add to /bin/true when they are preloaded.

Starts it bare, under Telltale and under the peer in turn, and keeps the least time of each.
Telltale reads the shipped site settings. The exit status is 1 if the ratio misses its target.
"""

from __future__ import annotations

import argparse
import math
import os
import sys
import time
from pathlib import Path

# The most that Telltale may add, as a share of what Darshan with AutoPerf adds.
TARGET = 0.15
PROGRAM = "/bin/true"
SITE_SETTINGS = Path(__file__).resolve().parents[1] / "site" / "telltale.conf"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("telltale", type=Path, help="libtelltale.so")
    parser.add_argument("peer", type=Path, help="the peer's library, such as libdarshan.so")
    parser.add_argument("--rounds", type=int, default=500, help="runs of each (default: 500)")
    arguments = parser.parse_args()
    for library in (arguments.telltale, arguments.peer):
        if not library.is_file():
            parser.error(f"{library} is not a file")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def environment(library: Path | None) -> dict[str, str]:
    preload = str(library.resolve()) if library else ""
    return {**os.environ, "LD_PRELOAD": preload, "TELLTALE_SITE_CONFIG": str(SITE_SETTINGS)}


def check_loads(library: Path) -> None:
    """The loader goes on without a library that it cannot load."""
    command = ["grep", "-qF", str(library.resolve()), "/proc/self/maps"]
    if os.waitpid(os.posix_spawnp(command[0], command, environment(library)), 0)[1] != 0:
        sys.exit(f"{library} cannot be preloaded")


def microseconds(variables: dict[str, str]) -> float:
    start = time.perf_counter()
    os.waitpid(os.posix_spawn(PROGRAM, [PROGRAM], variables), 0)
    return (time.perf_counter() - start) * 1e6


def main() -> int:
    arguments = parse_arguments()
    check_loads(arguments.telltale)
    check_loads(arguments.peer)
    kinds = [environment(library) for library in (None, arguments.telltale, arguments.peer)]
    rounds = [[microseconds(kind) for kind in kinds] for _ in range(arguments.rounds)]
    bare, ours, theirs = (min(times[i] for times in rounds) for i in range(len(kinds)))
    ratio = (ours - bare) / (theirs - bare) if theirs > bare else math.nan
    print(f"{'microseconds':14}{'bare':>9}{'Telltale':>10}{'peer':>10}{'ratio':>8}{'target':>8}")
    print(
        f"{PROGRAM:14}{bare:9.0f}{ours - bare:+10.0f}{theirs - bare:+10.0f}{ratio:8.2f}"
        f"{TARGET:8.2f}  {'met' if ratio <= TARGET else 'MISSED'}"
    )
    return 0 if ratio <= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
