"""A table whose rows are dataclasses."""

import json
import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import fields
from datetime import date, datetime
from typing import Any, Generic, TypeVar, get_args, get_origin

from newsmap_pipelines.clock import parse_time
from newsmap_pipelines.reasons import Reason

Row = TypeVar("Row")


class Table(Generic[Row]):
    """Times are ISO 8601 text, so those in UTC compare in SQL as they do in Python."""

    def __init__(self, connection: sqlite3.Connection, name: str, row: type[Row]) -> None:
        self._connection, self._name, self._row = connection, name, row
        self._readers = {field.name: _reader(field.type) for field in fields(row)}  # type: ignore[arg-type]
        self._columns = ", ".join(self._readers)

    def get(self, url: str) -> Row | None:
        return next(iter(self.where("url = ?", url)), None)

    def where(self, condition: str = "TRUE", *values: Any) -> list[Row]:
        query = f"SELECT {self._columns} FROM {self._name} WHERE {condition}"
        return list(map(self._read, self._connection.execute(query, list(map(_stored, values)))))

    def save(self, rows: Iterable[Row]) -> None:
        self._connection.executemany(
            f"REPLACE INTO {self._name} ({self._columns}) VALUES ({', '.join('?' * len(self._readers))})",
            ([_stored(getattr(row, name)) for name in self._readers] for row in rows),
        )

    def delete(self, condition: str = "TRUE", *values: Any) -> None:
        self._connection.execute(f"DELETE FROM {self._name} WHERE {condition}", list(map(_stored, values)))

    def _read(self, row: sqlite3.Row) -> Row:
        readers = self._readers.items()
        return self._row(**{name: None if row[name] is None else read(row[name]) for name, read in readers})


def _stored(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    return json.dumps(value) if isinstance(value, dict) else value


def _reader(annotation: Any) -> Callable[[Any], Any]:
    if annotation is datetime or datetime in get_args(annotation):
        return parse_time
    if get_origin(annotation) is dict:
        return json.loads
    return annotation if annotation in (Reason, bool) else lambda value: value
