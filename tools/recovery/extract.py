"""Has each server's own mysqlbinlog and client replay the binlogs that we write.

    python -m tools.recovery.extract target/release/binlogue [mysql57 mysql84 mariadb]

The right answer is what the tables held when the workload ran.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import struct
import subprocess
from pathlib import Path
from typing import Any

from tools.paths import ROOT
from tools.servers import NAMES, Server

GTIDS = ["--gtid-mode=ON", "--enforce-gtid-consistency=ON"]
Tables = dict[str, list[tuple[Any, ...]]]

# A line is a statement. One that starts with server names and `>` runs only on those.
ROWS = """
CREATE DATABASE d
USE d
CREATE TABLE a (id INT PRIMARY KEY, n DECIMAL(9,2), body LONGTEXT, j JSON)
CREATE TABLE b (id INT PRIMARY KEY, n INT)
CREATE TABLE audit (id INT AUTO_INCREMENT PRIMARY KEY, seen INT)
USE mysql
CREATE TRIGGER d.watch AFTER UPDATE ON d.b FOR EACH ROW INSERT INTO audit (seen) VALUES (NEW.n)
USE d
mysql57 mysql84> SET binlog_rows_query_log_events = ON
INSERT INTO a VALUES (1, 1.5, REPEAT('é', 9000), '{"k": "long enough"}'), (2, -2, '', NULL)
INSERT INTO b VALUES (1, 10), (2, 20), (3, 30)
UPDATE a JOIN b USING (id) SET a.n = a.n + 1, b.n = b.n + 1
BEGIN
INSERT INTO b VALUES (4, 40)
SAVEPOINT s
DELETE FROM a
ROLLBACK TO s
UPDATE b SET n = n * 2
COMMIT
XA START 'two'
INSERT INTO a (id) VALUES (3)
XA END 'two'
XA PREPARE 'two'
mysql84> FLUSH BINARY LOGS
XA COMMIT 'two'
XA START 'one'
INSERT INTO b VALUES (5, 50)
XA END 'one'
XA COMMIT 'one' ONE PHASE
XA START 'undone'
DELETE FROM b
XA END 'undone'
XA PREPARE 'undone'
XA ROLLBACK 'undone'
SET GLOBAL binlog_checksum = NONE
mysql84> SET binlog_transaction_compression = ON, binlog_row_value_options = PARTIAL_JSON
mariadb> SET GLOBAL log_bin_compress = ON, GLOBAL log_bin_compress_min_len = 10
UPDATE a SET j = JSON_SET(j, '$.k', 'short')
mysql84 mariadb> CREATE TABLE copied SELECT id, n FROM b
mysql84> SET binlog_transaction_compression = OFF
mysql84> SET gtid_next = 'AUTOMATIC:tag'
mariadb> SET binlog_alter_two_phase = ON
ALTER TABLE b ADD note VARCHAR(9) DEFAULT 'x'
"""
STATEMENTS = """
SET binlog_format = STATEMENT
CREATE DATABASE other
CREATE TABLE other.t (id INT AUTO_INCREMENT PRIMARY KEY) AUTO_INCREMENT = 700
CREATE TABLE notes (id INT AUTO_INCREMENT PRIMARY KEY, body TEXT)
SET @v = 'a variable'
BEGIN
USE other
INSERT INTO t VALUES ()
USE d
INSERT INTO notes (body) VALUES (@v), (RAND())
COMMIT
SELECT 100, 'loaded' INTO OUTFILE '{root}/in.tsv'
LOAD DATA INFILE '{root}/in.tsv' INTO TABLE notes
SET binlog_format = ROW
"""


class Replayer:
    def __init__(self, server: Server, program: Path) -> None:
        self.server = server
        self.program = program
        self.cursor = server.connect().cursor()
        self.logs = server.root / "kept"
        self.script = b""

    def run(self, sql: str) -> list[tuple[Any, ...]]:
        self.cursor.execute(sql)
        return list(self.cursor.fetchall())

    def run_lines(self, workload: str) -> None:
        for line in workload.strip().splitlines():
            servers, is_limited, sql = line.partition("> ")
            if not is_limited or self.server.name in servers.split():
                self.run((sql or line).replace("{root}", str(self.server.root)))

    def position(self) -> str:
        file, size, *_ = self.run("SHOW BINARY LOGS")[-1]
        return f"{file}:{size}"

    def tables(self) -> Tables:
        names = self.run(
            "SELECT CONCAT(table_schema, '.', table_name) FROM information_schema.tables "
            "WHERE table_schema IN ('d', 'other')"
        )
        return {name: self.run(f"SELECT * FROM {name} ORDER BY 1") for (name,) in names}

    def replay(self, log: Path, first: str = "DO 0") -> Tables:
        """Empties the server, and gives its tables after `first` and then `log`."""
        reset = "RESET BINARY LOGS AND GTIDS" if self.server.name == "mysql84" else "RESET MASTER"
        for sql in ["DROP DATABASE IF EXISTS d", "DROP DATABASE IF EXISTS other", first, reset]:
            self.run(sql)
        reader = [self.server.program("mysqlbinlog"), "--no-defaults", "--verify-binlog-checksum"]
        printed = checked([*reader, f"--local-load={self.server.root}", log])
        assert not printed.stderr, printed.stderr
        self.script = printed.stdout
        # The client of 8.4 would send comments, which a CREATE ... SELECT does not allow.
        client = [self.server.program("mysql"), "--no-defaults", "--skip-comments", "--binary-mode"]
        checked([*client, "--local-infile", "-uroot", "-S", self.server.socket], printed.stdout)
        return self.tables()

    def extract(self, *options: str, first: str = "DO 0") -> Tables:
        log = self.server.root / "extract.bin"
        log.unlink(missing_ok=True)
        checked([self.program, "extract", "--output", log, *options, self.logs])
        return self.replay(log, first)


def checked(command: list[str | Path], stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    result = subprocess.run(command, input=stdin, capture_output=True, check=False, timeout=300)
    assert result.returncode == 0, (command, result.stderr[-2000:])
    return result


def assert_same(found: Tables, expected: Tables) -> None:
    assert found.keys() == expected.keys(), (list(found), list(expected))
    for name, rows in expected.items():
        assert found[name] == rows, f"{name}: {found[name]!s:.500} is not {rows!s:.500}"


def check_extracts(db: Replayer) -> None:
    db.run_lines(ROWS)
    rows_only, after_rows = ["--stop-position", db.position()], db.tables()
    db.run_lines(STATEMENTS)
    if db.server.name == "mariadb":
        # Its own domain, since a MariaDB GTID also stands for those before it.
        accident = "7-1-1"
        db.run_lines("SET gtid_domain_id = 7\nDELETE FROM b\nSET gtid_domain_id = 0")
    else:
        accident = "0a0b0c0d-1111-2222-3333-444455556666:1"
        for sql in [f"SET gtid_next = '{accident}'", "DELETE FROM b", "SET gtid_next = AUTOMATIC"]:
            db.run(sql)
    db.run("INSERT INTO a (id) VALUES (20)")
    stop, before_drop = ["--stop-position", db.position()], db.tables()
    db.run("DROP TABLE a")
    at_end = db.tables()
    db.run("FLUSH BINARY LOGS")
    shutil.copytree(db.server.log_dir, db.logs, ignore=shutil.ignore_patterns("*.index"))

    assert_same(db.extract(), at_end)
    assert_same(db.extract(*stop), before_drop)
    saved = {**before_drop, "d.b": after_rows["d.b"]}
    stop += ["--exclude-gtids", accident]
    assert_same(db.extract(*stop), saved)
    in_d = {name: rows for name, rows in saved.items() if name.startswith("d.")}
    assert b"INSERT_ID=700" in db.script
    assert_same(db.extract(*stop, "--database", "d"), in_d)
    assert b"INSERT_ID=700" not in db.script, "the context of an unselected statement was kept"
    # These share statements, so some lose the rows event that has the flag for the end.
    for name in ["d.a", "d.b", "d.audit"]:
        found = db.extract(*rows_only, "--table", name, first="CREATE DATABASE d")
        assert_same(found, {name: after_rows[name]})
    found = db.extract(*rows_only, "--table", "d.b", "--where", "id=2", first="CREATE DATABASE d")
    assert_same(found, {"d.b": after_rows["d.b"][1:2]})


def check_large_transaction(db: Replayer) -> None:
    """From 16 MiB on, the length in a GTID event is filled in afterwards."""
    db.run("SET gtid_next = 'AUTOMATIC:tag'")
    start = db.position()
    db.run("CREATE TABLE d.large (id INT PRIMARY KEY, body LONGTEXT)")
    db.run("INSERT INTO d.large VALUES (1, REPEAT('a', 9000000)), (2, REPEAT('b', 9000000))")
    db.run("INSERT INTO d.large VALUES (3, 'after it')")
    db.run("SET gtid_next = AUTOMATIC")
    db.logs, large = db.server.log_dir, db.tables()["d.large"]
    assert_same(
        db.extract("--start-position", start, first="CREATE DATABASE d"), {"d.large": large}
    )


def check_builder(db: Replayer) -> None:
    """The update and the delete find their rows, and the server reads each value as meant."""
    subprocess.run(
        [
            "cargo",
            "test",
            "--quiet",
            "--all-features",
            "--test=main",
            "builder::",
            "--",
            "--ignored",
        ],
        cwd=ROOT,
        env={**os.environ, "BINLOGUE_SAMPLE": str(db.server.root)},
        check=True,
    )
    tables = db.replay(db.server.root / "built.bin")
    db.run("SET time_zone = '+00:00'")
    expected = json.loads((db.server.root / "expected.json").read_text())
    assert len(tables) == len(expected) > 0
    for index, (types, values) in enumerate(expected):
        for number, (data_type, value) in enumerate(zip(types, values, strict=True)):
            wanted: Any = None if value is None else bytes(value)
            select = f"CAST(CONVERT(c{number} USING utf8mb4) AS BINARY)"
            if data_type in ("FLOAT", "DOUBLE"):
                select, layout = f"c{number} + 0e0", data_type[0].lower()
                wanted = wanted and struct.unpack(layout, struct.pack(layout, float(wanted)))[0]
            elif data_type.startswith("BIT"):
                select, wanted = f"c{number} + 0", wanted and int(wanted)
            elif "BINARY" in data_type or "BLOB" in data_type:
                select = f"c{number}"
            found = db.run(f"SELECT id, {select} FROM d.t{index}")
            assert found == [(2, wanted)], f"{data_type:.80}: {found!s:.300} for {wanted!s:.300}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("servers", nargs="*", metavar="|".join(NAMES))
    arguments = parser.parse_args()
    options = ["--secure-file-priv={root}", "--local-infile=ON", "--max-allowed-packet=256M"]
    for name in arguments.servers or ["mysql57", "mysql84", "mariadb"]:
        server = Server(name, "--performance-schema=OFF", *([] if name == "mariadb" else GTIDS))
        server.options += [option.format(root=server.root) for option in options]
        with server:
            db = Replayer(server, arguments.program)
            check_extracts(db)
            if name == "mysql84":
                check_large_transaction(db)
                check_builder(db)
        print(f"{name}: replayed", flush=True)


if __name__ == "__main__":
    main()
