"""Records as NumPy arrays and pandas frames, converted a column at a time."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Container, Iterator, Sequence

import numpy

from ._library import UNAVAILABLE
from ._log import ATTRIBUTES, Column, Row

if TYPE_CHECKING:
    import pandas  # type: ignore[import]

ATTRIBUTE_TYPES = {"id": "u8", "rank": "i4", "processes": "u4"}


def _sum_may_wrap(values: Any) -> bool:
    """NumPy and pandas add 64-bit integers without a check. The margin covers rounding."""
    return bool(numpy.abs(values.astype("f8")).sum() > 0.999999 * 2**63)


def _fields(
    columns: Sequence[Column], sums: Container[int], rows: list[Row]
) -> Iterator[tuple[str, Any, Any]]:
    """The name and values of each field, and where they are missing."""
    for i, name in enumerate(ATTRIBUTES):
        values = numpy.array([row.attributes[i] for row in rows], ATTRIBUTE_TYPES.get(name, "O"))
        yield name, values, numpy.array([value is None for value in values], bool)
    matrix = numpy.frombuffer(b"".join(row.words for row in rows), "i8")
    wide_rows = [(at, row.wide) for at, row in enumerate(rows) if row.wide]
    for i, column in enumerate(columns):
        values = matrix[i :: len(columns)].copy()
        missing = values == (0 if column.type == "text" else UNAVAILABLE)
        if column.type == "timestamp":
            missing |= values == 0
        wide = {at: cells[i] for at, cells in wide_rows if i in cells}
        if wide or (column.type == "integer" and i in sums and _sum_may_wrap(values[~missing])):
            values = values.astype("O")
            values[missing] = None
            for at, value in wide.items():
                values[at], missing[at] = value, False
        if column.type == "text":
            values = numpy.array([row.texts[i] for row in rows], "O")
        elif column.type in ("duration", "timestamp"):
            values = numpy.where(missing, numpy.nan, values.astype("f8") / 1e9)
        elif column.type in ("real", "id"):
            values = values.view("f8" if column.type == "real" else "u8")
        yield column.name, values, missing


def array(
    columns: Sequence[Column], sums: Container[int], rows: list[Row]
) -> numpy.ma.MaskedArray[Any, Any]:
    fields = list(_fields(columns, sums, rows))
    data = numpy.empty(len(rows), [(name, values.dtype) for name, values, _ in fields])
    mask = numpy.empty(len(rows), [(name, bool) for name, _, _ in fields])
    for name, values, missing in fields:
        data[name], mask[name] = values, missing
    return numpy.ma.MaskedArray(data, mask)  # type: ignore[no-untyped-call]


def frame(columns: Sequence[Column], sums: Container[int], rows: list[Row]) -> pandas.DataFrame:
    import pandas

    # Integers stay exact beside missing values only in pandas's own type.
    return pandas.DataFrame(
        {
            name: pandas.arrays.IntegerArray(values, missing)
            if values.dtype.kind in "iu" and name not in ATTRIBUTES
            else values
            for name, values, missing in _fields(columns, sums, rows)
        }
    )
