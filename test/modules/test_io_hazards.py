"""File I/O where wrappers are easily hurt, past the budget, and among ranks."""

import ctypes.util
import os
import statistics

import pytest

from harness.needs import absent, missing

HAZARDS = [
    "refreshed",
    "signals",
    "jumps",
    "threads",
    "signalled_ends",
    "cancellation",
    "children",
    "inherited",
    "bad_pointers",
    "asynchronous",
    "walk",
    "maps",
    "spliced",
]


@pytest.fixture(scope="module")
def program(build):
    return build.compile("io_hazards.c", "-lrt", "-ldl", "-w")


@pytest.fixture(scope="module", params=["glibc", "jemalloc"])
def job(request, build, program, module_sandbox):
    preload = [build.runtime]
    if request.param == "jemalloc":
        library = ctypes.util.find_library("jemalloc") or missing("jemalloc")
        preload.append(library)
    work = module_sandbox.work / request.param
    work.mkdir()
    (work / "inherited").write_bytes(bytes(1000))
    shell = ["bash", "-c", 'exec "$@" 99>>inherited', "sh"]
    done = module_sandbox.launch(*shell, program, *HAZARDS, ranks=1, preload=preload, cwd=work)
    done.posix = lambda name: done.log.record("POSIX", work / name)
    done.work = work
    return done


def written(record):
    return record["POSIX_WRITES"], record["POSIX_BYTES_WRITTEN"]


def test_before_main(job):
    assert written(job.posix("before_main")) == (1, 11)
    assert job.posix("before_main").mount == job.posix("common").mount


def test_signal_handlers(job):
    writes = int(job.stdout)
    assert written(job.posix("interrupted")) == (writes + 1000, 8 * writes + 3 * 1000)
    assert written(job.posix("from_handler")) == (1000, 1000)


def test_calls_after_a_handler_has_jumped_out_of_one(job):
    assert written(job.posix("jumped")) == (200, 700)


def test_a_refresh_fits_a_handlers_stack(job):
    assert written(job.posix("from_late_handler")) == (1, 1)


def test_short_lived_threads(job):
    assert written(job.posix("common")) == (3000, 15_000)
    assert job.posix("common")["POSIX_MAX_BYTE_WRITTEN"] == 14_999
    assert job.posix("from_threads")["POSIX_OPENS"] == 3000
    stream = job.log.record("STDIO", job.work / "common_stream")
    assert (stream["STDIO_BYTES_WRITTEN"], stream["STDIO_MAX_BYTE_WRITTEN"]) == (21_000, 20_999)
    assert {record.kind for record in job.log.records("POSIX")} == {job.posix("common").kind}


def test_handlers_in_threads_that_are_ending(job):
    size = (job.work / "at_ends").stat().st_size
    assert written(job.posix("at_ends")) == (size, size)


def test_a_trace_survives_handlers_in_threads_that_are_starting(sandbox, program):
    job = sandbox.launch(program, "signalled_ends", ranks=1, env={"TELLTALE_MODULES": "+trace"})
    size = (sandbox.work / "at_ends").stat().st_size
    assert written(job.log.record("POSIX", sandbox.work / "at_ends")) == (size, size)
    assert job.log.record("STDIO", sandbox.work / "at_starts")["STDIO_BYTES_WRITTEN"] == 2 * 5000


def test_io_uring_shows_as_a_gap_to_the_kernels_account(build, sandbox):
    program = build.compile("io_uring.c", mpi=False)
    if sandbox.run(program, status=None).returncode == 77:
        absent("io_uring, or an account of the writes to this file system")
    (sandbox.work / "unseen").unlink()
    log = sandbox.telltale("run", program).log
    assert written(log.record("POSIX", sandbox.work / "unseen")) == (0, 0)
    assert log.total("PROC_STORAGE_BYTES_WRITTEN") >= 4 << 20


def test_cancellation(job):
    assert written(job.posix("after_cancel")) == (1, 13)


def test_a_child_moves_the_offset_but_no_counter(job):
    assert written(job.posix("forked")) == (2, 20)
    assert job.posix("forked")["POSIX_MAX_BYTE_WRITTEN"] == 119
    assert not job.log.records("POSIX", job.work / "from_child")


def test_a_child_of_vfork_changes_nothing(job):
    assert written(job.posix("vforked")) == (1, 7)
    assert written(job.posix("other")) == (1, 9)
    assert job.posix("other")["POSIX_DUPS"] == job.posix("other")["POSIX_CLOSES"] == 0
    assert written(job.posix("after_vfork")) == (1, 4)


def test_a_descriptor_from_before_exec(job):
    assert written(job.posix("inherited")) == (1, 24)
    assert job.posix("inherited")["POSIX_MAX_BYTE_WRITTEN"] == 1023


def test_bad_pointers(job):
    assert job.posix("bad_pointers")["POSIX_ERRORS"] == 2
    assert job.log.record("POSIX", "<failed>")["POSIX_ERRORS"] >= 5
    assert job.log.record("STDIO", "<failed>")["STDIO_ERRORS"] == 2


def test_asynchronous_io(job):
    record = job.posix("asynchronous")
    assert written(record) == (2, 200)
    assert (record["POSIX_READS"], record["POSIX_BYTES_READ"]) == (2, 130)
    assert (record["POSIX_MAX_BYTE_WRITTEN"], record["POSIX_MAX_BYTE_READ"]) == (1169, 1099)
    assert record["POSIX_FDSYNCS"] == 1


def test_splice(job):
    source, target = job.posix("spliced_from"), job.posix("spliced_to")
    assert [source[f"POSIX_{n}"] for n in ("READS", "BYTES_READ", "MAX_BYTE_READ")] == [1, 50, 79]
    assert (*written(target), target["POSIX_MAX_BYTE_WRITTEN"]) == (2, 50, 1029)


def test_maps(job):
    assert job.posix("maps")["POSIX_MMAPS"] == 2


def test_libc_changes_the_working_directory(job):
    assert written(job.posix("walked/leaf")) == (2, 6)


def test_own_io_is_not_recorded(job, module_sandbox):
    names = job.log.names("POSIX") | job.log.names("STDIO")
    assert str(job.work / "forked") in names
    assert {name for name in names if name.startswith("/") and str(job.work) not in name} == set()


def test_a_million_files(program, sandbox):
    log = sandbox.launch(program, "million", ranks=1).log
    totals = [log.total(f"POSIX_{name}") for name in ("OPENS", "READS", "CLOSES", "BYTES_READ")]
    assert totals == [1_000_001, 1_000_000, 1_000_001, 7_000_000]
    kept = log.record("POSIX", sandbox.work / "0/file0")
    other = log.record("POSIX", f"<other on {kept.mount}>")
    assert (other.kind, other.mount, other.file_system) == (
        "overflow",
        kept.mount,
        kept.file_system,
    )
    assert 4000 < len(log.records("POSIX")) < 8 * 2**20 / (8 * len(kept))


def test_a_search_for_missing_files_takes_no_memory(program, sandbox):
    log = sandbox.launch(program, "search", ranks=1, env={"TELLTALE_MEMORY": "1M"}).log
    found = log.record("POSIX", sandbox.work / "found")
    # MPI's libraries look for files of settings as they are loaded.
    idle = sandbox.launch(program, ranks=1).log
    for module, calls in (("POSIX", 40_000), ("STDIO", 20_000)):
        counter, name = f"{module}_ERRORS", f"<failed on {found.mount}>"
        at_load = sum(record[counter] for record in idle.records(module, name))
        assert log.total(counter, name) == at_load + calls
    assert len(log.records("POSIX")) == 3
    # One of those is no file.
    assert (
        "\n# total: 2 " in sandbox.telltale("parse", "--file", "--module", "posix", log.path).stdout
    )


def test_sharing(program, sandbox):
    log = sandbox.launch(program, "sharing", ranks=3).log
    for module, unit in (("POSIX", 100), ("STDIO", 10)):
        record = log.record(module, sandbox.work / "everyone")
        counters = {name.removeprefix(module + "_"): value for name, value in record.items()}
        assert (record.rank, counters["BYTES_WRITTEN"], counters["RANKS"]) == (-1, 6 * unit, "0-2")
        for end in ("FASTEST", "SLOWEST"):
            assert counters[f"{end}_RANK_BYTES"] == unit * (counters[f"{end}_RANK"] + 1)
        mean = (counters["F_WRITE_TIME"] + counters["F_META_TIME"]) / 3
        assert 0 < counters["F_FASTEST_RANK_TIME"] < mean < counters["F_SLOWEST_RANK_TIME"]
        assert counters["F_VARIANCE_RANK_BYTES"] == pytest.approx(
            statistics.pvariance([unit, 2 * unit, 3 * unit])
        )
    assert sorted(r.rank for r in log.records("POSIX", sandbox.work / "some")) == [0, 2]
    assert log.record("STDIO", "<STDOUT>").rank == 1
    assert os.path.ismount(record.mount)


@pytest.mark.parametrize("case", ["timeout", "locked_by_caller", "unlocked", "lockless"])
def test_no_wrapper_takes_the_lock_of_a_stream(build, sandbox, case):
    program = build.compile("stream_locks.c", "-w", "-fno-builtin", mpi=False)
    job = sandbox.launch(program, case, ranks=None, env={"TELLTALE_SERIAL": 1}, timeout=20)
    assert (job.stdout, job.log.modules["STDIO"]["MODULE_ON"]) == ("7\n", 1)
