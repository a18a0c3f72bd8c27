"""What the modules sample and heap must leave alone. The program's exit status is its verdict."""

import pytest

from harness.paths import record


@pytest.fixture(scope="module")
def program(build):
    return build.compile("walk_hazards.c", "-O0", "-pthread", "-lrt", mpi=False)


@pytest.mark.parametrize(
    ("module", "case"),
    [
        ("sample", "cancel"),
        ("heap", "cancel"),
        ("sample", "small-stack"),
        ("sample", "own-flags"),
    ],
)
def test_the_program_is_unharmed(program, sandbox, module, case):
    settings = {"TELLTALE_SAMPLE_RATE": 1000} if module == "sample" else {}
    log = record(sandbox, module, program, case, ranks=None, env=settings).log
    assert log.modules[module.upper()]["MODULE_ON"] == 1


def test_a_bare_child_leaves_its_parents_heap_alone(program, sandbox):
    log = record(sandbox, "heap", program, "bare-child", ranks=None).log
    site = next(s for s in log.records("HEAP", table="sites") if s["HEAP_BYTES"] == 12345)
    assert (site["HEAP_FREES"], site["HEAP_LIVE_BYTES"]) == (0, 12345)
