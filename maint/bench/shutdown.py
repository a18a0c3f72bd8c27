#!/usr/bin/env python3
"""Compare the time that Telltale and a peer add to MPI_Finalize, and the sizes of their logs.

Runs shutdown.c on two ranks, bare, under Telltale and under the peer in turn, and keeps the least
of each. The exit status is 1 if a ratio misses its target.
"""

from __future__ import annotations

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

# The most that Telltale may take, as a share of what Darshan takes.
TARGET = 0.5


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("telltale", type=Path, help="libtelltale.so")
    parser.add_argument("peer", type=Path, help="the peer's library, such as libdarshan.so")
    parser.add_argument("--mpicc", default="mpicc", help="of the MPI that both were built for")
    parser.add_argument("--mpiexec", help="the launcher (default: named like --mpicc)")
    parser.add_argument("--rounds", type=int, default=15, help="runs of each kind (default: 15)")
    parser.add_argument("--dir", type=Path, help="where the files and logs go")
    arguments = parser.parse_args()
    arguments.mpiexec = arguments.mpiexec or arguments.mpicc.replace("mpicc", "mpiexec")
    for library in (arguments.telltale, arguments.peer):
        if not library.is_file():
            parser.error(f"{library} is not a file")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def run_once(mpiexec: str, program: Path, library: Path | None) -> tuple[float, float]:
    """Milliseconds in MPI_Finalize, and kilobytes of log."""
    with tempfile.TemporaryDirectory(dir=program.parent) as logs:
        settings = [f"TELLTALE_LOG_DIR={logs}", f"DARSHAN_LOGPATH={logs}"]
        settings += [f"LD_PRELOAD={library.resolve()}"] if library else []
        command = [*shlex.split(mpiexec), "-n", "2", "env", *settings, str(program)]
        as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        output = subprocess.check_output(command, cwd=program.parent, env={**os.environ, **as_root})
        size = sum(path.stat().st_size for path in Path(logs).rglob("*") if path.is_file())
    if library and not size:
        sys.exit(f"{library} left no log: was it built for this MPI library?")
    return float(output.split()[-1]), size / 1000


def main() -> int:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="shutdown.", dir=arguments.dir) as folder:
        source, program = Path(__file__).with_name("shutdown.c"), Path(folder).resolve() / "job"
        compiler = [*shlex.split(arguments.mpicc), "-O2"]
        subprocess.run([*compiler, str(source), "-o", str(program)], check=True)
        libraries = (None, arguments.telltale, arguments.peer)
        rounds = [
            [run_once(arguments.mpiexec, program, library) for library in libraries]
            for _ in range(arguments.rounds)
        ]
    all_met = True
    print(f"{'':22}{'bare':>9}{'Telltale':>10}{'peer':>10}{'ratio':>8}{'target':>8}")
    for index, title in enumerate(("MPI_Finalize, ms", "log, KB")):
        bare, ours, theirs = (min(run[index] for run in runs) for runs in zip(*rounds))
        ratio = (ours - bare) / (theirs - bare)
        all_met &= ratio <= TARGET
        print(
            f"{title:22}{bare:9.1f}{ours - bare:+10.1f}{theirs - bare:+10.1f}"
            f"{ratio:8.2f}{TARGET:8.2f}  {'met' if ratio <= TARGET else 'MISSED'}"
        )
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
