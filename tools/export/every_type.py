"""A log with a table of every column type and an ALTER, and what SELECT gave along the way."""

from __future__ import annotations

import shutil
from pathlib import Path

from tools.capture import snapshot
from tools.export.engines import Row
from tools.servers import Server

SHAPE = "ST_GeomFromText('{}')".format
# The type, what DuckDB must take it for, and two values.
COLUMNS = [
    ("TINYINT", "TINYINT", "-128", "127"),
    ("TINYINT UNSIGNED", "UTINYINT", "0", "255"),
    ("SMALLINT", "SMALLINT", "-32768", "32767"),
    ("SMALLINT UNSIGNED", "USMALLINT", "0", "65535"),
    ("MEDIUMINT", "INTEGER", "-8388608", "8388607"),
    ("MEDIUMINT UNSIGNED", "UINTEGER", "0", "16777215"),
    ("INT", "INTEGER", "-2147483648", "2147483647"),
    ("INT UNSIGNED", "UINTEGER", "1", "4294967295"),
    ("BIGINT", "BIGINT", "-9223372036854775808", "9223372036854775807"),
    ("BIGINT UNSIGNED", "UBIGINT", "1", "18446744073709551615"),
    ("BIT(1)", "UTINYINT", "0", "1"),
    ("BIT(17)", "UINTEGER", "1", "131071"),
    ("BIT(64)", "UBIGINT", "5", "18446744073709551615"),
    ("YEAR", "USMALLINT", "0", "2155"),
    ("FLOAT", "FLOAT", "-3.4e38", "0.1"),
    ("DOUBLE", "DOUBLE", "-1.7976931348623157e308", "0.1"),
    ("DECIMAL(9,2)", "DECIMAL(9,2)", "-9999999.99", "9999999.99"),
    ("DECIMAL(18,18)", "DECIMAL(18,18)", "-0." + "9" * 18, "0.000000000000000001"),
    ("DECIMAL(19,0)", "DECIMAL(19,0)", "-" + "9" * 19, "9" * 19),
    ("DECIMAL(38,30)", "DECIMAL(38,30)", "-99999999." + "9" * 30, "1.5"),
    ("DECIMAL(39,0)", "VARCHAR", "-" + "9" * 39, "1"),
    ("DECIMAL(65,30)", "VARCHAR", "-" + "9" * 35 + "." + "9" * 30, "1.5"),
    ("DATE", "DATE", "'1000-01-01'", "'1582-10-10'"),
    ("DATE", "DATE", "'0000-00-00'", "'2026-02-00'"),
    ("TIME", "BIGINT", "'-838:59:59'", "'838:59:59'"),
    ("TIME(6)", "BIGINT", "'-00:00:00.000001'", "'23:59:59.999999'"),
    ("DATETIME", "TIMESTAMP", "'0000-00-00 00:00:00'", "'1969-12-31 23:59:59'"),
    ("DATETIME(6)", "TIMESTAMP", "'1000-01-01 00:00:00.000001'", "'9999-12-31 23:59:59.999999'"),
    ("TIMESTAMP(3) NULL", "TIMESTAMP WITH TIME ZONE", "0", "'2038-01-19 03:14:07.999'"),
    ("CHAR(5)", "VARCHAR", "''", "'=1+1'"),
    ("VARCHAR(300)", "VARCHAR", r"""'a,"b"\r\nc\\'""", "'西湖 🦀'"),
    ("VARCHAR(9) CHARSET latin1", "VARCHAR", "'Zoë €'", "'NULL'"),
    ("VARCHAR(9) CHARSET gbk", "VARCHAR", "'杭州'", "' '"),
    *(
        (f"{size}TEXT", "VARCHAR", "''", "REPEAT('é', 99)")
        for size in ("TINY", "", "MEDIUM", "LONG")
    ),
    ("BINARY(4)", "BLOB", "X'01'", "X'FFFEFDFC'"),
    ("VARBINARY(9)", "BLOB", "''", "'text'"),
    *((f"{size}BLOB", "BLOB", "''", "X'00FF80'") for size in ("TINY", "", "MEDIUM", "LONG")),
    ("ENUM('new', 'payé')", "VARCHAR", "'neither'", "'payé'"),
    ("SET('a', 'b', 'c')", "VARCHAR", "''", "'a,c'"),
    ("JSON", "VARCHAR", "'null'", """'{"a": [1, 2.5, "é"]}'"""),
    ("POINT", "BLOB", SHAPE("POINT(1 2)"), SHAPE("POINT(0 0)")),
    ("GEOMETRY", "BLOB", SHAPE("LINESTRING(0 0, 1 1)"), "ST_GeomFromText('POINT(1 2)', 4326)"),
]
OWN_COLUMNS = {
    "mariadb": [
        ("UUID", "VARCHAR", "'123e4567-e89b-12d3-a456-426655440000'", "REPEAT('0', 32)"),
        ("INET4", "VARCHAR", "'0.0.0.0'", "'192.0.2.1'"),
        ("INET6", "VARCHAR", "'::'", "'2001:db8::1'"),
    ],
    "mysql96": [("VECTOR(3)", "FLOAT[]", "TO_VECTOR('[0]')", "TO_VECTOR('[1, -2.5, 0.1]')")],
}


def capture(name: str, logs: Path) -> tuple[list[Row], dict[str, str]]:
    """Copies the log to `logs`. Gives the changes, and the types that DuckDB must find."""
    columns = {f"c{n}": column for n, column in enumerate(COLUMNS + OWN_COLUMNS.get(name, []))}
    definitions = ", ".join(f"{name} {column[0]}" for name, column in columns.items())
    low, high = ([column[at] for column in columns.values()] for at in (2, 3))
    assignments = ", ".join(f"{name} = {value}" for name, value in zip(columns, high, strict=True))
    statements = [
        "CREATE DATABASE lab",
        f"CREATE TABLE lab.t (id INT PRIMARY KEY, gone INT, {definitions})",
        f"INSERT INTO lab.t VALUES (1, 1, {', '.join(low)}), (2, 2, {', '.join(high)})",
        "INSERT INTO lab.t (id) VALUES (3)",
        "ALTER TABLE lab.t DROP gone, ADD added VARCHAR(9) DEFAULT 'new' AFTER c3",
        f"UPDATE lab.t SET {assignments} WHERE id <> 2",
        "DELETE FROM lab.t WHERE id = 2",
    ]
    changes: list[Row] = []
    with Server(name, "--performance-schema=OFF") as server:
        session = snapshot.Session(server)
        for statement in statements:
            before = snapshot.take_snapshot(session)
            session.query(statement)
            if not statement.startswith("ALTER"):
                found = snapshot.changes_between(before, snapshot.take_snapshot(session))
                changes += [change.to_json() for change in found]
        session.query("FLUSH BINARY LOGS")
        shutil.copy(server.log_dir / "mysql-bin.000001", logs)
    return changes, {name: column[1] for name, column in columns.items()}
