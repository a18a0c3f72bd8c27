"""The Python package, as installed, on a made-up log whose values are stated here."""

import copy
import importlib
import os
import re
import shutil
import sys

import pytest

from harness import SOURCE
from harness.archive import MARCH, Call, File, job, run
from harness.needs import need_python_module

LARGE = 2**62 + 1
ODD = os.fsdecode(b"/scratch/caf\xc3\xa9 \xff")


@pytest.fixture
def telltale(build, monkeypatch):
    monkeypatch.syspath_prepend(build.prefix / "share" / "telltale" / "python")
    monkeypatch.delenv("TELLTALE_PREFIX", raising=False)
    return importlib.import_module("telltale")


@pytest.fixture
def path(archive):
    calls = [
        Call("MPI_Send", "point-to-point", [1.5, 0.25], 3, 8, {"MPI_ERRORS": None}),
        Call("MPI_Test", "request", 2, 5, more={"MPI_UNTIMED_CALLS": 4}),
    ]
    files = [File(ODD, LARGE, ranks=[1], more={"F_META_TIME": None, "FILE_SYSTEM": None})]
    each_rank = {"PROC processes": {"PROC_F_USER_TIME": 0.125, "PROC_F_SYSTEM_TIME": None}}
    return archive.add(run(calls=calls, files=files, each_rank=each_rank, more=job("9", 4)))[0]


def test_records(telltale, path):
    with telltale.Log(path) as log:
        assert (log.format, log.compression) == ("telltale", "zlib")
        assert (log.run["RUN_START"], log.run["RUN_USER"]) == (MARCH, "ada")
        assert log.run["RUN_QUEUE"] is log.run["RUN_ALLOCATED_GPUS"] is None
        records = {(r["name"], r["rank"]): r for r in log.table("MPI").records()}
        send, test = records["MPI_Send", 1], records["MPI_Test", 0]
        assert (send["host"], send["MPI_F_TIME"], send["MPI_BYTES_SENT"]) == ("n1", 0.25, 24)
        assert (send["MPI_ERRORS"], test["MPI_ERRORS"]) == (None, 0)
        assert send["estimated"] == []
        assert "MPI_F_TIME" in test["estimated"]
        assert log.table("MPI", "functions").total()["MPI_F_TIME"] == 5.75
        [file] = log.table("POSIX").records()
        assert (file["name"], file["POSIX_BYTES_READ"]) == (ODD, LARGE)
        assert file["POSIX_F_CLOSE_END_TIMESTAMP"] is None
        assert next(log.table("PROC").records())["PROC_F_USER_TIME"] == 0.125
        column = next(c for c in log.table("MPI").columns if c.name == "MPI_F_TIME")
        assert (column.type, column.unit, column.role) == ("duration", "seconds", "time")


def test_arrays_and_frames_agree_with_records(telltale, path):
    pandas = need_python_module("pandas")
    with telltale.Log(path) as log:
        assert len(log.tables) > 1
        for table in log.tables:
            records, array, frame = list(table.records()), table.array(), table.frame()
            assert list(frame.columns) == list(array.dtype.names) == list(records[0])[:-1]
            for name in frame.columns:
                expected = [record[name] for record in records]
                assert array[name].tolist() == expected
                assert [None if pandas.isna(v) else v for v in frame[name]] == expected
        assert log.table("POSIX").frame()["POSIX_BYTES_READ"].sum() == LARGE


def test_errors(telltale, path):
    with pytest.raises(telltale.LogError, match="No such file") as caught:
        telltale.Log(path.with_name("missing"))
    assert caught.value.problem == "unreadable"
    log = telltale.Log(path)
    with pytest.raises(KeyError, match="no table NET"):
        log.table("NET")
    table, other = log.table("MPI"), copy.copy(log)
    records = table.records()
    next(records)
    log.close()
    for use in (lambda: next(records), table.total, lambda: log.run):
        with pytest.raises(ValueError, match="closed"):
            use()
    assert other.run["RUN_JOB_ID"] == "9"

    path.write_bytes(path.read_bytes()[:-1])
    last = telltale.Log(path).table("POSIX")
    with pytest.raises(telltale.LogError, match="cut short"):
        list(last.records())
    with pytest.warns(UserWarning, match="cut short"):
        list(last.records(salvage=True))


def test_studies(telltale, archive, path):
    need_python_module("pandas")
    assert "attention" in telltale.studies()
    frame = telltale.query(archive.db, "mpi-functions", {"by": "bytes"}, user="ada", min_cores=4)
    assert list(frame["function"]) == ["MPI_Send", "MPI_Test"]
    assert list(frame["calls"]) == [6, 10]
    empty = telltale.query(archive.db, "mpi-functions", min_cores=5)
    assert (len(empty), list(empty.columns)) == (0, list(frame.columns))
    sql = "SELECT bytes_read FROM files UNION ALL SELECT NULL"
    assert telltale.query(archive.db, sql)["bytes_read"].isna().tolist() == [False, True]
    assert telltale.query_rows(archive.db, "SELECT path FROM files") == [{"path": ODD}]
    with pytest.raises(telltale.QueryError, match="did you mean memory"):
        telltale.query(archive.db, "memroy")


def test_darshan_log(telltale, sandbox, path):
    converted = sandbox.work / "job.darshan"
    sandbox.telltale("convert", path, converted)
    with telltale.Log(converted) as log:
        assert log.format == "darshan"
        assert log.run["RUN_USER"] is None
        assert [r["POSIX_BYTES_READ"] for r in log.table("POSIX").records()] == [LARGE]


def test_pip_installs_it(build, sandbox, path):
    need_python_module("pip")
    need_python_module("wheel")
    source = shutil.copytree(SOURCE / "logutils" / "python", sandbox.work / "source")
    pip = (sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation")
    sandbox.run(*pip, "--target", "packages", source)
    assert (sandbox.work / "packages" / "telltale" / "py.typed").exists()
    script = "import sys, telltale; print(telltale.Log(sys.argv[1]).run['RUN_USER'])"
    env = {"PYTHONPATH": "packages", "PATH": build.prefix / "bin"}
    assert sandbox.run(sys.executable, "-c", script, path, env=env).stdout == "ada\n"
    version = sandbox.telltale("--version").stdout.split()[1]
    assert f'version = "{version}"' in (source / "pyproject.toml").read_text()


def test_it_names_no_counter():
    files = list((SOURCE / "logutils" / "python").rglob("*.py"))
    assert files
    for file in files:
        assert not re.search(r"\b(RUN|MPI|MPIIO|POSIX|STDIO|HW|NET|PROC)_", file.read_text())
