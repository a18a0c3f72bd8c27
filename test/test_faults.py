"""Whatever fails under Telltale, the application's outcome stays the same, and any log is sound.

Each function that Telltale calls is made to fail. With TEST_THOROUGH=1, so is each single call.
"""

import collections
import contextlib
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Sandbox

RESULT = "100\n"  # of lifecycle.c on two ranks


def launch(sandbox, status=0, case="plain", **env):
    build = sandbox.build
    preload = [build.runtime, build.compile("faults.c", "-shared", "-fPIC", mpi=False)]
    program = build.compile("lifecycle.c")
    return sandbox.launch(program, case, preload=preload, env=env, status=status, timeout=60)


def calls_made(sandbox, rank, **env):
    trace = sandbox.folder / "trace"
    trace.unlink(missing_ok=True)
    launch(sandbox, FAULT_TRACE=trace, FAULT_RANK=rank, **env)
    return collections.Counter(trace.read_text().split())


def faults_of(calls, **env):
    faults = [{"FAULT": name, **env} for name in calls]
    if os.environ.get("TEST_THOROUGH"):
        singles = [
            (name, nth + 1) for name, count in calls.items() for nth in range(min(count, 30))
        ]
        faults += [{"FAULT": name, "FAULT_NTH": nth, **env} for name, nth in singles]
    return faults


def harm_of(build, folder, fault):
    folder.mkdir()
    with contextlib.closing(Sandbox(build, folder)) as sandbox:
        try:
            job = launch(sandbox, TELLTALE_SHUTDOWN_WAIT=0.5, **fault)
            assert job.stdout.startswith(RESULT) and job.stderr.count("telltale:") <= 1
            sandbox.telltale("recover", status=None)
            paths = sandbox.log_paths()
            if paths:
                sandbox.telltale("verify", *paths)
            # Without its rank's number or its memory, a process cannot be recorded at all.
            assert paths or fault["FAULT"].startswith(
                ("syscall", "PMPI_Comm_rank", "PMPI_Comm_size")
            )
        except (AssertionError, subprocess.TimeoutExpired) as error:
            return f"{fault}: {error}"
    return None


def assert_harmless(sandbox, faults):
    folders = [sandbox.folder / str(index) for index in range(len(faults))]
    with ThreadPoolExecutor(3) as pool:
        harms = list(pool.map(harm_of, [sandbox.build] * len(faults), folders, faults))
    assert not any(harms), "\n".join(filter(None, harms))


@pytest.mark.parametrize("where", ["one rank", "all ranks", "spool writer"])
def test_each_call_fails_in_turn(sandbox, where):
    if where == "spool writer":
        usual = calls_made(sandbox, 0)
        env = {"TELLTALE_WRITER": "spool", "TELLTALE_SPOOL_DIR": "none"}
        calls = calls_made(sandbox, 0, **env) - usual
        assert "fsync" in calls
        faults = faults_of(calls, TELLTALE_WRITER="spool")
    else:
        calls = calls_made(sandbox, 0)
        assert {"PMPI_File_write_at_all", "PMPI_Ibarrier", "renameat2", "mkdir"} <= set(calls)
        faults = faults_of(calls, **({"FAULT_RANK": 0} if where == "one rank" else {}))
    assert_harmless(sandbox, faults)


def test_a_rank_that_gives_up_still_answers_a_slower_one(sandbox):
    """MPICH hangs in MPI_Finalize on a long message to a rank that has stopped answering."""
    receives = calls_made(sandbox, 0)["PMPI_Irecv"]
    assert receives
    fault = {"FAULT": "PMPI_Irecv", "FAULT_RANK": 0, "FAULT_SLOW": "PMPI_Isend"}
    assert_harmless(sandbox, [{**fault, "FAULT_NTH": nth + 1} for nth in range(receives)])


@pytest.mark.parametrize(
    "fault",
    [{"FAULT": f"PMPI_File_{name}"} for name in ("open", "write_at_all", "close")]
    + [{"FAULT": "PMPI_File_write_at_all", "FAULT_LIES": 1}],
    ids=str,
)
def test_plain_writes_take_over_from_mpi_io(sandbox, fault):
    job = launch(sandbox, case="callbacks", **fault)
    assert (job.stdout, job.stderr, job.log.run["RUN_WRITER"]) == (RESULT, "", "posix")
    assert any("MPI-IO was given up" in note for note in job.log.notes)
    assert list(sandbox.log_dir.iterdir()) == job.paths


@pytest.mark.parametrize("call", ["PMPI_Ibarrier", "PMPI_File_write_at_all", "renameat2"])
def test_killed_while_writing_the_log(sandbox, call):
    launch(
        sandbox,
        status=None,
        FAULT=call,
        FAULT_RANK=0,
        FAULT_KILLS=1,
        FAULT_NTH=2 if "barrier" in call else 1,
        COBALT_JOBID=1,
    )
    sandbox.telltale("recover", "--job", "1")
    (path,) = sandbox.log_dir.iterdir()
    assert sandbox.read(path).total("MPI_CALLS", "MPI_Allreduce") == 20
    assert not list(sandbox.spool_dir.rglob("*.spool"))


def test_a_missing_spool_folder_costs_only_recovery(sandbox):
    job = launch(sandbox, TELLTALE_SPOOL_DIR="/nonexistent")
    assert (job.stderr, job.log.total("MPI_CALLS", "MPI_Allreduce")) == ("", 20)
    assert any("no spool file in /nonexistent" in note for note in job.log.notes)


def test_a_file_size_limit_raises_no_signal(sandbox):
    job = launch(sandbox, case="small_file_limit")
    assert (job.stdout, job.paths) == (RESULT, [])
    assert job.stderr.count("\n") == 1 and "File too large" in job.stderr
    log = sandbox.telltale("recover").log
    assert log.modules["POSIX"]["MODULE_INCOMPLETE"] == 2


@pytest.mark.parametrize("options", ["size=4k", "ro"])
@pytest.mark.parametrize("folder", ["log_dir", "spool_dir"])
def test_a_full_or_read_only_folder(build, sandbox, folder, options):
    if sandbox.run("unshare", "--mount", "true", status=None).returncode:
        pytest.skip("a small file system needs a mount namespace")
    script = f'mount -t tmpfs -o {options} none "$0" && {{ echo 2>&- >"$0/filler"; exec "$@"; }}'
    command = sandbox.launch_command(build.compile("lifecycle.c"), "plain")
    job = sandbox.run("unshare", "--mount", "sh", "-c", script, getattr(sandbox, folder), *command)
    assert (job.stdout, job.stderr.count("telltale:")) == (RESULT, folder == "log_dir")
    log = sandbox.telltale("recover").log if folder == "log_dir" else job.log
    assert log.total("MPI_CALLS", "MPI_Allreduce") == 20
