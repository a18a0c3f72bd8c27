"""The named studies, and SQL, through `telltale query`."""

from __future__ import annotations

import json
import os
import subprocess
import warnings
from typing import TYPE_CHECKING, Any, Mapping

from . import _installation

if TYPE_CHECKING:
    import pandas  # type: ignore[import]


class QueryError(Exception):
    """`telltale query` failed; the message is its standard error."""


def _run_query(*words: str) -> dict[str, Any]:
    command = _installation.command()
    if not command:
        raise QueryError("put the telltale command on PATH, or set TELLTALE_PREFIX")
    done = subprocess.run([str(command), "query", "--format=json", *words], capture_output=True)
    if done.returncode:
        raise QueryError(os.fsdecode(done.stderr).strip())
    if done.stderr:
        warnings.warn(os.fsdecode(done.stderr).strip(), stacklevel=4)
    return dict(json.loads(done.stdout))


def _run_study(
    catalog: str | os.PathLike[str],
    study: str,
    parameters: Mapping[str, object] | None,
    options: Mapping[str, object],
) -> dict[str, Any]:
    flags = [f"--{k.replace('_', '-')}={v}" for k, v in options.items() if v is not None]
    values = [f"{name}={value}" for name, value in (parameters or {}).items()]
    return _run_query(f"--db={os.fspath(catalog)}", *flags, "--", study, *values)


def studies() -> dict[str, str]:
    """The name of each study, and the question that it answers."""
    return {row["study"]: row["question"] for row in _run_query("--list")["rows"]}


def query_rows(
    catalog: str | os.PathLike[str],
    study: str,
    parameters: Mapping[str, object] | None = None,
    **options: object,
) -> list[dict[str, Any]]:
    """Like `query`, but gives a dict for each row, and needs no pandas."""
    return list(_run_study(catalog, study, parameters, options)["rows"])


def query(
    catalog: str | os.PathLike[str],
    study: str,
    parameters: Mapping[str, object] | None = None,
    **options: object,
) -> pandas.DataFrame:
    """Runs a named study, or one SELECT statement, whose :NAMEs take the `parameters`.

    The options are those of `telltale query`: since, until, user, account, application,
    min_cores, max_cores, accounting and so on.
    """
    import pandas

    answer = _run_study(catalog, study, parameters, options)
    columns = {}
    for name in answer["columns"]:
        values = [row[name] for row in answer["rows"]]
        kinds = {type(value) for value in values} - {type(None)}
        kind = "Int64" if kinds == {int} else "O" if str in kinds else "float64"
        if kind == "Int64" and sum(abs(value or 0) for value in values) >= 2**63:
            kind = "O"  # in which the column's sum cannot wrap
        columns[name] = pandas.Series(values, dtype=kind)
    return pandas.DataFrame(columns)
