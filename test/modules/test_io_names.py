"""Which file a call is charged to: paths, mounts, exclusions, and numbers that are reused."""

import os
import platform
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness.script import AT_FDCWD, BUFFER, STDERR, STDIN, STDOUT, SYS_CLOSE, Script, pointer

CREATE = os.O_CREAT | os.O_RDWR
FLAGS = ("-lrt", "-ldl", "-w")


def write_file(script, path, size=1, folder=AT_FDCWD):
    descriptor = script("openat", folder, path, CREATE, 0o600)
    script("write", descriptor, BUFFER, size)
    return descriptor


def written(log, work):
    """Bytes by file, for the files that have any."""
    return {
        record.name.removeprefix(f"{work}/"): record["POSIX_BYTES_WRITTEN"]
        for record in log.records("POSIX")
        if record["POSIX_BYTES_WRITTEN"]
    }


def mount_of(path):
    command = ["findmnt", "--noheadings", "--output", "TARGET,FSTYPE", "--target", path]
    return tuple(subprocess.check_output(command, text=True).splitlines()[-1].split())


def test_paths_are_absolute_and_normal(sandbox):
    work, script = sandbox.work, Script()
    deep = Path(*["d" * 200] * 10)
    (work / "a/b").mkdir(parents=True)
    (work / deep).mkdir(parents=True)
    top = script("open", ".", os.O_DIRECTORY)
    write_file(script, f"{work}//a/./b/../one", 1)
    write_file(script, "../two", 2, script("dirfd", script("opendir", "a/b/")))
    script("chdir", "a")
    write_file(script, "three", 3)
    script("rename", work / "a", work / "moved")
    write_file(script, "four", 4)
    script("fchdir", top)
    write_file(script, "five", 5)
    script("chdir", deep)
    write_file(script, "six", 6)
    script("write", script("open", work, os.O_TMPFILE | os.O_RDWR, 0o600), BUFFER, 7)
    script("fputs", "text", script("tmpfile"))
    log = script.run(sandbox).log
    assert written(log, work) == {
        "a/one": 1,
        "a/two": 2,
        "a/three": 3,
        "moved/four": 4,
        "five": 5,
        f"{deep}/six": 6,
        "<unnamed>": 7,
    }
    assert log.record("STDIO", "/tmp/<unnamed>")["STDIO_BYTES_WRITTEN"] == 4
    assert log.record("POSIX", work / "moved")["POSIX_RENAMED_FROM"] == (
        log.record("POSIX", work / "a").id
    )


def test_a_link_does_not_hide_the_mount(sandbox):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as elsewhere:
        (sandbox.work / "scratch").symlink_to(elsewhere)
        (sandbox.work / "scratch/far").touch()
        script = Script()
        script("access", "scratch/far", 0)
        write_file(script, "scratch/far")
        write_file(script, "near")
        log = script.run(sandbox).log
        for name in ("scratch/far", "near"):
            record = log.record("POSIX", sandbox.work / name)
            assert (record.mount, record.file_system) == mount_of(sandbox.work / name)
            assert record["POSIX_FILE_ALIGNMENT"] == os.statvfs(sandbox.work / name).f_bsize


def test_nor_does_it_from_mpi_io(build, sandbox):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as elsewhere:
        (sandbox.work / "scratch").symlink_to(elsewhere)
        log = sandbox.launch(build.compile("io_hazards.c", *FLAGS), "linked", ranks=1).log
        record = log.record("MPI-IO", sandbox.work / "scratch/far")
        assert (record.mount, record.file_system) == mount_of(elsewhere)


def test_a_killed_job_keeps_its_files(build, sandbox):
    program = build.compile("io_hazards.c", *FLAGS)
    sandbox.launch(program, "killed", ranks=None, status=-signal.SIGKILL)
    log = sandbox.telltale("recover").log
    assert written(log, sandbox.work) == {"before_main": 11, "plain": 300}
    stream = log.record("STDIO", sandbox.work / "stream")
    assert (stream["STDIO_WRITES"], stream["STDIO_BYTES_WRITTEN"]) == (1000, 7000)
    for record in (
        stream,
        *(log.record("POSIX", sandbox.work / n) for n in ("before_main", "plain")),
    ):
        assert (record.mount, record.file_system) == mount_of(sandbox.work)


@pytest.mark.parametrize("modules", ["", "-stdio"])
def test_a_reused_number_is_not_charged_to_the_old_file(sandbox, modules):
    script = Script()
    closers = {
        "close": lambda number: script("close", number),
        "fclose": lambda number: script("fclose", script("fdopen", number, "w")),
        "raw": lambda number: script("syscall", SYS_CLOSE, number),
    }
    if tuple(map(int, platform.libc_ver()[1].split("."))) >= (2, 34):
        closers["close_range"] = lambda number: script("close_range", number, number, 0)
    pairs = []
    for name, close in closers.items():
        number = write_file(script, name)
        close(number)
        if name == "raw":
            reused = script("socket", int(socket.AF_UNIX), int(socket.SOCK_DGRAM), 0)
        else:
            reused = script("memfd_create", "memory", 0)
        script("write", reused, BUFFER, 100)
        pairs.append((number, reused))
    number = write_file(script, "dup2")
    script("dup2", script("open", "/dev/null", os.O_WRONLY), number)
    script("write", number, BUFFER, 100)
    log = script.run(sandbox, env={"TELLTALE_MODULES": modules or None}).log
    assert all(script.result(old) == script.result(new) for old, new in pairs)
    assert written(log, sandbox.work) == dict.fromkeys([*closers, "dup2"], 1)
    assert log.total("POSIX_ERRORS") == 0


def test_streams_without_the_posix_module(sandbox):
    script = Script()
    script("fputs", "text", script("fdopen", write_file(script, "data", 10), "w"))
    log = script.run(sandbox, env={"TELLTALE_MODULES": "-posix"}).log
    assert log.record("STDIO", sandbox.work / "data")["STDIO_MAX_BYTE_WRITTEN"] == 13
    assert not log.records("POSIX")


def test_standard_streams_and_streams_in_memory(sandbox):
    script = Script()
    script("fputs", "out", STDOUT)
    script("fputs", "error", STDERR)
    script("fputs", "memory", script("open_memstream", pointer(), pointer()))
    script("fputs", "memory", script("fmemopen", 0, 99, "w"))
    script("ungetc", script("fgetc", STDIN), STDIN)
    for _ in range(2000):
        script("fscanf", STDIN, "%d", BUFFER)
    reading, writing = os.pipe()
    os.write(writing, b" 12345" * 1999 + b" 1\nunread")
    os.close(writing)
    log = script.run(sandbox, stdin=reading).log
    os.close(reading)
    moved = {
        record.name: (
            record["STDIO_OPENS"],
            record["STDIO_BYTES_WRITTEN"],
            record["STDIO_BYTES_READ"],
        )
        for record in log.records("STDIO")
        if record["STDIO_OPENS"] and os.path.dirname(record.name) != str(sandbox.folder)
    }
    assert moved == {"<STDOUT>": (1, 3, 0), "<STDERR>": (1, 5, 0), "<STDIN>": (1, 0, 6 * 1999 + 2)}


@pytest.mark.parametrize(
    ("setting", "recorded"),
    [
        (None, {"in/data", "in/kept/data", "input", "code.pyc"}),
        ("+{work}/in/, -{work}/in/kept,+*.pyc,-/dev/null", {"in/kept/data", "input", "/dev/null"}),
        ("{work}/in,relative", {"input", "code.pyc", "/dev/null"}),
    ],
)
def test_exclusions(sandbox, setting, recorded):
    (sandbox.work / "in/kept").mkdir(parents=True)
    script = Script()
    for path in ("in/data", "in/kept/data", "input", "code.pyc", "/dev/null"):
        write_file(script, path)
    setting = setting and setting.format(work=sandbox.work)
    log = script.run(sandbox, env={"TELLTALE_EXCLUDE": setting}).log
    assert set(written(log, sandbox.work)) == recorded
    assert any("'relative' is ignored" in note for note in log.notes) == (
        "relative" in str(setting)
    )
    # Even with nothing excluded, what Telltale itself reads and writes stays out.
    assert not [
        name
        for name in log.names("POSIX")
        if name.startswith(("/proc/self/mounts", str(sandbox.spool_dir), str(sandbox.log_dir)))
    ]


def test_files_that_are_opened_by_turns_keep_their_own_counts(sandbox):
    """Paths of one length and ending, opened under one number, are the easiest to mix up."""
    work, script = sandbox.work, Script()
    sizes = {f"{folder}/checkpoint": 10**i for i, folder in enumerate("abc")}
    for name in sizes:
        (work / name).parent.mkdir()
    turns = "aabacbbca"
    for name in (f"{folder}/checkpoint" for folder in turns):
        descriptor = script("open", work / name, CREATE, 0o640)
        script("write", descriptor, BUFFER, sizes[name])
        script("close", descriptor)
    script("close", script("open", work / "a/checkpoint", os.O_RDONLY, 0o777))
    log = script.run(sandbox).log
    assert written(log, work) == {name: size * turns.count(name[0]) for name, size in sizes.items()}
    (first,) = (each for each in log.records("POSIX") if each.name == f"{work}/a/checkpoint")
    assert (first["POSIX_OPENS"], first["POSIX_CLOSES"], first["POSIX_MODE"]) == (5, 5, 0o640)
    assert first["POSIX_MAX_BYTE_WRITTEN"] == 0
