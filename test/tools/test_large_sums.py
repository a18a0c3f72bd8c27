"""A million ranks for a month, whose sums pass 64 bits, through the reduction and every tool."""

import contextlib
import csv
import dataclasses
import gzip
import importlib
import io
import json
import re
import struct

import pytest

from harness import SOURCE, second_reader
from harness.archive import DAY, HOUR, MARCH, Archive, Call, File, run
from harness.darshan import DarshanLog, inspector
from harness.explain import as_json
from harness.needs import need_python_module
from harness.sandbox import memory_cap

RANKS, RANKS_PER_NODE, MONTH = 10**6, 250, 30 * DAY
BIN = MONTH // 64

# What each rank does. The odd numbers make a sum that went through a double come out wrong.
MPI_SECONDS, WRITE_SECONDS = MONTH // 4, MONTH // 10
CALLS, SIZE = 10**13 + 1, 1001
ACCESSES, WRITTEN = 10**13 + 3, 10**16 + 7
CYCLES = 10**16 + 9
FILE = "/scratch/checkpoint"


def month():
    commonest = {"ACCESS1_ACCESS": 1000, "ACCESS1_COUNT": ACCESSES}
    timeline = {
        "TIMELINE_F_START_TIMESTAMP": MARCH,
        "TIMELINE_F_BIN_WIDTH": BIN,
        "TIMELINE_F_MPI_TIME_0": BIN,
        "TIMELINE_BYTES_SENT_63": CALLS * SIZE,
    }
    return run(
        seconds=MONTH,
        hosts=["node"] * RANKS_PER_NODE,
        copies=RANKS // RANKS_PER_NODE,
        calls=[Call("MPI_Allreduce", "collective", MPI_SECONDS, CALLS, SIZE)],
        files=[File(FILE, written=WRITTEN, seconds=WRITE_SECONDS, more=commonest)],
        each_rank={
            "HW processes": {"HW_CYCLES": CYCLES, "HW_INSTRUCTIONS": 2 * CYCLES},
            "TIMELINE bins": timeline,
        },
    )


@pytest.fixture(scope="module")
def large(one_library, module_sandbox):
    """An archive of that one run, whose log is `path`."""
    with contextlib.closing(Archive(module_sandbox)) as made:
        (made.path,) = made.add(month())
        yield made


TOTALS = {
    "MPI_CALLS": RANKS * CALLS,
    "MPI_BYTES_SENT": RANKS * CALLS * SIZE,
    "MPI_F_TIME": RANKS * MPI_SECONDS,
    "MPI_SIZE_256_1K": RANKS * CALLS,
    "POSIX_BYTES_WRITTEN": RANKS * WRITTEN,
    "POSIX_F_WRITE_TIME": RANKS * WRITE_SECONDS,
    "POSIX_ACCESS1_COUNT": RANKS * ACCESSES,
    "HW_CYCLES": RANKS * CYCLES,
    "TIMELINE_F_MPI_TIME_0": RANKS * BIN,
    "TIMELINE_BYTES_SENT_63": RANKS * CALLS * SIZE,
}


def spelled(counter):
    return f"{TOTALS[counter]}.000000000" if "_F_" in counter else str(TOTALS[counter])


def parse(large, *options, path=None):
    return large.sandbox.telltale("parse", *options, path or large.path, **memory_cap(256)).stdout


def test_totals_are_exact_in_every_format(large):
    text = dict(re.findall(r"^total_(\w+): (.*)", parse(large, "--total"), re.M))
    rows = csv.DictReader(io.StringIO(parse(large, "--total", "--format=csv")))
    cells = {row["counter"]: row["value"] for row in rows}
    tables = json.loads(parse(large, "--total", "--format=json"), parse_float=str)["totals"]
    members = {name: str(value) for table in tables for name, value in table["counters"].items()}
    for found in (text, cells, members):
        assert {name: found[name] for name in TOTALS} == {name: spelled(name) for name in TOTALS}


def test_a_shared_record_and_the_figures_of_files(large):
    options, written = ("--base", "--file", "--perf", "--module=posix"), RANKS * WRITTEN
    text = parse(large, *options)
    assert f"\tPOSIX_BYTES_WRITTEN\t{written}\t{FILE}\t" in text
    assert {f"# shared: 1 {written} 0", f"# total_bytes: {written}"} <= set(text.splitlines())
    table = parse(large, *options, "--format=csv")
    assert f",write_only,,,bytes,{written},\n" in table
    assert f",total_bytes,{written},\n" in table
    document = json.loads(parse(large, *options, "--format=json"))
    [record], [files], [perf] = document["records"], document["files"], document["perf"]
    assert (record["processes"], record["counters"]["POSIX_BYTES_WRITTEN"]) == (RANKS, written)
    assert files["total"]["bytes"] == perf["total_bytes"] == written
    assert perf["agg_perf_by_slowest"] == pytest.approx(written / 2**20 / WRITE_SECONDS)


def test_the_manual_is_enough_to_read_it(large):
    assert struct.unpack_from("<HH", large.path.read_bytes(), 8) == (2, 0)
    totals = [r for r in second_reader.read(large.path, digest_only=True) if r["kind"] == 2]
    found = {name: value for record in totals for name, value in record.items()}
    for name, total in {**TOTALS, "PROCESS_F_TIME": RANKS * MONTH}.items():
        assert found[name] == total * (10**9 if "_F_" in name else 1), name


def test_a_log_whose_sums_fit_keeps_the_first_major_version(archive):
    path = archive.write(run(files=[File(FILE, written=2**62 - 1)]))
    assert struct.unpack_from("<HH", path.read_bytes(), 8) == (1, 1)
    assert archive.sandbox.read(path).digest("POSIX")["POSIX_BYTES_WRITTEN"] == 2**63 - 2


def test_the_reader_library(large):
    printed = large.sandbox.run(inspector(large.sandbox.build), large.path, "MPI", "MPI_F_TIME")
    assert printed.stdout.splitlines()[0] == (
        f"'' {RANKS * MPI_SECONDS} over {RANKS}, least {MPI_SECONDS} on 0, "
        f"greatest {MPI_SECONDS} on 0"
    )


def test_summary(large):
    summary = as_json(large.sandbox, "summary", large.path)
    shares = [summary["time"][part]["share"] for part in ("compute", "mpi", "io", "idle")]
    assert shares == pytest.approx([0.65, 0.25, 0.1, 0])
    assert summary["efficiency"]["parallel"] == pytest.approx(0.75)
    assert summary["io"]["bytes_written"] == pytest.approx(RANKS * WRITTEN, rel=1e-15)
    assert summary["processor"]["instructions_per_cycle"] == pytest.approx(2)


def test_report(large):
    page = large.sandbox.telltale("report", large.path, "-o", "-", **memory_cap(256)).stdout
    assert f"{RANKS * WRITTEN / 2**70:.2f} ZiB" in page
    assert all(share in page for share in ("65.0%", "25.0%", "10.0%"))


def test_compare(large, archive):
    """Against one node of the same run, whose average rank did just the same."""
    small = archive.write(dataclasses.replace(month(), copies=1))
    text = large.sandbox.telltale("compare", small, large.path).stdout
    assert "0 s (0%) for the average rank" in text
    assert re.search(rf"\+399900% .* {RANKS * WRITTEN / 2**70:.2f} ZiB +Bytes written", text)


def test_convert_keeps_every_sum(large):
    copy = large.sandbox.work / "copy.telltale"
    large.sandbox.telltale("convert", large.path, copy)
    assert parse(large, "--total", path=copy) == parse(large, "--total")
    assert f"\t{RANKS * WRITTEN}\t" in parse(large, "--module=posix", path=copy)


def test_convert_to_darshan_flags_what_does_not_fit(archive):
    """Darshan's log of a million ranks would take 4 GB before compression, so this has two."""
    files = [File(FILE, read=2**62 - 1, written=2**62, seconds=5 * 10**9)]
    path, sandbox = archive.write(run(files=files)), archive.sandbox
    remarks = sandbox.telltale("convert", path, "job.darshan").stderr
    # The bytes written, and those of the fastest and the slowest rank in both directions.
    assert "3 of the sums of module POSIX" in remarks
    assert "POSIX is incomplete" in sandbox.telltale("parse", "job.darshan", status=1).stderr
    [record] = as_json(sandbox, "parse", "--show-incomplete", "--module=posix", "job.darshan")[
        "records"
    ]
    names = ("POSIX_BYTES_READ", "POSIX_BYTES_WRITTEN", "POSIX_F_WRITE_TIME")
    assert [record["counters"][name] for name in names] == [2**63 - 2, None, 10**10]


def test_totals_of_a_darshan_log(sandbox):
    log, each = DarshanLog(), 2**62 + 1
    for rank in range(4):
        log.file("POSIX", "/a", rank, BYTES_READ=each, ACCESS1_ACCESS=1, ACCESS1_COUNT=each)
    path = log.write(sandbox.work / "job.darshan")
    assert set(sandbox.telltale("parse", "--total", "--perf", path).stdout.splitlines()) >= {
        f"total_POSIX_BYTES_READ: {4 * each}",
        f"total_POSIX_ACCESS1_COUNT: {4 * each}",
        f"# total_bytes: {4 * each}",
    }
    assert sandbox.read(path).digest("POSIX")["POSIX_BYTES_READ"] == 4 * each


@pytest.fixture
def telltale(build, monkeypatch):
    need_python_module("pandas")
    monkeypatch.syspath_prepend(build.prefix / "share" / "telltale" / "python")
    monkeypatch.delenv("TELLTALE_PREFIX", raising=False)
    return importlib.import_module("telltale")


def test_python(large, telltale):
    with telltale.Log(large.path) as log:
        found = {}
        for module in ("MPI", "POSIX", "HW", "TIMELINE"):
            found.update(log.table(module).total())
        assert {name: found[name] for name in TOTALS} == TOTALS
        table = log.table("POSIX")
        for shared in (next(table.records()), table.array()[0], table.frame().iloc[0]):
            for name in ("POSIX_BYTES_WRITTEN", "POSIX_F_WRITE_TIME"):
                assert shared[name] == TOTALS[name]


def test_summing_a_column_in_python_does_not_wrap(archive, telltale):
    each = 2**62 + 1
    files = [File(f"/a/{rank}", written=each, ranks=[rank]) for rank in range(3)]
    files.append(File("/a/unknown", ranks=[0], more={"BYTES_WRITTEN": None}))
    [path] = archive.add(run(hosts=["node"] * 3, files=files))
    with telltale.Log(path) as log:
        frame, array = log.table("POSIX").frame(), log.table("POSIX").array()
    for column in (frame["POSIX_BYTES_WRITTEN"], array["POSIX_BYTES_WRITTEN"]):
        assert column.sum() == 3 * each
    assert frame.groupby("host")["POSIX_BYTES_WRITTEN"].sum()["node"] == 3 * each
    assert frame["POSIX_WRITES"].dtype == "Int64"
    answer = telltale.query(archive.db, "SELECT bytes_written FROM files")
    assert answer["bytes_written"].sum() == pytest.approx(3 * each, rel=1e-15)


def test_catalog(large):
    """A year of such runs."""
    for number in range(1, 12):
        large.writer.copy(large.logs / f"{number}.telltale", MONTH, {"RUN_ID": f"{number:032}f"})
    large.writer.sync()
    large.ingest()
    written, sent, hours = RANKS * WRITTEN, RANKS * CALLS * SIZE, 12 * RANKS * MONTH / HOUR
    large.expect(
        "SELECT DISTINCT mpi_share, mpi_calls, mpi_bytes_sent, bytes_written, process_seconds,"
        " cycles FROM runs JOIN hardware ON run = id",
        (0.25, RANKS * CALLS, sent, written, RANKS * MONTH, RANKS * CYCLES),
    )
    calls, gb_sent, gb_written = 12 * RANKS * CALLS, 12 * sent / 1e9, 12 * written / 1e9
    large.expect("mpi-functions", ("MPI_Allreduce", 12, hours / 4, 100, calls, gb_sent, gb_sent))
    large.expect("message-sizes", ("MPI_Allreduce", calls, 0, 100, 0, 0, 0, 0))
    large.expect("io-by-user", ("ada", 12, 0, gb_written, hours / 10, 10))
    large.expect("io-by-interface", ("POSIX", 12, 0, gb_written, 12 * RANKS, hours / 10))
    large.expect("SELECT sum(bytes_written) FROM files", (12 * written,))
    for study in large.study_names():
        if not study.startswith("coverage"):
            large.query(study)
    page = large.sandbox.telltale("site-report", "--db", large.db, "-o", "-").stdout
    assert f"{12 * written / 2**70:.0f} ZiB" in page


def test_sum_in_sql_passes_64_bits(archive):
    """Each run's bytes fit into an integer, so SQLite's own sum() would fail."""
    archive.add(*(run(files=[File(FILE, written=2**61)]) for _ in range(3)))
    archive.expect("SELECT sum(bytes_written), sum(NULL) FROM runs", (3 * 2**62, None))
    sliding = "SELECT sum(bytes_written + 1) OVER (ORDER BY id ROWS 1 PRECEDING) AS s FROM runs"
    assert [row["s"] for row in archive.rows(sliding)] == [
        2**62 + 1,
        *[pytest.approx(2**63, rel=1e-11)] * 2,
    ]
    archive.expect("SELECT sum(column1) FROM (VALUES (1e30), (0.5), (2), (-1e30))", (2.5,))


def test_sums_that_an_earlier_release_wrapped(archive):
    """Release 0.1.0 wrote this log of 100,000 ranks for 30 hours. Each spent 27 of them in 1e14
    calls of MPI_Allreduce. A quarter wrote 4e14 bytes each, and the others 1."""
    path, sandbox = archive.logs / "wrapped.telltale", archive.sandbox
    path.write_bytes(
        gzip.decompress((SOURCE / "test/released/0.1.0/wrapped.telltale.gz").read_bytes())
    )
    document = as_json(sandbox, "parse", "--total", "--base", "--module=posix", path)
    assert document["version"] == "1.0"
    assert any("wrapped at 64 bits" in note for note in document["notes"])
    # The ranks' least and greatest allow both 1e19 and 2.8e19.
    for record in (*document["totals"], *document["records"]):
        assert record["counters"]["POSIX_BYTES_WRITTEN"] is None
        assert record["counters"]["POSIX_WRITES"] == 10**5
    [mpi] = as_json(sandbox, "parse", "--total", "--module=mpi", path)["totals"]
    found = [mpi["counters"][name] for name in ("MPI_CALLS", "MPI_F_TIME", "MPI_SIZE_0_256")]
    assert found == [10**19, 10**5 * 27 * HOUR, None]

    summary = as_json(sandbox, "summary", path)
    assert [summary["time"][part]["share"] for part in ("mpi", "idle")] == pytest.approx([0.9, 0])
    assert summary["io"]["bytes_written"] is None
    assert any("wrapped at 64 bits" in note for note in summary["notes"])
    archive.ingest()
    archive.expect("SELECT mpi_share, bytes_written, incomplete FROM runs", (0.9, None, 1))
