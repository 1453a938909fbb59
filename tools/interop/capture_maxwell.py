"""Runs a current Maxwell on throwaway servers, and rewrites testdata/interop/maxwell."""

import argparse
import json
import shutil
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path

from tools.capture.snapshot import Session
from tools.capture.workload import run_workload
from tools.interop.capture import BINLOG, Running, has_all_messages, wait_until
from tools.interop.jvm import CAPTURED, OPTIONS, PEERS
from tools.servers import Server

FOLDER = CAPTURED / "maxwell"
SERVERS = {
    "mysql84": ["--gtid-mode=ON", "--enforce-gtid-consistency=ON"],
    "mariadb": [],
}
CONNECTION = [
    *["--host=127.0.0.1", "--user=cdc", "--password=cdc", "--bootstrapper=none"],
    # Maxwell's own tables are kept out of the binlog.
    "--jdbc_options=sessionVariables=sql_log_bin=0&useSSL=false&allowPublicKeyRetrieval=true",
]
DUMPS = "SELECT 1 FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'"


def prepare(server: Server, session: Session, folder: Path) -> None:
    session.query("SET sql_log_bin = 0")
    session.query("CREATE USER cdc@'127.0.0.1' IDENTIFIED BY 'cdc'")
    session.query("GRANT ALL ON *.* TO cdc@'127.0.0.1'")
    if (before := folder / "before.sql").exists():
        for line in before.read_text().splitlines()[1:]:
            session.query(line)
        dump = [server.program("mysqldump"), "--no-defaults", f"--socket={server.socket}", "-uroot"]
        (folder / "schema.sql").write_bytes(subprocess.check_output([*dump, "-d", "-B", "shop"]))
    # Maxwell cannot start from an empty GTID set.
    session.query("SET sql_log_bin = 1")
    session.query("FLUSH PRIVILEGES")


def capture(name: str, classpath: str) -> None:
    folder = FOLDER / name
    with ExitStack() as stack:
        options = [*SERVERS[name], "--default-time-zone=+00:00"]
        server = stack.enter_context(Server(name, *options, tcp=True))
        session = stack.enter_context(closing(Session(server)))
        prepare(server, session, folder)
        running: Running = {}
        for run, settings in json.loads((FOLDER / "runs.json").read_text()).items():
            log = PEERS / f"target/maxwell-{name}-{run}.log"
            command = [
                "java",
                *OPTIONS,
                "-cp",
                classpath,
                str(PEERS / "maxwell/CaptureOptions.java"),
            ]
            command += [
                *CONNECTION,
                f"--port={server.port}",
                f"--replica_server_id={len(running) + 9}",
            ]
            command += [f"--{option}={value}" for option, value in settings.items()]
            with (folder / f"{run}.jsonl").open("wb") as records, log.open("wb") as errors:
                process = subprocess.Popen(command, stdout=records, stderr=errors)
            running[log] = stack.enter_context(process)
            stack.callback(process.kill)
            wait_until(run, lambda: len(session.query(DUMPS)) == len(running), running)
        own_workload = folder / "workload.sql"
        run_workload(server, own_workload if own_workload.exists() else CAPTURED / "workload.sql")
        wait_until("the last row", lambda: has_all_messages(folder), running)
        session.query("FLUSH BINARY LOGS")
        shutil.copyfile(server.log_dir / BINLOG, folder / BINLOG)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("classpath", help="Maxwell's jars, as for java -cp")
    classpath = parser.parse_args().classpath
    (PEERS / "target").mkdir(exist_ok=True)
    for name in SERVERS:
        capture(name, classpath)


if __name__ == "__main__":
    main()
