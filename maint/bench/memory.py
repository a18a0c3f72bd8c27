#!/usr/bin/env python3
"""Compare what Telltale and a peer add to a rank's peak resident memory, shutdown included.

Runs a program on two ranks under GNU time: bare, under Telltale, under the peer and under
minimal.c in turn. Keeps the median of the larger rank's peak. The exit status is 1 if Telltale
misses its target.
"""

from __future__ import annotations

import shlex
import statistics
import sys
from pathlib import Path

import bench

TARGET_MEBIBYTES = 1.0


def peak(jobs: bench.Jobs, command: list[object], tool: Path | None) -> float:
    peaks = jobs.folder / "peaks"
    peaks.write_text("")
    jobs.run(2, command, tool, beneath=["time", "--format=%M", "--append", f"--output={peaks}"])
    return max(map(int, peaks.read_text().split())) / 1024


def main() -> int:
    parser = bench.parser(__doc__, rounds=15)
    bench.add_libraries(parser)
    bench.add_mpi(parser)
    parser.add_argument("--command", type=shlex.split, help="(default: the demonstration's heat.c)")
    arguments = parser.parse_args()

    jobs = bench.Jobs(arguments)
    command = arguments.command or [jobs.compile("../heat.c", "-lm")]
    tools = (None, arguments.telltale, arguments.peer, jobs.compile_floor("minimal.c", "-lz"))
    rounds = [[peak(jobs, command, tool) for tool in tools] for _ in range(arguments.rounds)]
    bare, *others = (statistics.median(peaks) for peaks in zip(*rounds))
    ours, theirs, least = (each - bare for each in others)
    print(f"bare {bare:.2f} MiB, Telltale {ours:+.2f}, peer {theirs:+.2f}, minimal {least:+.2f}")
    met = ours < TARGET_MEBIBYTES
    print(f"target: under {TARGET_MEBIBYTES:g} MiB: {bench.verdict(met)}")
    return not met


if __name__ == "__main__":
    sys.exit(main())
