"""Captures logs with dumps from before, amid and after their DDL. Arguments pick cases by name.

Each folder has the logs, the dumps, and `rows.json`: each inserted row as SELECT gave it, in order.
"""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pymysql

from tools.paths import TESTDATA
from tools.servers import Server

FOLDER = TESTDATA / "history"

# One step a line. `@log` starts the logs, `@dump NAME` takes dumps, and `@fails` marks a failure.
MIGRATIONS = """
CREATE TABLE stock (id INT PRIMARY KEY, held INT, sold INT UNSIGNED)
CREATE TABLE stock_next (id INT PRIMARY KEY, sold INT UNSIGNED, held INT)
CREATE TABLE parcel (id INT PRIMARY KEY, state ENUM('packed','sent'), town VARCHAR(9))
CREATE TABLE box (id INT PRIMARY KEY, width INT, depth INT)
CREATE TABLE van (id INT PRIMARY KEY, bought DATE, seats INT)
CREATE TABLE route (id INT PRIMARY KEY, stops INT)
@log
@dump start
INSERT INTO stock VALUES (1, 5, 4000000000)
INSERT INTO parcel VALUES (1, 'sent', 'Köln')
INSERT INTO box VALUES (1, 30, 40)
INSERT INTO van VALUES (1, '2020-02-03', 3)
INSERT INTO route VALUES (1, 12)
ALTER TABLE parcel MODIFY state ENUM('packed','lost','sent')
ALTER TABLE box MODIFY depth INT AFTER id
ALTER TABLE van DROP bought
INSERT INTO parcel VALUES (2, 'sent', 'Graz')
INSERT INTO box VALUES (2, 40, 30)
FLUSH LOGS
RENAME TABLE stock TO spare, stock_next TO stock, spare TO stock_next
ALTER TABLE stock ADD INDEX by_held (held), COMMENT 'swapped'
@dump middle
INSERT INTO stock VALUES (2, 4000000001, 6)
CREATE TABLE _route_gho LIKE route
ALTER TABLE _route_gho ADD miles INT AFTER id
RENAME TABLE route TO _route_del, _route_gho TO route
DROP TABLE _route_del
INSERT INTO route VALUES (2, 90, 14)
ALTER TABLE van ADD doors INT FIRST
INSERT INTO van VALUES (5, 2, 9)
@dump end
"""
UNLOGGED = """
CREATE TABLE van (id INT PRIMARY KEY, seats INT)
@log
INSERT INTO van VALUES (1, 3)
SET sql_log_bin = 0
ALTER TABLE van ADD doors INT
SET sql_log_bin = 1
@dump middle
INSERT INTO van VALUES (2, 9, 5)
"""
IF_NOT_EXISTS = """
CREATE TABLE older (id INT PRIMARY KEY, low INT, high INT)
CREATE TABLE remade (id INT PRIMARY KEY)
@log
@dump start
CREATE DATABASE IF NOT EXISTS depot CHARSET latin1
CREATE TABLE IF NOT EXISTS older (id INT PRIMARY KEY, high INT, low INT)
CREATE TABLE IF NOT EXISTS fresh (id INT PRIMARY KEY, a INT)
DROP TABLE remade
CREATE TABLE IF NOT EXISTS remade (id INT PRIMARY KEY, b INT)
INSERT INTO older VALUES (1, 2, 3)
INSERT INTO fresh VALUES (1, 4)
INSERT INTO remade VALUES (1, 5)
"""
# A client sends these, laid out as the server lays out its own.
INDENTED = """
@log
SET sql_mode = 'NO_BACKSLASH_ESCAPES'
CREATE TABLE `a` (¶  `id` int NOT NULL,¶  `e` enum('x\\ty','z') DEFAULT NULL¶) ENGINE=InnoDB
SET sql_mode = ''
SET NAMES latin1
CREATE TABLE b (¶  id INT PRIMARY KEY,¶  e ENUM('größe', 'z')¶)
SET NAMES utf8mb4
INSERT INTO a VALUES (1, 1)
INSERT INTO b VALUES (1, 1)
SET NAMES latin1
CREATE TABLE c AS SELECT * FROM b WHERE 0
SET NAMES utf8mb4
INSERT INTO c VALUES (1, 1)
"""
WIDE_LABELS = """
CREATE TABLE mood (id INT PRIMARY KEY, e ENUM('🙂','ok','🙁'), s SET('ok','🙂')) COLLATE utf8mb4_bin
@log
@dump start
INSERT INTO mood VALUES (1, 3, 3)
INSERT INTO mood VALUES (2, 2, 1)
"""
# The labels that the tables end up with are not those that the logged statements show.
LOST_LABELS = """
@log
CREATE TABLE mood (id INT PRIMARY KEY, e ENUM('ok','🙂'))
CREATE TABLE copied SELECT * FROM mood
CREATE TABLE japanese (id INT PRIMARY KEY, e ENUM('ok','a\\\\')) CHARSET sjis
ALTER TABLE japanese CONVERT TO CHARSET cp1251
CREATE TABLE swedish (id INT PRIMARY KEY, e ENUM('ok','a[')) CHARSET latin1
ALTER TABLE swedish CONVERT TO CHARSET swe7
CREATE TABLE narrow (id INT PRIMARY KEY, e ENUM('ok','a[')) CHARSET swe7
INSERT INTO copied VALUES (1, 1)
INSERT INTO narrow VALUES (1, 2)
INSERT INTO copied VALUES (2, 2)
INSERT INTO japanese VALUES (1, 2)
INSERT INTO swedish VALUES (1, 2)
"""
BAD_LABEL = """
SET sql_mode = ''
@log
CREATE TABLE grade (id INT PRIMARY KEY, e ENUM('good', 0xFC))
INSERT INTO grade VALUES (1, 1)
"""
UTF8 = """
@log
{}
CREATE TABLE memo (id INT PRIMARY KEY, title VARCHAR(7), body TEXT) CHARSET utf8
INSERT INTO memo VALUES (1, '🚚', 'by 🚚')
"""
FAILURES = """
@log
CREATE TABLE loose (id INT PRIMARY KEY) ENGINE=MyISAM
CREATE TABLE depot (id INT PRIMARY KEY, bays INT)
CREATE TABLE bay (depot INT, FOREIGN KEY (depot) REFERENCES depot (id))
SET binlog_format = STATEMENT
@fails INSERT INTO loose VALUES (7), (7)
SET binlog_format = ROW
@fails DROP TABLE loose, depot
INSERT INTO depot VALUES (1, 8)
"""
ALL = ["mysql57", "mysql84", "mariadb"]
CASES = {
    "migrations": (ALL, MIGRATIONS),
    "unlogged": (["mysql84"], UNLOGGED),
    "if-not-exists": (ALL, IF_NOT_EXISTS),
    "indented": (ALL, INDENTED),
    "wide-labels": (["mysql84"], WIDE_LABELS),
    "lost-labels": (ALL, LOST_LABELS),
    "bad-label": (["mariadb"], BAD_LABEL),
    "old-mode": (["mariadb"], UTF8.format("SET old_mode = ''")),
    "utf8-mode": (["mysql96"], UTF8.format("SET sql_mode = 'INTERPRET_UTF8_AS_UTF8MB4'")),
    "failures": (["mysql57"], FAILURES),
}


def dump(server: Server, folder: Path, name: str) -> None:
    """`NAME.sql` records no position, and the others record one."""
    is_mysql = server.name != "mariadb"
    plain = ["--set-gtid-purged=OFF"] if is_mysql else []
    position = "--source-data=2" if server.name == "mysql84" else "--master-data=2"
    kinds = {"": plain}
    if name == "middle":
        kinds |= {
            "-position": [*plain, position],
            "-gtids": [] if is_mysql else [position, "--gtid"],
        }
    for kind, flags in kinds.items():
        client = ["--no-defaults", "-uroot", f"--socket={server.socket}", "--no-data"]
        command = [server.program("mysqldump"), *client, *flags, "--databases", "depot"]
        text = subprocess.run(command, capture_output=True, check=True).stdout
        (folder / f"{name}{kind}.sql").write_bytes(text)


def capture(server: Server, folder: Path, steps: str) -> None:
    folder.mkdir()
    cursor, rows = server.connect().cursor(), []
    first = 0
    start = ["DROP DATABASE IF EXISTS depot", "CREATE DATABASE depot", "USE depot"]
    for step in [*start, *steps.strip().splitlines()]:
        if step == "@log":
            cursor.execute("FLUSH LOGS")
            first = len(list(server.log_dir.glob("mysql-bin.0*[0-9]"))) - 1
        elif step.startswith("@dump"):
            dump(server, folder, step.split()[1])
        elif step.startswith("@fails"):
            try:
                cursor.execute(step.removeprefix("@fails"))
            except pymysql.MySQLError as error:
                with (folder / "errors.txt").open("a") as errors:
                    print(error.args[0], file=errors)
        else:
            cursor.execute(step.replace("¶", "\n"))
        if step.startswith("INSERT"):
            table = step.split()[2]
            cursor.execute(f"SELECT * FROM {table} ORDER BY id DESC LIMIT 1")
            names = [column[0] for column in cursor.description]
            rows.append([table, dict(zip(names, cursor.fetchall()[0], strict=True))])
    cursor.execute("FLUSH LOGS")
    for log in sorted(server.log_dir.glob("mysql-bin.0*[0-9]"))[first:-1]:
        shutil.copyfile(log, folder / log.name)
    text = json.dumps(rows, ensure_ascii=False, default=str).replace("], [", "],\n [")
    (folder / "rows.json").write_text(text + "\n", encoding="utf-8")


def main() -> None:
    for case in sys.argv[1:] or CASES:
        servers, steps = CASES[case]
        for name in servers:
            # On 5.7, `CREATE TABLE ... SELECT` cannot have a GTID.
            has_gtids = name != "mariadb" and not (name == "mysql57" and "SELECT" in steps)
            gtids = ["--gtid-mode=ON", "--enforce-gtid-consistency=ON"] if has_gtids else []
            shutil.rmtree(FOLDER / f"{name}-{case}", ignore_errors=True)
            with Server(name, *gtids) as server:
                capture(server, FOLDER / f"{name}-{case}", steps)


if __name__ == "__main__":
    main()
