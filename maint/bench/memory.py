#!/usr/bin/env python3
"""Compare what Telltale and a peer add to a rank's peak resident memory.

Runs a program on two ranks: bare, under Telltale, under the peer and under minimal.c in turn.
Takes the larger rank's peak on entering MPI_Finalize, and at its end from GNU time, and keeps the
medians. The exit status is 1 if Telltale misses its target.
"""

from __future__ import annotations

import shlex
import statistics
import sys
from pathlib import Path

import bench

TARGET_MEBIBYTES = 3.0


def peaks(jobs: bench.Jobs, command: list[object], tool: Path | None, probe: Path) -> list[float]:
    """MiB before MPI_Finalize, and in all."""
    files = [jobs.folder / "early_peaks", jobs.folder / "peaks"]
    for file in files:
        file.write_text("")
    jobs.run(2, command, tool, ["time", "--format=%M", "--append", f"--output={files[1]}"], probe)
    return [max(map(int, file.read_text().split())) / 1024 for file in files]


def compare(title: str, rounds: list[list[float]]) -> bool:
    bare, *others = (statistics.median(each) for each in zip(*rounds))
    ours, theirs, least = (each - bare for each in others)
    met: bool = ours < TARGET_MEBIBYTES
    print(f"  {title:20}{bare:8.2f}{ours:+10.2f}{theirs:+8.2f}{least:+9.2f}  {bench.verdict(met)}")
    return met


def main() -> int:
    parser = bench.parser(__doc__, rounds=15)
    bench.add_libraries(parser)
    bench.add_mpi(parser)
    bench.add_writer(parser)
    parser.add_argument(
        "--command",
        type=shlex.split,
        help="(default: heat.c, which uses MPI-IO, and shutdown.c with 10 files, which does not)",
    )
    arguments = parser.parse_args()

    jobs = bench.Jobs(arguments)
    own = [[jobs.compile("../heat.c", "-lm")], [jobs.compile("shutdown.c"), 10]]
    probe = jobs.compile_floor("early_peak.c")
    tools = (None, arguments.telltale, arguments.peer, jobs.compile_floor("minimal.c", "-lz"))
    print(f"{'MiB':22}    bare  Telltale    peer  minimal  under {TARGET_MEBIBYTES:g}")
    met = []
    for command in [arguments.command] if arguments.command else own:
        print(Path(command[0]).name)
        rounds = [
            [peaks(jobs, command, tool, probe) for tool in tools] for _ in range(arguments.rounds)
        ]
        for index, title in enumerate(("before MPI_Finalize", "with it")):
            met.append(compare(title, [[run[index] for run in runs] for runs in rounds]))
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
