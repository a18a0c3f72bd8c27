#!/usr/bin/env python3
"""Compare the time that Telltale and a peer add to MPI_Finalize, and the sizes of their logs.

Runs shutdown.c on two ranks, bare, under Telltale, under the peer and under minimal.c in turn, and
keeps the least of each. The exit status is 1 if a ratio misses its target.
"""

from __future__ import annotations

import sys

import bench

# The most that Telltale may take, as a share of what Darshan takes: time, and size of the log.
TARGETS = (0.65, 0.5)


def main() -> int:
    parser = bench.parser(__doc__, rounds=15)
    bench.add_libraries(parser)
    bench.add_mpi(parser)
    bench.add_writer(parser)
    arguments = parser.parse_args()

    jobs = bench.Jobs(arguments)
    program = jobs.compile("shutdown.c")
    tools = (None, arguments.telltale, arguments.peer, jobs.compile_floor("minimal.c", "-lz"))
    table = bench.Comparison("", ["minimal"])
    # With no files, what remains is the cost of agreeing on a log and writing it.
    for files, (time_target, size_target) in ((1000, TARGETS), (0, (None, None))):
        command = [program, files]
        rounds = [[jobs.run(2, command, tool) for tool in tools] for _ in range(arguments.rounds)]
        times = [min(float(run.output.split()[-1]) for run in runs) for runs in zip(*rounds)]
        sizes = [min(run.log_size for run in runs) / 1000 for runs in zip(*rounds)]
        table.row(f"{files} files: ms", times, time_target)
        table.row(f"{files} files: KB of log", sizes, size_target)
    return not table.all_met


if __name__ == "__main__":
    sys.exit(main())
