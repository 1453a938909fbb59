"""Names rows from a dump taken amid random DDL or after it, and compares each with SELECT.

    python -m tools.differential.dumps target/release/binlogue --seed 7 --statements 3400

Each episode makes tables before its logs begin, so that only the dump can name their rows.
"""

from __future__ import annotations

import argparse
import base64
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random

import pymysql

from tools.differential.migrations import TABLES, Migrations
from tools.differential.recorder import FAST, MAX_CRASHES, OPTIONS
from tools.servers import Server

MEMORY = Path("/dev/shm")
MAX_STATEMENTS = 40
# How the place of the dump is told.
MODES = ["recorded position", "recorded GTIDs", "--schema-at FILE:N", "--schema-at end"]


@dataclass
class Cell:
    name: str
    value: object
    # What the value is printed as if its sign, labels or character set are not known.
    undescribed: object


@dataclass
class Row:
    table: str
    cells: list[Cell]
    is_before_dump: bool


class Episode:
    def __init__(self, server: Server, random: Random) -> None:
        self.server, self.random = server, random
        self.migrations = Migrations(random, server.name)
        self.cursor = server.connect().cursor()
        self.unlogged = server.connect().cursor()
        self.unlogged.execute("SET sql_log_bin = 0")
        self.mode = random.choice(MODES)
        self.dump = server.root / "dump.sql"
        self.options: list[str] | None = None
        self.script: list[str] = []
        self.rows: list[Row] = []
        self.count = 0

    def position(self) -> tuple[str, int]:
        is_new = self.server.name == "mysql84"
        self.cursor.execute("SHOW BINARY LOG STATUS" if is_new else "SHOW MASTER STATUS")
        file, offset, *_ = self.cursor.fetchall()[0]
        return file, offset

    def columns(self) -> dict[str, list[tuple[str, str, str | None]]]:
        self.cursor.execute(
            "SELECT table_name, column_name, column_type, character_set_name FROM"
            " information_schema.columns WHERE table_schema = 'shop' ORDER BY 1, ordinal_position"
        )
        tables: dict[str, list[tuple[str, str, str | None]]] = {}
        for table, name, column_type, charset in self.cursor.fetchall():
            tables.setdefault(table, []).append((name, column_type, charset))
        return tables

    def write_row(self, table: str, columns: list[tuple[str, str, str | None]]) -> None:
        values = [self.migrations.value(column_type) for _, column_type, _ in columns]
        try:
            self.cursor.execute(
                f"INSERT INTO {table} VALUES ({','.join(['%s'] * len(values))})", values
            )
        except pymysql.DataError:
            return
        parts = (f"{name}, {name} + 0, CAST({name} AS BINARY)" for name, *_ in columns)
        self.cursor.execute(f"SELECT {', '.join(parts)} FROM {table}")
        (found,) = self.cursor.fetchall()
        cells = []
        for index, (name, column_type, charset) in enumerate(columns):
            value, number, raw = found[3 * index : 3 * index + 3]
            undescribed: object = None
            if column_type.startswith(("enum", "set")):
                undescribed = int(number)
            elif column_type.endswith("unsigned"):
                undescribed = value - (1 << value.bit_length())
            elif charset == "latin1":
                undescribed = {"base64": base64.b64encode(raw).decode()}
            cells.append(Cell(name, value if isinstance(value, int) else str(value), undescribed))
        self.rows.append(Row(table, cells, self.options is None))
        self.script.append(f"-- row {len(self.rows)}, of {table}")
        # A table with no rows takes any change of type.
        self.unlogged.execute(f"DELETE FROM shop.{table}")

    def take_dump(self) -> None:
        name = self.server.name
        flags = [] if name == "mariadb" else ["--set-gtid-purged=OFF"]
        position = "--source-data=2" if name == "mysql84" else "--master-data=2"
        self.options = []
        if self.mode == "recorded position":
            flags.append(position)
        elif self.mode == "recorded GTIDs":
            flags = [position, "--gtid"] if name == "mariadb" else ["--set-gtid-purged=ON"]
        elif self.mode == "--schema-at end":
            self.options = ["--schema-at", "end"]
        else:
            self.options = ["--schema-at", "{}:{}".format(*self.position())]
        flags += self.random.choice([["--databases"], []])
        client = ["--no-defaults", "-uroot", f"--socket={self.server.socket}", "--no-data"]
        command = [self.server.program("mysqldump"), *client, *flags, "shop"]
        self.dump.write_bytes(subprocess.run(command, capture_output=True, check=True).stdout)
        self.script.append(f"-- the dump, with {self.mode}")

    def run(self, statements: int) -> list[Path]:
        """Returns the logs."""
        pick, execute = self.random, self.cursor.execute
        setup = ["DROP DATABASE IF EXISTS shop", "CREATE DATABASE shop", "USE shop"]
        self.script += [*setup, *map(self.migrations.create, TABLES[:5]), "FLUSH LOGS"]
        for statement in self.script:
            execute(statement)
        files = [self.position()[0]]
        dump_at = statements + 9 if self.mode == "--schema-at end" else pick.randint(0, statements)
        tables = self.columns()
        while self.count < statements or not tables:
            if self.options is None and self.count >= dump_at and tables:
                self.take_dump()
            if pick.random() < 0.03:
                execute("FLUSH LOGS")
                files.append(self.position()[0])
            names = {table: [name for name, *_ in columns] for table, columns in tables.items()}
            for statement in self.migrations.draw(names):
                self.script.append(statement)
                try:
                    execute(statement)
                except pymysql.MySQLError:
                    if not self.cursor.connection.open:
                        raise
                    self.script.pop()
                    continue
                self.count += 1
                tables = self.columns()
                for table in pick.sample(list(tables), min(2, len(tables))):
                    self.write_row(table, tables[table])
        if self.options is None:
            self.take_dump()
        execute("FLUSH LOGS")
        return [self.server.log_dir / file for file in files]


def judge(row: Row, image: dict[str, object], warnings: list[str]) -> Iterator[str]:
    """A verdict on each value. A wrong name is a fault even with a warning."""
    table = f"shop.{row.table}"
    has_warning = any(f" {table} is not fully described" in line for line in warnings)
    if len(image) < len(row.cells):
        yield "FAULT: columns are missing"
    for index, (cell, (name, value)) in enumerate(zip(row.cells, image.items(), strict=False), 1):
        is_named, is_exact = name == cell.name, value == cell.value
        if not is_named and name != f"@{index}" or not is_exact and value != cell.undescribed:
            yield f"FAULT: {cell.name}={cell.value!r} is given as {name}={value!r}"
        elif not (is_named and is_exact or has_warning):
            yield f"FAULT: {cell.name} is given as {name}={value!r} with no warning"
        else:
            yield "unnamed" if not is_named else "exact" if is_exact else "only named"


def check(program: Path, episode: Episode, logs: list[Path], counts: Counter[str]) -> list[str]:
    def rows(*options: str | Path) -> tuple[list[dict[str, object]], list[str]]:
        command = [program, "rows", "--format=json", *options, *logs]
        result = subprocess.run(command, capture_output=True, text=True, check=True)
        changes = map(json.loads, result.stdout.splitlines())
        return [it for it in changes if it["op"] == "insert"], result.stderr.splitlines()

    schema: list[str | Path] = ["--schema", episode.dump, *(episode.options or [])]
    changes, warnings = rows(*schema)
    faults = [line for line in warnings if "the dump has" in line or "dump lacks" in line]
    faults += [line for line in warnings if "not fit" in line or "these logs" in line]
    for number, (row, change) in enumerate(zip(episode.rows, changes, strict=True), 1):
        assert isinstance(change["after"], dict)
        for verdict in judge(row, change["after"], warnings):
            if verdict.startswith("FAULT") or verdict == "unnamed" and not row.is_before_dump:
                faults.append(f"row {number}: {verdict}")
            else:
                counts[f"{'before' if row.is_before_dump else 'after'} the dump, {verdict}"] += 1
    # A run that is stopped, and resumed with no dump, must give the same.
    if changes:
        checkpoint = episode.dump.with_name("checkpoint")
        checkpoint.unlink(missing_ok=True)
        stop = "--stop-position={file}:{pos}".format(**episode.random.choice(changes))
        first = rows(*schema, "--checkpoint", checkpoint, stop)[0]
        if first + rows("--checkpoint", checkpoint)[0] != changes:
            faults.append(f"resuming after {stop} gives other rows")
    return faults + warnings if faults else []


def run_server(program: Path, name: str, seed: int, statements: int) -> Counter[str]:
    if MEMORY.is_dir() and shutil.disk_usage(MEMORY).free > 2 << 30:
        tempfile.tempdir = str(MEMORY)  # DDL is mostly waiting for the disk.
    gtids = [] if name == "mariadb" else ["--gtid-mode=ON", "--enforce-gtid-consistency=ON"]
    counts: Counter[str] = Counter(faults=0)
    while counts["statements"] < statements:
        with Server(name, *FAST, *OPTIONS[name], *gtids) as server:
            while counts["statements"] < statements:
                random = Random(f"{name} {seed} {counts['episodes']}")
                episode = Episode(server, random)
                counts["episodes"] += 1
                try:
                    logs = episode.run(random.randint(1, MAX_STATEMENTS))
                except pymysql.OperationalError:
                    # Odd DDL can crash a server.
                    counts["crashes"] += 1
                    if episode.cursor.connection.open or counts["crashes"] > MAX_CRASHES:
                        raise
                    print(f"{name} is replaced, after: {episode.script[-1]}", flush=True)
                    break
                counts.update(statements=episode.count, rows=len(episode.rows))
                if faults := check(program, episode, logs, counts):
                    counts["faults"] += 1
                    title = f"{name}, seed {seed}, episode {counts['episodes']}:"
                    print(title, *episode.script, *faults, sep="\n  ", flush=True)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("program", type=Path)
    parser.add_argument("--servers", nargs="+", choices=OPTIONS, default=[*OPTIONS])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--statements", type=int, default=200, help="accepted by each server")
    args = parser.parse_args()
    with ProcessPoolExecutor(len(args.servers)) as pool:
        jobs = {
            name: pool.submit(run_server, args.program, name, args.seed, args.statements)
            for name in args.servers
        }
        results = {name: job.result() for name, job in jobs.items()}
    for name, counts in results.items():
        print(f"{name}: " + "; ".join(f"{what}: {count}" for what, count in sorted(counts.items())))
    is_sound = all(not it["faults"] and it["before the dump, exact"] for it in results.values())
    sys.exit(0 if is_sound else 1)


if __name__ == "__main__":
    main()
