"""A change as the load generator wrote it, and as a Canal or Maxwell message tells it."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

Row = dict[str, str | None]
Message = dict[str, Any]
LONGEST_KEPT_VALUE = 200


@dataclass(frozen=True)
class Change:
    """No two are equal: each insert and update sets a new `seq`, and each DDL text is unique."""

    kind: str
    key: str
    cells: tuple[tuple[str, str | None], ...]
    previous_seq: str | None = None


def text(value: object) -> str | None:
    """One form for a value from any source. A long one is hashed, to keep the test small."""
    if value is None:
        return None
    whole = str(value)
    return whole if len(whole) <= LONGEST_KEPT_VALUE else hashlib.sha1(whole.encode()).hexdigest()


def row_change(kind: str, row: Mapping[str, object], previous_seq: object = None) -> Change:
    cells = tuple((name, text(row[name])) for name in sorted(row))
    return Change(kind, str(row.get("id")), cells, text(previous_seq))


def ddl_change(sql: str) -> Change:
    return Change("ddl", "schema", (("sql", sql),))


def _from_canal(message: Message) -> list[Change]:
    if message["data"] is None:
        return [ddl_change(message["sql"])]
    olds = message["old"] or [{}] * len(message["data"])
    return [
        row_change(message["type"].lower(), row, old.get("seq"))
        for row, old in zip(message["data"], olds, strict=True)
    ]


def _from_maxwell(message: Message) -> list[Change]:
    if "data" not in message:
        return [ddl_change(message["sql"])]
    return [row_change(message["type"], message["data"], message.get("old", {}).get("seq"))]


PARSERS = {"canal": _from_canal, "maxwell": _from_maxwell}


def replay(changes: Iterable[Change], columns: list[str]) -> dict[str, Row]:
    """The rows by key. A column that was added after a row's last change is NULL there."""
    rows: dict[str, Row] = {}
    for change in changes:
        if change.kind == "delete":
            rows.pop(change.key, None)
        elif change.kind != "ddl":
            cells = dict(change.cells)
            rows[change.key] = {name: cells.get(name) for name in columns}
    return rows
