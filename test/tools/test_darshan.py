"""Reading Darshan logs that the tests write themselves: every version of every part."""

import gzip
import json
import struct

import pytest

from harness.darshan import (
    CODECS,
    MAGIC,
    SLOTS,
    START,
    VERSIONS,
    DarshanLog,
    data_lines,
    distinct,
    lustre_component,
    sample,
)

pytestmark = [pytest.mark.reads_logs, pytest.mark.one_library]


@pytest.fixture
def parse(sandbox):
    def run(log, *options, **keywords):
        path = log.write(sandbox.work / "job.darshan")
        return sandbox.telltale("parse", *options, path, env={"TZ": "UTC"}, **keywords)

    return run


@pytest.fixture
def read(parse, sandbox):
    """A module's records as the reader library gives them, and its digest's total."""

    def run(log, module):
        document = json.loads(parse(log, "--format=json", "--all", "--module", module).stdout)
        return document["records"], document["totals"]

    return run


def values(text):
    return [tuple(line.split("\t")[3:5]) for line in data_lines(text)]


def totals(text):
    return dict(line[6:].split(": ") for line in text.split("\n") if line.startswith("total_"))


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(("module", "version"), VERSIONS)
def test_every_version_of_every_fixed_record(parse, module, version, order):
    log = DarshanLog(order=order)
    counters = {**distinct(module), "RENAMED_FROM": 2**64 - 2, "FILE_REC_ID": 2**63 + 1}
    log.file(module, "/scratch/a", -1, version, **counters)
    log.file(module, "relative", 3, version, OPENS=1)
    assert data_lines(parse(log).stdout) == log.lines()


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("version", SLOTS)
def test_every_container(parse, version, order, codec):
    log = DarshanLog(version, order, codec)
    for module in ("POSIX", "PNETCDF_FILE", "BG/Q", "STDIO"):
        for rank in range(3):
            log.file(module, f"/scratch/{rank}", rank, **distinct(module))
    log.partial.add("STDIO")
    output = parse(log, "--show-incomplete").stdout
    assert data_lines(output) == log.lines()
    assert output.split("\n")[:13] == [
        f"# darshan log version: {version}",
        f"# compression method: {codec.upper()}",
        "# exe: /apps/bin/simulate --steps 10",
        "# uid: 1234",
        "# jobid: 98765",
        "# start_time: 1700000000",
        "# start_time_asci: Tue Nov 14 22:13:20 2023",
        "# end_time: 1700000060",
        "# end_time_asci: Tue Nov 14 22:14:20 2023",
        "# nprocs: 4",
        "# run time: 60.5000" if version == "3.41" else "# run time: 61.0000",
        "# metadata: lib_ver = 3.4.7",
        "# metadata: h = a=b;c=d",
    ]
    assert "# mount entry:\t/scratch\tlustre\n# mount entry:\t/\text4\n" in output
    size = sum(len(CODECS[codec](stream)) for stream in log.streams["STDIO"])
    assert f"# STDIO module: {size} bytes (compressed), ver=2\n" in output

    strict = parse(log, status=1)
    assert "STDIO is incomplete" in strict.stderr
    assert data_lines(strict.stdout) == log.lines("POSIX", "PNETCDF_FILE", "BG/Q")


@pytest.mark.parametrize("order", "<>")
def test_a_log_with_every_module(parse, order):
    log = sample(order=order)
    lines = data_lines(parse(log).stdout)
    assert [line for line in lines if not line.startswith("LUSTRE")] == log.lines()


def test_a_log_without_modules(parse):
    assert parse(DarshanLog()).stdout.endswith("# no module data available.\n")


def test_a_partial_module_may_have_no_region(parse):
    log = DarshanLog()
    log.partial.add("POSIX")
    assert "POSIX is incomplete" in parse(log, status=1).stderr
    assert "# WARNING: POSIX: Darshan ran out of room" in parse(log, "--show-incomplete").stdout


def test_stream_records_of_the_first_posix_version_are_skipped(parse):
    log = DarshanLog("3.00")
    log.file("POSIX", "/stream", version=1, fopens=2, OPENS=2)
    log.file("POSIX", "/plain", version=1, OPENS=1)
    assert data_lines(parse(log).stdout) == log.lines()


def test_names_and_mounts(parse):
    log = DarshanLog()
    log.mounts.append(("nfs", "/home"))
    for name in ("/homework/a", "<STDOUT>", "late", "lost", "tab\there"):
        log.file("H5F", name)
    log.names.insert(0, (log.id("late"), ""))
    log.names.append((log.id("late"), "too late"))
    log.names.remove((log.id("lost"), "lost"))
    assert [line.split("\t")[5:] for line in data_lines(parse(log).stdout)[::8]] == [
        ["/homework/a", "/home", "nfs"],
        ["<STDOUT>", "UNKNOWN", "UNKNOWN"],
        ["late", "UNKNOWN", "UNKNOWN"],
        ["(null)", "UNKNOWN", "UNKNOWN"],
        ["tab\\there", "UNKNOWN", "UNKNOWN"],
    ]


def test_timestamps_keep_darshans_digits(parse):
    """They become nanoseconds on the way, which must not round a second time."""
    log = DarshanLog()
    for base in (0.0000005, 0.0078125, 1.2345675, 86400.9999995, -3.0000015):
        for nudge in (-4e-10, -1e-11, 0, 1e-11, 4e-10):
            log.file("BG/Q", "partition", F_TIMESTAMP=base + nudge)
    assert data_lines(parse(log).stdout) == log.lines()


@pytest.mark.parametrize(("module", "version"), [("APXC", 1), (40, 1), ("POSIX", 5), ("H5F", 0)])
def test_what_is_unknown_is_skipped_with_a_notice(parse, module, version):
    log = DarshanLog()
    log.add(module, version, "thing", 0, b"whatever")
    log.file("STDIO", "/a")
    job = parse(log)
    assert data_lines(job.stdout) == log.lines("STDIO")
    assert f"{'SLOT_40' if module == 40 else module}: skipped" in job.stderr


@pytest.mark.parametrize("wrap", [bytes, gzip.compress])
@pytest.mark.parametrize("order", "<>")
def test_a_log_of_darshan_2_is_named(sandbox, order, wrap):
    path = sandbox.work / "old.darshan.gz"
    path.write_bytes(wrap(struct.pack(order + "8sq", b"2.06", MAGIC) + bytes(range(256)) * 9))
    assert "a Darshan 2.x log (format 2.06)" in sandbox.telltale("parse", path, status=1).stderr


def test_a_later_format_and_a_gzipped_log_are_named(sandbox):
    data, path = DarshanLog().bytes(), sandbox.work / "log"
    path.write_bytes(b"3.50" + data[4:])
    assert "format 3.50" in sandbox.telltale("parse", path, status=1).stderr
    path.write_bytes(gzip.compress(data))
    assert "gunzip it" in sandbox.telltale("parse", path, status=1).stderr


# ---- Records of varying size ----


def component(number, *fields):
    names = "STRIPE_SIZE STRIPE_COUNT STRIPE_PATTERN FLAGS EXT_START EXT_END MIRROR_ID POOL_NAME"
    names = names.split() + [f"OST_ID_{i}" for i in range(len(fields) - 8)]
    return [(f"LUSTRE_COMP{number}_{name}", str(field)) for name, field in zip(names, fields)]


def counts(components, stripes):
    return [("LUSTRE_NUM_COMPONENTS", str(components)), ("LUSTRE_NUM_STRIPES", str(stripes))]


@pytest.mark.parametrize("order", "<>")
def test_lustre_1(parse, order):
    log = DarshanLog("3.21", order)
    log.add("LUSTRE", 1, "/scratch/a", 1, log.pack("7q", 248, 1, -1, 4096, 2, 17, 3))
    assert values(parse(log).stdout) == [
        *counts(1, 2),
        *component(1, 4096, 2, "N/A", "N/A", 0, -1, -1, "N/A", 17, 3),
    ]


@pytest.mark.parametrize("order", "<>")
def test_lustre_2(parse, order):
    log = DarshanLog(order=order)
    layout = lustre_component(log, 65536, 1, 4, 0xFFF, "sixteen-letters!")
    layout += lustre_component(log, 4096, 2, 3, 0) + lustre_component(log, -1, 5)
    log.add("LUSTRE", 2, "/a", 0, log.pack("qq", 3, 8) + layout + log.pack("8q", *range(20, 28)))
    log.add("LUSTRE", 2, "/b", 0, log.pack("qq", 0, 0))
    layout = lustre_component(log, 1, 0, 8, -1)
    log.add("LUSTRE", 2, "/c", 0, log.pack("qq", 1, 0) + layout)
    flags = "stale,prefrd,prefwr,offline,init,nosync,extension,parity,compress,partial,nocompr,neg"
    assert values(parse(log).stdout) == [
        *counts(2, 3),
        *component(1, 65536, 1, "raid0,overstriped", flags, 0, -1, 0, "sixteen-letters!", 20),
        *component(2, 4096, 2, "N/A", 0, 0, -1, 0, "N/A", 21, 22),
        *counts(0, 0),
        *counts(1, 0),
        *component(1, 1, 0, "foreign", "N/A", 0, -1, 0, "N/A"),
    ]


def test_heatmaps_of_unequal_length_are_printed_as_stored(parse):
    log = DarshanLog("3.21")
    for rank, bins in enumerate((3, 4, 2)):
        log.heatmap("POSIX", rank, 0.1, range(1, bins + 1), range(11, bins + 11))
    assert data_lines(parse(log).stdout) == log.lines()


def test_apmpi_shows_sync_times_only_if_they_were_taken(parse):
    log = DarshanLog()
    log.apmpi([("node", {"MPI_WIN_SYNC_TOTAL_TIME": 2, "MPI_TOTAL_COMM_TIME": 3})])
    assert data_lines(parse(log).stdout) == log.lines()


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    ("module", "version", "thread"),
    [
        ("DXT_POSIX", 1, None),
        ("DXT_POSIX", 2, 4711),
        ("DXT_MPIIO", 1, None),
        ("DXT_MPIIO", 2, None),
        ("DXT_MPIIO", 3, 4711),
    ],
)
def test_dxt(parse, read, module, version, thread, order):
    log = DarshanLog(order=order)
    log.trace(module, version, "/idle", 0, [], [])
    log.trace(module, version, "/a", 2, [(10, 1, 0.5, 1), (20, 2, 1.5, 2)], [(30, 3, 2.5, 3)])
    assert data_lines(parse(log).stdout) == []
    records, _ = read(log, module)
    assert {(r["name"], r["rank"], r["host"]) for r in records} == {("/a", 2, "node7")}
    offsets = [None] * 3 if (module, version) == ("DXT_MPIIO", 1) else [10, 20, 30]
    assert [tuple(record["counters"].values()) for record in records] == [
        (1, 0, offsets[0], 1, 0.5, 1, thread),
        (1, 1, offsets[1], 2, 1.5, 2, thread),
        (0, 0, offsets[2], 3, 2.5, 3, thread),
    ]


# ---- Summaries ----


def test_totals_follow_darshan_parser(parse):
    log = DarshanLog()
    first = {"ACCESS1_ACCESS": 10, "ACCESS1_COUNT": 5, "ACCESS2_ACCESS": 20, "ACCESS2_COUNT": 4}
    second = {"ACCESS1_ACCESS": 20, "ACCESS1_COUNT": 9, "ACCESS2_ACCESS": 30, "ACCESS2_COUNT": 5}
    first.update(MODE=420, F_OPEN_START_TIMESTAMP=2, F_MAX_READ_TIME=1, MAX_READ_TIME_SIZE=10)
    second.update(MODE=384, F_OPEN_END_TIMESTAMP=3, F_MAX_READ_TIME=1, MAX_READ_TIME_SIZE=20)
    log.file("POSIX", "/a", 1, MMAPS=-1, BYTES_READ=70, F_READ_TIME=2, **first)
    log.file("POSIX", "/a", 2, MMAPS=-1, BYTES_WRITTEN=5, F_META_TIME=0.5, **second)
    expected = {
        "MMAPS": "-1",
        "MODE": "384",
        "BYTES_READ": "70",
        "F_OPEN_START_TIMESTAMP": "2.000000",
        "F_OPEN_END_TIMESTAMP": "3.000000",
        "MAX_READ_TIME_SIZE": "10",
        # 20 is not moved up when its count grows, and 30 goes in before the first that it beats.
        "ACCESS1_ACCESS": "30",
        "ACCESS2_ACCESS": "10",
        "ACCESS3_ACCESS": "20",
        "ACCESS3_COUNT": "13",
        "FASTEST_RANK": "2",
        "FASTEST_RANK_BYTES": "5",
        "F_FASTEST_RANK_TIME": "0.500000",
        "SLOWEST_RANK": "1",
        "SLOWEST_RANK_BYTES": "70",
        "F_SLOWEST_RANK_TIME": "2.000000",
    }
    found = totals(parse(log, "--total").stdout)
    assert {name: found["POSIX_" + name] for name in expected} == expected

    log.file("POSIX", "/b", -1, F_SLOWEST_RANK_TIME=1.5, BYTES_WRITTEN=7 * 2**20 - 75)
    log.file("H5D", "/b:/set", BYTES_READ=1)
    for name, rank in (("/b", -1), ("/a", 1), ("/a", 2)):
        log.file("MPI-IO", name, rank)
    output = parse(log, "--total", "--file", "--perf").stdout
    assert totals(output)["POSIX_SLOWEST_RANK"] == "-1"
    assert totals(output)["POSIX_F_SLOWEST_RANK_TIME"] == "0.000000"
    assert f"# shared: 2 {7 * 2**20} 0\n" in output
    assert "# agg_perf_by_slowest: 2.000000 # MiB/s\n" in output
    assert "# shared: 2 0 -2\n" in output
    assert "# H5D module data" not in output


# ---- As our own tables ----


def test_the_job_becomes_a_run(sandbox):
    log = sandbox.read(sample().write(sandbox.work / "job.darshan"))
    known = {name: value for name, value in log.run.items() if value is not None}
    assert len(known.pop("RUN_ID")) == 32
    assert known == {
        "RUN_COMMAND": "/apps/bin/simulate --steps 10",
        "RUN_EXECUTABLE": "/apps/bin/simulate",
        "RUN_UID": 1234,
        "RUN_JOB_ID": "98765",
        "RUN_START": START + 0.25,
        "RUN_END": START + 60.75,
        "RUN_RANKS": 4,
        "RUN_PROCESSES": 4,
        "RUN_HOSTS": 2,
        "RUN_RANKS_PER_NODE": 3,
    }
    assert log.hosts == ["node0", "node1"]
    assert log.digest("POSIX")["POSIX_OPENS"] == 3 * distinct("POSIX")["OPENS"]
    assert "MPI" not in {record.module for record in log.records()}
    assert len(log.records("APMPI", table="ranks")) == 4


def test_the_run_id_tells_twins_apart_and_outlasts_recompression(sandbox):
    def run_id(codec, seconds):
        log = DarshanLog("3.21", codec=codec)
        log.file("POSIX", "/a", F_META_TIME=seconds)
        return sandbox.read(log.write(sandbox.work / "job.darshan")).run["RUN_ID"]

    assert run_id("zlib", 0.25) == run_id("bzip2", 0.25) != run_id("zlib", 0.26)


def test_apmpi_maps_onto_mpi_functions(read):
    log = DarshanLog(ranks=2)
    used = {}
    for name in ("SEND", "IRECV", "SENDRECV", "ALLREDUCE", "GATHER", "BCAST"):
        used.update({f"MPI_{name}_CALL_COUNT": 2, f"MPI_{name}_TOTAL_BYTES": 101})
    used.update(MPI_WAITALL_CALL_COUNT=7, MPI_WAITALL_TOTAL_TIME=1.5, MPI_WAITALL_MAX_TIME=0.5)
    log.apmpi([("a", used), ("b", {"MPI_SEND_CALL_COUNT": 3, "MPI_SEND_MSG_SIZE_AGG_1K_8K": 3})])
    records, (total,) = read(log, "mpi")
    found = {(record["rank"], record["name"]): record for record in records}
    assert {
        name: (
            r["counters"]["MPI_BYTES_SENT"],
            r["counters"]["MPI_BYTES_RECEIVED"],
            bool(r["estimated"]),
        )
        for (rank, name), r in found.items()
        if rank == 0
    } == {
        "MPI_Send": (101, 0, False),
        "MPI_Irecv": (0, 101, True),
        "MPI_Sendrecv": (51, 50, True),
        "MPI_Waitall": (0, 0, False),
        "MPI_Allreduce": (101, 101, False),
        "MPI_Gather": (101, None, False),
        "MPI_Bcast": (0, 101, True),
    }
    waits = found[0, "MPI_Waitall"]["counters"]
    assert (waits["MPI_F_TIME"], waits["MPI_F_MAX_TIME"], waits["MPI_ERRORS"]) == (1.5, 0.5, None)
    assert found[1, "MPI_Send"]["counters"]["MPI_SIZE_1K_8K"] == 3
    assert found[1, "MPI_Send"]["host"] == "b"
    assert total["counters"]["MPI_CALLS"] == 6 * 2 + 7 + 3
    assert read(log, "apmpi")[1] == []


def test_heatmaps_map_onto_the_timeline_with_each_byte_once(read):
    log = DarshanLog()
    log.heatmap("POSIX", 0, 0.2, [1, 2], [100, 200])
    log.heatmap("MPIIO", 0, 0.2, [1, 2], [100, 200])
    log.heatmap("STDIO", 0, 0.2, [10, 0], [0, 5])
    log.heatmap("POSIX", 2, 0.1, [1, 2, 4], [0, 0, 0])
    records, (total,) = read(log, "timeline")

    def row(record, name):
        return [record["counters"][f"TIMELINE_{name}_{i}"] for i in range(3)]

    assert [record["rank"] for record in records] == [0, 2]
    assert [row(record, "BYTES_READ") for record in records] == [[11, 2, 0], [3, 4, 0]]
    assert row(total, "BYTES_WRITTEN") == [100, 205, 0]
    assert row(total, "F_MPI_TIME") == [None] * 3
    assert total["counters"]["TIMELINE_F_BIN_WIDTH"] == 0.2


def test_faults_of_a_release_are_noted(sandbox):
    log = DarshanLog()
    log.metadata = "lib_ver=3.4.1\n"
    log.file("POSIX", "/a")
    log.file("PNETCDF_VAR", "/a:v")
    assert sandbox.read(log.write(sandbox.work / "job.darshan")).notes == [
        "PNETCDF_VAR: in logs of Darshan 3.4.1, everything is credited to the first variable"
    ]


def test_telltale_parser_stands_in_for_darshan_parser(build, sandbox):
    parser = build.prefix / "bin" / "telltale-parser"
    log = sample()
    log.partial.add("STDIO")
    path = log.write(sandbox.work / "job.darshan")
    for options in (["--all"], ["--show-incomplete"], ["--perf", "--file", "--show-incomplete"]):
        ours = sandbox.telltale("parse", *options, path).stdout
        assert sandbox.run(parser, *options, path).stdout == ours
    sandbox.run(parser, path, status=255)
    sandbox.run(parser, "missing.darshan", status=255)
    sandbox.run(parser, "--no-such-option", path, status=1)
