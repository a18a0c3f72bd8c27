"""Copies of a real rank's spool file that pass for the ranks of a large run."""

from __future__ import annotations

import os
import re
import struct
from pathlib import Path
from typing import Iterator

HEADER_SIZE, RANK, HOST, HOST_SIZE = 12, 28, 176, 72  # of struct tt_spool_header
TABLE, RECORD, VALUES = 3, 4, 24  # two kinds of entry, and where a record's values start


def entries(image: bytes) -> Iterator[tuple[int, int, int, int]]:
    """The offset, size, kind and table of each."""
    (offset,) = struct.unpack_from("<I", image, HEADER_SIZE)
    while offset < len(image):
        size, kind, _, table = struct.unpack_from("<IBBH", image, offset)
        yield offset, size, kind, table
        offset += size or 8


def place_of_ranks(image: bytes) -> int:
    """The offset of RUN_RANKS. Each counter of its table is one column."""
    for offset, size, kind, table in entries(image):
        names = re.findall(rb"(RUN_[A-Z_]+)\0[A-Z1]", image[offset : offset + size])
        if kind == TABLE and b"RUN_RANKS" in names:
            record = next(at for at, _, k, t in entries(image) if (k, t) == (RECORD, table))
            return record + VALUES + 8 * names.index(b"RUN_RANKS")
    raise ValueError("the spool file has no run record")


class Cluster:
    """Writes the spool folder of any node of a dead run."""

    def __init__(self, model: Path, nodes: int, ranks_per_node: int) -> None:
        self.ranks_per_node = ranks_per_node
        self.launch = model.name[:32]
        self.image = bytearray(model.read_bytes())
        struct.pack_into(
            "<q", self.image, place_of_ranks(bytes(self.image)), nodes * ranks_per_node
        )

    def write_node(self, node: int, spool_dir: Path) -> None:
        folder = spool_dir / f"telltale-{os.geteuid()}"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        struct.pack_into(f"{HOST_SIZE}s", self.image, HOST, f"node{node}".encode())
        for rank in range(node * self.ranks_per_node, (node + 1) * self.ranks_per_node):
            struct.pack_into("<i", self.image, RANK, rank)
            (folder / f"{self.launch}-{rank}-0.spool").write_bytes(self.image)
