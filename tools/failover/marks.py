"""Places to rewind to, taken from the server while the load writes on between them."""

import json
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from tools.failover.load import Load
from tools.servers import Server


@dataclass
class Mark:
    option: str
    value: str
    changes_before: int


def log_end(server: Server) -> tuple[str, int]:
    with server.connect() as connection, connection.cursor() as cursor:
        cursor.execute("SHOW BINARY LOGS")
        name, size, *_ = cursor.fetchall()[-1]
        return name, size


def _position(server: Server, load: Load, _scratch: Path) -> Mark:
    name, offset = log_end(server)
    return Mark("--position", f"{name}:{offset}", len(load.written))


def _time(_server: Server, load: Load, _scratch: Path) -> Mark:
    # MariaDB logs whole seconds, so the mark is the start of a second in which nothing is written.
    second = int(time.time()) + 1
    time.sleep(max(0, second + 0.05 - time.time()))
    return Mark("--time", f"{datetime.fromtimestamp(second, UTC):%FT%TZ}", len(load.written))


def _canal_cursor(server: Server, load: Load, scratch: Path) -> Mark:
    """The ZooKeeper node of a Canal that has sent a transaction up to its Xid."""
    name, start = log_end(server)
    load.transaction()
    with server.connect() as connection, connection.cursor() as cursor:
        cursor.execute("SHOW BINLOG EVENTS IN %s FROM %s", (name, start))
        (xid,) = (offset for _, offset, kind, *_ in cursor.fetchall() if kind == "Xid")
    address = {"address": "127.0.0.1", "port": server.port}
    place = {"journalName": name, "position": xid, "timestamp": int(time.time()) * 1000}
    node = {
        "@type": "com.alibaba.otter.canal.protocol.position.LogPosition",
        "identity": {"slaveId": -1, "sourceAddress": address},
        "postion": {"gtid": "", "included": False, "serverId": 1, **place},  # Canal's spelling.
    }
    path = scratch / "cursor.json"
    path.write_text(json.dumps(node))
    return Mark("--canal-cursor", str(path), len(load.written))


def write_marks(server: Server, load: Load, scratch: Path) -> list[Mark]:
    """One mark of each kind. Rows, DDL and a rotation follow each, so a rewind crosses them."""
    marks = []
    for take in (_position, _time, _canal_cursor):
        load.transaction()
        marks.append(take(server, load, scratch))
        for write in (load.transaction, load.alter, load.transaction, load.rotate):
            write()
    load.transaction()
    return marks
