"""What the end-to-end tests share. The fixtures are in conftest.py."""

from harness.build import PROGRAMS, SOURCE, Build
from harness.log import Log, Record
from harness.nodes import Nodes
from harness.sandbox import Job, Sandbox
from harness.site import Site

__all__ = ["PROGRAMS", "SOURCE", "Build", "Job", "Log", "Nodes", "Record", "Sandbox", "Site"]
