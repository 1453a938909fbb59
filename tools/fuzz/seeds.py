"""First inputs for each target, made from what real servers wrote."""

import json
import re
from collections.abc import Iterable
from itertools import pairwise

from tools.paths import ROOT, TESTDATA

QUERY, FORMAT_DESCRIPTION, TABLE_MAP = 2, 15, 19
ROWS_EVENTS = {23, 24, 25, 30, 31, 32, 39}
TYPED_VALUES = {
    "TINYINT": "-128",
    "BIGINT UNSIGNED": "18446744073709551615",
    "DECIMAL(30,10)": "-12345.678",
    "FLOAT": "1.5e-7",
    "DOUBLE": "1e300",
    "BIT(9)": "257",
    "YEAR": "2026",
    "DATE": "2026-02-28",
    "TIME(3)": "-838:59:58.125",
    "DATETIME(6)": "2026-02-28 23:59:59.000001",
    "TIMESTAMP(1)": "2026-02-28 23:59:59.5",
    "CHAR(3) CHARSET latin1": "é ",
    "VARCHAR(300)": "😀",
    "BINARY(4)": "ab",
    "TEXT CHARSET utf8mb3": "€",
    "ENUM('a','new')": "new",
    "SET('a','b')": "a,b",
    "JSON": '{"a": [1, -2, 1.5, true, null, "x"], "bb": {"c": 18446744073709551615}}',
    "POINT": "\0" * 4 + "\1\1" + "\0" * 19,
    "VECTOR(1)": "abcd",
}


def files(*patterns: str) -> list[bytes]:
    return [path.read_bytes() for pattern in patterns for path in sorted(TESTDATA.glob(pattern))]


def transactions(log: bytes) -> Iterable[bytes]:
    """A log for each transaction, as small inputs run faster and are mutated where it counts."""
    gtid_types, offset = (33, 34, 42, 162), 4
    starts: list[int] = []
    while log.startswith(b"\xfebin") and offset + 19 <= len(log):
        if len(starts) < 2 or log[offset + 4] in gtid_types:
            starts.append(offset)
        offset += max(19, int.from_bytes(log[offset + 9 : offset + 13], "little"))
    return [log[: starts[1]] + log[start:end] for start, end in pairwise([*starts[1:], len(log)])]


def paragraphs(texts: list[bytes], size: int) -> list[bytes]:
    """Pieces of about `size` bytes that end where a statement does."""
    return [piece for text in texts for piece in re.findall(rb"(?s).{%d}.*?;\n|.+" % size, text)]


def json_seeds() -> Iterable[bytes]:
    for name in ["documents", "diffs"]:
        for line in (ROOT / f"src/value/json/tests/{name}.tsv").read_bytes().splitlines():
            cells = line.split(b"\t")
            document = bytes.fromhex(cells[1].decode())
            diffs = bytes.fromhex(cells[2].decode()) if name == "diffs" else b""
            yield len(document).to_bytes(2, "little") + document + diffs


def ddl_seeds() -> Iterable[bytes]:
    yield from paragraphs(files("dumps/*/*.sql", "dumps/*/*.txt", "sql/*.sql"), 500)
    yield from files("dumps/*/extras/**/*.sql", "dumps/*/extras/**/*metadata*", "history/*/*.sql")
    for line in (ROOT / "src/schema/ddl/tests.tsv").read_bytes().splitlines():
        yield b"DROP TABLE t; " + line.split(b"\t")[1]  # The target starts with a table t.


def position_seeds() -> Iterable[bytes]:
    uuid = "b1e0c0de-7e57-4da7-a000-5e2f00d1ce84"
    entry = {
        "gtid": f"{uuid}:1-3",
        "journalName": "mysql-bin.000001",
        "position": 4,
        "serverId": 1,
        "timestamp": 1,
    }
    cursor = {
        "identity": {"slaveId": -1, "sourceAddress": {"address": "db1", "port": 3306}},
        "postion": entry,
    }
    client = {"clientIdentity": {"clientId": 1001, "destination": "example"}, "cursor": cursor}
    texts = [
        f"{uuid}:3",
        f"{uuid}:1-5:7:tag:2|{uuid}:4-9",
        "0-1-5,1-2-3|0-1-7",
        "mysql-bin.000001:500",
    ]
    texts += [json.dumps(cursor), json.dumps({"clientDatas": [client], "destination": "example"})]
    return [text.encode() for text in texts] + files("stored/*.json")


def filter_seeds() -> Iterable[bytes]:
    literals = ["-1.5e3", "18446744073709551615", "'é%_'", "0x00ff", "b'1'", "NULL", "old.@3"]
    literals += ["'2026-12-20T14:30:00.25+08:00'", "'-838:59:59'", "'::1'", "DATE '20261220'"]
    for number, literal in enumerate(literals * 2, 1):
        column = f"@{number % 7 + 1}"
        yield f"{column}={literal}".encode()
        yield f"NOT ({column} NOT IN (1, {literal}) OR new.`id` BETWEEN {literal} AND 9)".encode()
        yield f"{column} <=> {literal} AND id IS NOT NULL OR @2 LIKE '%|_' ESCAPE '|'".encode()


def single_events() -> dict[str, list[bytes]]:
    """Events without their CRCs. The first byte of each picks the server, as the targets expect."""
    found: dict[str, dict[bytes, bytes]] = {}
    for path in sorted(TESTDATA.glob("*/*-bin.[0-9]*")):
        log, offset, table_map = path.read_bytes(), 4, b""
        server = 2 if "mariadb" in path.parent.name else int("mysql57" in path.parent.name)
        crc = 0 if "no-checksum" in path.parent.name else 4
        while "encrypted" not in path.parent.name and offset + 19 <= len(log):
            size, kind = int.from_bytes(log[offset + 9 : offset + 13], "little"), log[offset + 4]
            length = size if kind == FORMAT_DESCRIPTION else size - crc
            event = bytes([server]) + log[offset + 1 : offset + 9] + length.to_bytes(4, "little")
            event += log[offset + 13 : offset + length]
            offset += size
            table_map = event if kind == TABLE_MAP else table_map
            names = {
                QUERY: "query",
                FORMAT_DESCRIPTION: "format_description",
                TABLE_MAP: "table_map",
            }
            target = "rows" if kind in ROWS_EVENTS else names.get(kind, "other_events")
            seed = table_map + event if target == "rows" else event
            # One of each server, type and size is enough.
            found.setdefault(target, {})[bytes([server, kind]) + b"%d" % len(seed)] = seed
    return {target: list(seeds.values()) for target, seeds in found.items()}


def dump_seeds() -> Iterable[bytes]:
    yield from files("history/*-migrations/*.sql")
    [table, gtids] = [b"CREATE TABLE t (id INT);", b"b1e0c0de-7e57-4da7-a000-5e2f00d1ce84:1-9"]
    for metadata in [
        b"SHOW MASTER STATUS:\n\tLog: mysql-bin.000002\n\tPos: 900\n\tGTID:%s\n" % gtids,
        b"[source]\nFile = mysql-bin.000003\nPosition = 4\nExecuted_Gtid_Set = %s\n" % gtids,
        b'{"binlogFile": "mysql-bin.000009", "binlogPosition": 4, "gtidExecuted": "%s"}' % gtids,
        *(b"mysql-bin.%06d:%d" % (file, offset) for file in range(1, 5) for offset in (4, 500)),
        b"end",
    ]:
        for sql in [table, *files("history/*-migrations/end.sql")]:
            yield sql + b"\0" + metadata
    for header in [
        b"/*\n Navicat Premium Dump SQL\n\n Source Schema         : d\n*/",
        b"# Sequel Ace SQL dump\n# Host: h (MySQL 8.4.2)\n# Database: d",
        b"-- phpMyAdmin SQL Dump\n--\n-- Database: `d`\n--",
        b"-- HeidiSQL Version: 12\n-- Dumping structure for table d.t",
        b"-- MySQLShell dump 2.0.1\n-- Host: h    Database: d    Table: t",
        b"-- d.t definition",
    ]:
        yield header + b"\n" + table


def encryption_seeds() -> Iterable[bytes]:
    for keyring in sorted(TESTDATA.glob("encrypted/*/keyring*")):
        keys = keyring.read_bytes()
        for log in sorted(keyring.parent.glob("*-bin.*")):
            yield len(keys).to_bytes(2, "little") + keys + log.read_bytes()[:2000]


def history_seeds() -> Iterable[bytes]:
    for line in (ROOT / "src/schema/ddl/tests.tsv").read_bytes().splitlines():
        yield line.split(b"\t")[1]
    changes = [
        "ADD c INT DEFAULT 1 FIRST",
        "DROP a",
        "MODIFY b ENUM('y')",
        "CHANGE a z BIGINT AFTER b",
    ]
    changes += ["RENAME COLUMN a TO b, RENAME COLUMN b TO a", "RENAME TO u", "DROP PRIMARY KEY"]
    changes += ["ADD UNIQUE (a)", "DROP KEY k", "RENAME KEY k TO l", "CONVERT TO CHARSET latin1"]
    changes += [
        "TRUNCATE PARTITION p",
        "EXCHANGE PARTITION p WITH TABLE u",
        "ADD SYSTEM VERSIONING",
    ]
    statements = [f"ALTER TABLE t {change}" for change in changes]
    statements += [
        "RENAME TABLE t TO u, u TO t",
        "DROP DATABASE d",
        "CREATE TABLE u LIKE t",
        "TRUNCATE t",
    ]
    statements += [
        "CREATE TABLE IF NOT EXISTS t (a INT)",
        "DROP TABLE t",
        "ALTER DATABASE d CHARSET gbk",
    ]
    for first, second in pairwise([*statements, ""]):
        yield f"{first};{second}".encode()


def all_seeds() -> dict[str, Iterable[bytes]]:
    logs = files("*/*-bin.[0-9]*", "*/*/*-bin.[0-9]*", "effects/*.binlog")
    logs += [piece for log in logs for piece in transactions(log)]
    filters = ["shop.o*", "`sh.op`.?", r"shop\..*s,.*\.[a-c]+", "exclude: *.*, include: shop./ord/"]
    filters += ["blacklist: `a`.*, exclude: shop.orders.id = 41, include: *.'b'.\"c\" = null"]
    return {
        **single_events(),
        **dict.fromkeys(["chunked", "encoders", "ranges", "recovery", "whole_file"], logs),
        "builder": [f"{column}\n{value}".encode() for column, value in TYPED_VALUES.items()],
        "ddl": ddl_seeds(),
        "dump": dump_seeds(),
        "encryption": encryption_seeds(),
        "filter": filter_seeds(),
        "history": history_seeds(),
        "json": json_seeds(),
        "pasted": paragraphs(files("pasted/*.txt", "mysqlbinlog/*.txt"), 1000),
        "positions": position_seeds(),
        "sql_quotes": [
            "\0".join([text] * 5).encode() for text in ["", "'", "`", "\\", "*/", "\n", "é"]
        ],
        "table_filters": [text.encode() for text in filters],
        "table_rows": [bytes(range(256))],  # Its input is a list of choices, not a log.
    }


def sql_dictionary() -> str:
    """The words that the DDL parser knows, which libFuzzer would seldom guess."""
    sources = "".join(path.read_text() for path in (ROOT / "src/schema").rglob("*.rs"))
    phrases = re.findall(r'"([A-Z][A-Z_0-9 |]+)"', sources)
    words = {word for phrase in phrases for word in phrase.split("|") if len(word) < 40}
    return "".join(f'" {word} "\n' for word in sorted(words))
