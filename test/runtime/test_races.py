"""Counts stay exact where threads meet in the runtime.

`maint/ports races` repeats this with TEST_RUNTIME set to a runtime built with ThreadSanitizer. The
program then links the sanitizer's library, so that it lies between the runtime and the C library.
A timeout there also means a race: while reporting one, the sanitizer opens files through the
runtime's wrappers, and can deadlock.
"""

import os
from pathlib import Path

import pytest

from harness import SOURCE

THREADS, ROUNDS = 4, 200
TURNS = THREADS * ROUNDS

SANITIZER = {
    # By default any I/O would count as an order between threads, and hide races in its wrapper.
    "TSAN_OPTIONS": "io_sync=0 ignore_noninstrumented_modules=1 detect_deadlocks=0 exitcode=99",
    # UCX would patch the functions that the sanitizer needs.
    "UCX_MEM_EVENTS": "no",
}


@pytest.fixture(params=["", "+regions,+peers,+sync,+trace"], ids=["default", "all"])
def race(build, sandbox, request):
    sanitized = os.environ.get("TEST_RUNTIME")
    assert not sanitized or b"__tsan_write" in Path(sanitized).read_bytes(), "it has no sanitizer"
    flags = [f"-I{SOURCE}/include", *["-fsanitize=thread"] * bool(sanitized)]

    def run(case, **env):
        env.update(SANITIZER, TELLTALE_MODULES=request.param)
        preload = [sanitized or build.runtime]
        program = build.compile("races.c", *flags)
        job = sandbox.launch(program, case, ranks=1, preload=preload, env=env)
        assert job.stderr == ""
        return job.log

    return run


@pytest.mark.parametrize("memory", ["16M", "256k"])
def test_names_and_records(race, sandbox, memory):
    log = race("names", TELLTALE_MEMORY=memory)
    assert log.total("POSIX_BYTES_WRITTEN") == TURNS
    assert log.total("STDIO_BYTES_WRITTEN") == 2 * TURNS
    assert log.modules["POSIX"]["MODULE_OVERFLOWED"] == (memory == "256k")
    if memory == "16M":
        common = [log.record("POSIX", sandbox.work / f"common{i}") for i in range(ROUNDS)]
        assert {record["POSIX_WRITES"] for record in common} == {THREADS}


def test_shards_made_and_reused(race, sandbox):
    assert race("shards").record("POSIX", sandbox.work / "passing")["POSIX_WRITES"] == TURNS


def test_shared_descriptors(race, sandbox):
    log = race("descriptors")
    seen, unseen = (log.record("POSIX", sandbox.work / name) for name in ("seen", "unseen"))
    assert (seen["POSIX_BYTES_WRITTEN"], seen["POSIX_SEEKS"]) == (4 * TURNS, TURNS)
    assert unseen["POSIX_BYTES_WRITTEN"] == 2 * TURNS
    assert unseen["POSIX_MAX_BYTE_WRITTEN"] == 2 * THREADS - 1


def test_shared_streams(race, sandbox):
    for name in ("input", "scanned"):
        (sandbox.work / name).write_text("1" * 2 * TURNS)
    log = race("streams")
    for name, size in (("<STDOUT>", TURNS), (sandbox.work / "output", 4 * TURNS)):
        record = log.record("STDIO", name)
        assert (record["STDIO_BYTES_WRITTEN"], record["STDIO_MAX_BYTE_WRITTEN"]) == (size, size - 1)
    record = log.record("STDIO", sandbox.work / "input")
    assert (record["STDIO_READS"], record["STDIO_BYTES_READ"]) == (2 * TURNS, 2 * TURNS)
    # The bytes of threads that scan one stream at once are a stated limit.
    assert log.record("STDIO", sandbox.work / "scanned")["STDIO_READS"] == TURNS


def test_requests(race):
    log = race("requests")
    size = ROUNDS * sum(range(1, THREADS + 1))
    for send, receive in (("MPI_Issend", "MPI_Irecv"), ("MPI_Ssend_init", "MPI_Recv_init")):
        assert log.total("MPI_BYTES_SENT", send) == log.total("MPI_BYTES_RECEIVED", receive) == size


def test_threads_outlast_start_refresh_and_shutdown(race, sandbox):
    log = race("throughout")
    on_disk = sum(path.stat().st_size for path in sandbox.work.glob("common*"))
    assert 0 < log.total("POSIX_BYTES_WRITTEN") <= on_disk
    sandbox.telltale("verify", log.path)
