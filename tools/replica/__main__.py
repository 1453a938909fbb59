"""Runs the replica through DDL, kills and dropped connections, and compares every table."""

import argparse
import json
import random
import re
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing, suppress

import pymysql
from pymysql.cursors import Cursor

from tools.paths import ROOT
from tools.replica import workload
from tools.servers import Server

COMPRESSED = "--binlog-transaction-compression=ON"
GTIDS = ["--gtid-mode=ON", "--enforce-gtid-consistency=ON"]
SETUPS = {
    "mysql-compressed": ["mysql84", COMPRESSED, *GTIDS],
    "mysql-compressed-no-crc": ["mysql84", COMPRESSED, "--binlog-checksum=NONE"],
    "mariadb": ["mariadb"],
}
PATIENCE_SECONDS = 90

Tables = dict[str, Counter[tuple[tuple[str, bytes | None], ...]]]


class Replica:
    def __init__(self, program: str, server: Server) -> None:
        self.file, self.log = server.root / "replica.db", server.root / "replica.log"
        self._command = [program, f"mysql://root@127.0.0.1:{server.port}", str(self.file)]
        self._start()

    def _start(self) -> None:
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(self._command, stderr=log)

    def check_alive(self) -> None:
        if self._process.poll() is not None:
            sys.exit(f"the replica has ended:\n{self.log.read_text()}")

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def restart(self) -> None:
        self.check_alive()
        self.kill()
        self._start()

    def tables(self) -> Tables:
        with closing(sqlite3.connect(self.file, timeout=30)) as database:
            database.execute("BEGIN")
            listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE '%.%'"
            names = [name for (name,) in database.execute(listing)]
            return {name: rows_of(database.execute(f'SELECT * FROM "{name}"')) for name in names}


def rows_of(cursor: sqlite3.Cursor | Cursor) -> Counter[tuple[tuple[str, bytes | None], ...]]:
    """By column name, since SQLite cannot move a column."""
    names = [column[0] for column in cursor.description]
    as_bytes = [
        [it if it is None or isinstance(it, bytes) else str(it).encode() for it in row]
        for row in cursor.fetchall()
    ]
    return Counter(tuple(sorted(zip(names, row, strict=True))) for row in as_bytes)


def source_tables(server: Server) -> Tables:
    """As the server prints them."""
    with server.connect(conv={}) as connection, connection.cursor() as cursor:
        cursor.execute("SET time_zone = '+00:00'")
        cursor.execute(
            """SELECT CONCAT(table_schema, '.', table_name), GROUP_CONCAT(CONCAT(
                 '`', column_name, '`', IF(data_type = 'bit', ' + 0', ''), ' `', column_name, '`'))
               FROM information_schema.columns
               WHERE table_schema IN ('shop', 'doomed') GROUP BY 1"""
        )
        tables = {}
        for name, columns in cursor.fetchall():
            cursor.execute(f"SELECT {columns} FROM {name}")
            tables[name] = rows_of(cursor)
        return tables


def wait_until_equal(server: Server, replica: Replica) -> int:
    """Gives the number of rows."""
    expected, deadline = source_tables(server), time.monotonic() + PATIENCE_SECONDS
    while (found := replica.tables()) != expected:
        replica.check_alive()
        if time.monotonic() > deadline:
            name = next(name for name in expected | found if expected.get(name) != found.get(name))
            ours, theirs = found.get(name, Counter()), expected.get(name, Counter())
            sys.exit(f"{name} lacks {[*theirs - ours][:2]}, and has {[*ours - theirs][:2]}")
        time.sleep(0.1)
    return sum(rows.total() for rows in expected.values())


def drop_connections(cursor: Cursor) -> int:
    cursor.execute(
        "SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'"
    )
    dumps = [connection for (connection,) in cursor.fetchall()]
    for connection in dumps:
        with suppress(pymysql.MySQLError):  # It may have gone already.
            cursor.execute(f"KILL {connection}")
    return len(dumps)


def run(program: str, server: Server, rounds: int, kills: int, dice: random.Random) -> str:
    cursor = server.connect().cursor()

    def write(transactions: int) -> None:
        for _ in range(transactions):
            for sql in workload.transaction(dice):
                cursor.execute(sql)

    for sql in workload.SETUP:
        cursor.execute(sql)
    write(30)
    replica = Replica(program, server)
    try:
        wait_until_equal(server, replica)
        snapshot_log, drops = len(replica.log.read_text()), 0
        steps = [sql for number in range(rounds) for sql in workload.ddl_round(number)]
        kill_at = set(dice.sample(range(len(steps)), kills))
        for index, sql in enumerate(steps):
            cursor.execute(sql)
            write(dice.randrange(1, 6))
            if index in kill_at:
                time.sleep(dice.random() * 0.05)
                replica.restart()
            elif index % 5 == 0:
                drops += drop_connections(cursor)
            elif index % 11 == 0:
                cursor.execute("FLUSH BINARY LOGS")
            # Later statements could hide what this one got wrong.
            if index < len(steps) // rounds:
                wait_until_equal(server, replica)
        rows = wait_until_equal(server, replica)
    finally:
        replica.kill()
    log = replica.log.read_text()[snapshot_log:]
    copied = set(re.findall(r"^copying (.*)", log, re.MULTILINE))
    if copied != workload.COPIED_AGAIN or "warning" in log or not drops:
        sys.exit(f"after {drops} dropped connections, the replica's log is not as expected:\n{log}")
    return f"{rows} rows equal after {len(steps)} DDL, {kills} kills, {drops} dropped connections"


def build() -> str:
    manifest = ROOT / "examples/sqlite-replica/Cargo.toml"
    command = ["cargo", "build", "--message-format=json-render-diagnostics"]
    output = subprocess.check_output([*command, f"--manifest-path={manifest}"], text=True)
    programs = [json.loads(line).get("executable") for line in output.splitlines()]
    return str(next(filter(None, reversed(programs))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--short", action="store_true", help="one round of DDL, and 4 kills")
    parser.add_argument("--only", choices=SETUPS, help="one server")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    arguments = parser.parse_args()
    program, (rounds, kills) = build(), (1, 4) if arguments.short else (4, 20)
    print(f"seed {arguments.seed}")
    for name in [arguments.only] if arguments.only else SETUPS:
        with Server(*SETUPS[name], tcp=True) as server:
            print(f"{name}: {run(program, server, rounds, kills, random.Random(arguments.seed))}")


if __name__ == "__main__":
    main()
