"""Runs Maxwell, Canal and Debezium on one throwaway MySQL, and rewrites testdata/interop."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from tools.capture.snapshot import Session
from tools.capture.workload import run_workload
from tools.interop.jvm import CAPTURED, PEERS, java
from tools.paths import CACHE
from tools.servers import Server

REPLICAS = 6  # Debezium runs four engines.
SERVER_UUID = "b1e0c0de-7e57-4da7-a000-5e2f00d1ce84"
SERVER_OPTIONS = [
    "--gtid-mode=ON",
    "--enforce-gtid-consistency=ON",
    "--binlog-row-metadata=FULL",
    "--default-time-zone=+00:00",
    "--default-authentication-plugin=mysql_native_password",
]
WORK = PEERS / "target/capture"  # Keeps the programs' logs.
BINLOG = "mysql-bin.000001"
LAST_ROW = b'"the end"'
# Each line of these is written before the line of another file that it belongs to.
ROUTING_FILES = {"maxwell-partitions.jsonl", "canal-topics.jsonl"}
TIMEOUT_SECONDS = 120

Running = dict[Path, subprocess.Popen[bytes]]


def wait_until(what: str, is_done: Callable[[], bool], running: Running) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not is_done():
        ended = [log for log, process in running.items() if process.poll() is not None]
        if ended or time.monotonic() > deadline:
            sys.exit(f"gave up waiting for {what}; see {', '.join(map(str, ended or running))}")
        time.sleep(0.2)


def has_all_messages(folder: Path) -> bool:
    files = (file for file in folder.glob("*.jsonl") if file.name not in ROUTING_FILES)
    return all(LAST_ROW in text and text.endswith(b"\n") for text in map(Path.read_bytes, files))


def java_11() -> str:
    """This Maxwell needs the Nashorn classes, which later Javas lack."""
    prefix = CACHE / "java11"
    if not (prefix / "bin/java").exists():
        create = ["micromamba", "create", "--quiet", "--yes", "--prefix", str(prefix)]
        subprocess.run(
            [*create, "--override-channels", "-c", "conda-forge", "openjdk=11"], check=True
        )
    return str(prefix / "bin/java")


def main() -> None:
    commands = {
        "maxwell": java("maxwell/CaptureMaxwell.java", java_11()),
        "canal": java("canal/CaptureCanal.java"),
        "debezium": java("debezium/CaptureDebezium.java"),
    }
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(parents=True)
    with ExitStack() as stack:
        server = stack.enter_context(
            Server("mysql8021", *SERVER_OPTIONS, tcp=True, uuid=SERVER_UUID)
        )
        session = stack.enter_context(closing(Session(server)))
        session.query("SET sql_log_bin = 0")
        # Debezium cannot start from an empty GTID set.
        session.query(f"SET GLOBAL gtid_purged = '{SERVER_UUID}:1'")
        session.query("CREATE USER cdc@'127.0.0.1' IDENTIFIED BY 'cdc'")
        session.query("GRANT ALL ON *.* TO cdc@'127.0.0.1'")

        running: Running = {}
        for name, command in commands.items():
            log = WORK / f"{name}.log"
            sink = stack.enter_context(log.open("wb"))
            running[log] = stack.enter_context(
                subprocess.Popen([*command, str(server.port)], cwd=WORK, stdout=sink, stderr=sink)
            )
            stack.callback(running[log].kill)
        dumps = "SELECT 1 FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'"
        wait_until(
            "the programs to connect", lambda: len(session.query(dumps)) == REPLICAS, running
        )

        changes = run_workload(server, CAPTURED / "workload.sql")
        rows = (change.to_json() for change in changes if change.table.database != "maxwell")
        lines = (json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows)
        (WORK / "selected.jsonl").write_text("".join(lines), encoding="utf-8")
        session.query("FLUSH BINARY LOGS")
        shutil.copyfile(server.log_dir / BINLOG, WORK / BINLOG)
        wait_until("the last row", lambda: has_all_messages(WORK), running)
    for file in [WORK / BINLOG, *WORK.glob("*.jsonl")]:
        shutil.copyfile(file, CAPTURED / file.name)


if __name__ == "__main__":
    main()
