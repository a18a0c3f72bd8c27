"""What the benchmarks share: their arguments, jobs under a preloaded tool, and verdicts."""

from __future__ import annotations

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple, Sequence

FOLDER = Path(__file__).resolve().parent
# Where Telltale, Darshan and mpiP put their logs, given the folder.
LOG_SETTINGS = ("TELLTALE_LOG_DIR={}", "DARSHAN_LOGPATH={}", "MPIP=-k 0 -f {}")


def existing_file(text: str) -> Path:
    if not os.path.isfile(text):
        raise argparse.ArgumentTypeError(f"{text} is not a file")
    return Path(text).absolute()


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def parser(description: str | None, rounds: int) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument(
        "--rounds", type=positive, default=rounds, help=f"runs of each kind (default: {rounds})"
    )
    return made


def add_libraries(to: argparse.ArgumentParser) -> None:
    to.add_argument("telltale", type=existing_file, help="libtelltale.so")
    to.add_argument("peer", type=existing_file, help="the peer's library, such as libdarshan.so")


def add_mpi(to: argparse.ArgumentParser, mpicc: str = "mpicc") -> None:
    to.add_argument("--mpicc", default=mpicc, help=f"of the MPI in use (default: {mpicc})")
    to.add_argument("--mpiexec", help="the launcher (default: named like --mpicc)")
    to.add_argument("--dir", type=Path, help="where the jobs put their files and logs")
    to.set_defaults(writer="auto")


def add_writer(to: argparse.ArgumentParser) -> None:
    to.add_argument(
        "--writer",
        choices=("mpiio", "posix", "spool"),
        help="TELLTALE_WRITER. The floors always write plainly",
    )


def add_melt(to: argparse.ArgumentParser) -> None:
    example = "/usr/share/lammps/examples/melt/in.melt"
    to.add_argument("--melt", type=existing_file, default=example, help="LAMMPS's example in.melt")


def environment() -> dict[str, str]:
    """The user's, with Telltale at its defaults."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("TELLTALE_")}
    return {**kept, "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


class Run(NamedTuple):
    output: str
    seconds: float
    log_size: int


def timed(command: Sequence[object], folder: Path | None = None) -> Run:
    words = [str(word) for word in command]
    start = time.perf_counter()
    done = subprocess.run(words, cwd=folder, env=environment(), capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{shlex.join(words)} failed: {done.stderr[-2000:]}")
    return Run(done.stdout, seconds, 0)


def loop_time(lammps: Run) -> float:
    """The seconds of its steps, by its own account."""
    times = re.findall(r"Loop time of (\S+)", lammps.output)
    if not times:
        sys.exit("LAMMPS printed no loop time")
    return sum(map(float, times))


class Jobs:
    """Builds and runs MPI programs in a folder that lasts as long as the object."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="bench.", dir=arguments.dir)
        self.folder = Path(self._scratch.name).resolve()
        self.mpicc = shlex.split(arguments.mpicc)
        self.mpiexec = shlex.split(arguments.mpiexec or arguments.mpicc.replace("mpicc", "mpiexec"))
        self.writer = arguments.writer

    def compile(self, source: str, *flags: object) -> Path:
        made = self.folder / Path(source).stem
        timed([*self.mpicc, "-O2", "-w", FOLDER / source, *flags, "-o", made])
        return made

    def compile_floor(self, source: str, *flags: object) -> Path:
        """A library to preload that does only a part of a tool's work."""
        headers = FOLDER.parents[1] / "include"
        return self.compile(source, "-shared", "-fPIC", f"-I{headers}", "-ldl", *flags)

    def run(
        self,
        ranks: int,
        command: Sequence[object],
        tool: Path | None = None,
        beneath: Sequence[object] = (),
        probe: Path | None = None,
    ) -> Run:
        """Runs each rank beneath a command and preloads a probe before the tool, if any are given.

        A tool that leaves no log was not measuring."""
        with tempfile.TemporaryDirectory(dir=self.folder) as logs:
            settings = [setting.format(logs) for setting in LOG_SETTINGS]
            settings.append(f"TELLTALE_WRITER={self.writer}")
            preload = ["env", *settings, f"LD_PRELOAD={probe or ''}:{tool or ''}"]
            run = timed([*self.mpiexec, "-n", ranks, *beneath, *preload, *command], self.folder)
            size = sum(path.stat().st_size for path in Path(logs).rglob("*") if path.is_file())
        if tool and not size:
            sys.exit(f"{tool} left no log: was it built for this MPI library?")
        return run._replace(log_size=size)


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


class Comparison:
    """A table of what Telltale and a peer add to bare figures, and of what other libraries add."""

    def __init__(self, unit: str, others: Sequence[str] = ()) -> None:
        self.all_met = True
        titles = ["bare", "Telltale", "peer", *others, "ratio", "target"]
        print(f"{unit:22}" + "".join(f"{title:>10}" for title in titles))

    def row(self, title: str, figures: Sequence[float], target: float | None) -> None:
        """The figures are totals, the bare one first. The target is a share of the peer's."""
        added = [figure - figures[0] for figure in figures[1:]]
        line = f"{title:22}{figures[0]:10.1f}" + "".join(f"{each:+10.1f}" for each in added)
        if target:
            ratio = added[0] / added[1] if added[1] > 0 else float("nan")
            self.all_met &= ratio <= target
            line += f"{ratio:10.2f}{target:10.2f}  {verdict(ratio <= target)}"
        print(line)


def report_ratio(ours: float, theirs: float, target: float) -> bool:
    """For two commands that do the same. Returns whether the target is met."""
    ratio = ours / theirs
    print(f"Telltale {ours:.3f} s, peer {theirs:.3f} s")
    print(f"ratio {ratio:.3g}, target {target}: {verdict(ratio <= target)}")
    return ratio <= target
