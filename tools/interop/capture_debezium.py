"""Runs Debezium with each file of settings in testdata/interop/debezium, and rewrites its cases."""

import shutil
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

from tools.interop.capture import BINLOG, SERVER_UUID, wait_until
from tools.interop.jvm import CAPTURED, PEERS, java
from tools.servers import Server

FOLDER = CAPTURED / "debezium"
GTIDS = ["--gtid-mode=ON", "--enforce-gtid-consistency=ON"]
# Each case's server, its options, and the files of settings to run.
CASES = {
    "mysql": ("mysql84", GTIDS, "*"),
    "mysql-no-gtids": ("mysql84", [], "transactions"),
    "mariadb": ("mariadb", [], "everything"),
}


def engine_settings(file: Path, server: str) -> str:
    """The engine names the converter's settings its own way, and reads backslashes as escapes."""
    settings = file.read_text().replace("\\", "\\\\")
    if "schemas.enable=true" in settings.splitlines():
        settings += "key.converter.schemas.enable=true\nvalue.converter.schemas.enable=true\n"
    if server == "mariadb":
        settings += "connector.class=io.debezium.connector.mariadb.MariaDbConnector\n"
    return settings


def capture(case: str, name: str, options: list[str], pattern: str) -> None:
    files = sorted(FOLDER.glob(f"{pattern}.properties"))
    engines = [text for file in files for text in (file.stem, engine_settings(file, name))]
    command, work = java("debezium/CaptureDebezium.java"), PEERS / "target/debezium" / case
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    with ExitStack() as stack:
        options = [*options, "--default-time-zone=+00:00"]
        server = stack.enter_context(Server(name, *options, tcp=True, uuid=SERVER_UUID))
        cursor = stack.enter_context(closing(server.connect())).cursor()
        cursor.execute("SET sql_log_bin = 0")
        cursor.execute("CREATE USER cdc@'127.0.0.1' IDENTIFIED BY 'cdc'")
        cursor.execute("GRANT ALL ON *.* TO cdc@'127.0.0.1'")
        cursor.execute("SET sql_log_bin = 1")
        # Debezium cannot start from an empty GTID set. It never sends this statement.
        cursor.execute("FLUSH PRIVILEGES")

        log = work / "debezium.log"
        sink = stack.enter_context(log.open("wb"))
        command += [str(server.port), *engines]
        process = stack.enter_context(subprocess.Popen(command, cwd=work, stdout=sink, stderr=sink))
        stack.callback(process.kill)
        dumps = "SELECT 1 FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'"
        wait_until("the engines", lambda: cursor.execute(dumps) == len(files), {log: process})

        for line in (FOLDER / "workload.sql").read_text(encoding="utf-8").splitlines():
            if line.endswith(";"):
                cursor.execute(line.removesuffix(";"))
        # Once this row of the next file is there, so is all of the first file.
        cursor.execute("FLUSH BINARY LOGS")
        cursor.execute("INSERT INTO notes VALUES (101, 'after the end')")
        outputs = [work / f"{file.stem}.jsonl" for file in files]
        wait_until(
            "the last row",
            lambda: all(b"after the end" in file.read_bytes() for file in outputs),
            {log: process},
        )
        (FOLDER / case).mkdir(exist_ok=True)
        shutil.copyfile(server.log_dir / BINLOG, FOLDER / case / BINLOG)
    for output in outputs:
        lines = output.read_bytes().partition(b"after the end")[0].splitlines(keepends=True)[:-1]
        lines = lines[:-1] if b'"status":"BEGIN"' in lines[-1] else lines
        (FOLDER / case / output.name).write_bytes(b"".join(lines))


if __name__ == "__main__":
    for chosen in sys.argv[1:] or CASES:
        capture(chosen, *CASES[chosen])
