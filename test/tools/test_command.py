"""What all commands share: help, version, and the answer to a wrong command line."""

import re


def commands(sandbox):
    listed = re.findall(r"^  ([a-z-]+)  ", sandbox.telltale("--help").stdout, re.MULTILINE)
    assert "run" in listed
    return listed


def test_help_and_version_work_everywhere(sandbox):
    version = sandbox.telltale("--version").stdout
    assert re.fullmatch(r"telltale \d+\.\d+\.\d+\n", version)
    for command in commands(sandbox):
        assert sandbox.telltale(command, "--help").stdout.startswith(f"Usage: telltale {command}")
        assert sandbox.telltale(command, "--version").stdout == version
        assert "--nonsense" in sandbox.telltale(command, "--nonsense", status=2).stderr


def test_unknown_command_is_named(sandbox):
    assert "'nonsense'" in sandbox.telltale("nonsense", status=2).stderr


def test_the_man_page_has_every_command_and_option(build, sandbox):
    page = (build.prefix / "share/man/man1/telltale.1").read_text().replace("\\-", "-")
    sections = {part.split()[0]: part for part in page.split("\n.SS telltale ")[1:]}
    assert list(sections) == commands(sandbox) and "recover" in sections
    for command, section in sections.items():
        text = sandbox.telltale(command, "--help").stdout.split("Options:")[-1]
        options = set(re.findall(r"^  (?:-., )?(--[a-z-]+)", text, re.MULTILINE))
        assert "--help" in options
        assert {option for option in options if option not in section} <= {"--help", "--version"}
