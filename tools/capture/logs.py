"""Installs the servers and captures the test binlogs again. See README.md."""

import argparse
import json
import secrets
import shutil
import subprocess
import time
from collections import defaultdict
from contextlib import closing
from fnmatch import fnmatch
from itertools import pairwise

from pymysql.cursors import DictCursor

from tools.capture.cases import AMBIGUOUS, CASES, Case
from tools.capture.snapshot import USER_DATABASE, Session, take_snapshot
from tools.capture.workload import run_workload
from tools.paths import TESTDATA
from tools.servers import Server

SERVER_UUID = "b1e0c0de-7e57-4da7-a000-5e2f00d1ce84"
REPLICATION_TIMEOUT_SECONDS = 60

Files = dict[str, bytes]


def reset(server: Server) -> None:
    """Leaves no user database, no GTIDs, and an empty first binlog."""
    with closing(Session(server)) as session:
        for [database] in session.texts(
            f"SELECT schema_name FROM information_schema.schemata WHERE schema_name {USER_DATABASE}"
        ):
            session.query(f"DROP DATABASE `{database}`")
        is_recent = server.name in ("mysql84", "mysql96")
        session.query("RESET BINARY LOGS AND GTIDS" if is_recent else "RESET MASTER")


def binlogs(server: Server, *, in_use: bool) -> Files:
    """The server's binlogs, and its own listing of their events."""
    with closing(Session(server)) as session:
        names = [row[0] for row in session.texts("SHOW BINARY LOGS")]
        if not in_use:
            session.query("FLUSH BINARY LOGS")
    client = [server.program("mysql"), "--no-defaults", "--user=root", f"--socket={server.socket}"]
    client += ["--batch", "--skip-column-names", "--default-character-set=utf8mb4"]
    show = "".join(f"SHOW BINLOG EVENTS IN '{name}';" for name in names)
    files = {name: (server.log_dir / name).read_bytes() for name in names}
    return {**files, "events.tsv": with_ends(subprocess.check_output([*client, "--execute", show]))}


def with_ends(listing: bytes) -> bytes:
    """MariaDB 11 lists no End_log_pos inside a transaction. The next event's Pos stands in."""
    rows = [line.split(b"\t") for line in listing.removesuffix(b"\n").split(b"\n")]
    for row, following in pairwise(rows):
        if row[4] == b"0":
            row[4] = following[1]
    return b"".join(b"\t".join(row) + b"\n" for row in rows)


def relay_logs(source: Server) -> Files:
    """The closed relay logs of a new replica that has fetched all of the source's only binlog."""
    word, replica_word = ("Master", "SLAVE") if source.name == "mariadb" else ("Source", "REPLICA")
    change = "CHANGE MASTER TO" if source.name == "mariadb" else "CHANGE REPLICATION SOURCE TO"
    with closing(Session(source)) as session:
        [[name, size, *_]] = session.texts("SHOW BINARY LOGS")
    options = ["--server-id=2", "--relay-log=relay-bin", "--max-relay-log-size=4096"]
    with Server(source.name, *options) as replica, replica.connect() as connection:
        cursor = connection.cursor(DictCursor)
        cursor.execute(
            f"{change} {word}_HOST = '127.0.0.1', {word}_PORT = {source.port},"
            f" {word}_USER = 'root', {word}_LOG_FILE = '{name}', {word}_LOG_POS = 4"
        )
        cursor.execute(f"START {replica_word} IO_THREAD")
        deadline = time.monotonic() + REPLICATION_TIMEOUT_SECONDS
        while True:
            cursor.execute(f"SHOW {replica_word} STATUS")
            [status] = cursor.fetchall()
            if status[f"Read_{word}_Log_Pos"] == int(size):
                break
            if time.monotonic() > deadline:
                raise RuntimeError(f"the replica did not catch up: {status['Last_IO_Error']}")
            time.sleep(0.1)
        cursor.execute(f"STOP {replica_word}")
        cursor.execute("FLUSH RELAY LOGS")
        *closed, _open = sorted(replica.data_dir.glob("relay-bin.[0-9]*"))
        return {path.name: path.read_bytes() for path in closed}


def tables(server: Server) -> bytes:
    """The rows that each table holds now."""
    with closing(Session(server)) as session:
        held = {f"{t.database}.{t.name}": rows for t, rows in take_snapshot(session).items()}
    return f"{json.dumps(held, ensure_ascii=False)}\n".encode()


def capture(server: Server, case: Case) -> None:
    reset(server)
    changes = run_workload(server, TESTDATA / "sql" / case.sql)
    if case.name == "relay":
        files = relay_logs(server)
    else:
        files = binlogs(server, in_use=case.name == "in-use")
    if case.name != "encrypted":
        lines = (
            json.dumps(c.to_json(), ensure_ascii=False, separators=(",", ":")) for c in changes
        )
        files["expected.jsonl"] = "".join(f"{line}\n" for line in lines).encode()
    if case.name in AMBIGUOUS or case.name == "savepoint-accent":
        files["tables.json"] = tables(server)
    folder = TESTDATA / case.folder
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    print(f"{case.folder}: {len(changes)} changes, {sum(map(len, files.values()))} bytes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="case folders, such as '*-shop'")
    patterns = parser.parse_args().patterns
    for pattern in patterns:
        if not any(fnmatch(case.folder, pattern) for case in CASES):
            parser.error(f"no case matches {pattern}")
    by_server = defaultdict(list)
    for case in CASES:
        if any(fnmatch(case.folder, pattern) for pattern in patterns):
            by_server[case.server, case.options].append(case)
    for (name, options), cases in by_server.items():
        server = Server(name, tcp=any(case.name == "relay" for case in cases), uuid=SERVER_UUID)
        server.options += [option.format(root=server.root) for option in options]
        (server.root / "keys").write_text(f"1;{secrets.token_hex(32)}\n")  # For --encrypt-binlog.
        with server:
            for case in cases:
                capture(server, case)


if __name__ == "__main__":
    main()
