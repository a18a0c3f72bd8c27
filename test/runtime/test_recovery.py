"""Logs of jobs that end badly: `telltale recover` and `telltale status`."""

import contextlib
import fcntl
import os
import random
import re
import shutil
import signal
import socket
import tempfile
import time
from pathlib import Path

import pytest

from harness.cluster import Cluster
from harness.needs import need_root
from harness.watch import files_in, logs_published, until

NOBODY = 65534
JOB = {"COBALT_JOBID": 1}


@pytest.fixture
def program(build):
    return build.compile("lifecycle.c")


def spool_files(folder):
    return sorted(folder.rglob("*.spool"))


def wait_until_dead(sandbox, *prefix):
    until(lambda: "running" not in sandbox.run(*prefix, sandbox.build.command, "status").stdout)


def kill_job(sandbox, case="end_sigkill", **options):
    job = sandbox.launch(sandbox.build.compile("mpi_cases.c"), case, status=None, **options)
    wait_until_dead(sandbox)
    assert not job.paths


def dead_rank(sandbox):
    """A spool file, outside the spool, of a rank that made ten MPI_Allreduce calls."""
    kill_job(sandbox, ranks=1, env=JOB)
    (path,) = spool_files(sandbox.spool_dir)
    return path.rename(sandbox.work / path.name)


@pytest.mark.parametrize(
    ("case", "ending", "code"),
    [
        ("exit", (2, 3), None),
        ("abort", (4,), 3),
        ("sigterm", (3,), None),
        ("sigkill", (3,), None),
        ("sigsegv", (3,), None),
    ],
)
def test_every_ending_leaves_one_log(sandbox, case, ending, code):
    kill_job(sandbox, f"end_{case}")
    job = sandbox.telltale("recover")
    run = job.log.run
    assert job.stdout == f"{job.log.path}\n"
    assert (run["RUN_UNFINISHED"], run["RUN_WRITER"]) == (2, "recover")
    # The launcher may kill one rank on seeing the other exit.
    assert run["RUN_ENDING"] in ending and (case == "exit" or run["RUN_EXIT_CODE"] == code)
    assert job.log.total("MPI_CALLS", "MPI_Allreduce") == 20
    assert not spool_files(sandbox.spool_dir) and list(sandbox.log_dir.iterdir()) == job.paths
    again = sandbox.telltale("recover")
    assert (again.stdout, again.stderr, again.paths) == ("", "", [])


def test_run_recovers_by_itself(build, sandbox):
    command = sandbox.launch_command(build.compile("mpi_cases.c"), "end_abort", preload=False)
    job = sandbox.telltale("run", *command, status=3)
    assert str(job.log.path) in job.stderr
    assert job.log.total("MPI_CALLS", "MPI_Allreduce") == 20


def test_the_next_job_clears_up_after_a_dead_one(sandbox, program):
    kill_job(sandbox)
    sandbox.launch(program, "plain")
    until(lambda: not files_in(sandbox.spool_dir))
    logs = [sandbox.read(path) for path in sandbox.log_paths()]
    assert sorted(log.run["RUN_UNFINISHED"] for log in logs) == [0, 2]


def test_the_next_job_does_not_pay_for_that(sandbox, program):
    """Reading 100 MB of spool files would show in its memory and in its I/O."""
    model = dead_rank(sandbox)
    with model.open("ab") as file:
        file.write(bytes(50 << 20))
    Cluster(model, nodes=1, ranks_per_node=2).write_node(0, sandbox.spool_dir)
    logs = sandbox.launch(program, "plain", ranks=1).logs
    (log,) = [log for log in logs if log.run["RUN_EXECUTABLE"] == str(program)]
    own = log.record("PROC", table="processes")
    assert max(own["PROC_MAX_RSS"], own["PROC_BYTES_READ"]) < 50 << 20
    until(lambda: len(sandbox.log_paths()) == 2)


def hanging_ranks(sandbox, *prefix):
    """Waits for lifecycle.c to hang, and returns each rank's pid and state."""

    def look():
        text = sandbox.run(*prefix, sandbox.build.command, "status").stdout
        lines = re.findall(r"^ +(\d+) +(\d+) +[\d.]+  (.*)$", text, re.MULTILINE)
        return "in MPI_Recv" in text and {int(r): (int(pid), state) for r, pid, state in lines}

    return until(look)


def test_a_live_job_is_seen_and_left_alone(sandbox, program):
    job = sandbox.start(*sandbox.launch_command("COBALT_JOBID=42", program, "hang"))
    until(lambda: hanging_ranks(sandbox).get(1, (0, ""))[1] == "in its own code")
    time.sleep(0.3)
    text = sandbox.telltale("status", "--job", "42").stdout
    assert text.startswith(f"job 42, 2 ranks, running: {program} hang\n")
    assert 0.25 < float(re.search(r"([\d.]+)  in MPI_Recv", text)[1]) < 60
    assert "job 43" in sandbox.telltale("status", "--job", "43", status=1).stderr
    assert not sandbox.telltale("recover").paths

    (sandbox.work / "go").touch()
    assert job.communicate(timeout=60) == ("100\n", "")
    (path,) = sandbox.log_paths()
    assert sandbox.read(path).run["RUN_WRITER"] == "mpiio"


def test_the_log_names_the_call_that_each_rank_was_in(sandbox, program):
    job = sandbox.start(*sandbox.launch_command("COBALT_JOBID=42", program, "hang"))
    os.kill(hanging_ranks(sandbox)[0][0], signal.SIGKILL)
    job.communicate(timeout=60)
    assert not sandbox.telltale("recover", "--job", "43").paths
    log = sandbox.telltale("recover", "--job", "42").log
    assert [(r.rank, r["INSIDE_THREADS"]) for r in log.records("RUN", "MPI_Recv")] == [(0, 1)]


@pytest.mark.parametrize("seed", range(200 if os.environ.get("TEST_THOROUGH") else 5))
def test_killed_at_any_moment(sandbox, program, seed):
    """The moments span the job's work and its shutdown."""
    job = sandbox.start(*sandbox.launch_command("COBALT_JOBID=1", program, "busy"))
    started = sandbox.work / "started"
    until(started.is_symlink, pause=0.001)
    time.sleep(random.Random(seed).uniform(0, 0.04))
    with contextlib.suppress(ProcessLookupError):
        os.kill(int(os.readlink(started)), signal.SIGKILL)
    job.communicate(timeout=60)
    sandbox.telltale("recover", "--job", "1")
    (path,) = sandbox.log_dir.iterdir()
    log = sandbox.read(path)
    assert log.record("MPI", "MPI_Allreduce", rank=0)["MPI_CALLS"] == 10
    # Each rank may have been between a write and its count.
    on_disk = sum(file.stat().st_size for file in sandbox.work.glob("file*"))
    # A job that is killed before its first write may have no record.
    logged = sum(record["POSIX_BYTES_WRITTEN"] for record in log.records("POSIX"))
    assert on_disk - 2 <= logged <= on_disk


@pytest.mark.parametrize("case", ["killed_with_early_io", "killed_with_early_thread"])
def test_what_came_before_mpi_init_counts(sandbox, program, case):
    sandbox.launch(program, case, ranks=1, status=None)
    wait_until_dead(sandbox)
    log = sandbox.telltale("recover").log
    written = {Path(r.name).name: r["POSIX_BYTES_WRITTEN"] for r in log.records("POSIX")}
    assert (written["early"], written["late"]) == (7, 6)
    assert written.get("by_thread") == (5 if "thread" in case else None)
    assert log.modules["POSIX"]["MODULE_INCOMPLETE"] == ("thread" in case)
    assert log.modules["MPI"]["MODULE_INCOMPLETE"] == 0


def test_two_nodes_join_their_parts(sandbox, nodes, program):
    launch = [*nodes.on(0), sandbox.build.command, "run", *nodes.mpiexec(), program, "hang"]
    job = sandbox.start(*launch)
    os.kill(hanging_ranks(sandbox, *nodes.on(0))[0][0], signal.SIGKILL)
    job.communicate(timeout=60)
    (path,) = sandbox.log_paths()
    first = sandbox.read(path)
    assert (first.hosts, first.run["RUN_PROCESSES"]) == (["node0"], 1)

    wait_until_dead(sandbox, *nodes.on(1))
    sandbox.run(*nodes.on(1), sandbox.build.command, "recover")
    whole = sandbox.read(path)
    assert (sandbox.log_paths(), sorted(whole.hosts)) == ([path], ["node0", "node1"])
    assert (whole.run["RUN_ID"], whole.run["RUN_UNFINISHED"]) == (first.run["RUN_ID"], 2)


def spread_over_nodes(sandbox):
    """Moves each spool file to a spool folder of its own."""
    folders = []
    for index, path in enumerate(spool_files(sandbox.spool_dir)):
        folders.append(sandbox.folder / f"node{index}")
        (folders[-1] / path.parent.name).mkdir(parents=True)
        path.rename(folders[-1] / path.parent.name / path.name)
    return folders


def test_many_nodes_at_once_and_again(sandbox):
    kill_job(sandbox, ranks=6)
    folders = spread_over_nodes(sandbox)
    copies = [shutil.copytree(folder, f"{folder}-again") for folder in folders]
    command = [sandbox.build.command, "recover", "--spool-dir"]
    for process in [sandbox.start(*command, folder) for folder in folders + copies]:
        assert process.wait(60) == 0
    (path,) = sandbox.log_dir.iterdir()
    log = sandbox.read(path)
    assert (log.run["RUN_PROCESSES"], log.total("MPI_CALLS", "MPI_Allreduce")) == (6, 60)
    assert not spool_files(sandbox.folder)


def test_a_part_waits_for_the_node_that_writes(sandbox):
    kill_job(sandbox)
    launch = spool_files(sandbox.spool_dir)[0].name[:12]
    first, second = spread_over_nodes(sandbox)
    lock = sandbox.log_dir / f".telltale-{launch}.lock"
    lock.write_text("another-node")
    job = sandbox.telltale("recover", "--spool-dir", first)
    assert "another node" in job.stderr and not job.paths and not spool_files(first)

    lock.write_text(socket.gethostname())  # whose holder has died
    log = sandbox.telltale("recover", "--spool-dir", second).log
    assert (log.run["RUN_PROCESSES"], list(sandbox.log_dir.iterdir())) == (2, [log.path])


def test_a_live_writer_keeps_its_lock_however_old(sandbox):
    kill_job(sandbox)
    lock = sandbox.log_dir / f".telltale-{spool_files(sandbox.spool_dir)[0].name[:12]}.lock"
    lock.write_text(socket.gethostname())
    os.utime(lock, (0, 0))
    with lock.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert not sandbox.telltale("recover").paths
    assert sandbox.telltale("recover").log.run["RUN_PROCESSES"] == 2


def test_a_writer_that_lost_its_lock_cannot_replace_the_log(build, sandbox):
    """It stands still, as on a node that is cut off, with its log written and not yet named."""
    kill_job(sandbox, ranks=3)
    folders = spread_over_nodes(sandbox)
    recover = [build.command, "recover", "--spool-dir"]
    (path,) = sandbox.run(*recover, folders[0]).paths
    stop = build.compile("stop_in_fsync.c", "-shared", "-fPIC", mpi=False)
    env = {"LD_PRELOAD": stop, "TELLTALE_LOG_DIR": None}
    stalled = sandbox.start(*recover, folders[1], env=env)
    os.waitpid(stalled.pid, os.WUNTRACED)
    (lock,) = sandbox.log_dir.glob("*.lock")
    lock.write_text("another-node")
    os.utime(lock, (0, 0))

    sandbox.run(*recover, folders[2])
    stalled.send_signal(signal.SIGCONT)
    assert (stalled.wait(60), sandbox.read(path).run["RUN_PROCESSES"]) == (1, 2)
    sandbox.run(*recover, folders[1])
    assert sandbox.read(path).total("MPI_CALLS", "MPI_Allreduce") == 30


def recover_nodes(sandbox, cluster, nodes):
    for node in nodes:
        cluster.write_node(node, sandbox.folder / f"node{node}")
        sandbox.telltale("recover", "--job", 1, "--spool-dir", sandbox.folder / f"node{node}")


def test_a_large_run_is_merged_by_its_first_node_and_its_last(sandbox):
    """Its records are more than one batch of the merge."""
    cluster = Cluster(dead_rank(sandbox), nodes=25, ranks_per_node=128)
    with logs_published(sandbox.log_dir) as names:
        recover_nodes(sandbox, cluster, random.Random(1).sample(range(25), 25))
    (path,) = sandbox.log_dir.iterdir()
    log = sandbox.read(path)
    assert (names, len(log.hosts), log.run["RUN_PROCESSES"]) == ([path.name] * 2, 25, 3200)
    assert sorted(r.rank for r in log.records("MPI", "MPI_Allreduce")) == list(range(3200))
    assert log.digest("MPI")["MPI_CALLS"] == log.total("MPI_CALLS")


def test_a_large_run_that_has_lost_a_node(sandbox):
    recover_nodes(sandbox, Cluster(dead_rank(sandbox), nodes=4, ranks_per_node=100), range(3))
    (path,) = sandbox.log_paths()
    next_epilog = ["recover", "--job", 2, "--spool-dir", sandbox.folder / "node2"]
    sandbox.telltale(*next_epilog)
    assert sandbox.read(path).run["RUN_PROCESSES"] == 100

    (waiting,) = sandbox.log_dir.glob("*.nodes")
    os.utime(waiting, (0, 0))
    sandbox.telltale(*next_epilog, env={"TELLTALE_LOG_DIR": None})
    assert sandbox.read(path).run["RUN_PROCESSES"] == 300
    assert list(sandbox.log_dir.iterdir()) == [path] and not files_in(sandbox.folder / "node2")


def test_nothing_is_removed_before_the_log_is_safe(sandbox, program):
    gone = sandbox.folder / "gone"
    job = sandbox.launch(program, "plain", env={"TELLTALE_LOG_DIR": gone})
    assert job.stdout == "100\n" and job.stderr.count("\n") == 1 and str(gone) in job.stderr
    failed = sandbox.telltale("recover", status=1, env={"TELLTALE_LOG_DIR": None})
    assert str(gone) in failed.stderr and len(spool_files(sandbox.spool_dir)) == 2
    log = sandbox.telltale("recover", "--log-dir", sandbox.log_dir).log
    assert (log.run["RUN_PROCESSES"], log.run["RUN_UNFINISHED"]) == (2, 0)


def test_a_long_job_does_not_lose_its_files_at_the_first_failure(sandbox):
    kill_job(sandbox)
    for path in spool_files(sandbox.spool_dir):
        os.utime(path, (0, 0))
    for _ in range(2):
        sandbox.telltale("recover", "--log-dir", sandbox.folder / "gone", status=1)
    assert sandbox.telltale("recover").log.run["RUN_PROCESSES"] == 2


def test_with_no_spool_there_is_nothing_to_recover(sandbox):
    job = sandbox.telltale("recover", env={"TELLTALE_SPOOL_DIR": "none"})
    assert (job.stdout, job.stderr) == ("", "")


def test_another_onlooker_is_not_taken_for_a_live_rank(sandbox):
    kill_job(sandbox)
    with spool_files(sandbox.spool_dir)[0].open() as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        assert sandbox.telltale("recover").log.run["RUN_PROCESSES"] == 2


def test_a_damaged_file_costs_only_its_rank(sandbox):
    kill_job(sandbox)
    damaged = spool_files(sandbox.spool_dir)[0]
    damaged.write_bytes(damaged.read_bytes()[:400])
    job = sandbox.telltale("recover", status=1)
    assert damaged.name in job.stderr and job.log.run["RUN_PROCESSES"] == 1
    assert spool_files(sandbox.spool_dir) == [damaged]
    os.utime(damaged, (0, 0))
    assert "removed" in sandbox.telltale("recover", status=1).stderr and not damaged.exists()


def test_an_oversized_file_is_reported_and_goes_in_the_end(sandbox):
    kill_job(sandbox)
    files = spool_files(sandbox.spool_dir)
    for path in files:
        os.truncate(path, 3 << 30)
    # Looking for the absent settings file leaves ENOENT in errno.
    absent = {"TELLTALE_CONFIG": "", "XDG_CONFIG_HOME": sandbox.spool_dir}
    job = sandbox.telltale("recover", status=1, env=absent)
    assert job.stderr.count("larger than a spool file can be") == len(files)
    for path in files:
        os.utime(path, (0, 0))
    sandbox.telltale("recover", status=1)
    assert not spool_files(sandbox.spool_dir)


@pytest.fixture
def open_folder():
    """One that other users can reach, as pytest's are not."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o1777)
        yield Path(name)


def test_root_acts_with_the_owners_rights_alone(sandbox, open_folder):
    need_root()
    protected = open_folder / "protected"
    protected.mkdir()
    kill_job(sandbox, env={"TELLTALE_LOG_FILE": protected / "victim"})
    (protected / "victim").write_text("precious")
    os.utime(protected / "victim", (0, 0))
    folder = (sandbox.spool_dir / "telltale-0").rename(sandbox.spool_dir / f"telltale-{NOBODY}")
    (folder / "link.spool").symlink_to(protected / "victim")
    os.mkfifo(folder / "pipe.spool")
    for path in [folder, *folder.iterdir()]:
        os.lchown(path, NOBODY, NOBODY)
    (sandbox.spool_dir / "telltale-1").symlink_to(protected)

    other = sandbox.telltale("recover", "--uid", 2, env={"TELLTALE_LOG_DIR": open_folder})
    assert (other.stdout, other.stderr) == ("", "")
    assert "not a user id" in sandbox.telltale("recover", "--uid", "me", status=2).stderr

    job = sandbox.telltale("recover", status=1, env={"TELLTALE_LOG_DIR": open_folder})
    assert "telltale-1: passed over" in job.stderr
    (path,) = open_folder.glob("*.telltale")
    assert (path.stat().st_uid, sandbox.read(path).run["RUN_UID"]) == (NOBODY, NOBODY)
    assert [(p.name, p.read_text()) for p in protected.iterdir()] == [("victim", "precious")]
    assert sorted(p.name for p in folder.iterdir()) == ["link.spool", "pipe.spool"]


def test_another_user_has_taken_the_spool_folders_name(sandbox):
    need_root()
    taken = sandbox.spool_dir / "telltale-0"
    taken.mkdir(0o777)
    os.chown(taken, NOBODY, NOBODY)
    sandbox.launch(sandbox.build.compile("mpi_cases.c"), "end_sigkill", status=None, env=JOB)
    job = sandbox.telltale("recover", "--job", 1, status=1)
    assert "telltale-0: passed over" in job.stderr and not list(taken.iterdir())
    assert job.log.total("MPI_CALLS", "MPI_Allreduce") == 20


def test_a_log_tree_that_has_run_out(build, site):
    shutil.rmtree(site.sandbox.log_dir)
    (site.sandbox.log_dir / f"{time.localtime().tm_year - 1}/01/01").mkdir(parents=True)
    program = shutil.copy(build.compile("lifecycle.c"), site.folder)
    runtime = next(site.prefix.rglob("libtelltale.so"))
    command = site.sandbox.launch_command(program, "plain", preload=[runtime])
    job = site.run_as(NOBODY, *command, env={"HOME": site.sandbox.work})
    assert job.stderr.count("\n") == 1 and "has run out of days" in job.stderr
