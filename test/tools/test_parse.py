"""`telltale parse` and `verify` on the log of programs/sample_log.c, whole and spoilt."""

import csv
import functools
import io
import json
import os
import resource

import pytest

from harness import SOURCE
from harness.archive import File, run

pytestmark = [pytest.mark.reads_logs, pytest.mark.one_library]

ODD_NAME = b'tab\t line\n slash\\ quote" comma, escape\033 \xc3\xa9 bad\xff'


@pytest.fixture
def make_log(build, sandbox):
    library = build.folder / "runtime/common/.libs/libcommon.a"
    includes = [f"-I{SOURCE}", f"-I{SOURCE}/include"]
    program = build.compile("sample_log.c", *includes, library, "-lz", "-ldl", mpi=False)

    def make(*variant):
        path = sandbox.work / "sample.telltale"
        sandbox.run(program, path, *variant)
        return path

    return make


@pytest.fixture
def sample(make_log):
    return make_log()


def data_lines(text):
    return [line.split("\t") for line in text.split("\n") if line and not line.startswith("#")]


def values(text, name):
    return {line[3]: line[4] for line in data_lines(text) if line[5] == name}


def fnv1a(data):
    return functools.reduce(lambda h, b: (h ^ b) * 0x100000001B3 % 2**64, data, 0xCBF29CE484222325)


def test_header_has_darshans_keys_and_ours(sandbox, sample):
    lines = sandbox.telltale("parse", sample, env={"TZ": "UTC"}).stdout.split("\n")
    assert lines[1:12] == [
        "# compression method: ZLIB",
        "# exe: ./app 'two\\nlines'",
        "# uid: 1234",
        "# jobid: 77.server",
        "# start_time: 1700000000",
        "# start_time_asci: Tue Nov 14 22:13:20 2023",
        "# end_time: 1700000012",
        "# end_time_asci: Tue Nov 14 22:13:32 2023",
        "# nprocs: 3",
        "# run time: 12.5000",
        "# ending: killed",
    ]
    assert set(lines) >= {
        "# RUN_END: 1700000012.500000000",
        "# module: MY-DISK: on; out of memory budget in 1 process",
        "# module: HW: off (no counters)",
        "# note: HW: a remark; from 2 processes",
        "# host: alpha: 2 processes",
        "# host: beta: 1 process",
        "# inside: MPI_Recv: ranks 1",
        "# mount entry:\t/scratch\tlustre",
    }


def test_text_has_eight_columns(sandbox, sample):
    lines = data_lines(sandbox.telltale("parse", sample).stdout)
    assert [len(line) for line in lines] == [8] * (6 * 8 + 4 * 9)
    name = "/scratch/all"
    shared = ["MY-DISK", "-1", str(fnv1a(name.encode())), "DISK_BYTES_READ", "300", name]
    assert [*shared, "/scratch", "lustre"] in lines
    escaped = 'tab\\t line\\n slash\\\\ quote" comma, escape\\x1b \xe9 bad\\xff'
    assert lines[-1][5:] == [escaped, "UNKNOWN", "UNKNOWN"]


def test_text_tells_zero_unavailable_estimated_and_overflow_apart(sandbox, sample):
    text = sandbox.telltale("parse", sample).stdout
    assert " ".join(values(text, "zero").values()) == "0 0.000000 0.000000000 0 0 -1 0 0 0"
    assert " ".join(values(text, "unavailable").values()) == "-1 -1 -1 -1 -1 -1 0 0 0"
    assert values(text, "full") == {
        "KIND_COUNT": "-9223372036854775807",
        "KIND_REAL": "0.123457",
        "KIND_TIME": "3.000000007",
        "KIND_SAMPLED": "1",
        "KIND_WHEN": "0.250000000",
        "KIND_TEXT": "=1+1",
        "KIND_ID": "18446744073709551615",
        "KIND_LOW": "9",
        "KIND_HIGH": "10",
    }
    for mark, name in (("# estimated: KIND_TIME\n", "full"), ("# overflow: ", "<other>")):
        _, after = text.split(mark)
        assert data_lines(after.split("\n", 1)[1])[0][5] == name


def test_json(sandbox, sample):
    log = sandbox.read(sample)
    assert (log.run["RUN_END"], log.run["RUN_ACCOUNT"]) == (1700000012.5, None)
    assert log.document["hosts"] == {"alpha": {"processes": 2}, "beta": {"processes": 1}}
    assert log.modules["HW"]["MODULE_REASON"] == "no counters"
    assert log.notes == ["HW: a remark"]
    full = log.record("KINDS", "full")
    expected = [-(2**63) + 1, 0.1234567, 3.000000007, 1, 0.25, "=1+1", str(2**64 - 1), 9, 10]
    assert list(full.values()) == expected
    assert (full.rank, full.host, full.estimated) == (1, "alpha", ["KIND_TIME"])
    assert list(log.record("KINDS", "unavailable").values())[:6] == [None] * 6
    assert log.record("MY-DISK", kind="overflow").name == "<other>"
    assert log.record("KINDS", rank=2).name.encode(errors="surrogateescape") == ODD_NAME
    assert log.record("RUN", table="processes", rank=2)["PROCESS_PID"] == 102
    described = next(table for table in log.document["tables"] if table["module"] == "KINDS")
    real = {"type": "real", "unit": "joules", "merge": "sum", "help": "A real."}
    assert described["counters"]["KIND_REAL"] == real


def test_json_is_valid_utf8(sandbox, sample):
    text = sandbox.telltale("parse", "--format=json", sample, errors="strict").stdout
    assert "escape\\u001b \xe9 bad\\udcff" in text


def test_csv(sandbox, sample):
    text = sandbox.telltale("parse", "--all", "--format", "csv", sample).stdout
    rows = list(csv.DictReader(io.StringIO(text), strict=True))
    assert all(len(row) == 12 and None not in row.values() for row in rows)
    cells = {(r["kind"], r["name"], r["counter"]): (r["value"], r["estimated"]) for r in rows}
    assert cells["plain", "full", "KIND_TIME"] == ("3.000000007", "1")
    assert cells["plain", "full", "KIND_TEXT"] == ("'=1+1", "0")
    assert cells["plain", "zero", "KIND_COUNT"] == ("0", "0")
    assert cells["plain", "unavailable", "KIND_COUNT"] == ("", "0")
    assert cells["plain", "run", "RUN_START"] == ("1700000000.000000000", "0")
    assert cells["overflow", "<other>", "DISK_BYTES_READ"] == ("5", "0")
    assert cells["total", "", "DISK_BYTES_READ"] == ("705", "0")
    assert cells["file", "shared", "bytes"] == ("720", "")
    assert cells["perf", "", "total_bytes"] == ("1131", "")
    assert (
        "plain",
        'tab\t line\n slash\\ quote" comma, escape\\x1b \xe9 bad\\xff',
        "KIND_ID",
    ) in cells


def test_totals(sandbox, sample):
    lines = sandbox.telltale("parse", "--total", sample).stdout.split("\n")
    assert set(lines) >= {
        "total_DISK_BYTES_READ: 705",
        "total_DISK_BYTES_WRITTEN: 426",
        "total_DISK_F_META_TIME: 4.000000000",
        "total_KIND_COUNT: -1",
        "total_KIND_HIGH: 10",
    }
    assert not any(line.startswith("KINDS") for line in lines)


def test_file_and_perf_follow_darshans_formulas(sandbox, sample):
    text = sandbox.telltale("parse", "--file", "--perf", sample).stdout
    assert text.split("<highest offset>\n")[1].splitlines() == [
        "# total: 4 1131 399",
        "# read_only: 1 400 399",
        "# write_only: 1 120 69",
        "# read_write: 1 600 199",
        "# unique: 2 400 399",
        f"# shared: 2 720 {199 + 69}",
        "# overflow: -1 11 5",
        "# total_bytes: 1131",
        "# unique files: slowest_rank_io_time: 5.700000",
        "# unique files: slowest_rank_meta_only_time: 1.000000",
        "# unique files: slowest_rank_rw_only_time: 4.700000",
        "# unique files: slowest_rank: 1",
        "# shared files: time_by_slowest: 3.500000",
        "# agg_time_by_slowest: 9.200000 # seconds",
        f"# agg_perf_by_slowest: {1131 / 2**20 / 9.2:f} # MiB/s",
    ]
    document = sandbox.read(sample).document
    assert document["files"][0]["unique"] == {"files": 2, "bytes": 400, "max_offset": 399}
    assert document["perf"][0]["agg_time_by_slowest"] == pytest.approx(9.2)


@pytest.mark.parametrize("ranks", [[0], [0, 1]], ids=["own files", "shared files"])
@pytest.mark.parametrize(("each", "exceeds"), [(5, False), (6, True)])
def test_perf_marks_a_time_above_the_run_time(archive, ranks, each, exceeds):
    """In a run of 10 seconds, two threads of a rank each write to a file."""
    files = [File(f"/scratch/{n}", written=1, seconds=each, ranks=ranks) for n in range(2)]
    path = archive.write(run(seconds=10, files=files))
    text, table, document = (
        archive.sandbox.telltale("parse", "--perf", "--format", style, path).stdout
        for style in ("text", "csv", "json")
    )
    assert f"# agg_time_by_slowest: {2 * each}.000000 # seconds\n" in text
    assert ("# WARNING: this I/O time exceeds the run time" in text) == exceeds
    assert table.endswith(f"POSIX,files,perf,,,,,,,exceeds_run_time,{int(exceeds)},\n")
    assert json.loads(document)["perf"][0]["exceeds_run_time"] is exceeds


def test_module_choice(sandbox, sample):
    def shown(modules):
        text = sandbox.telltale("parse", "--module", modules, sample).stdout
        return {line[0] for line in data_lines(text)}

    assert shown("mydisk") == {"MY-DISK"}
    assert shown("KINDS,run") == {"KINDS", "RUN"}
    assert shown("hw") == set()
    refusal = sandbox.telltale("parse", "--module", "kind", sample, status=1).stderr
    assert "no module 'kind'" in refusal


def test_incomplete_module_is_shown_only_on_request(sandbox, make_log):
    path = make_log("incomplete")
    refused = sandbox.telltale("parse", path, status=1)
    assert "MY-DISK is incomplete" in refused.stderr
    assert {line[0] for line in data_lines(refused.stdout)} == {"KINDS"}
    shown = sandbox.telltale("parse", "--show-incomplete", path).stdout
    assert "INCOMPLETE in 1 process" in shown
    assert values(shown, "/scratch/input")["DISK_BYTES_READ"] == "400"


def test_full_disk_is_an_error(sandbox, sample):
    with open("/dev/full", "w") as full:
        assert "No space left" in sandbox.telltale("parse", sample, stdout=full, status=1).stderr


@pytest.mark.caps_memory
def test_records_are_streamed(sandbox, make_log):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (24 << 20, 24 << 20))

    path = make_log(600)
    with open(os.devnull, "w") as nowhere:
        sandbox.telltale("parse", "--format=json", path, stdout=nowhere, preexec_fn=cap)
    text = sandbox.telltale("parse", "--perf", path, preexec_fn=cap).stdout
    assert f"# total_bytes: {1131 + sum(i + 2 for i in range(512 * 600))}\n" in text


SPOILERS = {
    "No such file": lambda path: path.unlink(),
    "a folder": lambda path: (path.unlink(), path.mkdir()),
    "a pipe": lambda path: (path.unlink(), os.mkfifo(path)),
    "is empty": lambda path: path.write_bytes(b""),
    "not a Telltale": lambda path: path.write_text("some other file\n" * 10),
    "cut short within its header": lambda path: os.truncate(path, 20),
    "cut short: 100 of": lambda path: os.truncate(path, 100),
    "the digest at byte 32 is damaged": lambda path: flip(path, 100),
}


def flip(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 0x10
    path.write_bytes(data)


@pytest.mark.parametrize("cause", SPOILERS)
def test_unreadable_log_gets_its_cause(sandbox, sample, cause):
    SPOILERS[cause](sample)
    for command in ("parse", "verify"):
        job = sandbox.telltale(command, sample, status=1)
        assert job.stdout == ""
        assert job.stderr.startswith(f"telltale: {sample}: ") and job.stderr.count("\n") == 1
        assert cause in job.stderr


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: flip(path, -5), "the block of KINDS kinds at byte"),
        (lambda path: os.truncate(path, path.stat().st_size - 5), "cut short"),
    ],
)
def test_rest_of_a_spoilt_log_is_saved(sandbox, sample, spoil, cause):
    whole = data_lines(sandbox.telltale("parse", sample).stdout)
    spoil(sample)
    job = sandbox.telltale("parse", sample, status=1)
    assert cause in job.stderr and job.stderr.count("\n") == 1
    assert data_lines(job.stdout) == [line for line in whole if line[0] != "KINDS"]
    job = sandbox.telltale("parse", "--format=json", sample, status=1)
    assert json.loads(job.stdout)["problems"] == 1


def test_verify_notices_any_changed_byte_and_any_cut(sandbox, sample):
    data = sample.read_bytes()
    spoilt = []
    for offset in range(0, len(data), 7):
        changed = data[:offset] + bytes([data[offset] ^ 1]) + data[offset + 1 :]
        for name, content in ((f"changed-{offset}", changed), (f"cut-{offset}", data[:offset])):
            (sandbox.work / name).write_bytes(content)
            spoilt.append(name)
    job = sandbox.telltale("verify", *spoilt, sample.name, status=1)
    assert job.stdout == "sample.telltale: sound, 18 records\n"
    assert {line.split(": ")[1] for line in job.stderr.splitlines()} == set(spoilt)
    assert sandbox.telltale("verify", "-q", sample).stdout == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "expected LOG"),
        (["a", "b"], "unexpected argument 'b'"),
        (["--format", "xml", "a"], "--format takes text|csv|json, not 'xml'"),
        (["a", "--module"], "--module needs a value"),
        (["--total=1", "a"], "--total takes no value"),
        (["-z", "a"], "unknown option '-z'"),
    ],
)
def test_wrong_command_line(sandbox, arguments, message):
    assert message in sandbox.telltale("parse", *arguments, status=2).stderr
