"""A server to wreck, and the programs that are run against it."""

from __future__ import annotations

import subprocess
from pathlib import Path
from typing import Any

from tools.servers import Server

Result = subprocess.CompletedProcess[bytes]
Rows = list[tuple[Any, ...]]
GTIDS = ["--gtid-mode=ON", "--enforce-gtid-consistency=ON"]
# A script has to work whatever the session that it starts in.
HOSTILE = [
    "--default-character-set=gbk",
    "--init-command=SET time_zone = '+08:00', sql_auto_is_null = 1, sql_safe_updates = 1, "
    "sql_mode = 'ANSI,TRADITIONAL,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH'",
]


def start(name: str) -> Server:
    return Server(name, "--performance-schema=OFF", *([] if name == "mariadb" else GTIDS))


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


class Bench:
    def __init__(self, server: Server, program: Path) -> None:
        self.server = server
        self.program = program
        self.is_mariadb = server.name == "mariadb"
        self.cursor = server.connect().cursor()
        self.range: list[str] = []

    def reset(self) -> None:
        """An empty database `d`, a new session, and a log that has only what follows."""
        self.cursor = self.server.connect().cursor()
        self.run("DROP DATABASE IF EXISTS d")
        is_new = self.server.name in ("mysql84", "mysql96")
        self.run("RESET BINARY LOGS AND GTIDS" if is_new else "RESET MASTER")
        self.run("CREATE DATABASE d", "USE d", "SET time_zone = '+00:00'")
        self.run("SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES'")

    def run(self, *statements: str) -> Rows:
        for statement in statements:
            self.cursor.execute(statement)
        return list(self.cursor.fetchall())

    def position(self) -> str:
        file, size, *_ = self.run("SHOW BINARY LOGS")[-1]
        return f"{file}:{size}"

    def accident(self, *statements: str) -> None:
        """Runs what `undo` is to take back."""
        self.range = ["--start-position", self.position()]
        self.run(*statements)
        self.range += ["--stop-position", self.position()]

    def binlogue(self, *arguments: str) -> Result:
        command = [str(self.program), *arguments, str(self.server.log_dir / "mysql-bin.index")]
        return subprocess.run(command, capture_output=True, check=False)

    def client(self, script: bytes, *options: str) -> Result:
        command = [self.server.program("mysql"), "--no-defaults", "-uroot", "--binary-mode"]
        command += ["--socket", self.server.socket, *HOSTILE, *options]
        return subprocess.run(command, input=script, capture_output=True, check=False)

    def script(self, *options: str) -> Result:
        return succeeded(self.binlogue("undo", *self.range, *options))

    def undo(self, *options: str) -> str:
        """Applies the undo, and gives what it said first."""
        script = self.script(*options)
        succeeded(self.client(script.stdout))
        return script.stderr.decode()

    def refusal(self, *options: str) -> str:
        result = self.binlogue("undo", *self.range, *options)
        assert (result.returncode, result.stdout) == (1, b""), result
        assert b"offset" in result.stderr, result.stderr
        return result.stderr.decode()

    def replay(self) -> None:
        """Drops the database, and rebuilds it from the log."""
        script = succeeded(self.binlogue("rows", "--format", "sql")).stdout
        self.run("DROP DATABASE d")
        succeeded(self.client(script, "--comments"))
        self.run("USE d")

    def contents(self) -> dict[str, Rows]:
        """Every table, to the last bit."""
        tables: dict[str, list[str]] = {}
        for table, name, data_type in self.run(
            "SELECT table_name, column_name, data_type FROM information_schema.columns "
            "WHERE table_schema = 'd' ORDER BY ordinal_position"
        ):
            tables.setdefault(table, []).extend(exact(quoted(name), data_type))
        selects = {name: f"SELECT {', '.join(parts)} FROM d." for name, parts in tables.items()}
        return {
            name: sorted(self.run(sql + quoted(name)), key=repr) for name, sql in selects.items()
        }


def exact(column: str, data_type: str) -> list[str]:
    if data_type in ("float", "double"):
        return [f"{column} + 0e0"]
    if data_type in ("enum", "set", "bit"):
        return [f"CAST({column} AS UNSIGNED)"]
    paths = ["$", "$.a", "$[0]", "$[1]", "$[2]", "$[3]"] if data_type == "json" else []
    types = [f"JSON_TYPE(JSON_EXTRACT({column}, '{path}'))" for path in paths]
    return [f"CAST({column} AS BINARY)", *types]


def succeeded(result: Result) -> Result:
    assert result.returncode == 0, result.stderr.decode(errors="replace")[-2000:]
    return result


def assert_same(found: dict[str, Rows], expected: dict[str, Rows]) -> None:
    assert found.keys() == expected.keys(), (list(found), list(expected))
    for table, rows in expected.items():
        assert len(found[table]) == len(rows), f"{table}: {len(found[table])} rows for {len(rows)}"
        for one, other in zip(found[table], rows, strict=True):
            differences = [(a, b) for a, b in zip(one, other, strict=True) if repr(a) != repr(b)]
            assert not differences, f"{table}: found and expected {differences[:3]}"
