#!/usr/bin/env python3
"""Measure what `telltale run` adds to each short command of a shell script.

Runs a loop of commands bare and recorded in turn, and keeps the least times. Those of a recorded
loop include writing its log. CPU time and peak memory cover every process, also those that fold the
records of ended ones in the background. Peak memory survives exec, so it is never below that of
this script. The exit status is 1 if a figure misses its target.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import bench

TARGET_MILLISECONDS = 1.0
TARGET_MEGABYTES = 64
# dash starts a command with vfork, and bash with fork.
CASES = (("dash", "/bin/true"), ("bash", "/bin/true"), ("dash", "cat /etc/passwd"))
PR_SET_CHILD_SUBREAPER = 36


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    spool_bytes: int
    memory_bytes: int


def space_taken(folder: Path) -> int:
    size = 0
    for path in folder.glob("*/*"):
        with contextlib.suppress(FileNotFoundError):
            size += path.stat().st_blocks * 512
    return size


def measure(command: list[str], folder: Path) -> Cost:
    """Waits for the command and all its orphans, and watches the spool folder meanwhile."""
    settings = {"TELLTALE_SPOOL_DIR": str(folder), "TELLTALE_LOG_DIR": str(folder)}
    start = time.perf_counter()
    os.posix_spawnp(command[0], command, {**bench.environment(), **settings})
    cpu_seconds, spool, memory = 0.0, 0, 0
    while True:
        try:
            pid, status, usage = os.wait4(-1, os.WNOHANG)
        except ChildProcessError:
            return Cost(time.perf_counter() - start, cpu_seconds, spool, memory)
        if status:
            sys.exit(f"{command} failed")
        if pid:
            cpu_seconds += usage.ru_utime + usage.ru_stime
            memory = max(memory, usage.ru_maxrss * 1024)
        else:
            spool = max(spool, space_taken(folder))
            time.sleep(0.02)


def measure_pair(telltale: Path, script: list[str], spool_dir: Path) -> tuple[Cost, Cost]:
    with tempfile.TemporaryDirectory(prefix="bench.", dir=spool_dir) as name:
        folder = Path(name)
        bare, recorded = measure(script, folder), measure([str(telltale), "run", *script], folder)
        if not list(folder.glob("*.telltale")):
            sys.exit(f"{script} left no log")
    return bare, recorded


def report(title: str, pairs: list[tuple[Cost, Cost]], commands: int) -> bool:
    bare, recorded = zip(*pairs)
    base, wall = (min(run.seconds for run in runs) * 1e3 / commands for runs in (bare, recorded))
    cpu = [min(run.cpu_seconds for run in runs) * 1e3 / commands for runs in (bare, recorded)]
    spool = max(run.spool_bytes for run in recorded) / 1e6
    memory = max(run.memory_bytes for run in recorded) / 1e6
    met: bool = wall - base <= TARGET_MILLISECONDS and max(spool, memory) < TARGET_MEGABYTES
    print(
        f"{title:24}{base:9.2f}{wall - base:+10.2f}{cpu[1] - cpu[0]:+10.2f}"
        f"{spool:10.1f}{memory:11.1f}  {bench.verdict(met)}"
    )
    return met


def main() -> int:
    parser = bench.parser(__doc__, rounds=3)
    parser.add_argument("telltale", type=bench.existing_file, help="the telltale command")
    parser.add_argument("--commands", type=bench.positive, default=10000, help="(default: 10000)")
    parser.add_argument("--spool-dir", type=Path, default="/dev/shm", help="(default: /dev/shm)")
    arguments = parser.parse_args()
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        sys.exit("cannot adopt orphans, whose time would go uncounted")

    print(f"{'Each command':24}  bare ms  added ms    CPU ms  spool MB  memory MB")
    met = []
    for shell, command in CASES:
        loop = f"for i in $(seq {arguments.commands}); do {command}; done > /dev/null"
        pairs = [
            measure_pair(arguments.telltale, [shell, "-c", loop], arguments.spool_dir)
            for _ in range(arguments.rounds)
        ]
        met.append(report(f"{shell}: {command}", pairs, arguments.commands))
    print(
        f"Targets: {TARGET_MILLISECONDS:g} ms added, {TARGET_MEGABYTES} MB of spool and of memory"
    )
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
