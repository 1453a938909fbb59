"""Checks that TiDB's own Go types read `rows --format tidb` back to the stored rows.

Usage: python -m tools.interop.tidb PATH/TO/binlogue
"""

import base64
import json
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from tools.paths import TESTDATA

READER = Path(__file__).parent / "peers/go"
# The limit makes the second run of the shop split its transactions.
RUNS = [
    ("mysql84-types", 10**6),
    ("mariadb-types", 10**6),
    ("mysql84-shop", 10**6),
    ("mysql84-shop", 450),
]

Labels = dict[str, list[str]]


def labels_in(sql: str) -> Labels:
    lists = re.findall(r"(\w+) (?:ENUM|SET)\(([^)]*)\)", sql)
    return {column: re.findall(r"'([^']*)'", members) for column, members in lists}


def as_selected(column: dict[str, Any], labels: list[str]) -> Any:
    """The value as expected.jsonl spells it. A column must set one field, which suits its type."""
    mysql_type = column.pop("type")
    [(field, value)] = column.items()
    match mysql_type, field:
        case _, "is_null" if value:
            return None
        case ("tinyint" | "smallint" | "mediumint" | "int" | "bigint", "int64" | "uint64") | (
            "double",
            "double",
        ):
            return value
        case "float", "double":
            return Float(value)
        case "year", "string":
            return int(value)
        case "timestamp", "string":
            return value.replace(" ", "T") + "Z"
        case "enum", "uint64":
            return ["", *labels][value]
        case "set", "uint64":
            return ",".join(label for bit, label in enumerate(labels) if value >> bit & 1)
        case "bit", "bytes":
            return int.from_bytes(base64.b64decode(value), "big")
        case _, "bytes" if mysql_type.endswith(("binary", "blob")):
            return {"base64": value}
        case _, "bytes":
            shape = base64.b64decode(value)
            return {
                "srid": int.from_bytes(shape[:4], "little"),
                "wkb": base64.b64encode(shape[4:]).decode(),
            }
        case _, "string" if mysql_type.endswith(("char", "text", "decimal", "date", "time")):
            return value
    sys.exit(f"a {mysql_type} column is in the field {field}")


class Float(float):
    """A widened FLOAT, which equals the digits that name it in single precision."""

    def __eq__(self, digits: object) -> bool:
        return isinstance(digits, float) and struct.unpack("f", struct.pack("f", digits)) == (
            float(self),
        )


def check(binlogue: str, reader: Path, case: str, limit: int) -> None:
    logs = sorted((TESTDATA / case).glob("mysql-bin.*"))
    options = ["--format", "tidb", "--time-zone", "UTC", "--max-message-bytes", str(limit)]
    messages = subprocess.check_output([binlogue, "rows", *options, *logs])
    labels: Labels = {}
    rows = []
    for line in subprocess.check_output([reader], input=messages).splitlines():
        row = json.loads(line)
        if row["op"] == "ddl":
            labels |= labels_in(row["sql"])
            continue
        if (keys := row.pop("keys")) != [{"name": "PRIMARY", "column_names": ["id"]}]:
            sys.exit(f"{case}: {row['table']} has the keys {keys}")
        for image in filter(None, [row["before"], row["after"]]):
            image |= {
                name: as_selected(column, labels.get(name, [])) for name, column in image.items()
            }
        rows.append(row)
    expected = [
        json.loads(line) for line in (TESTDATA / case / "expected.jsonl").read_bytes().splitlines()
    ]
    for row, stored in zip(rows, expected, strict=True):
        if row != stored:
            sys.exit(f"{case}: TiDB's types read\n{row}\nbut the server stored\n{stored}")
    print(f"{case}: {len(rows)} rows agree, in messages of up to {limit} bytes")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        reader = Path(folder) / "reader"
        subprocess.check_call(["go", "build", "-buildvcs=false", "-o", reader, "."], cwd=READER)
        for case, limit in RUNS:
            check(sys.argv[1], reader, case, limit)


if __name__ == "__main__":
    main()
