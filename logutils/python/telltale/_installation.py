"""Finds the reader library and the command of the Telltale installation."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

LIBRARY = "libtelltale-log.so.0"


def command() -> Path | None:
    """The telltale command in $TELLTALE_PREFIX, else beside this package, else on PATH."""
    chosen = os.environ.get("TELLTALE_PREFIX")
    if chosen:
        return Path(chosen, "bin", "telltale")
    package = Path(__file__).resolve().parent
    if package.match("share/telltale/python/telltale"):
        own = package.parents[3] / "bin" / "telltale"
        if own.exists():
            return own
    on_path = shutil.which("telltale")
    return Path(on_path).resolve() if on_path else None


def library() -> str:
    """The reader library beside the command, else a name for the dynamic loader to find."""
    program = command()
    for pattern in (f"lib*/{LIBRARY}", f"lib/*/{LIBRARY}"):
        for path in sorted(program.parents[1].glob(pattern)) if program else []:
            return str(path)
    return LIBRARY
