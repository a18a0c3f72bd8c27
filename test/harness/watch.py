"""Watching what a job does to a folder, and waiting for it."""

import contextlib
import ctypes
import os
import struct
import time

IN_MOVED_FROM, IN_MOVED_TO = 0x40, 0x80


@contextlib.contextmanager
def logs_published(folder):
    """Yields a list that afterwards has a log's name once for each time that it was written."""
    libc, names = ctypes.CDLL(None), []
    with open(libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC), "rb", buffering=0) as events:
        # The kernel merges equal events in a row, so each IN_MOVED_FROM keeps two renames apart.
        kinds = IN_MOVED_FROM | IN_MOVED_TO
        assert libc.inotify_add_watch(events.fileno(), bytes(folder), kinds) >= 0
        yield names
        while data := events.read(1 << 20):
            while data:
                _, kind, _, size = struct.unpack_from("iIII", data)
                name, data = data[16 : 16 + size].rstrip(b"\0").decode(), data[16 + size :]
                if kind & IN_MOVED_TO and name.endswith(".telltale"):
                    names.append(name)


def until(condition, pause=0.02):
    """Polls the condition for up to a minute, and returns its first true result."""
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition did not come true"
        time.sleep(pause)
    return result


def files_in(folder):
    """The files and links below the folder, at any depth."""
    return sorted(path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
