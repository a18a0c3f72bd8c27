"""Checking the MPI module against a program's own count of its calls: see programs/mpi_ledger.h."""

import collections
import re

COUNTERS = ("MPI_CALLS", "MPI_ERRORS", "MPI_BYTES_SENT", "MPI_BYTES_RECEIVED")


def counted(log, rank):
    """The MPI module's records of a rank, as tuples of COUNTERS by function."""
    records = log.records("MPI", rank=rank)
    return {record.name: tuple(record[counter] for counter in COUNTERS) for record in records}


class Ledger:
    """Runs the program. `symbols` are the C functions that it called."""

    def __init__(self, sandbox, source, *flags, ranks=2, **options):
        program = sandbox.build.compile(source, *flags)
        launch = sandbox.launch_command(program, ranks=ranks, preload=False)
        self.job = sandbox.telltale("run", *launch, **options)
        self.symbols = set()
        self.expected = [self._read(sandbox.work / f"ledger.{rank}") for rank in range(ranks)]

    def _read(self, path):
        rows = collections.defaultdict(list)
        for symbol, *numbers in map(str.split, path.read_text().splitlines()):
            self.symbols.add(symbol)
            if not symbol.startswith("MPI_File_"):
                function = re.sub("_c$", "", symbol).replace("MPIX_", "MPI_")
                rows[function].append(map(int, numbers))
        assert self.symbols, f"{path} lists no call"
        path.unlink()
        return {function: tuple(map(sum, zip(*lines))) for function, lines in rows.items()}

    def check(self, log=None):
        """The MPI module must have recorded the program's calls, and no others."""
        for rank, expected in enumerate(self.expected):
            assert counted(log or self.job.log, rank) == expected, f"on rank {rank}"
