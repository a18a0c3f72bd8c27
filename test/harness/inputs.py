"""Applications and data from outside the project."""

import os
import re
import subprocess
from pathlib import Path

from harness.needs import missing, need_file, need_program, not_under

# Tests that read these logs carry the mark public_logs. See tools/test_darshan_public.py.
DARSHAN_DATA = Path(os.environ.get("TELLTALE_DARSHAN_DATA") or "/nonexistent")
DARSHAN_LOGS = sorted(DARSHAN_DATA.glob("logs/*.darshan"))

MELT = Path("/usr/share/lammps/examples/melt/in.melt")

debian_application = not_under("mpich", "Debian builds its MPI applications for Open MPI")


def need_application(build, name, input_file):
    """A program that is linked with the build's MPI library, and its input."""

    def mpi_library(path):
        return re.findall(r"=> (\S*/libmpi(?:ch)?\.so\S*)", subprocess.getoutput(f"ldd {path}"))

    need_file(input_file)
    if mpi_library(need_program(name)) != mpi_library(build.compile("ring.c")):
        missing(f"{name} for this build's MPI library")


def lammps(build):
    """The command of LAMMPS's example of a melt."""
    need_application(build, "lmp", MELT)
    return ["lmp", "-in", MELT]
