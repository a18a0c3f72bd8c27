"""The pytest hooks that deselect tests, and that with TEST_STRICT=1 turn a skip into a failure."""

import os

import pytest

from harness.build import Build
from harness.needs import ABSENT, absent


def applies(item, build):
    if item.get_closest_marker("thorough") and not os.environ.get("TEST_THOROUGH"):
        return False
    libraries = tuple(mark.args[0] for mark in item.iter_markers("not_under"))
    return not (libraries and build.mpicc and build.mpi_release.startswith(libraries))


@pytest.hookimpl(tryfirst=True)  # before the option -m reads the marks
def pytest_collection_modifyitems(config, items):
    if "TEST_BUILD" not in os.environ:
        pytest.exit("start the tests with: test/run BUILD [PYTEST ARGUMENT...]", 2)
    build = Build(os.environ["TEST_BUILD"])
    for item in items:
        if "one_library" in item.fixturenames:
            item.add_marker("one_library")
    config.hook.pytest_deselected(items=[item for item in items if not applies(item, build)])
    items[:] = [item for item in items if applies(item, build)]


@pytest.hookimpl(tryfirst=True)  # before pytest skips a test that has no parameters
def pytest_runtest_setup(item):
    if item.get_closest_marker("public_logs") and not os.environ.get("TELLTALE_DARSHAN_DATA"):
        absent("Darshan's public logs: TELLTALE_DARSHAN_DATA is not set")


def fail_if_skipped(report):
    """Catches every way to skip, also pytest's own and an empty list of parameters."""
    if report.skipped and os.environ.get("TEST_STRICT") and ABSENT not in str(report.longrepr):
        path, line, reason = report.longrepr
        report.outcome = "failed"
        report.longrepr = f"{path}:{line}: {reason}\nWith TEST_STRICT=1 only absent hardware skips."


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    fail_if_skipped((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    fail_if_skipped((yield).get_result())
