"""Where the settings come from: the user's file, the environment's memory, and ~ in paths."""

import shutil

import pytest


def written(log, sandbox):
    names = [name for name in log.names("POSIX") if name.startswith(f"{sandbox.work}/")]
    return {name.rpartition("/")[2]: log.total("POSIX_BYTES_WRITTEN", name) for name in names}


# ---- Programs that write their title over their environment ----

PERL = """
$0 = "x" x 100000;
sub put { open my $file, ">", $_[0]; syswrite $file, "x" x $_[1]; }
if (!fork) { put "child", 5; put "left.out", 1; exit; }
wait;
put "parent", 3;
put "left.out", 1;
"""


def test_perl_sets_its_title(sandbox):
    sandbox.build.mpi_tool("mpicc")
    perl = shutil.which("perl") or pytest.skip("Perl is not installed")
    job = sandbox.telltale("run", perl, "-e", PERL, env={"TELLTALE_EXCLUDE": "+*.out"})
    assert written(job.log, sandbox) == {"parent": 3, "child": 5}
    assert job.log.run["RUN_PROCESSES"] == 2


@pytest.mark.parametrize(("case", "job_id"), [("overwrite", "77"), ("unset", None)])
def test_a_child_keeps_the_variables_that_were_not_unset(build, sandbox, case, job_id):
    env = {"TELLTALE_SERIAL": 1, "SLURM_JOB_ID": 77, "SLURM_JOB_ACCOUNT": "a", "USER": "ada"}
    job = sandbox.launch(build.compile("title.c"), case, ranks=None, env=env)
    (log,) = [log for log in job.logs if "child" in written(log, sandbox)]
    assert (log.run["RUN_JOB_ID"], log.run["RUN_USER"]) == (job_id, "ada")
    assert len(job.logs) == (1 if job_id else 2)


def test_a_rank_sets_its_title_before_mpi_starts(build, sandbox):
    job = sandbox.launch(build.compile("title.c"), "move", env={"TELLTALE_MODULES": "-stdio"})
    assert (job.stderr, job.log.run["RUN_RANKS"]) == ("", 2)
    assert job.log.modules["STDIO"]["MODULE_OFF"] == 2


# ---- The home folder in paths ----


@pytest.mark.parametrize("origin", ["environment", "file"])
def test_a_tilde_is_the_home_folder(build, sandbox, origin):
    plugin = build.plugin("phases_plugin.c")
    shutil.copy(plugin, sandbox.folder / "plugin.so")
    settings = {
        "TELLTALE_LOG_DIR": "~/logs",
        "TELLTALE_SPOOL_DIR": "~ada/spool",
        "TELLTALE_PLUGINS": "~/plugin.so",
        "TELLTALE_EXCLUDE": "+*.pyc, +~/work/left",
    }
    env = {"HOME": sandbox.folder, "USER": "ada", **settings}
    if origin == "file":
        (sandbox.folder / "mine").write_text("".join(f"{k} = {v}\n" for k, v in settings.items()))
        env |= dict.fromkeys(settings) | {"TELLTALE_CONFIG": "~/mine"}
    build.mpi_tool("mpicc")
    job = sandbox.telltale("run", "sh", "-c", "printf ab >kept; printf c >left", env=env)
    assert job.stderr == f"telltale: log: {job.log.path}\n"
    assert written(job.log, sandbox) == {"kept": 2}
    assert "PHASES" in job.log.modules and list(sandbox.spool_dir.iterdir())
    assert sandbox.launch(build.compile("ring.c"), env=env).log.run["RUN_RANKS"] == 2
    assert str(job.log.path) in sandbox.telltale("jobs", "--format", "json", env=env).stdout


@pytest.mark.parametrize(
    ("given", "home", "expected"),
    [
        ("~", "/h", "/h"),
        ("~/a", "/", "/a"),
        ("~draft", "/h", "~draft"),
        ("/a/~/b:~/c", "/h", "/a/~/b:~/c"),
        ("~bob/a", "/h", None),
        ("~/a", None, None),
    ],
)
def test_only_the_users_own_home_is_known(sandbox, given, home, expected):
    env = {"TELLTALE_LOG_FILE": given, "HOME": home, "USER": "ada"}
    job = sandbox.telltale("config", "--settings", env=env, status=0 if expected else 1)
    (row,) = [line.split() for line in job.stdout.splitlines() if "LOG_FILE" in line]
    assert row[1] == (expected or '""')
    assert ("$HOME" in job.stderr) == (not expected)
