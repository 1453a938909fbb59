"""Compares what a reader finds in an export with what SELECT gave, in the native JSON format."""

from __future__ import annotations

import base64
import json
import re
import struct
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

from tools.export.engines import Row

CHANGE_COLUMNS = ["_seq", "_op", "_file", "_pos", "_gtid", "_commit_time", "_server_id", "_absent"]
MICROSECOND = timedelta(microseconds=1)


def is_outside_calendar(selected: Any) -> bool:
    if not (isinstance(selected, str) and re.match(r"\d{4}-\d\d-\d\d", selected)):
        return False
    try:
        date.fromisoformat(selected[:10])
    except ValueError:
        return True
    return False


def microseconds(time: str) -> int:
    hours, minutes, seconds = time.lstrip("-").split(":")
    size = int((int(hours) * 3600 + int(minutes) * 60 + Decimal(seconds)) * 1_000_000)
    return -size if time.startswith("-") else size


def stored_bytes(selected: Row) -> bytes:
    if "srid" in selected:
        return struct.pack("<I", selected["srid"]) + base64.b64decode(selected["wkb"])
    return base64.b64decode(selected["base64"])


def is_same_float(found: float, selected: float) -> bool:
    """`selected` has the shortest digits of a FLOAT or of a DOUBLE."""
    is_single = (
        abs(selected) < 3.5e38 and struct.unpack("f", struct.pack("f", selected))[0] == found
    )
    return found == selected or is_single


def is_same_text(found: str, selected: Any) -> bool:
    match selected:
        case dict():
            return found == "0x" + stored_bytes(selected).hex().upper()
        case int() | float():
            return bool(type(selected)(found) == selected)
        case list():
            return bool(json.loads(found) == selected)
    return bool(found == re.sub(r"^([\d-]{10})T([\d:.]+)Z$", r"\1 \2", selected))


def is_same(found: Any, selected: Any) -> bool:
    match found, selected:
        case (None, _) | (_, None):
            return found is selected
        case str(), _:
            return is_same_text(found, selected)
        case bytes() | bytearray(), dict():
            return bytes(found) == stored_bytes(selected)
        case float(), float() | int():
            return is_same_float(found, selected)
        case list(), list():
            return len(found) == len(selected) and all(map(is_same_float, found, selected))
        case Decimal(), str():
            return f"{found:f}" == selected
        case datetime(), str():  # One with a zone never equals one without.
            return found == datetime.fromisoformat(selected)
        case date(), str():
            return found == date.fromisoformat(selected)
        case timedelta(), str():
            return found // MICROSECOND == microseconds(selected)
        case int(), str():
            return found == microseconds(selected)
        case int() | Decimal(), int():
            return bool(found == selected)
    return False


def images(changes: list[Row]) -> list[tuple[int, str, str, Row]]:
    """The `_seq`, `_op`, folder and values of each row that the export should have."""
    return [
        (
            seq,
            f"update_{side}" if change["op"] == "update" else change["op"],
            f"{change['database']}.{change['table']}",
            change[side],
        )
        for seq, change in enumerate(changes, 1)
        for side in ("before", "after")
        if change[side] is not None
    ]


def compare(found: list[tuple[str, Row]], changes: list[Row]) -> tuple[int, int]:
    """Gives the number of values that are the same, and of dates that had to be null."""
    found = sorted(found, key=lambda row: (int(row[1]["_seq"]), row[1]["_op"] == "update_after"))
    same = nulled = 0
    for (folder, row), (*place, selected) in zip(found, images(changes), strict=True):
        assert list(row)[:8] == CHANGE_COLUMNS, list(row)
        assert [int(row["_seq"]), row["_op"], folder] == place, (row, place)
        absent = row["_absent"] or []
        absent = absent.split(",") if isinstance(absent, str) else absent
        assert not set(absent) & set(selected), (place, absent)
        # What SELECT did not give is absent, or is a column of another part.
        assert all(row[name] is None for name in list(row)[8:] if name not in selected), row
        for name, value in selected.items():
            if row[name] is None and is_outside_calendar(value):
                nulled += 1
            else:
                assert is_same(row[name], value), f"{place} {name}: {row[name]!r} for {value!r}"
                same += 1
    return same, nulled
