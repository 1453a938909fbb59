"""Runs Canal with several settings on a throwaway MySQL, and rewrites testdata/interop/canal."""

import shutil
import subprocess
import sys
from contextlib import closing

from tools.capture.snapshot import Session
from tools.capture.workload import run_workload
from tools.interop.jvm import CAPTURED, PEERS, java
from tools.paths import CACHE
from tools.servers import Server

FOLDER = CAPTURED / "canal"
LOG = PEERS / "target/canal-settings.log"
SERVER_UUID = "b1e0c0de-7e57-4da7-a000-5e2f00d1ce57"
BINLOG = "mysql-bin.000002"


def main() -> None:
    LOG.parent.mkdir(exist_ok=True)
    command = java("canal/CaptureSettings.java")
    options = ["--gtid-mode=ON", "--enforce-gtid-consistency=ON", "--default-time-zone=+00:00"]
    # Canal knows a missing table by the text of the server's message.
    options.append(f"--lc-messages-dir={CACHE / 'mysql57/share/mysql'}")
    with Server("mysql57", *options, tcp=True, uuid=SERVER_UUID) as server:
        with closing(Session(server)) as session:
            # Canal cannot start from an empty GTID set, so this is logged, in the file before.
            session.query("GRANT ALL ON *.* TO cdc@'127.0.0.1' IDENTIFIED BY 'cdc'")
            session.query("FLUSH BINARY LOGS")
            run_workload(server, FOLDER / "workload.sql")
            session.query("FLUSH BINARY LOGS")
        shutil.copyfile(server.log_dir / BINLOG, FOLDER / BINLOG)
        command += ["runs.json", str(server.port), BINLOG, f"{SERVER_UUID}:1"]
        LOG.parent.mkdir(exist_ok=True)
        with LOG.open("wb") as log:
            if subprocess.run(command, cwd=FOLDER, stdout=log, stderr=log, check=False).returncode:
                sys.exit(f"Canal failed; see {LOG}")


if __name__ == "__main__":
    main()
