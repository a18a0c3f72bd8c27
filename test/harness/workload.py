"""Running test/programs/workload.c, and the file trees that stand in for sysfs."""

from harness.needs import absent

NO_SECCOMP = 77


def run_workload(sandbox, *steps, ranks=1, **options):
    """Returns the job, with what the ranks reported as job.reports[rank][name]."""
    program = sandbox.build.compile("workload.c")
    job = sandbox.launch(program, *steps, ranks=ranks, status=None, **options)
    if job.returncode == NO_SECCOMP:
        absent("seccomp notifications, which the stand-in PMU needs")
    assert (job.returncode, job.stderr) == (0, "")
    job.reports = [{} for _ in range(ranks)]
    for line in job.stdout.splitlines():
        rank, name, number = line.split()
        job.reports[int(rank)][name] = float(number)
    return job


def write_trees(sandbox, files):
    """Writes the trees sys0, sys1, ... and returns the setting that leads to sys0.

    `files` maps a path to its content, or to a tuple of its contents at each stage; the last
    holds for all later stages. None leaves the file out, and {} puts a folder in its place. The
    workload's step tree=sys1 moves on to the next stage.
    """
    stages = {path: c if isinstance(c, tuple) else (c,) for path, c in files.items()}
    for stage in range(max(map(len, stages.values()))):
        for path, contents in stages.items():
            content = contents[min(stage, len(contents) - 1)]
            file = sandbox.work / f"sys{stage}" / path
            if content is not None:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.mkdir() if content == {} else file.write_text(f"{content}\n")
    (sandbox.work / "sys").symlink_to("sys0")
    return {"TELLTALE_SYSFS_ROOT": sandbox.work / "sys"}


def below(folder, files):
    return {f"{folder}/{path}": content for path, content in files.items()}
