"""Call paths as `telltale paths` names them."""

from harness.needs import missing


def record(sandbox, module, *command, ranks=1, **options):
    """Runs the command under `telltale run --with MODULE`; with ranks=None, without a launcher."""
    sandbox.build.need_module_library("sample")
    words = sandbox.launch_command(*command, ranks=ranks, preload=False)
    return sandbox.telltale("run", "--with", module, "--", *words, **options)


def folded(sandbox, log, *arguments):
    """The weight of each path, which is a tuple of functions, outermost first."""
    done = sandbox.telltale("paths", "--view", "folded", *arguments, log.path)
    if "built without elfutils" in done.stderr:
        missing("a build with elfutils")
    assert done.stdout, f"there are no paths: {done.stderr}"
    lines = (line.rpartition(" ") for line in done.stdout.splitlines())
    return {tuple(path.split(";")): int(weight) for path, _, weight in lines}


def through(paths, *functions):
    """The weight of the paths in which these functions directly follow one another."""
    size = len(functions)
    return sum(
        weight
        for path, weight in paths.items()
        if any(path[start : start + size] == functions for start in range(len(path)))
    )


def line_of(source, comment):
    """The file and number of the line with that comment, as `--lines` shows it."""
    lines = source.read_text().splitlines()
    return f"{source.name}:{next(n for n, line in enumerate(lines, 1) if comment in line)}"
