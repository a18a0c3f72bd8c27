#!/usr/bin/env python3
"""Compare the time that Telltale and a peer add to /bin/true when they are preloaded.

Starts it bare, under Telltale, under the peer and under three floors in turn, and keeps the least
time of each. The floors are an empty library, waking.c, and a Telltale that is loaded but never
runs. Telltale reads the shipped site settings. The exit status is 1 if the ratio misses its target.
"""

from __future__ import annotations

import os
import re
import struct
import sys
import tempfile
import time
from pathlib import Path

import bench

# The most that Telltale may add, as a share of what Darshan with AutoPerf adds.
TARGET = 0.15
PROGRAM = "/bin/true"
FLOORS = ("empty", "waking", "loaded")
SITE_SETTINGS = bench.FOLDER.parent / "site" / "telltale.conf"


def environment(tool: Path | None) -> dict[str, str]:
    settings = {"LD_PRELOAD": str(tool or ""), "TELLTALE_SITE_CONFIG": str(SITE_SETTINGS)}
    return {**bench.environment(), **settings}


def check_loads(tool: Path) -> None:
    """The loader goes on without a library that it cannot load."""
    command = ["grep", "-qF", str(tool.resolve()), "/proc/self/maps"]
    if os.waitpid(os.posix_spawnp(command[0], command, environment(tool)), 0)[1] != 0:
        sys.exit(f"{tool} cannot be preloaded")


def without_constructors(library: Path) -> bytes:
    """Sets the entry DT_INIT_ARRAYSZ of its dynamic section to 0."""
    entries = bench.timed(["readelf", "--dynamic", library]).output
    ((tag, size),) = re.findall(r"(0x\w+) \(INIT_ARRAYSZ\) +(\d+)", entries)
    before, after = library.read_bytes().split(struct.pack("<QQ", int(tag, 16), int(size)))
    return before + struct.pack("<QQ", int(tag, 16), 0) + after


def microseconds(variables: dict[str, str]) -> float:
    start = time.perf_counter()
    os.waitpid(os.posix_spawn(PROGRAM, [PROGRAM], variables), 0)
    return (time.perf_counter() - start) * 1e6


def main() -> int:
    parser = bench.parser(__doc__, rounds=500)
    bench.add_libraries(parser)
    arguments = parser.parse_args()
    check_loads(arguments.telltale)
    check_loads(arguments.peer)

    with tempfile.TemporaryDirectory() as folder:
        empty, waking, loaded = floors = [Path(folder, f"{name}.so") for name in FLOORS]
        bench.timed(["cc", "-shared", "-xc", os.devnull, "-o", empty])
        bench.timed(["cc", "-O2", "-shared", "-fPIC", bench.FOLDER / "waking.c", "-o", waking])
        loaded.write_bytes(without_constructors(arguments.telltale))
        tools = (None, arguments.telltale, arguments.peer, *floors)
        kinds = [environment(tool) for tool in tools]
        rounds = [[microseconds(kind) for kind in kinds] for _ in range(arguments.rounds)]
    table = bench.Comparison("microseconds", FLOORS)
    table.row(PROGRAM, [min(times) for times in zip(*rounds)], TARGET)
    return not table.all_met


if __name__ == "__main__":
    sys.exit(main())
