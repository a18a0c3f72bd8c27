#!/usr/bin/env python3
"""Compare the time that Telltale and a peer add to each call.

Runs percall.c bare, under Telltale, under the peer and under floor.c in turn, and keeps each
case's least time. The exit status is 1 if a ratio misses its target.
"""

from __future__ import annotations

import sys
from pathlib import Path

import bench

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


def times_of(run: bench.Run) -> dict[str, float]:
    """Nanoseconds per call, by case. A tool may print lines of its own."""
    rows = (line.split() for line in run.output.splitlines())
    return {row[0]: float(row[1]) for row in rows if len(row) == 2 and row[1][0].isdigit()}


def main() -> int:
    parser = bench.parser(__doc__, rounds=7)
    bench.add_libraries(parser)
    bench.add_mpi(parser)
    parser.add_argument("cases", nargs="*", help="cases of percall.c (default: all)")
    parser.add_argument("--beside", type=bench.existing_file, help="one more, such as libmpiP.so")
    arguments = parser.parse_args()

    jobs = bench.Jobs(arguments)
    command = [jobs.compile("percall.c", "-pthread"), jobs.folder, *arguments.cases]
    others = [jobs.compile_floor("floor.c")]
    others += [arguments.beside] if arguments.beside else []
    tools: list[Path | None] = [None, arguments.telltale, arguments.peer, *others]
    rounds = [
        [times_of(jobs.run(1, command, tool)) for tool in tools] for _ in range(arguments.rounds)
    ]
    unknown = [case for case in arguments.cases if case not in rounds[0][0]]
    if unknown:
        sys.exit(f"percall.c has no case {', '.join(unknown)}")

    table = bench.Comparison("ns per call", [tool.stem for tool in others])
    for case in rounds[0][0]:
        least = [min(times[case] for times in runs) for runs in zip(*rounds)]
        table.row(case, least, TARGETS.get(case))
    return not table.all_met


if __name__ == "__main__":
    sys.exit(main())
