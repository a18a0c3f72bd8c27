"""The module trace and `telltale trace`, on a job with one late rank."""

import json

import pytest

WITH = {"TELLTALE_MODULES": "+trace"}
# Libraries look for files as they are loaded, each in its own way.
WITHOUT_FILES = {"TELLTALE_MODULES": "mpi,regions,trace"}
REGION = '"out" <b>'
ROUNDING = 0.002  # microseconds
FOLDERS = ("LOG", "SPOOL")


@pytest.fixture(scope="module")
def program(build):
    return build.compile("late_rank.c", f"-I{build.prefix}/include")


def export(sandbox, log):
    return json.loads(sandbox.telltale("trace", log.path, "-o", "-").stdout)


def events(trace, rank, name=None):
    return [
        event
        for event in trace["traceEvents"]
        if event["pid"] == rank and event["ph"] in "XB" and name in (None, event["name"])
    ]


def end(event):
    return event["ts"] + event["dur"]


def holds(outer, inner):
    return outer["ts"] <= inner["ts"] and end(inner) <= end(outer) + ROUNDING


@pytest.fixture(scope="module")
def log(module_sandbox, program):
    return module_sandbox.launch(program, env=WITH).log


@pytest.fixture(scope="module")
def trace(module_sandbox, log):
    return export(module_sandbox, log)


def test_calls_come_in_order_with_their_details(module_sandbox, trace):
    (whole,) = events(trace, 0, "all")
    listed = sorted((e for e in events(trace, 0) if holds(whole, e)), key=lambda e: e["ts"])
    names = [event["name"] for event in listed if event["name"] != "MPI_Iprobe"]
    assert names == [
        *("all", "MPI_Barrier", REGION, "open", "write", "close", "MPI_Send", "MPI_Allreduce"),
        *("MPI_Ibarrier", "MPI_Wait", *["MPI_Bcast"] * 5),
    ]
    (write,), (send,) = events(trace, 0, "write"), events(trace, 0, "MPI_Send")
    assert write["cat"] == "POSIX"
    assert write["args"] == {"bytes_out": 5, "file": str(module_sandbox.work / "data")}
    assert (send["cat"], send["args"]) == ("MPI", {"bytes_out": 4, "peer": 1})
    assert holds(events(trace, 0, REGION)[0], write)


def test_the_late_rank_shows(trace):
    (send,), (late,) = events(trace, 0, "MPI_Send"), events(trace, 1, "MPI_Allreduce")
    assert late["ts"] - send["ts"] >= 299_000
    assert end(events(trace, 0, "MPI_Allreduce")[0]) >= late["ts"] - 10


def test_a_polling_loop_takes_few_events(trace):
    polls = events(trace, 0, "MPI_Iprobe")
    assert sum(event["args"].get("calls", 1) for event in polls) == 5000 > 10 * len(polls)


def test_what_does_not_fit_is_counted(sandbox, program):
    log = sandbox.launch(program, env={**WITHOUT_FILES, "TELLTALE_TRACE_LIMIT": 4}).log
    calls = log.total("MPI_CALLS")
    dropped = calls + 3 - 2 * 4  # with three regions
    assert log.total("TRACE_DROPPED") == log.modules["TRACE"]["MODULE_DROPPED_EVENTS"] == dropped

    job = sandbox.telltale("trace", log.path)
    assert f"8 events, and {dropped:,} that did not fit" in job.stderr
    trace = json.loads((sandbox.work / log.path.with_suffix(".json").name).read_text())
    assert trace["metadata"]["dropped_events"] == dropped
    assert [e["pid"] for e in trace["traceEvents"] if e["name"] == "The trace is full"] == [0, 1]
    assert events(trace, 1, "all")[0]["dur"] >= 299_000


def test_a_killed_job_has_its_open_regions(build, sandbox):
    program = build.compile("regions.c", f"-I{build.prefix}/include")
    sandbox.launch(program, "killed", ranks=1, env=WITHOUT_FILES, status=None)
    trace = export(sandbox, sandbox.telltale("recover").log)
    shapes = [(event["ph"], event["name"]) for event in events(trace, 0)]
    assert shapes == [("B", "outer"), ("B", "inner"), ("X", "MPI_Barrier")]


@pytest.mark.parametrize("call", ["MPI_Allreduce", "MPI_Sendrecv"])
def test_a_node_whose_clock_is_an_hour_ahead(build, sandbox, nodes, program, call):
    """With no collective in the program, only the roll call relates the clocks."""
    clock = build.compile("wrong_clock.c", "-shared", "-fPIC", mpi=False)
    command = [program] if call == "MPI_Allreduce" else [build.compile("peers.c"), "ring"]
    settings = [f"TELLTALE_{name}_DIR={sandbox.env[f'TELLTALE_{name}_DIR']}" for name in FOLDERS]
    loader = ["env", f"LD_PRELOAD={build.runtime}:{clock}", "TELLTALE_MODULES=+trace,+peers"]
    log = sandbox.run(*nodes.on(0), *nodes.mpiexec(), *loader, *settings, *command).log
    starts = [log.record("TRACE", call, rank=rank)["TRACE_START"] for rank in (0, 1)]
    assert starts[1] - starts[0] == pytest.approx(3600, abs=60)

    trace = export(sandbox, log)
    error = trace["metadata"]["clock_error_seconds"] * 1e6
    assert trace["metadata"]["unaligned_nodes"] == 0 < error < 5e6
    (first,), (second,) = (events(trace, rank, call) for rank in (0, 1))
    assert max(first["ts"], second["ts"]) <= min(end(first), end(second)) + error

    peers = json.loads(sandbox.telltale("summary", "--format", "json", log.path).stdout)["peers"]
    sent = 4 if call == "MPI_Allreduce" else 3000
    assert (peers["on_node"]["bytes"], peers["off_node"]["bytes"]) == (0, sent)


def test_a_log_without_a_trace(sandbox, program):
    log = sandbox.launch(program).log
    job = sandbox.telltale("trace", log.path, status=1)
    assert "has no trace; record one with `telltale run --with trace`" in job.stderr
    assert not list(sandbox.work.glob("*.json"))
