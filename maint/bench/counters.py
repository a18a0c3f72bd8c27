#!/usr/bin/env python3
"""Measure what the HW, NET and PROC modules add to start-up and shutdown.

Runs a program that only initializes and finalizes MPI, with and without the modules in turn, and
keeps the least of Telltale's own times from the logs. Each kind runs twice in a row, so the least
leaves out the kernel's first perf_event_open. The exit status is 1 if the target is missed.
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

TARGET_MILLISECONDS = 2.0
PROGRAM = "#include <mpi.h>\nint main(void) { MPI_Init(0, 0); return MPI_Finalize(); }\n"
BASELINE, TOGETHER = "none of them", "all three"
CASES: dict[str, dict[str, str]] = {
    BASELINE: {"TELLTALE_MODULES": "-hw,-net,-proc"},
    "HW": {"TELLTALE_MODULES": "-net,-proc"},
    "NET": {"TELLTALE_MODULES": "-hw,-proc"},
    "PROC": {"TELLTALE_MODULES": "-hw,-net"},
    TOGETHER: {},
    "and one perf event": {"TELLTALE_HW_EVENTS": "task-clock"},
    "and one PAPI event": {"TELLTALE_HW_EVENTS": "perf::TASK-CLOCK"},
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where Telltale is installed")
    parser.add_argument("--mpicc", default="mpicc", help="of the MPI that it was built for")
    parser.add_argument("--mpiexec", help="the launcher (default: named like --mpicc)")
    parser.add_argument("--rounds", type=int, default=10, help="pairs of runs (default: 10)")
    arguments = parser.parse_args()
    arguments.mpiexec = arguments.mpiexec or arguments.mpicc.replace("mpicc", "mpiexec")
    arguments.telltale = str(arguments.prefix.resolve() / "bin" / "telltale")
    if not os.path.isfile(arguments.telltale):
        parser.error(f"{arguments.telltale} is not a file")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def run_once(
    arguments: argparse.Namespace, program: Path, settings: dict[str, str]
) -> tuple[float, float]:
    """Milliseconds at start-up and at shutdown."""
    log = program.with_name("run.telltale")
    environment = {k: v for k, v in os.environ.items() if not k.startswith("TELLTALE_")}
    environment.update(settings, OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    launcher = [*shlex.split(arguments.mpiexec), "-n", "1"]
    command = [arguments.telltale, "run", "--log", str(log), "--", *launcher, str(program)]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    parsed = subprocess.check_output([arguments.telltale, "parse", "--format", "json", str(log)])
    log.unlink()
    run = json.loads(parsed)["run"]
    return run["RUN_STARTUP_TIME"] * 1e3, run["RUN_SHUTDOWN_TIME"] * 1e3


def main() -> int:
    arguments = parse_arguments()
    times: dict[str, list[tuple[float, float]]] = {case: [] for case in CASES}
    with tempfile.TemporaryDirectory(prefix="counters.") as folder:
        program = Path(folder) / "empty"
        compiler = [*shlex.split(arguments.mpicc), "-x", "c", "-", "-x", "none", "-o", str(program)]
        subprocess.run(compiler, input=PROGRAM, text=True, check=True)
        for _ in range(arguments.rounds):
            for case, settings in CASES.items():
                times[case] += [run_once(arguments, program, settings) for _ in range(2)]

    least = {case: [min(phase) for phase in zip(*runs)] for case, runs in times.items()}
    added = {case: sum(phases) - sum(least[BASELINE]) for case, phases in least.items()}
    print(f"{'ms':22}{'start-up':>10}{'shutdown':>10}{'added':>10}")
    for case, (startup, shutdown) in least.items():
        print(f"{case:22}{startup:10.2f}{shutdown:10.2f}{added[case]:+10.2f}")
    met = added[TOGETHER] < TARGET_MILLISECONDS
    print(f"target: {TOGETHER} add under {TARGET_MILLISECONDS:g} ms: {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
