#!/usr/bin/env python3
"""Compare the time that Telltale and a peer add to each call.

Runs percall.c bare, under Telltale, under the peer and under floor.c in turn, and keeps each
case's least time. A system call is timed by turns with and without the tool in one process, and
its time in a round is the median difference. The least of those would be a lucky one, so it keeps
their median over the quieter half of the rounds: those in which the call alone was quickest.
The exit status is 1 if a ratio misses its target.
"""

from __future__ import annotations

import statistics
import sys
from pathlib import Path

import bench

# The most that Telltale may add, as a share of what Darshan with AutoPerf adds: to any of these
# cases, and in their geometric mean.
MOST_OF_ANY, MOST_IN_THE_MEAN = 0.65, 0.25
JUDGED = (
    *("iprobe", "sendrecv_self", "irecv_isend_waitall", "allreduce_1rank", "pwrite8", "pread8"),
    *("open_close", "open_close_2files", "open_close_relative", "fwrite8"),
)


def times_of(run: bench.Run) -> dict[str, list[float]]:
    """Nanoseconds per call by case, and for some the same without the tool."""
    rows = (line.split() for line in run.output.splitlines())
    # A tool may print lines of its own.
    cases = (row for row in rows if len(row) in (2, 3) and row[1][0].isdigit())
    return {name: [float(time) for time in times] for name, *times in cases}


def added_when_quiet(rounds: list[list[float]]) -> float:
    quiet = sorted(rounds, key=lambda times: times[1])[: (len(rounds) + 1) // 2]
    return statistics.median(usual - direct for usual, direct in quiet)


def totals(by_tool: list[list[list[float]]]) -> list[float]:
    """One figure for each tool, from its times in each round. The bare one comes first."""
    least = [min(times[0] for times in rounds) for rounds in by_tool]
    if len(by_tool[0][0]) == 1:
        return least
    return [least[0] + added_when_quiet(rounds) for rounds in by_tool]


def main() -> int:
    parser = bench.parser(__doc__, rounds=7)
    bench.add_libraries(parser)
    bench.add_mpi(parser)
    parser.add_argument("cases", nargs="*", help="cases of percall.c (default: all)")
    parser.add_argument("--beside", type=bench.existing_file, help="one more, such as libmpiP.so")
    arguments = parser.parse_intermixed_args()

    jobs = bench.Jobs(arguments)
    command = [jobs.compile("percall.c", "-pthread", "-ldl"), jobs.folder, *arguments.cases]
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
    ratios = []
    for case in rounds[0][0]:
        by_tool = [[times[case] for times in runs] for runs in zip(*rounds)]
        bare, ours, peers, *_ = figures = totals(by_tool)
        table.row(case, figures, MOST_OF_ANY if case in JUDGED else None)
        if case in JUDGED and min(ours, peers) > bare:
            ratios.append((ours - bare) / (peers - bare))
    if len(ratios) < len(JUDGED):
        return not table.all_met
    mean = statistics.geometric_mean(ratios)
    print(f"geometric mean of the ratios: {mean:.2f}; target {MOST_IN_THE_MEAN}")
    return not table.all_met or mean > MOST_IN_THE_MEAN


if __name__ == "__main__":
    sys.exit(main())
