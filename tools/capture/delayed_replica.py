"""Writes the binlog of a replica that runs behind its source, and what the two servers said."""

import json
import re
import shutil
import subprocess
import time
from typing import Any

from pymysql.cursors import Cursor

from tools.paths import TESTDATA
from tools.servers import Server

FOLDER = TESTDATA / "delayed-replica"
OPTIONS = ["--gtid-mode=ON", "--enforce-gtid-consistency=ON", "--binlog-rows-query-log-events"]
ZONES = ["+00:00", "+08:00", "-03:30"]
STATEMENTS = [
    "INSERT d.t VALUES (1, 'one', '2026-12-31 23:59:59.250')",
    "INSERT d.t VALUES (2, 'two', '1970-01-01 00:00:01')",
    "INSERT d.t VALUES (3, 'three', '0000-00-00')",
    f"UPDATE d.t SET note = 'long' WHERE id = 1 AND '{'é' * 8200}' <> ''",
]
CLOCK = re.compile(
    r"last_committed=(\d+)\tsequence_number=(\d+)\t\S+\t"
    r"original_committed_timestamp=(\d+)\timmediate_commit_timestamp=(\d+)"
)


def column(cursor: Cursor, sql: str) -> list[Any]:
    cursor.execute(sql)
    return [value for (value,) in cursor.fetchall()]


def main() -> None:
    with (
        Server("mysql84", *OPTIONS, tcp=True) as source,
        Server("mysql84", *OPTIONS, "--server-id=2") as replica,
    ):
        writer, reader = source.connect().cursor(), replica.connect().cursor()
        reader.execute(
            "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_USER = 'root',"
            f" SOURCE_PORT = {source.port}, SOURCE_AUTO_POSITION = 1, SOURCE_DELAY = 2"
        )
        reader.execute("CREATE DATABASE local_to_replica")
        reader.execute("START REPLICA")
        writer.execute("SET time_zone = '+00:00', sql_mode = ''")
        writer.execute("CREATE DATABASE d")
        writer.execute("CREATE TABLE d.t (id INT PRIMARY KEY, note TEXT, at TIMESTAMP(3))")
        for sql in STATEMENTS:
            writer.execute(sql)
            time.sleep(0.3)
        [executed] = column(writer, "SELECT @@gtid_executed")
        if column(reader, f"SELECT WAIT_FOR_EXECUTED_GTID_SET('{executed}', 60)") != [0]:
            raise RuntimeError("the replica did not catch up")
        reader.execute("FLUSH BINARY LOGS")
        log = shutil.copyfile(replica.log_dir / "mysql-bin.000001", FOLDER / "mysql-bin.000001")
        timestamps = {}
        for zone in ZONES:
            reader.execute("SET time_zone = %s", (zone,))
            timestamps[zone] = column(reader, "SELECT CAST(at AS CHAR) FROM d.t ORDER BY id")
        mysqlbinlog = [replica.program("mysqlbinlog"), "--no-defaults", str(log)]
        printed = subprocess.check_output(mysqlbinlog, text=True)
        answers = {
            "threads": [int(number) for number in re.findall(r"\tthread_id=(\d+)", printed)],
            "statements": STATEMENTS[:-1],
            "last_statement_bytes": len(STATEMENTS[-1].encode()),
            "timestamps": timestamps,
            "clocks": [list(map(int, numbers)) for numbers in CLOCK.findall(printed)],
        }
    (FOLDER / "answers.json").write_text(json.dumps(answers) + "\n")


if __name__ == "__main__":
    main()
