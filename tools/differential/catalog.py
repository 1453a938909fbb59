"""What a server's information_schema says, in the shape that the harness prints."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pymysql.cursors import Cursor

Json = dict[str, Any]
TableName = tuple[str, str]
OURS = "NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')"
SIZED = ("char", "varchar", "binary", "varbinary")
ESCAPES = {"n": "\n", "r": "\r", "0": "\0", "\\": "\\"}


@dataclass
class Catalog:
    databases: dict[str, str] = field(default_factory=dict)
    tables: dict[TableName, Json] = field(default_factory=dict)


def charset_of(name: str | None) -> str | None:
    """The character set that a collation or a character set names."""
    name = name and name.partition("_")[0]
    return "utf8mb3" if name == "utf8" else name


def _labels(column_type: str) -> list[str]:
    def unescape(match: re.Match[str]) -> str:
        return ESCAPES[match[1]] if match[1] else "'"

    found = re.findall(r"(x(?='(?:[0-9a-fA-F]{2})*'[,)]))?'((?:[^']|'')*)'", column_type)
    return [
        bytes.fromhex(text).decode(errors="replace")
        if is_hex
        else re.sub(r"''|\\([nr0\\])", unescape, text)
        for is_hex, text in found
    ]


def _generated(extra: str, expression: str | None) -> str | None:
    if expression in ("ROW START", "ROW END"):
        return expression.title().replace(" ", "")
    return next((kind for kind in ("Virtual", "Stored") if f"{kind.upper()} GEN" in extra), None)


def _column(row: tuple[Any, ...]) -> Json:
    name, data_type, full, charset, characters, digits, scale, fraction, nullable, extra, how = row
    full = full.decode(errors="replace") if isinstance(full, bytes) else full
    has_labels = data_type in ("enum", "set")
    column = {
        "name": name,
        "type": "geometrycollection" if data_type == "geomcollection" else data_type,
        "unsigned": digits is not None and " unsigned" in full,
        "charset": charset_of(charset) or ("binary" if has_labels else None),
        "labels": _labels(full) if has_labels else [],
        "nullable": nullable == "YES",
        "invisible": "INVISIBLE" in extra,
        "generated": _generated(extra, how),
    }
    # Binary labels that are not utf8mb3 are shown damaged, or end the list early.
    if has_labels and column["charset"] == "binary" and re.search("[?\ufffd]|[^)]$|x'", full):
        del column["labels"]
    # Other types have a size here too, but one that follows from the type alone.
    if data_type in SIZED:
        column["length"] = characters
    elif data_type == "bit":
        column["length"] = digits
    elif data_type == "decimal" or (data_type in ("float", "double") and scale is not None):
        column.update(length=digits, scale=scale)
    elif data_type in ("time", "datetime", "timestamp"):
        column["scale"] = fraction
    return column


def _rows(cursor: Cursor, columns: str, view: str, order: str = "1") -> list[tuple[Any, ...]]:
    cursor.execute(
        f"SELECT TABLE_SCHEMA, TABLE_NAME, {columns} FROM information_schema.{view}"
        f" WHERE TABLE_SCHEMA {OURS} ORDER BY {order}"
    )
    return list(cursor.fetchall())


def read(cursor: Cursor) -> Catalog:
    """Every database and table that is not the server's own."""
    cursor.execute(
        "SELECT SCHEMA_NAME, DEFAULT_CHARACTER_SET_NAME FROM information_schema.SCHEMATA"
        f" WHERE SCHEMA_NAME {OURS}"
    )
    catalog = Catalog(
        {name: str(charset_of(charset)) for name, charset in sorted(cursor.fetchall())}
    )
    tables = catalog.tables
    about = "TABLE_TYPE, TABLE_COLLATION, ENGINE, CREATE_OPTIONS"
    for database, name, kind, collation, engine, options in sorted(_rows(cursor, about, "TABLES")):
        if kind != "VIEW":
            tables[database, name] = {
                "charset": charset_of(collation),
                "system_versioned": kind == "SYSTEM VERSIONED",
                "sequence": kind == "SEQUENCE",
                "partitioned": "partitioned" in (options or ""),
                "engine": engine,
                "columns": [],
                "keys": {},
            }
    about = (
        "COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, CHARACTER_SET_NAME, CHARACTER_MAXIMUM_LENGTH,"
        " NUMERIC_PRECISION, NUMERIC_SCALE, DATETIME_PRECISION, IS_NULLABLE, EXTRA,"
        " GENERATION_EXPRESSION"
    )
    for row in _rows(cursor, about, "COLUMNS", "ORDINAL_POSITION"):
        if table := tables.get(row[:2]):
            table["columns"].append(_column(row[2:]))
    about = "INDEX_NAME, NON_UNIQUE, INDEX_TYPE, COLUMN_NAME"
    for row in _rows(cursor, about, "STATISTICS", "SEQ_IN_INDEX, INDEX_NAME"):
        table, (name, non_unique, kind, column) = tables[row[:2]], row[2:]
        hashed = kind == "HASH" and table["engine"] != "MEMORY"
        key = {"unique": not int(non_unique), "hashed": hashed, "columns": []}
        table["keys"].setdefault(name, key)["columns"] += [column] if column else []
    return catalog


def constraints(cursor: Cursor, table: TableName, kind: str) -> list[str]:
    """The names of a table's constraints of one kind."""
    cursor.execute(
        "SELECT CONSTRAINT_NAME FROM information_schema.TABLE_CONSTRAINTS"
        " WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s AND CONSTRAINT_TYPE = %s",
        (*table, kind),
    )
    return sorted(name for (name,) in cursor.fetchall())
