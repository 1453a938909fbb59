"""The rows of the table: what each reader runs, what work it does, and how its rows are counted."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import Enum, auto
from functools import cache
from pathlib import Path
from typing import Literal

from tools.bench import programs
from tools.bench.enlarge import split
from tools.bench.programs import Command

WORKLOADS = ("oltp", "bulk", "json", "compressed")
JSON_ROW = '^[{]"op":"(insert|update|delete)"'
TEXT_ROW = "^[^ ]+ [^ ]+ (insert|update|delete) "
SQL_ROW = "^(INSERT INTO|UPDATE|DELETE FROM) "
MYSQLBINLOG_ROW = "^### (INSERT INTO|UPDATE|DELETE FROM) "
LAST_COMMIT = "LAST_COMMIT"


@cache
def last_commit(binlog: Path) -> str:
    """The commit time in the last GTID event."""
    gtid_event = split(binlog.read_bytes())[1][-1][0]
    micros = int.from_bytes(gtid_event[61:68], "little") & (1 << 55) - 1
    return (datetime.fromtimestamp(0, UTC) + timedelta(microseconds=micros)).isoformat()


class Rows(Enum):
    """How many row changes a reader must find."""

    ALL = auto()
    NONE = auto()
    TRANSACTIONS = auto()  # In place of rows, it prints one such line for each transaction.
    UNCOUNTED = auto()


@dataclass(frozen=True)
class Reader:
    name: str  # For --only.
    title: str
    group: Literal["binlogue", "peer", "floor"]
    work: str
    program: Callable[[], Command]
    options: str = ""
    # A reader that prints rows has the pattern of a row's first line. The others print a count.
    row_line: str | None = None
    count_line: str = r"^(\d+)$"
    rows: Rows = Rows.ALL
    workloads: tuple[str, ...] = WORKLOADS

    def command(self, binlog: Path) -> Command:
        options = self.options.split()
        if LAST_COMMIT in options:
            options[options.index(LAST_COMMIT)] = last_commit(binlog)
        return [*self.program(), *options, binlog]

    def stated_count(self, output: str) -> int | None:
        match = re.search(self.count_line, output, re.MULTILINE)
        return int(match[1]) if match else None


def all_readers(built_binlogue: Path | None) -> list[Reader]:
    def binlogue() -> Command:
        return [built_binlogue.resolve()] if built_binlogue else programs.binlogue()

    return [
        Reader(
            "loop",
            "binlogue: `changes()` and `for` loops",
            "binlogue",
            "CRCs, values, UTF-8, JSON; committed rows",
            programs.library,
            "loop",
        ),
        Reader(
            "stream",
            "binlogue: `ChangeDecoder`, an event a push",
            "binlogue",
            "The same, with a `Vec` for each event",
            programs.library,
            "stream",
        ),
        Reader(
            "serde",
            "binlogue: `Row::deserialize`",
            "binlogue",
            "CRCs; committed `orders` as structs with chrono and rust_decimal fields",
            programs.library,
            "serde",
            workloads=("oltp", "bulk"),
        ),
        Reader(
            "try-from",
            "binlogue: `TryFrom<Value>`",
            "binlogue",
            "The same structs",
            programs.library,
            "try-from",
            workloads=("oltp", "bulk"),
        ),
        Reader(
            "visit",
            "binlogue: `Rows::visit`",
            "binlogue",
            "CRCs, values, UTF-8, JSON",
            programs.library,
            "visit",
        ),
        Reader(
            "check",
            "`binlogue check --threads 1`",
            "binlogue",
            "CRCs, values, UTF-8, JSON; tracks transactions",
            binlogue,
            "check --threads 1",
            count_line=r"^rows +(\d+)$",
        ),
        Reader(
            "check-2",
            "`binlogue check --threads 2`",
            "binlogue",
            "The same, on two threads",
            binlogue,
            "check --threads 2",
            count_line=r"^rows +(\d+)$",
        ),
        Reader(
            "mysql_common",
            "mysql_common",
            "peer",
            "Values, UTF-8, JSON",
            programs.rust_peers,
            "mysql_common",
        ),
        Reader(
            "connector-rust",
            "mysql-binlog-connector-rust",
            "peer",
            "Values, UTF-8, JSON",
            programs.rust_peers,
            "connector-rust",
        ),
        Reader(
            "mysql_cdc",
            "mysql_cdc (JSON left as bytes)",
            "peer",
            "Values; UTF-8 except in TEXT",
            programs.rust_peers,
            "mysql_cdc",
        ),
        Reader("go-mysql", "go-mysql", "peer", "Values; JSON turned into text", programs.go_mysql),
        Reader(
            "connector-java",
            "mysql-binlog-connector-java",
            "peer",
            "Values, JSON; UTF-8 except in TEXT",
            programs.connector_java,
        ),
        Reader(
            "rows-1",
            "`binlogue rows --format json --threads 1`",
            "binlogue",
            "CRCs, values, UTF-8, JSON; prints committed rows",
            binlogue,
            "rows --format json --threads 1",
            row_line=JSON_ROW,
        ),
        Reader(
            "rows-2",
            "`binlogue rows --format json --threads 2`",
            "binlogue",
            "The same, on two threads",
            binlogue,
            "rows --format json --threads 2",
            row_line=JSON_ROW,
        ),
        Reader(
            "text",
            "`binlogue rows --threads 1`",
            "binlogue",
            "The same, as text on one thread",
            binlogue,
            "rows --threads 1",
            row_line=TEXT_ROW,
        ),
        Reader(
            "rows-mysqlbinlog",
            "`binlogue rows --format mysqlbinlog --threads 1`",
            "binlogue",
            "CRCs, values, JSON; prints every event and committed row",
            binlogue,
            "rows --format mysqlbinlog --threads 1",
            row_line=MYSQLBINLOG_ROW,
        ),
        *(
            Reader(
                f"maxwell-{threads}",
                f"`binlogue rows --format maxwell --threads {threads}`",
                "binlogue",
                work,
                binlogue,
                f"rows --format maxwell --threads {threads}",
                row_line='"type":"(insert|update|delete)"',
            )
            for threads, work in enumerate(["Prints committed rows", "The same, on two threads"], 1)
        ),
        Reader(
            "sql",
            "`binlogue rows --format sql --threads 1`",
            "binlogue",
            "Prints committed rows as statements",
            binlogue,
            "rows --format sql --threads 1",
            row_line=SQL_ROW,
        ),
        Reader(
            "undo",
            "`binlogue undo`",
            "binlogue",
            "The same backwards, through a temporary file",
            binlogue,
            "undo --table *.*",
            row_line=SQL_ROW,
        ),
        Reader(
            "txns",
            "`binlogue txns --format json`",
            "binlogue",
            "CRCs; counts rows, and prints each transaction",
            binlogue,
            "txns --format json --threads 1",
            row_line='"outcome":"commit"',
            rows=Rows.TRANSACTIONS,
        ),
        Reader(
            "events",
            "`binlogue events --format json`",
            "binlogue",
            "CRCs; prints every field of every event, and no value",
            binlogue,
            "events --format json --threads 1",
            row_line='"type":"Gtid"',
            rows=Rows.TRANSACTIONS,
        ),
        Reader(
            "mysqlbinlog",
            "`mysqlbinlog -v --base64-output=decode-rows`",
            "peer",
            "Values, JSON; prints every event and row",
            programs.mysqlbinlog,
            "-v --base64-output=decode-rows",
            row_line=MYSQLBINLOG_ROW,
        ),
        Reader(
            "our-mysqlbinlog",
            "`binlogue mysqlbinlog -v --base64-output=decode-rows`",
            "binlogue",
            "The same, and CRCs",
            binlogue,
            "mysqlbinlog -v --base64-output=decode-rows",
            row_line=MYSQLBINLOG_ROW,
        ),
        Reader(
            "locate",
            "`binlogue locate --time`",
            "binlogue",
            "CRCs; finds the last transaction",
            binlogue,
            f"locate --time {LAST_COMMIT}",
            count_line=r"^[^ ]+:(\d+) ",
            rows=Rows.UNCOUNTED,
            workloads=("oltp",),
        ),
        Reader(
            "skip",
            "`binlogue rows --table none.none --threads 1`",
            "binlogue",
            "CRCs; tracks transactions, and selects no row",
            binlogue,
            "rows --table none.none --threads 1",
            row_line=TEXT_ROW,
            rows=Rows.NONE,
        ),
        Reader(
            "floor",
            "The floor",
            "floor",
            "CRCs only; inflates nothing",
            programs.rust_peers,
            "floor",
            rows=Rows.UNCOUNTED,
        ),
    ]
