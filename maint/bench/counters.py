#!/usr/bin/env python3
"""Measure what the HW, NET and PROC modules add to start-up and shutdown.

Runs a program that only initializes and finalizes MPI, with and without the modules in turn, and
keeps the least of Telltale's own times from the logs. Each kind runs twice in a row, so the least
leaves out the kernel's first perf_event_open. The exit status is 1 if the target is missed.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path

import bench

TARGET_MILLISECONDS = 2.0
BASELINE, TOGETHER = "none of them", "all three"
CASES: dict[str, list[str]] = {
    BASELINE: ["TELLTALE_MODULES=-hw,-net,-proc"],
    "HW": ["TELLTALE_MODULES=-net,-proc"],
    "NET": ["TELLTALE_MODULES=-hw,-proc"],
    "PROC": ["TELLTALE_MODULES=-hw,-net"],
    TOGETHER: [],
    "and one perf event": ["TELLTALE_HW_EVENTS=task-clock"],
    "and one PAPI event": ["TELLTALE_HW_EVENTS=perf::TASK-CLOCK"],
}


def own_times(telltale: Path, job: list[object], settings: list[str], log: Path) -> list[float]:
    """Milliseconds at start-up and at shutdown."""
    bench.timed(["env", *settings, telltale, "run", "--log", log, "--", *job])
    run = json.loads(bench.timed([telltale, "parse", "--format", "json", log]).output)["run"]
    log.unlink()
    return [run["RUN_STARTUP_TIME"] * 1e3, run["RUN_SHUTDOWN_TIME"] * 1e3]


def main() -> int:
    parser = bench.parser(__doc__, rounds=10)
    parser.add_argument("telltale", type=bench.existing_file, help="the installed command")
    bench.add_mpi(parser)
    arguments = parser.parse_args()

    jobs = bench.Jobs(arguments)
    job: list[object] = [*jobs.mpiexec, "-n", 1, jobs.compile("empty.c")]
    log = jobs.folder / "run.telltale"
    times: dict[str, list[list[float]]] = {case: [] for case in CASES}
    for _ in range(arguments.rounds):
        for case, settings in CASES.items():
            times[case] += [own_times(arguments.telltale, job, settings, log) for _ in range(2)]

    least = {case: [min(phase) for phase in zip(*runs)] for case, runs in times.items()}
    added = {case: sum(phases) - sum(least[BASELINE]) for case, phases in least.items()}
    print(f"{'ms':22}{'start-up':>10}{'shutdown':>10}{'added':>10}")
    for case, (startup, shutdown) in least.items():
        print(f"{case:22}{startup:10.2f}{shutdown:10.2f}{added[case]:+10.2f}")
    met = added[TOGETHER] < TARGET_MILLISECONDS
    print(f"target: {TOGETHER} add under {TARGET_MILLISECONDS:g} ms: {bench.verdict(met)}")
    return not met


if __name__ == "__main__":
    sys.exit(main())
