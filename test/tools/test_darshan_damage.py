"""Darshan logs that are cut, corrupt, made to mislead, or too large to hold."""

import bz2
import json
import random
import zlib

import pytest

from harness.darshan import CODECS, DarshanLog, data_lines, inspector, lustre_component, sample
from harness.sandbox import memory_cap

pytestmark = [pytest.mark.reads_logs, pytest.mark.one_library]


def verdicts(sandbox, variants):
    """Verifies many logs in one process, and gives the complaints about each."""
    for index, data in enumerate(variants):
        (sandbox.work / str(index)).write_bytes(data)
    job = sandbox.telltale("verify", *range(len(variants)), status=1)
    found = [""] * len(variants)
    for line in job.stderr.splitlines():
        prefix, index, message = line.split(": ", 2)
        assert prefix == "telltale", job.stderr
        found[int(index)] += message
    return found


@pytest.mark.parametrize("codec", CODECS)
def test_a_log_that_is_cut_anywhere_says_so(sandbox, codec):
    data = sample(codec=codec).bytes()
    sizes = [*range(5, len(data), len(data) // 150), len(data) - 1]
    found = verdicts(sandbox, [data[:size] for size in sizes])
    assert [size for size, message in zip(sizes, found) if "cut short" not in message] == []


@pytest.mark.parametrize("codec", ["zlib", "bzip2"])
def test_a_changed_byte_is_found_or_harmless(sandbox, codec):
    data = sample(codec=codec).bytes()
    chance = random.Random(1)
    variants = []
    for offset in chance.sample(range(1328, len(data)), 150):
        variants.append(data[:offset] + bytes([data[offset] ^ 0x55]) + data[offset + 1 :])
    found = verdicts(sandbox, variants)
    assert any(found) and all("region is damaged" in message for message in found if message)
    # Compressed streams have bits that mean nothing.
    (sandbox.work / "whole").write_bytes(data)
    whole = sandbox.telltale("parse", "whole").stdout
    for index in (index for index, message in enumerate(found) if not message):
        assert sandbox.telltale("parse", index).stdout == whole


def test_ingest_finds_the_damage_that_verify_finds(sandbox):
    data = sample(codec="zlib").bytes()
    offsets = random.Random(3).sample(range(1328, len(data)), 150)
    variants = [data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :] for at in offsets]
    found = verdicts(sandbox, [data, *variants])
    sandbox.telltale("ingest", "--db", "site.db", *range(len(found)))
    listed = sandbox.telltale("query", "--db", "site.db", "--format", "json", "bad-logs").stdout
    bad = {int(row["path"].rpartition("/")[2]) for row in json.loads(listed)["rows"]}
    assert bad == {index for index, message in enumerate(found) if message}


@pytest.mark.parametrize("order", "<>")
def test_no_command_crashes_on_wild_numbers(sandbox, order):
    """An uncompressed log has no checksum, so these reach everything that reads records."""
    log = sample(codec="none", order=order)
    chance = random.Random(2)
    words = [log.pack("q", n) for n in (0, -1, -2, 1, 3, 2**31, 2**62, 2**63 - 1, -(2**63))]
    words += [log.pack("d", n) for n in (-1.0, 1e300, float("nan"), float("-inf"))]
    variants = []
    for _ in range(200):
        stored = {module: bytearray(b"".join(parts)) for module, parts in log.streams.items()}
        for region in stored.values():
            for _ in range(1 + len(region) // 400):
                offset = chance.randrange(len(region) // 8) * 8
                region[offset : offset + 8] = chance.choice(words)
        data = bytearray(log.bytes(**stored))
        if len(variants) % 2:
            data[chance.randrange(8, 2500)] = chance.randrange(256)
        variants.append(data)
    found = verdicts(sandbox, variants)
    restated = ["--format=json", "--module", "posix,daos,mpi,timeline,run"]
    for index in range(0, len(variants), 17):
        for options in ([], restated):
            job = sandbox.telltale("parse", "--all", *options, index, status=None)
            assert job.returncode in (0, 1)
            assert all(line.startswith("telltale: ") for line in job.stderr.splitlines())
        damaged = found[index] != ""
        job = sandbox.telltale("convert", "-fq", index, "out.darshan", status=int(damaged))
        assert job.stderr.count("\n") == damaged


def test_what_lies_before_and_beside_damage_is_saved(sandbox):
    log = DarshanLog()
    for rank in range(3):
        log.file("POSIX", "/a", rank, OPENS=1)
    log.file("STDIO", "/b", OPENS=1)
    streams = [zlib.compress(stream) for stream in log.streams["POSIX"]]
    streams[2] = streams[2][:-1] + bytes([streams[2][-1] ^ 1])
    path = log.write(sandbox.work / "job.darshan", POSIX=b"".join(streams))
    job = sandbox.telltale("parse", "--show-incomplete", path, status=1)
    assert job.stderr.count("POSIX region is damaged") == 1
    assert data_lines(job.stdout) == log.lines("POSIX")[: 2 * 86] + log.lines("STDIO")
    job = sandbox.telltale("parse", "--total", "--format=json", path, status=1)
    assert json.loads(job.stdout)["modules"]["POSIX"]["MODULE_INCOMPLETE"] == 4


def lies(log):
    """A module, its version, a rank and a record's body; and what is wrong with them."""
    component = lustre_component(log, 4096, 3)
    return {
        "rank 4 in a job of 4": ("H5F", 3, 4, bytes(64)),
        "rank -2": ("H5F", 3, -2, bytes(64)),
        "ends inside a record": ("H5F", 3, 0, bytes(63)),
        "-5 stripes": ("LUSTRE", 1, 0, log.pack("5q", 0, 0, 0, 0, -5)),
        f"in {2**61} components": ("LUSTRE", 2, 0, log.pack("qq", 2**61, 0)),
        "longer than 1 MiB": ("LUSTRE", 2, 0, log.pack("qq", 2**19, 0)),
        "more stripes than targets": ("LUSTRE", 2, 0, log.pack("qq72sq", 1, 1, component, 0)),
        f"has {2**60} bins": ("HEATMAP", 1, 0, log.pack("dq16x", 0.1, 2**60)),
        "has 3001 bins": ("HEATMAP", 1, 0, log.pack("dq16x48016x", 0.1, 3001)),
        "bins of nan s": ("HEATMAP", 1, 0, log.pack("dq32x", float("nan"), 1)),
        "not a header": ("APMPI", 1, 0, bytes(32)),
        "negative number of accesses": ("DXT_POSIX", 1, 0, log.pack("72xqq", 1, -1)),
        "DXT_MPIIO region is damaged: it ends": (
            "DXT_MPIIO",
            2,
            0,
            log.pack("72xqq", 2**62, 2**62),
        ),
    }


def test_no_length_is_trusted(sandbox):
    variants = {}
    for complaint, (module, version, rank, body) in lies(DarshanLog()).items():
        log = DarshanLog()
        log.add(module, version, "/a", rank, body)
        variants[complaint] = log.bytes()
    log = DarshanLog("3.00", codec="none")
    variants["name region is damaged: a record is longer"] = log.bytes(
        names=log.pack("QI", 1, 2**32 - 1)
    )
    log = DarshanLog(codec="none")
    variants["name region is damaged: it ends inside"] = log.bytes(names=b"12345678no end")
    variants["longer than 4096 bytes"] = log.bytes(job=log.job() + b"x" * 4096)
    variants["job region is damaged: it ends inside"] = log.bytes(job=log.job()[:1000])
    variants["0 processes"] = DarshanLog(ranks=0).bytes()
    found = verdicts(sandbox, list(variants.values()))
    assert [(wanted, got) for wanted, got in zip(variants, found) if wanted not in got] == []


@pytest.mark.parametrize("region", ["job", "names", "H5F", "DXT_POSIX"])
@pytest.mark.parametrize("codec", ["zlib", "bzip2"])
def test_a_decompression_bomb_is_refused(sandbox, codec, region):
    """Each would expand to 1 GB."""
    log = DarshanLog(codec=codec)
    log.file("H5F", "/a")
    log.trace("DXT_POSIX", 1, "/a", 0, [], [])
    unit = log.name_entry(1, "x" * 119) if region in ("job", "names") else log.streams[region][0]
    compress = bz2.compress if codec == "bzip2" else zlib.compress
    bomb = compress(unit * (2**18 // len(unit))) * 2**12
    path = log.write(sandbox.work / "bomb.darshan", **{region: bomb})
    job = sandbox.telltale("verify", path, status=1, timeout=30, **memory_cap(128))
    assert ("is no date" if region == "job" else "expands to over 128 times") in job.stderr


def test_padding_heatmaps_is_no_bomb(sandbox):
    """Padded to the first, the others would be 10 GB."""
    log = DarshanLog()
    log.heatmap("POSIX", 0, 0.1, [1] * 3000, [1] * 3000)
    log.heatmap("POSIX", 1, 0.1, [1], [1])
    log.streams["HEATMAP"][1] *= 200000
    job = sandbox.telltale("verify", log.write(sandbox.work / "bomb"), status=1, timeout=30)
    assert "differ too much in length" in job.stderr


@pytest.mark.parametrize(("pairs", "total"), [(2, 4), (2000, None)])
def test_records_out_of_order_are_summed_up_in_bounded_memory_or_not_at_all(sandbox, pairs, total):
    """The larger log's timeline would take 480 MB."""
    log = DarshanLog()
    for rank in (1, 0):
        log.heatmap("POSIX", rank, 0.1, [1] + [0] * 2999, [0] * 3000)
    pair = zlib.compress(b"".join(log.streams["HEATMAP"]))
    path = log.write(sandbox.work / "unordered", HEATMAP=pair * pairs)
    options = ["--total", "--format=json", "--module=timeline"]
    totals = json.loads(sandbox.telltale("parse", *options, path, **memory_cap(400)).stdout)[
        "totals"
    ]
    assert (totals[0]["counters"]["TIMELINE_BYTES_READ_0"] if totals else None) == total


def test_a_large_log_is_summed_up_in_bounded_memory(build, sandbox):
    """Its 100,000 records would take 77 MB, and one rank has most of them."""
    log = DarshanLog(codec="none", ranks=3)
    log.file("POSIX", "/scratch/shared", -1, BYTES_READ=5, F_READ_TIME=9, F_SLOWEST_RANK_TIME=4)
    sizes = {0: 10000, 1: 80000, 2: 10000}
    for rank, size in sizes.items():
        log.file("POSIX", "/home/heavy", rank, BYTES_READ=1000 * (rank + 1), F_READ_TIME=rank)
        log.file("POSIX", "/home/small", rank, BYTES_READ=1, F_READ_TIME=2**-20)
        body = log.streams["POSIX"].pop()[8:]
        ids = (log.pack("Q", log.id(f"/home/{i}")) for i in range(size))
        log.streams["POSIX"].append(b"".join(number + body for number in ids))
    path = log.write(sandbox.work / "large.darshan")

    job = sandbox.telltale("parse", "--total", "--format=json", path, **memory_cap(64))
    totals = {total["module"]: total for total in json.loads(job.stdout)["totals"]}
    assert totals["POSIX"]["counters"]["POSIX_BYTES_READ"] == 100000 + 6000 + 5

    program = inspector(build)
    digest = sandbox.run(program, path, "POSIX", "POSIX_BYTES_READ").stdout.splitlines()
    path.unlink()
    assert digest[0] == "'' 106005 over 3"
    assert "'/home/heavy' 6000 over 3, least 1000 on 0, greatest 3000 on 2" in digest
    assert "'/' 106000 over 3, least 11000 on 0, greatest 82000 on 1" in digest
    assert "'/scratch/shared' 5 over 3" in digest
