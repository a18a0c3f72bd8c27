#!/usr/bin/env python3
"""Check that the includes point one way: check_includes.py [TOP]

A folder may include only what LAYERS lets it reach. And within each folder, no cycle may run
through its subfolders and units, where NAME.c and NAME.h are one unit.
"""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

# What each folder builds on. It may also use whatever those build on. The last match counts.
LAYERS: dict[str, list[str]] = {
    "include": [],
    "runtime/common": ["runtime/common/base"],
    "runtime/common/base": ["include"],
    "runtime/core": ["runtime/common"],
    "runtime/mpi": ["runtime/core"],
    "runtime/process": ["runtime/mpi"],
    "runtime/static": ["runtime/process"],
    "modules/*": ["modules/lib"],
    "modules/lib": ["runtime/common/base"],
    "logutils/util": ["runtime/common"],
    "logutils/reader": ["runtime/common"],
    "logutils/analysis": ["logutils/reader", "logutils/util"],
    "logutils/views": ["logutils/analysis"],
    "logutils/catalog": ["logutils/analysis"],
    "logutils/commands": ["logutils/views", "logutils/catalog"],
}
INCLUDE = re.compile(r'(?m)^# *include (?:"(\w+/.*?)"|<(telltale/.*?)>)')
Include = tuple[PurePosixPath, PurePosixPath]


def includes(top: Path) -> Iterator[Include]:
    for folder in ("include", "runtime", "modules", "logutils"):
        for path in sorted(top.glob(f"{folder}/**/*.[chS]")):
            source = PurePosixPath(path.relative_to(top))
            for quoted, public in INCLUDE.findall(path.read_text()):
                yield source, PurePosixPath(quoted or f"include/{public}")


def layer_of(path: PurePosixPath) -> tuple[str, str] | None:
    """Its row of LAYERS, and the folder that matches the row."""
    rows = [
        (row, str(folder))
        for row in LAYERS
        for folder in path.parents
        if len(folder.parts) == row.count("/") + 1 and folder.match(row)
    ]
    return rows[-1] if rows else None


def reach(row: str) -> set[str]:
    return {found for lower in LAYERS[row] for found in (lower, *reach(lower))}


def wrong_ways(edges: list[Include]) -> Iterator[str]:
    for source, header in edges:
        own, other = layer_of(source), layer_of(header)
        if not own:
            yield f"{source} is in no folder of the layout"
        elif not other or (other != own and other[0] not in reach(own[0])):
            yield f"{source} may not include {header}"


def cycles(edges: list[Include]) -> Iterator[str]:
    # An include joins the two neighbours at which its paths part.
    graph: dict[str, dict[str, str]] = defaultdict(dict)
    for source, header in edges:
        one, other = source.with_suffix("").parts, header.with_suffix("").parts
        depth = next((i + 1 for i, pair in enumerate(zip(one, other)) if pair[0] != pair[1]), 0)
        if depth:
            graph["/".join(one[:depth])]["/".join(other[:depth])] = f"{source} includes {header}"
    done: set[str] = set()

    def visit(trail: list[str]) -> Iterator[str]:
        for node in graph[trail[-1]]:
            if node in trail:
                ring = [*trail[trail.index(node) :], node]
                yield "cycle: " + "; ".join(graph[a][b] for a, b in zip(ring, ring[1:]))
            elif node not in done:
                yield from visit([*trail, node])
        done.add(trail[-1])

    for start in list(graph):
        if start not in done:
            yield from visit([start])


def main() -> int:
    edges = list(includes(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1]))
    faults = [*wrong_ways(edges), *cycles(edges)]
    print(*faults, sep="\n", end="\n" if faults else "", file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
