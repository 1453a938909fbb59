"""How a consumer declares each MySQL column to Flink, and what the value that it reads means."""

import base64
import json
import re
import struct
from collections.abc import Callable
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

Convert = Callable[[Any], Any]
EPOCH = datetime(1970, 1, 1)
MAX_FLINK_PRECISION = 38


def _kind(mysql_type: str) -> str:
    name = re.split(r"[( ]", mysql_type.lower())[0]
    if name.endswith(("blob", "binary")):
        return "bytes"
    if name.endswith(("text", "char")):
        return "text"
    if name == "bigint" and "unsigned" in mysql_type:
        return "u64"
    if name.endswith("int") and name != "point" or name == "year":
        return "int"
    return {"numeric": "decimal", "point": "geometry"}.get(name, name)


def _sizes(mysql_type: str) -> list[int]:
    return [*map(int, re.findall(r"\d+", mysql_type)), 0, 0]


def _float32(number: str | float) -> bytes:
    return struct.pack("<f", float(number))


def _moment(text: str) -> datetime | str:
    try:
        return datetime.fromisoformat(text.removesuffix("Z"))
    except ValueError:  # A date with a zero part.
        return text.replace("T", " ").removesuffix("Z")


def _microseconds(time: str) -> int:
    hours, minutes, seconds = map(Decimal, time.removeprefix("-").split(":"))
    return int((hours * 3600 + minutes * 60 + seconds) * 10**6) * (-1 if time[0] == "-" else 1)


def _geometry(stored: bytes) -> tuple[int, bytes]:
    return int.from_bytes(stored[:4], "little"), stored[4:]


def _document(producer: str, text: str) -> Any:
    """Canal has an opaque value's bytes as Latin-1, like a BLOB's; the others have bare base64."""

    def opaque(match: re.Match[str]) -> str:
        latin1 = base64.b64decode(match[1]).decode("latin-1")
        return json.dumps(latin1 if producer == "canal" else match[1])

    return json.loads(re.sub(r'"base64:type\d+:([^"]*)"', opaque, text))


def selected(producer: str, mysql_type: str, value: Any) -> Any:
    """A value of selected.jsonl, in the form that `reading` gives."""
    conversions: dict[str, Convert] = {
        "decimal": Decimal,
        "float": _float32,
        "time": _microseconds,
        "datetime": _moment,
        "timestamp": _moment,
        "json": lambda text: _document(producer, text),
        "bytes": lambda value: base64.b64decode(value["base64"]),
        "geometry": lambda value: (value["srid"], base64.b64decode(value["wkb"])),
    }
    convert = conversions.get(_kind(mysql_type))
    return convert(value) if convert and value is not None else value


def reading(producer: str, mysql_type: str, has_zero_dates: bool) -> tuple[str, Convert]:
    """The column's Flink type, and the function that interprets what Flink read."""
    size, scale, *_ = _sizes(mysql_type)
    labels = re.findall(r"'([^']*)'", mysql_type)
    decimal = f"DECIMAL({size}, {scale})" if size <= MAX_FLINK_PRECISION else "STRING"
    moment = "STRING" if has_zero_dates else "TIMESTAMP(6)"
    common: dict[str, tuple[str, Convert]] = {
        "int": ("BIGINT", int),
        "bool": ("TINYINT", int),
        "u64": ("DECIMAL(20, 0)", int),
        "bit": ("DECIMAL(20, 0)", int),
        "decimal": (decimal, Decimal),
        "float": ("FLOAT", _float32),
        "double": ("DOUBLE", float),
        "text": ("STRING", str),
        "enum": ("STRING", str),
        "set": ("STRING", str),
        "bytes": ("BYTES", bytes.fromhex),
        "json": ("STRING", json.loads),
        "date": ("STRING" if has_zero_dates else "DATE", str),
        "time": ("STRING", _microseconds),  # Flink's TIME is a time of day.
        "datetime": (moment, _moment),
        "timestamp": (moment, _moment),
    }

    def members(mask: str) -> str:
        return ",".join(label for bit, label in enumerate(labels) if int(mask) >> bit & 1)

    def bits(text: str) -> int:
        return text == "true" if size == 1 else int.from_bytes(bytes.fromhex(text), "little")

    tick = timedelta(milliseconds=1) if size <= 3 else timedelta(microseconds=1)
    own: dict[str, dict[str, tuple[str, Convert]]] = {
        "canal": {
            "enum": ("INT", lambda index: ["", *labels][int(index)]),
            "set": ("BIGINT", members),
            "bytes": ("STRING", lambda text: text.encode("latin-1")),
            "geometry": ("STRING", lambda text: _geometry(text.encode("latin-1"))),
        },
        "maxwell": {"set": ("ARRAY<STRING>", ",".join), "geometry": ("STRING", str)},
        "debezium": {
            "bool": ("STRING", {"false": 0, "true": 1, "0": 0, "1": 1}.__getitem__),
            "u64": ("BYTES", lambda digits: int.from_bytes(bytes.fromhex(digits), signed=True)),
            "bit": ("BOOLEAN" if size == 1 else "BYTES", bits),
            "date": ("INT", lambda days: str(date(1970, 1, 1) + timedelta(int(days)))),
            "time": ("BIGINT", int),
            "datetime": ("BIGINT", lambda ticks: EPOCH + int(ticks) * tick),
            "timestamp": ("STRING", _moment),
            "geometry": (
                "ROW<wkb BYTES, srid INT>",
                lambda row: (int(row["srid"] or 0), bytes.fromhex(row["wkb"])),
            ),
        },
    }
    return {**common, **own[producer]}[_kind(mysql_type)]
