"""Captures dumps that record a position, and logs whose tables their DDL does not quite describe.

Run from the repository's root, with mydumper installed:
`python -m tools.capture.dump_extras`.
"""

from __future__ import annotations

import json
import shutil
import subprocess

from tools.capture.dumps import command
from tools.paths import TESTDATA
from tools.servers import Server

COMMON = [
    "CREATE DATABASE shop",
    "USE shop",
    "CREATE TABLE votes (id INT, e ENUM('👍','👎','好'), s SET('👍','x')) COLLATE utf8mb4_bin",
    "INSERT INTO votes VALUES (1, '👎', 'x'), (2, '好', '👍,x')",
    "CREATE VIEW latest AS SELECT id FROM votes",
]
OWN = {
    "mysql84": [
        # Stands in for Alibaba's RDS, which adds this column unasked.
        "CREATE TABLE rds (u INT UNSIGNED)",
        "SET sql_log_bin = 0",
        "ALTER TABLE rds ADD `__#alibaba_rds_row_id#__` BIGINT NOT NULL AUTO_INCREMENT UNIQUE",
        "SET sql_log_bin = 1",
        "INSERT INTO rds (u) VALUES (4000000000)",
    ],
    "mariadb": [
        "SET old_mode = '', sql_mode = ''",
        "CREATE TABLE alias (v VARCHAR(5), t TEXT) CHARSET utf8",
        "INSERT INTO alias VALUES ('😀', '😀')",
        "CREATE TABLE bad_label (e ENUM(0xE9, 'ok'))",
        "INSERT INTO bad_label VALUES ('ok')",
        "CREATE TABLE clauses (id INT PRIMARY KEY, u INT DEFAULT @x := 2 + 3)",
        "ALTER TABLE clauses DROP CONSTRAINT PRIMARY KEY",
        "INSERT INTO clauses VALUES (1, 2)",
    ],
}
DUMPS = {
    "mysql84": {
        "position.sql": ["--source-data=1"],
        "commented.sql": ["--source-data=2", "--set-gtid-purged=COMMENTED"],
    },
    "mariadb": {"commented.sql": ["--master-data=2", "--gtid"]},
}


def capture(name: str, *options: str) -> None:
    folder = TESTDATA / "dumps" / name / "extras"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    with Server(name, *options) as server:
        cursor = server.connect().cursor()
        for sql in COMMON + OWN[name]:
            cursor.execute(sql)
        for file, flags in DUMPS[name].items():
            dump = command(server, "mysqldump", "--no-data", *flags, "shop", "votes")
            (folder / file).write_bytes(subprocess.check_output(dump, stderr=subprocess.DEVNULL))
        if name == "mariadb":
            login = ["--defaults-file=/dev/null", "-u", "root", "-S", server.socket]
            subprocess.run(
                ["mydumper", *login, "-B", "shop", "-o", folder / "mydumper"], check=True
            )
        rows = {}
        cursor.execute("SHOW FULL TABLES WHERE table_type = 'BASE TABLE'")
        for table, _ in cursor.fetchall():
            cursor.execute(f"SELECT * FROM {table}")
            columns = [column[0] for column in cursor.description]
            rows[table] = [dict(zip(columns, row, strict=True)) for row in cursor.fetchall()]
        cursor.execute("SHOW BINARY LOGS")
        [(file, size, *_)] = cursor.fetchall()
        cursor.execute(f"SELECT @@{'gtid_binlog_pos' if name == 'mariadb' else 'gtid_executed'}")
        answer = {"position": f"{file}:{size}", "gtids": cursor.fetchall()[0][0], "rows": rows}
        text = json.dumps(answer, ensure_ascii=False)
        (folder / "server.json").write_text(f"{text}\n", encoding="utf-8")
        cursor.execute("FLUSH BINARY LOGS")
        shutil.copy(server.log_dir / file, folder)


if __name__ == "__main__":
    capture("mysql84", "--gtid-mode=ON", "--enforce-gtid-consistency=ON")
    capture("mariadb")
