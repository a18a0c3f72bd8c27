#!/usr/bin/env python3
"""Measure what the modules sample and heap cost LAMMPS, and name its heaviest function.

Runs the Lennard-Jones melt on one rank, bare and with each module in turn, and keeps the least of
LAMMPS's own loop times. The exit status is 1 if a target is missed.
"""

from __future__ import annotations

import json
import sys

import bench

TARGET_PERCENT = 3.0
PAIR = "LAMMPS_NS::PairLJCut::compute"


def main() -> int:
    parser = bench.parser(__doc__, rounds=15)
    parser.add_argument("telltale", type=bench.existing_file, help="installed for LAMMPS's MPI")
    bench.add_mpi(parser, mpicc="mpicc.openmpi")
    bench.add_melt(parser)
    arguments = parser.parse_args()

    jobs = bench.Jobs(arguments)
    job: list[object] = [*jobs.mpiexec, "-n", 1, "lmp", "-in", arguments.melt, "-log", "none"]
    log = jobs.folder / "run.telltale"
    times: dict[str, list[float]] = {"bare": [], "heap": [], "sample": []}
    for _ in range(arguments.rounds):
        for module, runs in times.items():
            log.unlink(missing_ok=True)
            recorded = [arguments.telltale, "run", "--log", log, "--with", module, *job]
            runs.append(bench.loop_time(bench.timed(job if module == "bare" else recorded)))
    summary = bench.timed([arguments.telltale, "summary", "--format", "json", log]).output
    top = json.loads(summary)["samples"]["functions"][0]

    added = {module: 100 * (min(runs) / min(times["bare"]) - 1) for module, runs in times.items()}
    for module, runs in times.items():
        print(f"{module:8}{min(runs):8.3f} s{added[module]:+8.1f}%")
    print(f"heaviest: {top['name']}, {top['share']:.0%}")
    met = added["sample"] < TARGET_PERCENT and top["name"] == PAIR
    print(f"target: {PAIR} on top, for under {TARGET_PERCENT:g}%: {bench.verdict(met)}")
    return not met


if __name__ == "__main__":
    sys.exit(main())
