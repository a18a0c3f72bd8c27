#!/usr/bin/env python3
"""Time the recovery of a killed run on many simulated nodes, and watch its memory.

Each node has copies of a real rank's spool file, and runs `telltale recover` in its turn, as its
epilog would. The time is that of all those commands. The exit status is 1 if a target is missed.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from spool_files import Cluster

import bench

# Ten times the nodes may take this many times as long, and any process this many MB.
MOST_GROWTH, MOST_MEMORY = 12, 256
FILES = 10


def killed_rank(jobs: bench.Jobs, telltale: Path) -> Path:
    """Returns the spool file of a rank that wrote some files."""
    spool = jobs.folder / "model"
    spool.mkdir()
    runtime = telltale.parents[1] / "lib" / "libtelltale.so"
    settings = [f"LD_PRELOAD={runtime}", f"TELLTALE_SPOOL_DIR={spool}", "COBALT_JOBID=1"]
    program = jobs.compile("shutdown.c", "-DKILLED")
    command = [*jobs.mpiexec, "-n", "1", "env", *settings, str(program), str(FILES)]
    subprocess.run(command, cwd=jobs.folder, env=bench.environment(), capture_output=True)
    return next(spool.rglob("*.spool"))


def recover(telltale: Path, cluster: Cluster, nodes: int, logs: Path) -> tuple[float, float]:
    """Returns the seconds, and the MB of the largest process."""
    seconds = memory = 0.0
    for node in range(nodes):
        with tempfile.TemporaryDirectory(dir="/dev/shm") as spool:
            cluster.write_node(node, Path(spool))
            words = ["recover", "--job", "1", "--spool-dir", spool, "--log-dir", str(logs)]
            start = time.perf_counter()
            child = subprocess.Popen(
                [telltale, *words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            _, child.returncode, usage = os.wait4(child.pid, 0)
            seconds += time.perf_counter() - start
        if child.returncode:
            sys.exit(f"recovery failed on node {node}")
        memory = max(memory, usage.ru_maxrss * 1024 / 1e6)
    return seconds, memory


def check_log(telltale: Path, logs: Path, ranks: int) -> None:
    (log,) = logs.iterdir()
    bench.timed([telltale, "verify", log])
    words = [telltale, "parse", "--format", "json", "--total", "--module", "POSIX", log]
    found = json.loads(bench.timed(words).output)
    writes = found["totals"][0]["counters"]["POSIX_WRITES"]
    if (found["run"]["RUN_PROCESSES"], writes) != (ranks, ranks * FILES):
        sys.exit(f"{log} lacks some of its {ranks} ranks")


def main() -> int:
    parser = bench.parser(__doc__, rounds=1)
    parser.add_argument("telltale", type=bench.existing_file, help="the installed command")
    parser.add_argument("--nodes", type=bench.positive, default=1000, help="of the smaller run")
    parser.add_argument("--ranks-per-node", type=bench.positive, default=8)
    bench.add_mpi(parser)
    arguments = parser.parse_args()

    jobs = bench.Jobs(arguments)
    model = killed_rank(jobs, arguments.telltale)
    results = []
    for nodes in (arguments.nodes, 10 * arguments.nodes):
        cluster = Cluster(model, nodes, arguments.ranks_per_node)
        rounds = []
        for _ in range(arguments.rounds):
            with tempfile.TemporaryDirectory(dir=jobs.folder) as logs:
                rounds.append(recover(arguments.telltale, cluster, nodes, Path(logs)))
                check_log(arguments.telltale, Path(logs), nodes * arguments.ranks_per_node)
        results.append(min(rounds))
        print(f"{nodes} nodes: {results[-1][0]:.1f} s, {results[-1][1]:.0f} MB", flush=True)
    growth, memory = results[1][0] / results[0][0], results[1][1]
    print(f"growth {growth:.1f}, target {MOST_GROWTH}: {bench.verdict(growth <= MOST_GROWTH)}")
    print(f"memory {memory:.0f} MB, target {MOST_MEMORY}: {bench.verdict(memory < MOST_MEMORY)}")
    return growth > MOST_GROWTH or memory >= MOST_MEMORY


if __name__ == "__main__":
    sys.exit(main())
