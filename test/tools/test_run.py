"""`telltale run`: outside and inside the launcher, on two nodes, and as a go-between."""

import os
import pty
import re
import signal
import sys

import pytest

from harness.needs import not_under

SHOW = 'echo "$(hostname) $LD_PRELOAD $TELLTALE_EXAMPLE $OTHER"'
LIBRARY = "libm.so.6"


@pytest.fixture(autouse=True)
def mpiexec(build):
    return build.mpi_tool("mpiexec")


@pytest.fixture
def ring(build):
    return build.compile("ring.c")


def named_logs(job):
    return re.findall(r"^telltale: log: (.*)$", job.stderr, re.MULTILINE)


def test_outside_the_launcher(sandbox, mpiexec, ring):
    earlier = sandbox.telltale("run", mpiexec, "-n", 1, ring)
    job = sandbox.telltale("run", mpiexec, "-n", 2, ring)
    assert job.stdout == "2 ranks add up to 1\n"
    assert named_logs(job) == [str(job.log.path)]
    assert job.log.run["RUN_RANKS"] == 2
    assert re.fullmatch(r"\d{19}-[0-9a-f]{16}", job.log.run["RUN_TOKEN"])
    assert job.log.run["RUN_TOKEN"] != earlier.log.run["RUN_TOKEN"]


def test_inside_the_launcher(build, sandbox, ring):
    job = sandbox.launch(build.command, "run", ring, preload=False)
    assert job.stdout == "2 ranks add up to 1\n"
    assert job.stderr.count(str(job.log.path)) == 1
    assert (job.log.run["RUN_PROCESSES"], job.log.run["RUN_TOKEN"]) == (2, None)


def test_log_file_stays_put_when_a_script_moves_and_launches_twice(sandbox, mpiexec, ring):
    (sandbox.work / "mine.telltale").write_text("left by an earlier command")
    os.utime(sandbox.work / "mine.telltale", (0, 0))
    script = f"mkdir below; cd below; {mpiexec} -n 2 {ring}; {mpiexec} -n 1 {ring}"
    job = sandbox.telltale("run", "--log", "mine.telltale", "--", "sh", "-c", script)
    logs = [sandbox.read(path) for path in named_logs(job)]
    assert sorted(log.path for log in logs) == sorted(sandbox.work.glob("mine*.telltale"))
    assert [log.run["RUN_RANKS"] for log in logs if log.run["RUN_RANKS"]] == [2, 1]
    assert sandbox.read(sandbox.work / "mine.telltale").run["RUN_RANKS"] == 2


def test_log_goes_to_the_working_directory_by_default(sandbox, mpiexec, ring):
    command = [mpiexec, "-n", 1, "-wdir", sandbox.home, ring]
    job = sandbox.telltale("run", *command, env={"TELLTALE_LOG_DIR": None})
    (path,) = sandbox.work.glob("*.telltale")
    assert named_logs(job) == [str(path)]


def test_log_is_found_in_a_tree_of_days(sandbox, mpiexec, ring):
    for day in ("today", "tomorrow"):
        folder = sandbox.run("date", "-d", day, "+%Y/%m/%d").stdout.strip()
        (sandbox.log_dir / folder).mkdir(parents=True)
    job = sandbox.telltale("run", mpiexec, "-n", 1, ring)
    assert job.log.path.parent != sandbox.log_dir
    assert named_logs(job) == [str(job.log.path)]


def test_says_when_there_is_no_log(sandbox):
    job = sandbox.telltale("run", "true", env={"TELLTALE_DISABLE": "1"})
    assert job.stderr == "telltale: no log, because TELLTALE_DISABLE is set\n"
    job = sandbox.telltale("run", "true", env={"TELLTALE_LOG_DIR": "/nonexistent"})
    assert "telltale: no log was written to /nonexistent\n" in job.stderr


@pytest.mark.parametrize(("path", "cause"), [("absent/x", "No such file"), (".", "Is a directory")])
def test_impossible_log_file_is_refused_before_the_job(sandbox, path, cause):
    assert cause in sandbox.telltale("run", "--log", path, "touch", "ran", status=1).stderr
    assert not (sandbox.work / "ran").exists()


def test_environment(build, sandbox):
    given = {
        "LD_PRELOAD": LIBRARY,
        "TELLTALE_DISABLE": "1",
        "TELLTALE_MODULES": "-stdio",
        "TELLTALE_SPOOL_DIR": "spool",
        "TELLTALE_PLUGINS": "sub/one.so:/two.so",
    }
    job = sandbox.telltale("run", "--with", "a,b", build.command, "run", "env", "-0", env=given)
    seen = dict(entry.split("=", 1) for entry in job.stdout.split("\0")[:-1])
    assert seen["LD_PRELOAD"] == f"{build.runtime}:{LIBRARY}"
    assert seen["TELLTALE_MODULES"] == "-stdio,+a,+b"
    assert seen["TELLTALE_SPOOL_DIR"] == f"{sandbox.work}/spool"
    assert seen["TELLTALE_PLUGINS"] == f"{sandbox.work}/sub/one.so:/two.so"


def test_a_misspelt_module_is_refused_before_the_run(sandbox):
    job = sandbox.telltale("run", "--with", "Peers,sampel", "echo", "ran", status=2)
    assert job.stdout == "" and "no module 'sampel'" in job.stderr


def test_options_after_the_command_are_its_own(sandbox):
    assert sandbox.telltale("run", "echo", "--log", "--help").stdout == "--log --help\n"


def test_exit_status_is_passed_on(sandbox):
    sandbox.telltale("run", "sh", "-c", "exit 42", status=42)
    sandbox.telltale("run", "sh", "-c", "kill -USR2 $$", status=-signal.SIGUSR2)
    ignore_children = {"preexec_fn": lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)}
    sandbox.telltale("run", "sh", "-c", "exit 3", status=3, **ignore_children)
    missing = sandbox.telltale("run", "no-such-program", status=127)
    assert missing.stderr == "telltale: cannot run 'no-such-program': No such file or directory\n"
    sandbox.telltale("run", "/etc/passwd", status=126)


# Prints each signal that it gets, and ends with status 7 after SIGTERM.
LISTENER = """
import signal, sys
awaited = {signal.SIGHUP, signal.SIGINT, signal.SIGUSR1, signal.SIGTERM}
signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
print("ready", flush=True)
while True:
    number = signal.sigwait(awaited)
    print(number.name, flush=True)
    if number == signal.SIGTERM:
        sys.exit(7)
"""


def start_listener(sandbox, **options):
    process = sandbox.start(sandbox.build.command, "run", sys.executable, "-c", LISTENER, **options)
    assert process.stdout.readline() == "ready\n"
    return process


def test_signals_are_passed_on(sandbox):
    process = start_listener(sandbox)
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGUSR1, signal.SIGTERM):
        process.send_signal(number)
        assert process.stdout.readline() == f"{number.name}\n"
    assert process.wait(60) == 7


def test_killing_it_ends_the_command(sandbox):
    process = start_listener(sandbox)
    process.kill()
    assert process.communicate(timeout=60)[0] == "SIGTERM\n"


def test_interrupt_from_the_terminal_arrives_once(sandbox):
    keyboard, terminal = pty.openpty()
    name = os.ttyname(terminal)
    process = start_listener(sandbox, preexec_fn=lambda: os.open(name, os.O_RDWR))
    # While it is stopped, a copy that it passed on could not merge with the terminal's own.
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    os.write(keyboard, b"\x03")
    assert process.stdout.readline() == "SIGINT\n"
    process.send_signal(signal.SIGCONT)
    process.terminate()
    assert process.communicate(timeout=60)[0] == "SIGTERM\n"
    os.close(keyboard)
    os.close(terminal)


def run_on_nodes(sandbox, nodes, *command, env=None):
    words = [*nodes.on(0), sandbox.build.command, "run", *command]
    return sandbox.run(*words, env=env)


def test_two_nodes_give_one_log(sandbox, nodes, ring):
    settings = {"TELLTALE_SHUTDOWN_WAIT": "30", "TELLTALE_COMPRESSION": "none"}
    job = run_on_nodes(sandbox, nodes, *nodes.mpiexec(), ring, env=settings)
    assert job.stdout == "2 ranks add up to 1\n"
    assert named_logs(job) == [str(job.log.path)]
    assert sorted(job.log.hosts) == list(nodes.names)
    assert job.log.document["compression"] == "none"


# A library's own ways to pass variables, and the preload that they add.
WAYS = [
    ("mpich", "", ""),
    ("mpich", f"-genv LD_PRELOAD {LIBRARY}", LIBRARY),
    ("openmpi", "-x OTHER", ""),
    ("openmpi", f"-x OTHER -x LD_PRELOAD={LIBRARY}", LIBRARY),
    ("openmpi", "--mca mca_base_env_list OTHER", ""),
    ("openmpi", "--tune tuning", ""),
]


def test_preload_and_settings_reach_the_other_node(build, sandbox, nodes):
    (sandbox.work / "tuning").write_text("-x OTHER\n")
    env = {"TELLTALE_DISABLE": "1", "TELLTALE_EXAMPLE": "a b;c=$d", "OTHER": "theirs"}
    # In a script, the launcher's options are out of sight.
    script = ["sh", "-c", '"$@"', "script"] if build.mpi == "openmpi" else []
    for options, theirs in [way[1:] for way in WAYS if way[0] == build.mpi]:
        launch = [*script, *nodes.mpiexec(), *options.split(), "sh", "-c", SHOW]
        lines = sorted(run_on_nodes(sandbox, nodes, *launch, env=env).stdout.splitlines())
        preload = f"{build.runtime}:{theirs}".rstrip(":")
        assert lines == [f"{node} {preload} a b;c=$d theirs" for node in nodes.names], options


@not_under("mpich", "only Open MPI starts ranks through the command")
def test_open_mpi_finds_and_starts_programs_as_before(build, sandbox, mpiexec):
    for folder in (sandbox.work, sandbox.home):
        (folder / "program").write_text(f'#!/bin/sh\necho {folder.name} "$OTHER" "$@"\n')
        (folder / "program").chmod(0o755)

    def output(*options, env=None):
        return sandbox.telltale(
            "run", mpiexec, "-n", 1, *options, "program", "--help", env=env
        ).stdout

    assert output() == "work  --help\n"
    assert output("--path", sandbox.home) == "home  --help\n"
    agent = {"OMPI_MCA_orte_fork_agent": "env OTHER=agent", "PATH": f"{sandbox.home}:/usr/bin:/bin"}
    assert output(env=agent) == "home agent --help\n"


@pytest.mark.parametrize("spelling", ["none", "NONE"])
def test_no_spool_is_not_taken_for_a_folder(sandbox, spelling):
    sandbox.build.mpi_tool("mpicc")
    setting = "TELLTALE_SPOOL_DIR"
    job = sandbox.telltale("run", "printenv", setting, env={setting: spelling})
    assert job.stdout == f"{spelling}\n"
