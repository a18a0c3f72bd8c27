"""Repeated calls on one file, which find its state in the descriptor's entry."""

import errno
import os

import pytest

from harness.script import AT_FDCWD, BUFFER, SYS_CLOSE, Script

ROUNDS = 3
OPENS = ["open", "open64", "__open", "__open64", "openat", "openat64"]
# The function, its size and offset, and the bytes that it writes and reads in a file of 20.
TRANSFERS = [
    ("write", (3,), 3, 0),
    ("read", (4,), 0, 4),
    ("write", (0,), 0, 0),
    ("pwrite", (5, 8), 5, 0),
    ("pwrite64", (6, 13), 6, 0),
    ("pread", (7, 10), 0, 7),
    ("pread64", (9, 18), 0, 2),
    ("pread", (1, 20), 0, 0),
]


@pytest.mark.parametrize("taken", [0, 600], ids=["low descriptor", "high descriptor"])
@pytest.mark.parametrize("flags", [[], ["-DWATCHES_STARTS"]], ids=["ends", "starts too"])
def test_counts_and_events(build, sandbox, flags, taken):
    path, script, events, moved = sandbox.work / "file", Script(), [], []
    path.write_bytes(bytes(20))
    for _ in range(taken):
        script("open", "/dev/null", os.O_RDONLY)
    for function in OPENS * ROUNDS:
        descriptor = script(function, *[AT_FDCWD] * ("at" in function), path, os.O_RDWR)
        for name, arguments, out, received in TRANSFERS:
            moved.append((script(name, descriptor, BUFFER, *arguments), out + received))
        script("close", descriptor)
        events += [(function, 0, 0), *((name, *sizes) for name, _, *sizes in TRANSFERS)]
        events += [("close", 0, 0)]
    descriptor = script("open", path, os.O_RDONLY)
    script("pwrite", descriptor, BUFFER, 1, 0)
    script("syscall", SYS_CLOSE, descriptor)
    script("close", descriptor)
    events += [("open", 0, 0), ("pwrite", 0, 0), ("close", 0, 0)]

    listener = build.plugin("file_events_plugin.c", *flags)
    job = script.run(sandbox, env={"TELLTALE_PLUGINS": listener})
    assert [script.result(word) for word, _ in moved] == [size for _, size in moved]
    assert [script.errors[-3], script.errors[-1]] == [errno.EBADF, errno.EBADF]
    assert [line for line in job.stdout.splitlines() if line.startswith(f"{path}\t")] == [
        f"{path}\t{name}\t{out}\t{received}\t1\t1" for name, out, received in events
    ]
    openings = len(OPENS) * ROUNDS
    expected = {
        "OPENS": openings + 1,
        "CLOSES": openings,
        "ERRORS": 2,
        "WRITES": 4 * openings,
        "READS": 4 * openings,
        "BYTES_WRITTEN": 14 * openings,
        "BYTES_READ": 13 * openings,
        "MAX_BYTE_WRITTEN": 18,
        "MAX_BYTE_READ": 19,
    }
    record = job.log.record("POSIX", path)
    assert {name: record[f"POSIX_{name}"] for name in expected} == expected
