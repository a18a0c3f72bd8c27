#!/usr/bin/env python3
"""Compare `telltale ingest` with PyDarshan's job_stats on the same Darshan logs.

The logs of a folder are copied in turn until there are enough. Each copy gets a job id of its own
where its compression allows, so that ingest stores it rather than knowing it again. The exit
status is 1 if the ratio misses its target.
"""

from __future__ import annotations

import itertools
import struct
import sys
import tempfile
import zlib
from pathlib import Path

import bench

# The most that Telltale may take, as a share of what PyDarshan takes.
TARGET = 0.1


def as_another_job(log: bytes, job_id: int) -> bytes | None:
    """For a little-endian log with zlib. The job lies between the header and the names."""
    if log[8:16] != struct.pack("<q", 6567223) or log[16] != 0:
        return None
    header_size, slots, id_offset = (1328, 64, 48) if log.startswith(b"3.41") else (360, 16, 32)
    first_map = 32 if slots == 64 else 24
    job_end = struct.unpack_from("<Q", log, first_map)[0]
    if job_end < header_size:
        return None
    job = bytearray(zlib.decompress(log[header_size:job_end]))
    struct.pack_into("<q", job, id_offset, job_id)
    header, packed = bytearray(log[:header_size]), zlib.compress(job)
    for place in range(first_map, first_map + 16 * (slots + 1), 16):
        offset = struct.unpack_from("<Q", header, place)[0]
        if offset:
            struct.pack_into("<Q", header, place, offset + header_size + len(packed) - job_end)
    return bytes(header) + packed + log[job_end:]


def least_time(command: list[object], rounds: int, folder: Path) -> float:
    times = []
    for _ in range(rounds):
        for old in folder.glob("site.db*"):
            old.unlink()
        times.append(bench.timed(command).seconds)
    return min(times)


def main() -> int:
    parser = bench.parser(__doc__, rounds=3)
    parser.add_argument("telltale", type=Path, help="the command")
    parser.add_argument("folder", type=Path, help="of Darshan logs that PyDarshan can read")
    parser.add_argument("--python", default=sys.executable, help="one that has PyDarshan")
    parser.add_argument("--logs", type=int, default=860, help="how many (default: 860)")
    parser.add_argument("--pattern", default="*.darshan", help="of the logs to take")
    arguments = parser.parse_args()
    originals = [path.read_bytes() for path in sorted(arguments.folder.glob(arguments.pattern))]
    if not originals:
        parser.error("there is no log to take")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        paths = [folder / f"{number}.darshan" for number in range(arguments.logs)]
        for number, (path, log) in enumerate(zip(paths, itertools.cycle(originals))):
            path.write_bytes(as_another_job(log, number) or log)
        ingest = [arguments.telltale, "ingest", "--db", folder / "site.db", folder]
        print(bench.timed(ingest).output, end="")
        ours = least_time(ingest, arguments.rounds, folder)
        job_stats = [arguments.python, "-m", "darshan", "job_stats", *paths]
        theirs = least_time(job_stats, arguments.rounds, folder)
    return not bench.report_ratio(ours, theirs, TARGET)


if __name__ == "__main__":
    sys.exit(main())
