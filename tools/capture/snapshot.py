"""Reads tables with SELECT into the native JSON format, and works out what changed."""

import base64
import struct
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import zip_longest
from typing import Any

from pymysql.converters import encoders

from tools.servers import Server

Row = dict[str, Any]
USER_DATABASE = "NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')"
INTEGERS = {"tinyint", "smallint", "mediumint", "int", "bigint", "year"}


class Session:
    """A connection that returns each value as the bytes that the server sent."""

    def __init__(self, server: Server) -> None:
        self._connection = server.connect(conv=encoders, use_unicode=False)
        self.query("SET sql_mode = '', time_zone = '+00:00'")

    def query(self, sql: str | bytes) -> list[tuple[Any, ...]]:
        with self._connection.cursor() as cursor:
            cursor.execute(sql)  # type: ignore[arg-type]  # PyMySQL takes bytes too.
            return list(cursor.fetchall())

    def texts(self, sql: str) -> list[list[str]]:
        return [[(value or b"").decode() for value in row] for row in self.query(sql)]

    def close(self) -> None:
        self._connection.close()


@dataclass(frozen=True, order=True)
class Table:
    database: str
    name: str
    transactional: bool
    versioned: bool


@dataclass
class Change:
    table: Table
    before: Row | None
    after: Row | None

    def to_json(self) -> Row:
        op = "insert" if self.before is None else "delete" if self.after is None else "update"
        place = {"database": self.table.database, "table": self.table.name}
        return {"op": op, **place, "before": self.before, "after": self.after}


Snapshot = dict[Table, list[Row]]


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _shortest_float32(value: float) -> float:
    for digits in range(1, 9):
        short = float(f"{value:.{digits}g}")
        try:
            if struct.pack("<f", short) == struct.pack("<f", value):
                return short
        except OverflowError:  # Rounded up past the largest FLOAT.
            continue
    return float(f"{value:.9g}")


def _timestamp(unix_time: str) -> str:
    seconds, point, fraction = unix_time.partition(".")
    moment = datetime.fromtimestamp(int(seconds), UTC).strftime("%Y-%m-%dT%H:%M:%S")
    return f"{moment if int(seconds) else '0000-00-00T00:00:00'}{point}{fraction}Z"


def _expression(name: str, kind: str) -> str:
    if kind in ("float", "double"):
        return f"`{name}` * 1e0"  # Selected bare, a FLOAT is rounded to six digits.
    if kind == "timestamp":
        return f"UNIX_TIMESTAMP(`{name}`)"  # The same in any session time zone.
    return f"`{name}`"


def _native(kind: str, raw: bytes | None) -> Any:
    if raw is None:
        return None
    if kind in INTEGERS:
        return int(raw)
    if kind == "bit":
        return int.from_bytes(raw, "big")
    if kind == "double":
        return float(raw)
    if kind == "float":
        return _shortest_float32(float(raw))
    if kind == "vector":
        return [_shortest_float32(value) for (value,) in struct.iter_unpack("<f", raw)]
    if kind == "timestamp":
        return _timestamp(raw.decode())
    if kind.endswith(("binary", "blob")):
        return {"base64": _base64(raw)}
    if kind.startswith("geom") or kind.endswith(("point", "linestring", "polygon")):
        return {"srid": int.from_bytes(raw[:4], "little"), "wkb": _base64(raw[4:])}
    return raw.decode()


def _select(session: Session, table: Table) -> list[Row]:
    columns = session.texts(
        "SELECT column_name, data_type FROM information_schema.columns"
        f" WHERE table_schema = '{table.database}' AND table_name = '{table.name}'"
        " ORDER BY ordinal_position"
    )
    clauses = "ORDER BY 1"
    if table.versioned:
        columns += [["row_start", "timestamp"], ["row_end", "timestamp"]]
        clauses = "FOR SYSTEM_TIME ALL ORDER BY 1, row_end DESC"
    fields = ", ".join(_expression(name, kind) for name, kind in columns)
    return [
        {name: _native(kind, raw) for (name, kind), raw in zip(columns, row, strict=True)}
        for row in session.query(
            f"SELECT {fields} FROM `{table.database}`.`{table.name}` {clauses}"
        )
    ]


def take_snapshot(session: Session) -> Snapshot:
    """Every row of every user table, as this session sees it."""
    tables = [
        Table(database, name, engine == "InnoDB", kind == "SYSTEM VERSIONED")
        for database, name, engine, kind in session.texts(
            "SELECT table_schema, table_name, engine, table_type FROM information_schema.tables"
            f" WHERE table_schema {USER_DATABASE}"
        )
    ]
    return {table: _select(session, table) for table in sorted(tables)}


def _key(row: Row) -> Any:
    return next(iter(row.values()))


def _table_changes(table: Table, old: list[Row], new: list[Row]) -> list[Change]:
    removed = [row for row in old if row not in new]
    added = [row for row in new if row not in old]
    if len(removed) == len(added) == 1:
        return [Change(table, removed[0], added[0])]
    changes = []
    for before in removed:
        after = next((row for row in added if _key(row) == _key(before)), None)
        if after is not None:
            added.remove(after)
        changes.append(Change(table, before, after))
    return changes + [Change(table, None, after) for after in added]


def changes_between(old: Snapshot, new: Snapshot) -> list[Change]:
    """One statement's changes, with rows matched and ordered by their first column.

    Where several tables changed they take turns in name order, as a table and its trigger's do.
    """
    by_table = [_table_changes(table, old.get(table, []), rows) for table, rows in new.items()]
    return [change for turn in zip_longest(*by_table) for change in turn if change]
