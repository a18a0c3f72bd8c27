"""The manual's description of the format is enough to read a log."""

import pytest

from harness import second_reader


@pytest.mark.parametrize("compression", ["zlib", "bzip2"])
def test_a_second_reader_agrees(build, sandbox, compression):
    env = {"TELLTALE_COMPRESSION": compression}
    log = sandbox.launch(build.compile("mpi_cases.c"), "library_internals", ranks=3, env=env).log
    records = second_reader.read(log.path)
    plain = {(r["module"], r["table"], r["rank"], r["name"]): r for r in records if r["kind"] == 0}
    assert plain["RUN", "run", -1, "run"]["RUN_RANKS"] == 3
    assert (
        plain["MPI-IO", "files", -1, str(sandbox.work / "collective.dat")]["MPIIO_BYTES_WRITTEN"]
        == 2400
    )
    assert {"MPI-IO", "POSIX", "PROC", "TIMELINE"} <= {record.module for record in log.records()}

    start = plain["RUN", "run", -1, "run"]["RUN_START"]
    for record in log.records():
        found = plain[record.module, record.table, record.rank, record.name]
        assert int(record.id) == second_reader.fnv1a(record.name.encode())
        for counter, shown in record.items():
            cell = found[counter]
            # `parse` shows times in seconds, and other tables' timestamps from the run's start.
            if isinstance(shown, float) and isinstance(cell, int):
                relative = cell > start / 2 and record.table != "run"
                cell = (cell - start if relative else cell) / 1e9
            if isinstance(shown, str) and isinstance(cell, int):  # an id
                cell = str(cell % 2**64)
            assert shown == pytest.approx(cell), counter

    (total,) = (r for r in records if (r["module"], r["kind"]) == ("MPI-IO", 2))
    assert (total["MPIIO_BYTES_WRITTEN.least"], total["MPIIO_BYTES_WRITTEN.greatest"]) == (800, 800)
