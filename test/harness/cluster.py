"""The spool folders of a large run that was killed: see maint/bench/spool_files.py."""

import sys

from harness.build import SOURCE

sys.path.append(str(SOURCE / "maint" / "bench"))

from spool_files import Cluster

__all__ = ["Cluster"]
