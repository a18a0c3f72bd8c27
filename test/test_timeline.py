"""The timeline: where in the run time and bytes fall, and that its sums are the modules' own."""

import pytest

BINS = 64


@pytest.fixture(scope="module")
def log(build, module_sandbox):
    return module_sandbox.launch(build.compile("timeline.c"), ranks=2).log


def row(log, rank, name):
    record = log.record("TIMELINE", rank=rank)
    return [record[f"TIMELINE_{name}_{number}"] for number in range(BINS)]


def used(values):
    return [number for number, value in enumerate(values) if value]


def width(log, rank):
    return log.record("TIMELINE", rank=rank)["TIMELINE_F_BIN_WIDTH"]


def test_bins_widen_no_further_than_the_run_needs(log):
    for rank in (0, 1):
        assert width(log, rank) * BINS > 1.5
        assert used(row(log, rank, "F_IO_TIME"))[-1] >= BINS // 2


def test_bytes_fall_on_either_side_of_the_sleep(log):
    written, sent = row(log, 0, "BYTES_WRITTEN"), row(log, 0, "BYTES_SENT")
    assert sum(written) == 3000 + 10_000
    assert sum(sent) == 500
    assert (used(sent)[0] - used(written)[-1] + 1) * width(log, 0) >= 1.5
    assert used(row(log, 0, "BYTES_READ"))[0] >= used(sent)[0]


def test_a_long_wait_fills_its_bins(log):
    times = row(log, 1, "F_MPI_TIME")
    full = [time for time in times if time == pytest.approx(width(log, 1), rel=1e-3)]
    assert (len(full) + 2) * width(log, 1) >= 1.5
    assert sum(times) == pytest.approx(log.total("MPI_F_TIME", rank=1), rel=0.02)


def test_io_beneath_mpi_io_counts_once(log):
    assert log.total("POSIX_BYTES_READ_IN_MPI") >= 2 * 2000
    assert [sum(row(log, rank, "BYTES_READ")) for rank in (0, 1)] == [2000, 2000]
    layers = sum(
        log.total(f"{layer}_F_{kind}_TIME")
        for layer in ("POSIX", "STDIO", "MPIIO")
        for kind in ("READ", "WRITE", "META")
    )
    binned = sum(sum(row(log, rank, "F_IO_TIME")) for rank in (0, 1))
    assert binned == pytest.approx(layers - log.total("POSIX_F_TIME_IN_MPI"), abs=1e-5)
