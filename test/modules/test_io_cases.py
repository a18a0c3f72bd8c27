"""Programs whose I/O is known: the small cases, and what other languages and libraries do."""

import sys

import pytest

from harness.needs import need_package, need_python_module

CASES = {
    "stats": {"POSIX_STATS": 5},
    "fortified_reads": {"POSIX_BYTES_READ": 200, "POSIX_READS": 2},
    "fortified_printf": {"STDIO_BYTES_WRITTEN": 100, "STDIO_WRITES": 10},
    "read_lines": {"STDIO_BYTES_READ": 100, "STDIO_READS": 10},
    "append": {"POSIX_MAX_BYTE_WRITTEN": 1023},
    "shared_offset": {"POSIX_MAX_BYTE_WRITTEN": 299},
    "before_init": {"POSIX_BYTES_WRITTEN": 33},
}


@pytest.fixture
def run_case(build, sandbox):
    program = build.compile("io_cases.c", "-O2", "-U_FORTIFY_SOURCE", "-D_FORTIFY_SOURCE=2")
    return lambda case: sandbox.launch(program, case, ranks=1).log


@pytest.mark.parametrize("case", CASES)
def test_case(run_case, sandbox, case):
    log = run_case(case)
    assert {name: log.total(name, sandbox.work / "data") for name in CASES[case]} == CASES[case]


def test_kernel_copy(run_case, sandbox):
    log = run_case("kernel_copy")
    assert log.total("POSIX_BYTES_WRITTEN", sandbox.work / "data") == 4096
    assert log.total("POSIX_BYTES_READ", sandbox.work / "source") == 4096


def test_many_files(run_case):
    log = run_case("many_files")
    assert log.total("POSIX_BYTES_WRITTEN") == 500_000
    assert log.total("POSIX_UNLINKS") == 50_000


def test_odd_name(run_case, sandbox):
    log = run_case("odd_name")
    assert log.total("POSIX_BYTES_WRITTEN", sandbox.work / 'data\twith\na "name"') == 7
    text = sandbox.telltale("parse", "--module", "POSIX", log.path).stdout
    rows = [line.split("\t") for line in text.splitlines() if line and not line.startswith("#")]
    assert {len(row) for row in rows} == {8}
    assert [row[4] for row in rows if row[3] == "POSIX_BYTES_WRITTEN" and "name" in row[5]] == ["7"]


def moved(log, path):
    """Bytes written and read, in whichever layer."""
    return tuple(
        log.total_of([f"POSIX_BYTES_{direction}", f"STDIO_BYTES_{direction}"], path)
        for direction in ("WRITTEN", "READ")
    )


def test_cxx_streams(build, sandbox):
    job = sandbox.launch(build.compile("io_streams.cc", "-DOMPI_SKIP_MPICXX"), ranks=1)
    data = sandbox.work / "data"
    assert data.stat().st_size == 110_005
    assert moved(job.log, data) == (110_005, 110_005)
    assert job.log.total("POSIX_MAX_BYTE_WRITTEN", data) == 110_004
    assert job.log.total("STDIO_BYTES_WRITTEN", "<STDOUT>") == len(job.stdout) == 6


def test_gfortran(build, sandbox):
    log = sandbox.launch(build.compile("io_units.f90"), ranks=1).log
    for name, size in (("text", 100 * 10), ("binary", 8 * 100_000)):
        assert (sandbox.work / name).stat().st_size == size
        assert moved(log, sandbox.work / name) == (size, size)


def test_numpy_tofile(build, sandbox):
    need_python_module("numpy")
    library = build.compile("io_python_host.c", "-shared", "-fPIC")
    program = f"""
import ctypes, numpy
host = ctypes.CDLL({str(library)!r}, ctypes.RTLD_GLOBAL)
host.start()
with open("data", "wb") as file:
    numpy.zeros(1000).tofile(file)
    file.write(b"end")
assert numpy.fromfile("data", count=1000).size == 1000
host.stop()
"""
    log = sandbox.launch(sys.executable, "-c", program, ranks=1).log
    data = sandbox.work / "data"
    assert moved(log, data) == (8003, 8000)
    assert log.total("STDIO_MAX_BYTE_WRITTEN", data) == 7999
    assert log.total("POSIX_MAX_BYTE_WRITTEN", data) == 8002


def test_parallel_hdf5(build, sandbox):
    job = sandbox.launch(build.compile("io_hdf5.c", *need_package(f"hdf5-{build.mpi}")), ranks=2)
    data = sandbox.work / "data.h5"
    record = job.log.record("POSIX", data)
    assert record.rank == -1
    assert 2 * 8 * 100_000 < record["POSIX_BYTES_WRITTEN"] <= data.stat().st_size + 4096
    assert record["POSIX_MAX_BYTE_WRITTEN"] == data.stat().st_size - 1
    assert record["POSIX_BYTES_WRITTEN_IN_MPI"] == record["POSIX_BYTES_WRITTEN"]
    assert job.log.total("MPIIO_BYTES_WRITTEN", data) == record["POSIX_BYTES_WRITTEN"]
