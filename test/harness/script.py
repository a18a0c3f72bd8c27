"""Sequences of libc calls, which programs/call_script.c makes in one rank."""

import os
import platform
from dataclasses import dataclass

AT_FDCWD = -100
SYS_CLOSE = {"x86_64": 3, "aarch64": 57}[platform.machine()]
UNTOUCHED_ERRNO = 12345


@dataclass(frozen=True)
class Word:
    """An argument that is no plain number or string, in the notation of call_script.c."""

    text: str


def buffer(misalignment=0):
    return Word(f"b{misalignment}")


def pointer(number=0):
    return Word(f"p{number}")


def vector(*sizes):
    return Word("v" + ",".join(map(str, sizes)))


BUFFER, VA_LIST = buffer(), Word("l")
STDIN, STDOUT, STDERR = Word("gstdin"), Word("gstdout"), Word("gstderr")


def encode(argument):
    if isinstance(argument, Word):
        return argument.text
    return str(argument) if isinstance(argument, int) else "s" + os.fspath(argument)


class Script:
    def __init__(self):
        self.lines = []
        self.results = self.errors = None

    def __call__(self, function, *arguments):
        """Adds a call, and returns a Word that stands for its result."""
        self.lines.append([function, *map(encode, arguments)])
        return Word(f"${len(self.lines) - 1}")

    def run(self, sandbox, **options):
        """Returns the job. Afterwards `results` and `errors` hold what each call gave."""
        script, report = sandbox.folder / "script", sandbox.folder / "report"
        script.write_text("".join("\t".join(line) + "\n" for line in self.lines))
        program = sandbox.build.compile("call_script.c", "-ldl")
        job = sandbox.launch(program, script, report, ranks=1, **options)
        rows = [map(int, line.split()) for line in report.read_text().splitlines()]
        self.results, self.errors = zip(*rows)
        return job

    def result(self, call):
        return self.results[int(call.text[1:])]
