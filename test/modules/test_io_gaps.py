"""I/O that passes no wrapper of a plain call is counted all the same, or the log names the gap."""

import os

import pytest

from harness import PROGRAMS
from harness.hung import hung_folder
from harness.needs import need_program


@pytest.fixture
def record(build, sandbox):
    build.mpi_tool("mpicc")
    program = build.compile("io_gaps.c", "-w", "-O2", "-lrt", mpi=False)
    return lambda case, **options: sandbox.telltale("run", program, case, **options).log


def incomplete(log):
    return {name for name, state in log.modules.items() if state["MODULE_INCOMPLETE"]}


def check_inlined(sandbox, log):
    counts = log.record("STDIO", sandbox.work / "inlined")
    assert (sandbox.work / "inlined").stat().st_size == 10_014
    assert (counts["STDIO_BYTES_WRITTEN"], counts["STDIO_BYTES_READ"]) == (10_014, 10_017)
    assert counts["STDIO_MAX_BYTE_WRITTEN"] == counts["STDIO_MAX_BYTE_READ"] == 10_013
    for name in ("<STDOUT>", sandbox.work / "left_open"):
        counts = log.record("STDIO", name)
        assert counts["STDIO_WRITES"] == counts["STDIO_BYTES_WRITTEN"] == 10_000
    assert not incomplete(log)


def test_inlined_calls(sandbox, record):
    check_inlined(sandbox, record("inlined"))


def test_inlined_calls_of_a_static_program(build, sandbox, record):
    flags = sandbox.telltale("config", "--link-flags", "--static", "libc").stdout.split()
    sandbox.run(*build.cc, "-static", "-w", "-O2", "-pthread", PROGRAMS / "io_gaps.c", *flags)
    check_inlined(sandbox, sandbox.telltale("run", "./a.out", "inlined").log)


@pytest.mark.parametrize("command", ["cut -c2-40", "uniq", "od -c", "sort", "fold -w7"])
def test_the_systems_own_tools(build, sandbox, command):
    build.mpi_tool("mpicc")
    (sandbox.work / "input").write_text("".join(f"line {i * i}\n" for i in range(5000)))
    job = sandbox.telltale("run", *command.split(), "input", env={"LC_ALL": "C"})
    assert job.log.total("STDIO_BYTES_WRITTEN", "<STDOUT>") == len(job.stdout)
    read = job.log.total_of(["STDIO_BYTES_READ", "POSIX_BYTES_READ"], sandbox.work / "input")
    assert read == (sandbox.work / "input").stat().st_size


def test_lines_with_a_nul(sandbox, record):
    counts = record("nul").record("STDIO", sandbox.work / "data")
    assert counts["STDIO_BYTES_READ"] == (sandbox.work / "data").stat().st_size


@pytest.mark.parametrize("way", ["system", "popen", "posix_spawnp", "vfork"])
def test_a_child_without_fork_moves_the_offset(sandbox, record, way):
    assert record(way).record("POSIX", sandbox.work / way, rank=0)["POSIX_MAX_BYTE_WRITTEN"] == 101


@pytest.mark.parametrize(
    ("case", "module", "words"),
    [
        ("inlined_by_threads", "STDIO", "inlined"),
        ("wide", "STDIO", "wide characters"),
        ("wide_output", "STDIO", "wide characters"),
        ("scan_by_threads", "STDIO", "threads share"),
        ("walk", "POSIX", "walked a tree"),
        ("unfetched", "POSIX", "asynchronous"),
        ("fetched_late", "POSIX", "asynchronous"),
        ("no_room", "POSIX", "no room"),
        ("thread_and_child", "PROC", "ended threads"),
    ],
)
def test_a_gap_is_named(record, case, module, words):
    log = record(case)
    assert incomplete(log) == {module}
    assert any(note.startswith(module) and words in note for note in log.notes)


@pytest.mark.parametrize("case", ["fetched", "system"])
def test_no_gap_is_made_up(record, case):
    assert not incomplete(record(case))


def test_scanf_is_exact_on_a_file_and_says_so_on_a_pipe(sandbox, record):
    word = sandbox.work / "word"
    word.write_text("x" * 20_000 + "\n")
    with open(word) as file:
        log = record("scan", stdin=file)
    assert (log.total("STDIO_BYTES_READ"), incomplete(log)) == (20_000, set())
    with sandbox.start("cat", word).stdout as pipe:
        assert incomplete(record("scan", stdin=pipe)) == {"STDIO"}


def test_a_fuse_server_is_not_asked_for_the_block_size(build, sandbox):
    """It may have hung, while the program needs nothing of it."""
    strace = need_program("strace")
    build.mpi_tool("mpicc")
    with hung_folder(sandbox, "nothing") as folder:
        traced = [strace, "-f", "-o", "trace", "-e", "trace=statfs,statx", build.command, "run"]
        log = sandbox.run(*traced, "sh", "-c", f"printf abc >{folder}/data").log
        counts = log.record("POSIX", folder / "data")
        assert (counts["POSIX_BYTES_WRITTEN"], counts.mount) == (3, str(folder))
        assert counts["POSIX_FILE_ALIGNMENT"] == os.stat(folder).st_blksize
    calls = [line for line in (sandbox.work / "trace").read_text().splitlines() if "hung" in line]
    assert calls and all("AT_STATX_DONT_SYNC" in line for line in calls)
