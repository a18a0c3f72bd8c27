"""A file system that stops answering: see hung_fs.c."""

import contextlib
import os
import subprocess
import time

import pytest


@contextlib.contextmanager
def hung_folder(sandbox, request="getattr", mirrored=None):
    """Yields a folder that mirrors another, and never answers requests of that kind."""
    if os.geteuid() != 0 or not os.path.exists("/dev/fuse"):
        pytest.skip("a hung file system needs root and /dev/fuse")
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "fuse3"], text=True)
    program = sandbox.build.compile("hung_fs.c", *flags.split(), mpi=False)
    folder = sandbox.folder / "hung"
    folder.mkdir(exist_ok=True)
    server = sandbox.start(program, mirrored or sandbox.home, request, folder)
    try:
        deadline = time.monotonic() + 30
        while not os.path.ismount(folder):
            assert server.poll() is None and time.monotonic() < deadline, "it did not mount"
            time.sleep(0.01)
        yield folder
    finally:
        server.kill()
        server.wait()
        subprocess.run(["umount", "--lazy", folder], capture_output=True)
