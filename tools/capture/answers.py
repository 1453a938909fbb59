"""Writes `answers/`: what servers say of GTID sets and events, and what mysqlbinlog prints."""

import json
import random
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pymysql

from tools.capture.logs import binlogs, reset
from tools.paths import TESTDATA
from tools.servers import Server, install

ANSWERS = TESTDATA / "answers"
PRINTED_CASES = [
    *(f"{s}-{c}" for s in ("mysql57", "mysql84", "mariadb") for c in ("statements", "gtids")),
    *("mysql84-anonymous-gtids", "mariadb-xa", "mariadb-two-phase-alter"),
]
A, B = "3e11fa47-71ca-11e1-9e33-c80aa9429562", "0a0b0c0d-1111-2222-3333-444455556666"
TEXTS = [
    *("", " ", ",", A, A.upper() + ":1", A.replace("-", "") + ":1", A[1:] + ":1", "g" + A[1:]),
    *(f" {A} : 1 - 3 : 5 ,\n\t{B}:2,,", f"{A}:1,{B}:1,{A}:2", f"{A}:1 {B}:1", f"{A}:t:1,{A}:2"),
    *(f"{A}:{i}" for i in ("", "0", "0-3", "-1", "1-", "1-2-3", "1.5", "1::2", "7:1-3:2-6", "4-4")),
    *(f"{A}:{i}" for i in (f"1-{2**63 - 2}", 2**63 - 1, 2**64)),
    *(f"{A}:{t}:1" for t in ("Tag", "_", "9a", "a b", "é", "a" * 32, "a" * 33, "b:2:a", "a:b")),
]

# Each is worded differently by some server in the Info column of SHOW BINLOG EVENTS.
USER_VALUES = ["1e14", "1e15", "1e-15", "1e-16", "-1e300", "-0e0", "0.00", "_utf8'a'", "_gbk''"]
SWITCHES = ["foreign_key_checks=0", "sql_auto_is_null=1", "unique_checks=0"]
MARIADB_SWITCHES = [
    *("check_constraint_checks=0", "sql_if_exists=1", "system_versioning_insert_history=1")
]


def random_set(rng: random.Random) -> str:
    entries = []
    for _ in range(rng.randrange(4)):
        starts = [rng.randint(1, 30) for _ in range(rng.randint(1, 5))]
        intervals = ":".join(f"{start}-{start + rng.choice([0, 1, 3, 20])}" for start in starts)
        entries.append(f"{rng.choice([A, A, B])}{rng.choice(['', '', ':a', ':a_'])}:{intervals}")
    return ",".join(entries)


def write_lines(name: str, rows: list[list[object]]) -> None:
    (ANSWERS / name).write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def ask_about_gtid_sets() -> None:
    with Server("mysql84") as server, server.connect() as connection:
        cursor = connection.cursor()

        def ask(function: str, a: object, b: object) -> object:
            cursor.execute(f"SELECT {function}(%s, %s)", (a, b))
            return cursor.fetchall()[0][0]

        def printed(text: str) -> object:
            try:
                return ask("GTID_SUBTRACT", text, "")
            except pymysql.MySQLError:
                return None

        write_lines("gtid-texts.jsonl", [[text, printed(text)] for text in TEXTS])
        rng = random.Random(1)
        pairs: list[list[object]] = []
        for _ in range(80):
            a, b = random_set(rng), random_set(rng)
            difference = ask("GTID_SUBTRACT", a, b)
            intersection = ask("GTID_SUBTRACT", a, difference)
            is_subset = bool(ask("GTID_SUBSET", a, b))
            pairs.append([a, b, printed(f"{a},{b}"), intersection, difference, is_subset])
        write_lines("gtid-pairs.jsonl", pairs)


def list_odd_events(name: str) -> None:
    def run(*statements: str | bytes) -> None:
        with server.connect() as connection:
            for statement in statements:
                connection.query(statement)

    with Server(name) as server:
        reset(server)
        run("CREATE DATABASE `a``b`", "CREATE TABLE `a``b`.t (a TEXT)")
        insert, as_statement = "INSERT INTO `a``b`.t VALUES (@v)", "SET binlog_format = STATEMENT"
        for value in USER_VALUES:
            run(as_statement, f"SET @v = {value}", insert)
        nul = "\0" if name == "mariadb" else ""  # MySQL's listing stops at a NUL.
        for text in (f"杭😀{nul}".encode(), b"\xe6\x9d \xff\xed\xa0\x80\xc0\x80\xe6"):
            odd_insert = b"INSERT INTO `a``b`.t VALUES (HEX(_binary'%b'))" % text
            run(odd_insert, as_statement, odd_insert)
        switches = SWITCHES + (MARIADB_SWITCHES if name == "mariadb" else [])
        for switch in [*switches, ", ".join(switches)]:
            run("USE `a``b`", f"SET {switch}", insert, as_statement, "DELETE FROM t")
        if name == "mariadb":  # A group commit.
            run("SET GLOBAL binlog_commit_wait_count = 2, GLOBAL binlog_commit_wait_usec = 9000000")
            with ThreadPoolExecutor() as pool:
                list(pool.map(run, [insert, insert]))
        run("CREATE TABLE `a``b`.m (a TEXT) ENGINE = MyISAM")
        run("SET GLOBAL binlog_stmt_cache_size = 4096, GLOBAL max_binlog_stmt_cache_size = 4096")
        with suppress(pymysql.MySQLError):  # Too large to log, so an Incident takes its place.
            run("INSERT INTO `a``b`.m VALUES (REPEAT('a', 20000))")
        folder = ANSWERS / f"{name}-info"
        folder.mkdir(exist_ok=True)
        for file, content in binlogs(server, in_use=False).items():
            (folder / file).write_bytes(content)


def print_case(case: str) -> None:
    command = [str(install(case.split("-")[0]) / "mysqlbinlog"), "--no-defaults"]
    files = sorted(path.name for path in (TESTDATA / case).glob("mysql-bin.*"))
    with tempfile.TemporaryDirectory() as loads:
        command += ["-vv", "--base64-output=decode-rows", f"--local-load={loads}", *files]
        text = subprocess.check_output(command, cwd=TESTDATA / case, env={"TZ": "UTC"})
    (ANSWERS / f"{case}.txt").write_bytes(text.replace(loads.encode(), b"."))


if __name__ == "__main__":
    ANSWERS.mkdir(exist_ok=True)
    ask_about_gtid_sets()
    for server_name in ("mysql8021", "mysql80", "mysql84", "mysql96", "mariadb"):
        list_odd_events(server_name)
    for printed_case in PRINTED_CASES:
        print_case(printed_case)
