#!/usr/bin/env python3
"""Measure what the modules sample and heap cost LAMMPS, and name its heaviest function.

Runs the Lennard-Jones melt on one rank, bare and with each module in turn, and keeps the least of
LAMMPS's own loop times. The exit status is 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

TARGET_PERCENT = 3.0
PAIR = "LAMMPS_NS::PairLJCut::compute"
MELT = Path("/usr/share/lammps/examples/melt/in.melt")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where Telltale for LAMMPS's MPI is installed")
    parser.add_argument("--mpiexec", default="mpiexec.openmpi", help="that library's launcher")
    parser.add_argument("--lammps", default="lmp", help="the program (default: lmp)")
    parser.add_argument("--input", type=Path, default=MELT, help="LAMMPS's example in.melt")
    parser.add_argument("--rounds", type=int, default=15, help="runs of each kind (default: 15)")
    arguments = parser.parse_args()
    arguments.telltale = arguments.prefix.resolve() / "bin" / "telltale"
    for needed in (arguments.telltale, arguments.input):
        if not needed.is_file():
            parser.error(f"{needed} is not a file")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def loop_time(arguments: argparse.Namespace, module: str, log: Path) -> float:
    environment = {k: v for k, v in os.environ.items() if not k.startswith("TELLTALE_")}
    environment.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    command = [*shlex.split(arguments.mpiexec), "-n", "1", arguments.lammps]
    command += ["-in", str(arguments.input), "-log", "none"]
    if module != "bare":
        log.unlink(missing_ok=True)
        command = [str(arguments.telltale), "run", "--log", str(log), "--with", module, *command]
    done = subprocess.run(command, env=environment, check=True, capture_output=True, text=True)
    return sum(map(float, re.findall(r"Loop time of (\S+)", done.stdout)))


def main() -> int:
    arguments = parse_arguments()
    times: dict[str, list[float]] = {"bare": [], "sample": [], "heap": []}
    with tempfile.TemporaryDirectory(prefix="sampling.") as folder:
        for _ in range(arguments.rounds):
            for module, runs in times.items():
                runs.append(loop_time(arguments, module, Path(folder, f"{module}.telltale")))
        summary = [arguments.telltale, "summary", "--format", "json", f"{folder}/sample.telltale"]
        top = json.loads(subprocess.check_output(summary))["samples"]["functions"][0]

    added = {module: 100 * (min(runs) / min(times["bare"]) - 1) for module, runs in times.items()}
    for module, runs in times.items():
        print(f"{module:8}{min(runs):8.3f} s{added[module]:+8.1f}%")
    print(f"heaviest: {top['name']}, {top['share']:.0%}")
    met = added["sample"] < TARGET_PERCENT and top["name"] == PAIR
    print(f"target: {PAIR} on top, for under {TARGET_PERCENT:g}%: {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
