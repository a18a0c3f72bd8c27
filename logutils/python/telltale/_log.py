"""Logs, their tables and their records."""

from __future__ import annotations

import ctypes
import os
import struct
import warnings
from typing import TYPE_CHECKING, Any, Dict, Iterator, NamedTuple

from . import _library as c

if TYPE_CHECKING:
    import numpy
    import pandas  # type: ignore[import]

#: The ATTRIBUTES, a key for each counter, and "estimated": the names of those that are estimates.
Record = Dict[str, Any]
ATTRIBUTES = ("name", "id", "kind", "rank", "processes", "host")


class LogError(Exception):
    """`problem` is unreadable, empty, foreign, unsupported, cut, damaged or no memory."""

    def __init__(self, message: str, problem: str | None = None) -> None:
        super().__init__(message)
        self.problem = problem


class Column(NamedTuple):
    """A counter, or an element of an array of them."""

    name: str
    type: str | None
    unit: str | None
    role: str | None
    help: str
    estimated_if: int | None  #: the index of a column; where that is not 0, this is an estimate


class Row(NamedTuple):
    """A record as copied out of the library: 64 bits for each column, the texts, and the sums
    that need more bits."""

    attributes: tuple[Any, ...]
    words: bytes
    texts: dict[int, str | None]
    wide: dict[int, int]


def _text(raw: bytes | None) -> str | None:
    return None if raw is None else os.fsdecode(raw)


def _column(column: c.Column) -> Column:
    counter = column.counter.contents
    return Column(
        os.fsdecode(column.name),
        c.word(c.TYPES, counter.type),
        c.word(c.UNITS, counter.unit),
        c.word(c.ROLES, counter.role),
        os.fsdecode(counter.help),
        column.estimated_if if column.estimated_if >= 0 else None,
    )


def _wide_values(pointer: Any, words: bytes) -> dict[int, int]:
    value = c.Wide()
    return {
        i: value.high << 64 | value.low
        for i, word in enumerate(memoryview(words).cast("q"))
        if word == c.UNAVAILABLE and c.load().telltale_record_wide(pointer, i, value)
    }


def _number(kind: str | None, word: int, wide: int | None) -> int | float | None:
    if wide is not None:
        word = wide
    elif word == c.UNAVAILABLE or (kind == "timestamp" and word == 0):
        return None
    if kind == "real":
        return float(struct.unpack("d", struct.pack("q", word))[0])
    if kind == "id":
        return word % 2**64
    return word / 1e9 if kind in ("duration", "timestamp") else word


class Table:
    """The records of one kind. Times are in seconds, and timestamps in seconds since 1970."""

    def __init__(self, log: Log, pointer: Any) -> None:
        schema = pointer.contents
        self._log, self._pointer = log, pointer
        self.module = os.fsdecode(schema.module)
        self.name = os.fsdecode(schema.name)
        self.help = os.fsdecode(schema.help)
        self.scope = c.word(c.SCOPES, schema.scope)
        self.columns = tuple(_column(schema.columns[i]) for i in range(schema.column_count))
        self._text_columns = [i for i, each in enumerate(self.columns) if each.type == "text"]
        self._sum_columns = {
            i
            for i in range(schema.column_count)
            if schema.columns[i].counter.contents.merge in (c.MERGE_SUM, c.MERGE_BINS)
        }

    def __repr__(self) -> str:
        return f"<Table {self.module} {self.name}>"

    def records(self, *, salvage: bool = False) -> Iterator[Record]:
        """Streams the records. With `salvage`, damage gives a warning instead of a LogError."""
        return map(self._record, self._rows(salvage))

    def array(self, *, salvage: bool = False) -> numpy.ma.MaskedArray[Any, Any]:
        """The records as a structured array, in which unavailable values are masked."""
        from . import _arrays

        return _arrays.array(self.columns, self._sum_columns, list(self._rows(salvage)))

    def frame(self, *, salvage: bool = False) -> pandas.DataFrame:
        """The records as a frame, in which unavailable values are missing."""
        from . import _arrays

        return _arrays.frame(self.columns, self._sum_columns, list(self._rows(salvage)))

    def digest(self) -> list[Record]:
        """The totals over the run: overall, and by name, group and host. See their "kind"."""
        records: list[Record] = []
        while pointer := c.load().telltale_log_digest(
            self._log._handle(), self._pointer, len(records)
        ):
            records.append(self._record(self._row(pointer)))
        return records

    def total(self) -> Record | None:
        """All records merged into one; None for a table that has no total."""
        return next((record for record in self.digest() if record["kind"] == "total"), None)

    def _row(self, pointer: Any) -> Row:
        record = pointer.contents
        texts = ctypes.cast(record.values, ctypes.POINTER(ctypes.c_char_p))
        attributes = (
            _text(record.name),
            c.load().telltale_record_id(pointer),
            c.word(c.KINDS, record.kind),
            record.rank,
            record.processes,
            _text(record.host),
        )
        words = ctypes.string_at(record.values, 8 * len(self.columns))
        wide = _wide_values(pointer, words) if record.wide else {}
        return Row(attributes, words, {i: _text(texts[i]) for i in self._text_columns}, wide)

    def _record(self, row: Row) -> Record:
        words = memoryview(row.words).cast("q")
        record = dict(zip(ATTRIBUTES, row.attributes))
        estimated = []
        for i, column in enumerate(self.columns):
            text = column.type == "text"
            value = row.texts[i] if text else _number(column.type, words[i], row.wide.get(i))
            record[column.name] = value
            flag = 0 if column.estimated_if is None else words[column.estimated_if]
            flagged = flag not in (0, c.UNAVAILABLE) or column.estimated_if in row.wide
            if value is not None and flagged:
                estimated.append(column.name)
        record["estimated"] = estimated
        return record

    def _rows(self, salvage: bool) -> Iterator[Row]:
        library, log = c.load(), self._log
        cursor = library.telltale_cursor_open(log._handle(), self._pointer)
        if not cursor:
            raise MemoryError
        log._cursors.add(cursor)
        pointer, error = ctypes.POINTER(c.Record)(), c.Error()
        try:
            while log._handle():
                step = library.telltale_cursor_next(cursor, pointer, error)
                if step == c.STEP_END:
                    return
                if step != c.STEP_PROBLEM:
                    yield self._row(pointer)
                elif salvage:
                    warnings.warn(str(log._error(error)), stacklevel=2)
                else:
                    raise log._error(error)
        finally:
            log._close_cursor(cursor)


class Log:
    """A log of Telltale or of Darshan. Opening reads its digest. For one thread at a time."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._open: int | None = None
        self._cursors: set[int] = set()
        self._library = c.load()
        self.path = os.fspath(path)
        error = c.Error()
        self._open = self._library.telltale_log_open(os.fsencode(path), error)
        if not self._open:
            raise self._error(error)
        info = self._library.telltale_log_info(self._open).contents
        self.format = os.fsdecode(info.format)
        self.version = os.fsdecode(info.version)
        self.compression = os.fsdecode(info.compression)

    @property
    def run(self) -> Record:
        """Who ran what, when and where."""
        pointer = self._library.telltale_log_run(self._handle())
        table = Table(self, pointer.contents.schema)
        return table._record(table._row(pointer))

    @property
    def end_is_open(self) -> bool:
        """Whether the run may have gone on after its recorded end, so times are lower bounds."""
        return bool(self._library.telltale_log_end_is_open(self._handle()))

    @property
    def tables(self) -> list[Table]:
        return [Table(self, pointer) for pointer in self._schemas()]

    def table(self, module: str, name: str | None = None) -> Table:
        """The table of that name, or the module's first. Raises KeyError if there is none."""
        found = [Table(self, p) for p in self._schemas() if _text(p.contents.module) == module]
        found = [table for table in found if table.name == (name or found[0].name)]
        if not found:
            raise KeyError(f"{self.path} has no table {module} {name or ''}: it has {self.tables}")
        if len(found) > 1:
            raise KeyError(f"ranks chose different counters for {found[0]}: take it from `tables`")
        return found[0]

    def close(self) -> None:
        for cursor in list(self._cursors):
            self._close_cursor(cursor)
        if self._open:
            self._library.telltale_log_close(self._open)
        self._open = None

    __del__ = close

    def __enter__(self) -> Log:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[type[Log], tuple[str]]:
        """A copy, or another process, opens the file again rather than share the handle."""
        return Log, (self.path,)

    def _handle(self) -> int:
        if not self._open:
            raise ValueError(f"{self.path} has been closed")
        return self._open

    def _schemas(self) -> list[Any]:
        schemas: list[Any] = []
        while pointer := self._library.telltale_log_table(self._handle(), len(schemas)):
            schemas.append(pointer)
        return schemas

    def _close_cursor(self, cursor: int) -> None:
        if cursor in self._cursors:
            self._cursors.remove(cursor)
            self._library.telltale_cursor_close(cursor)

    def _error(self, error: c.Error) -> LogError:
        message = f"{self.path}: {os.fsdecode(error.message)}"
        return LogError(message, c.word(c.PROBLEMS, error.problem))
