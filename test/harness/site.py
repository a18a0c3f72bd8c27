"""A site in a private folder: an installation, its settings file, a log tree, and users."""

import os
import shutil
import tempfile
from pathlib import Path

from harness.needs import need_file, need_root
from harness.sandbox import Sandbox

ANALYSTS = 61000
LMOD = Path("/usr/share/lmod/lmod/init/bash")
ENVIRONMENT_MODULES = Path(os.environ.get("TEST_MODULES_INIT", "/usr/share/modules/init/bash"))


class Site:
    """Logs and spool files go where the site's settings file says: no variable names a folder."""

    def __init__(self, build):
        self.build = build
        self.sandbox = None

    def open(self):
        need_root()
        self.build.mpi_tool("mpicc")
        self.folder = Path(tempfile.mkdtemp(prefix="site"))
        self.sandbox = Sandbox(self.build, self.folder)
        self.prefix = self.build.install_at(self.folder / "telltale")
        self.command = self.prefix / "bin/telltale"
        self.settings = self.folder / "telltale.conf"
        self.settings.write_text(
            (self.prefix / "share/telltale/telltale.conf").read_text()
            + f"[all]\nLOG_DIR = {self.sandbox.log_dir}\nSPOOL_DIR = {self.sandbox.spool_dir}\n"
        )
        self.sandbox.run("chmod", "-R", "a+rX", self.folder)
        for shared in (self.sandbox.work, self.sandbox.spool_dir):
            shared.chmod(0o1777)
        self.sandbox.env.update(
            TELLTALE_SITE_CONFIG=self.settings,
            TELLTALE_LOG_DIR=None,
            TELLTALE_SPOOL_DIR=None,
            OMPI_MCA_orte_tmpdir_base=self.sandbox.work,
            TMPDIR=self.sandbox.work,
        )
        tree = ["log-tree", "--group", ANALYSTS, "--years", 1, self.sandbox.log_dir]
        self.sandbox.run(self.command, *tree)

    def close(self):
        if self.sandbox:
            self.sandbox.close()
            shutil.rmtree(self.folder)

    def run_as(self, uid, *command, groups=(), **options):
        return self.sandbox.run(*command, user=uid, group=uid, extra_groups=groups, **options)


def module_shell(prefix, script, init=None):
    """The command for a script that has `module`, with the installation's modulefiles alone."""
    init = init or (LMOD if LMOD.exists() else ENVIRONMENT_MODULES)
    need_file(init)
    modulefiles = prefix / "share/telltale/modulefiles"
    return ["bash", "-c", f". {init}\nexport MODULEPATH={modulefiles}\nset -e\n{script}"]
