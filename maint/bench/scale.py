#!/usr/bin/env python3
"""Measure the shutdown of runs with many simulated ranks and files, and the commands on their logs.

scale.c says what is simulated. 100,000 ranks take about 8 GB of memory. The exit status is 1 if a
command fails with its address space limited, or a log's totals are wrong.
"""

from __future__ import annotations

import argparse
import json
import re
import sys
from pathlib import Path

import made_up

import bench

LIMIT = 256 * 10**6
COMMANDS = ("parse", "parse --file", "summary", "report -o -")
SHAPES = ["1000x10", "10000x10", "100000x10", "1000x1000"]
HEAT_BYTES = 256 * 512 * 8  # what a rank of heat.c writes


def shape(text: str) -> tuple[int, int]:
    if not (parts := re.fullmatch(r"([1-9]\d*)x(\d+)", text)):
        raise argparse.ArgumentTypeError("expected RANKSxFILES, such as 1000x10")
    return int(parts[1]), int(parts[2])


def spool_of_heat(jobs: bench.Jobs, runtime: Path) -> Path:
    """A process that cannot write its log leaves its spool file."""
    settings = [f"TELLTALE_SPOOL_DIR={jobs.folder}", f"TELLTALE_LOG_DIR={jobs.folder}/absent"]
    jobs.run(1, ["env", *settings, f"LD_PRELOAD={runtime}", jobs.compile("../heat.c")])
    if not (spool := next(jobs.folder.glob("telltale-*/*.spool"), None)):
        sys.exit(f"{runtime} recorded nothing: was it built for this MPI library?")
    return spool


def under_limit(command: list[object], folder: Path) -> str:
    peak = folder / "peak"
    limited = ["time", "--format=%M", f"--output={peak}", "prlimit", f"--as={LIMIT}", *command]
    seconds = bench.timed(["sh", "-c", '"$@" >/dev/null', "sh", *limited]).seconds
    return f"{seconds:.2f} s, {int(peak.read_text()) / 1024:.0f} MiB"


def bytes_written(command: Path, log: Path) -> int:
    totals = bench.timed([command, "parse", "--total", "--module", "POSIX", log]).output
    return int(re.findall(r"total_POSIX_BYTES_WRITTEN: (\d+)", totals)[0])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder, after `make stage`")
    parser.add_argument(
        "shapes", nargs="*", type=shape, help=f"ranks, and files of each (default: {SHAPES})"
    )
    bench.add_mpi(parser)
    arguments = parser.parse_intermixed_args()

    build = arguments.build.resolve()
    facts = json.loads((build / "test" / "build.json").read_text())
    command = Path(facts["prefix"], "bin", "telltale")
    jobs = bench.Jobs(arguments)
    spool = spool_of_heat(jobs, Path(facts["libdir"], "libtelltale.so"))
    parts = ["runtime/mpi/reduction.c", "test/unit/simulated_comm.c"]
    flags = [*(made_up.SOURCE / part for part in parts), *made_up.compiler_flags(build)]
    program, log = jobs.compile("scale.c", *flags), jobs.folder / "scale.telltale"
    for ranks, files in arguments.shapes or map(shape, SHAPES):
        figures = map(int, bench.timed([program, spool, ranks, files, log]).output.split())
        messages, traffic, memory, work, digest, size = figures
        print(f"{ranks} ranks, {ranks * files} files of their own")
        print(f"  busiest rank: {messages} messages of {traffic / 1e3:.0f} KB in all,", end=" ")
        print(f"{memory / 2**20:.1f} MiB, {work / 1e6:.0f} ms of work")
        print(f"  digest {digest / 1e3:.1f} KB, log {size / 1e6:.2f} MB")
        for words in COMMANDS:
            print(f"  {words}: {under_limit([command, *words.split(), log], jobs.folder)}")
        if bytes_written(command, log) != ranks * (1 + files) * HEAT_BYTES:
            sys.exit("the log's bytes are not those of its ranks")
    return 0


if __name__ == "__main__":
    sys.exit(main())
