"""The harness's rules for tests that do not run: see harness/needs.py."""

import shutil
import sys

import pytest

from harness import SOURCE

pytestmark = pytest.mark.one_library

HEAD = "import pytest\nfrom harness.needs import *\n"
BODY = "def test_planted(): "

# A planted test, and its outcome without and with TEST_STRICT=1.
CASES = {
    "prerequisite": (BODY + "need_program('no-such-program')", "skipped", "failed"),
    "in a fixture": (
        "@pytest.fixture\ndef tool(): missing('a tool')\ndef test_planted(tool): pass",
        "skipped",
        "error",
    ),
    "plain skip": (BODY + "pytest.skip('why not')", "skipped", "failed"),
    "skip mark": ("@pytest.mark.skip\n" + BODY + "pass", "skipped", "error"),
    "whole file": ("pytest.importorskip('no_such_module')", "skipped", "error"),
    "no parameters": (
        "@pytest.mark.parametrize('x', [])\ndef test_planted(x): pass",
        "skipped",
        "error",
    ),
    "hardware": (BODY + "need_cpus(1 << 20)", "skipped", "skipped"),
    "no public logs": (
        "@pytest.mark.public_logs\n@pytest.mark.parametrize('x', [])\ndef test_planted(x): pass",
        "skipped",
        "skipped",
    ),
    "this library": ("@not_under('OURS', 'why')\n" + BODY + "pass", "deselected", "deselected"),
    "another library": ("@not_under('OURS 0', 'why')\n" + BODY + "pass", "passed", "passed"),
}


@pytest.mark.parametrize("case", CASES)
def test_only_absent_hardware_skips_in_a_strict_run(build, sandbox, case):
    text, *outcomes = CASES[case]
    for name in ("conftest.py", "pytest.ini"):
        shutil.copy(SOURCE / "test" / name, sandbox.work)
    (sandbox.work / "test_planted.py").write_text(HEAD + text.replace("OURS", build.mpi))
    for strict, outcome in zip((None, 1), outcomes):
        env = {"TEST_STRICT": strict, "PYTHONPATH": SOURCE / "test"}
        job = sandbox.run(sys.executable, "-m", "pytest", env=env, status=None)
        assert job.stdout.splitlines()[-1].startswith(f"1 {outcome} in "), job.stdout
        # Pytest ends with 5 when it has run no test.
        assert (job.returncode not in (0, 5)) == (outcome in ("failed", "error"))
