"""Checks that `binlogue rows --follow` on a live server equals a read of the finished files.

    python -m tools.follow target/release/binlogue [--seconds 2] [mysql84 mariadb]

Three connections write rows and DDL through rotations, a clean restart and a crash.
"""

from __future__ import annotations

import argparse
import itertools
import json
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pymysql

from tools.servers import NAMES, Server

WRITERS = 3
CATCH_UP_SECONDS = 60
# No row that the server keeps is missing from its log, even after a crash.
OPTIONS = ["--max-binlog-size=262144", "--sync-binlog=1", "--innodb-flush-log-at-trx-commit=1"]
keys = itertools.count()


def write(server: Server, table: str, ending: threading.Event) -> None:
    """Writes until the server goes away."""
    try:
        with server.connect(database="live") as connection:
            cursor = connection.cursor()
            for round_number in itertools.count(1):
                rows = [(next(keys), "x" * (round_number * 37 % 900)) for _ in range(10)]
                connection.begin()
                cursor.executemany(f"INSERT INTO {table} (id, body) VALUES (%s, %s)", rows)
                cursor.execute(f"UPDATE {table} SET body = 'changed' WHERE id = {rows[0][0]}")
                cursor.execute(f"DELETE FROM {table} WHERE id = {rows[1][0]}")
                connection.commit()
                if round_number % 40 == 0:
                    column = f"c{next(keys)}"
                    cursor.execute(f"ALTER TABLE {table} ADD {column} INT DEFAULT 7 FIRST")
                    cursor.execute(f"INSERT INTO {table} (id) VALUES ({next(keys)})")
                    cursor.execute(f"ALTER TABLE {table} DROP {column}")
    except pymysql.Error:
        if not ending.is_set():
            raise


def load(server: Server, seconds: float, *, crash: bool) -> None:
    """Ends the server in the middle of the writing, and starts it again."""
    ending = threading.Event()
    with ThreadPoolExecutor(WRITERS) as pool:
        writers = [pool.submit(write, server, f"t{n}", ending) for n in range(WRITERS)]
        try:
            time.sleep(seconds)
            with server.connect() as connection:
                connection.cursor().execute("FLUSH BINARY LOGS")
            time.sleep(seconds / 4)
        finally:
            ending.set()
            (server.kill if crash else server.stop)()
    for writer in writers:
        writer.result()
    server.start()


def check(program: str, name: str, seconds: float) -> None:
    command = [program, "rows", "--format", "json"]
    with Server(name, *OPTIONS) as server:
        with server.connect() as connection:
            cursor = connection.cursor()
            cursor.execute("CREATE DATABASE live")
            for n in range(WRITERS):
                cursor.execute(f"CREATE TABLE live.t{n} (id INT PRIMARY KEY, body TEXT)")
        output = server.root / "followed.jsonl"
        with output.open("wb") as sink:
            first = str(server.log_dir / "mysql-bin.000001")
            follower = subprocess.Popen([*command, "--follow", first], stdout=sink)
        try:
            load(server, seconds, crash=False)
            load(server, seconds, crash=True)
            with server.connect() as connection:
                cursor = connection.cursor()
                cursor.execute(f"INSERT INTO live.t0 (id) VALUES ({next(keys)})")
                kept = sum(cursor.execute(f"SELECT id FROM live.t{n}") for n in range(WRITERS))
            server.stop()
            finished = subprocess.check_output([*command, str(server.log_dir)])
            deadline = time.monotonic() + CATCH_UP_SECONDS
            while output.stat().st_size < len(finished) and time.monotonic() < deadline:
                if follower.poll() is not None:
                    break
                time.sleep(0.05)
            if follower.poll() is not None:
                sys.exit(f"{name}: --follow ended with {follower.returncode}")
        finally:
            follower.terminate()
            follower.wait()
        if output.read_bytes() != finished:
            sys.exit(f"{name}: --follow differs from a read of the finished files")
        files = len(list(server.log_dir.glob("mysql-bin.0*")))

    ops = [json.loads(line)["op"] for line in finished.splitlines()]
    if ops.count("insert") - ops.count("delete") != kept:
        sys.exit(f"{name}: the changes do not add up to the {kept} rows that SELECT gives")
    statements = ops.count("statement")
    print(f"{name}: equal: {len(ops) - statements} rows, {statements} statements, {files} files")


def main() -> None:
    parser = argparse.ArgumentParser(description="Check --follow against live servers.")
    parser.add_argument("program")
    parser.add_argument("names", nargs="*", metavar="server", help=", ".join(NAMES))
    parser.add_argument("--seconds", type=float, default=2, help="of writing before each restart")
    arguments = parser.parse_intermixed_args()
    for name in arguments.names or ["mysql84", "mariadb"]:
        check(arguments.program, name, arguments.seconds)


if __name__ == "__main__":
    main()
