"""A file system that stops answering: see hung_fs.c."""

import contextlib
import os
import subprocess
import time

from harness.needs import need_kernel_file, need_namespace, need_package, need_root


@contextlib.contextmanager
def hung_folder(sandbox, request="getattr", mirrored=None):
    """Yields a folder that mirrors another, and never answers requests of that kind."""
    need_root()
    need_kernel_file("/dev/fuse")
    need_namespace("--mount")  # which takes the same capability as mounting
    program = sandbox.build.compile("hung_fs.c", *need_package("fuse3"), mpi=False)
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
