"""Compares `--filter` with the same `WHERE` on real servers, under a binary collation.

python -m tools.differential.filters target/release/binlogue [--expressions 5000] [--seed N]

Each row is inserted, updated and deleted. The server keeps a copy of both images, and says for
which of them a random expression is true.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from decimal import Decimal, localcontext
from functools import partial
from pathlib import Path
from random import Random

from tools.servers import Server

ROWS = 60
EXPRESSIONS_PER_TABLE = 250
ZONES = ["+00:00", "+08:00", "-03:30"]
COMPARISONS = ["=", "=", "!=", "<>", "<", "<=", ">", ">=", "<=>"]


@dataclass
class Column:
    name: str
    type: str
    family: str
    """Columns of one family are compared with each other."""
    values: list[str]
    """Literals that it holds."""
    others: list[list[str]] = field(default_factory=list)
    """Further literals to compare it with. A server converts all of an IN or a BETWEEN to one type,
    so each of those draws from one list."""
    patterns: list[str] = field(default_factory=list)
    has_ranges: bool = True
    beyond: list[str] = field(default_factory=list)
    """Numbers outside its range. In an IN, MySQL takes those for the largest BIGINT."""


def quoted(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "''").replace("\0", "\\0") + "'"


def several(make: Callable[[], object]) -> list[str]:
    return [str(make()) for _ in range(5)]


def patterns(random: Random, texts: list[str]) -> list[str]:
    def piece(character: str) -> str:
        itself = "\\" + character if character in "%_\\" else character
        return random.choice([itself, itself, itself, itself, "_", "%", "%_", ""])

    found = [quoted("".join(map(piece, text))) for text in texts * 3]
    escaped = [text.replace("%", "|%").replace("_", "|_") for text in texts if "\\" not in text]
    return [*found, "'%'", "''", *(f"{quoted(text + '%')} ESCAPE '|'" for text in escaped)]


def numbers(random: Random) -> list[Column]:
    columns = []
    sizes = {"tinyint": 8, "smallint": 16, "mediumint": 24, "int": 32, "bigint": 64}
    for name, bits in sizes.items():
        for sign, low in [("", -(2 ** (bits - 1))), ("unsigned", 0)]:
            high = low + 2**bits - 1
            held = [low, high, high - 1, 0, 1, 7, random.randint(low, high)]
            values = list(map(str, held))
            near = ["TRUE", "0.5", "-0.5", "7.0", f"{high - 1}.5"]
            beyond = [str(low - 1), "-1", str(high + 1), f"{high}.5"]
            small = [f"'{number}'" for number in held if abs(number) < 2**53]
            # To MariaDB, x'01' is never a number.
            others = [values + near, small, ["0x07", "0x01", "b'111'"]]
            if bits < 64:
                others.append(["7e0", "1.5e2", "-1e1", "1e30"])
            like = patterns(random, values)
            columns.append(
                Column(f"{name}_{sign}", f"{name} {sign}", "exact", values, others, like)
            )
            columns[-1].beyond = beyond
    for digits, scale in [(5, 2), (10, 0), (18, 9), (30, 30), (65, 20)]:
        with localcontext(prec=100):
            most = 10**digits - 1
            units = [0, most, -most, 1, -1, *(random.randint(-most, most) for _ in range(3))]
            values = [f"{Decimal(unit).scaleb(-scale):f}" for unit in units]
            near = [f"{Decimal(unit * 10 + 1).scaleb(-scale - 1):f}" for unit in units]
        others = [[*values, "0", "-0.0", "1", "+7", ".5", *(near if scale < 20 else [])]]
        kind = f"decimal({digits},{scale})"
        columns.append(
            Column(f"d{digits}", kind, "exact", values, others, patterns(random, values))
        )
    for kind in ["float", "double"]:
        values = ["0", "0.5", "-2.25", "1.1", "7", "1e30", "-1.5e-20", "16777217"]
        values += several(lambda: f"{random.uniform(-9, 9):.17e}")
        columns.append(Column(f"{kind}_", kind, "real", values, [["'0.5'", "'7'", "'1.1'"]]))
    for bits in [1, 13, 64]:
        values = ["0", "1", str(2**bits - 1), str(random.getrandbits(bits))]
        others = [["b'1'", "b'0'", "0x01", "0b1111111111111"], ["2", "FALSE"]]
        columns.append(Column(f"bit{bits}", f"bit({bits})", "bit", values, others))
    years = ["0", "1901", "1999", "2026", "2155"]
    return [*columns, Column("year_", "year", "exact", years, [["1900", "2000", "2156"]])]


def times(random: Random) -> list[Column]:
    def day() -> str:
        return (
            f"{random.choice([1971, 2026, 2037])}-0{random.randint(1, 2)}-1{random.randint(4, 5)}"
        )

    def clock(digits: int, hours: int = 23) -> str:
        fraction = f".{random.randrange(10**digits):0{digits}}" if digits else ""
        whole = f"{random.randint(0, hours):02}:{random.randint(10, 59)}:{random.randint(10, 59)}"
        return random.choice([whole, whole + fraction, "00:00:00", "00:00:00" + fraction])

    def moments(digits: int) -> list[str]:
        return several(lambda: f"'{day()} {clock(digits)}'")

    days = several(lambda: f"'{day()}'")
    edges = ["'1000-01-01'", "'9999-12-31'"]
    spelt = ["'2026-1-15'", "'2026-01-15 12:00'", "'2026-01-15T00:00:00'", "'20260214'"]
    others = [days, moments(6), spelt, ["20260115", "20260214120000"], ["DATE '2026-01-15'"]]
    like = ["'2026-%'", "'%-15%'", "'% 00:00:00'", "'%.%'", "'____-01-__'"]
    # Beside a DATE, MySQL drops the time of a number, except in IN. MariaDB keeps it.
    by_day = [[text.replace("0214120000", "0214000000") for text in group] for group in others]
    columns = [Column("date_", "date", "date", days + edges, by_day, like)]
    for digits in [0, 3, 6]:
        held = {"datetime": moments(digits) + edges, "timestamp": moments(digits)}
        for kind, values in held.items():
            declared = f"{kind}({digits})"
            columns.append(Column(f"{kind}{digits}", declared, "date", values, others, like))
        values = several(partial(clock, digits, 837))
        values = [f"'{text}'" for text in values] + [f"'-{values[0].replace('00:', '01:')}'"]
        values += ["'838:59:59'", "'-838:59:59'"]
        near = [["'12:00'", "'-00:00:00.5'", "'0:0:1'", "'100:00:00.000001'"]]
        columns.append(Column(f"time{digits}", f"time({digits})", "time", values, near, ["'-%'"]))
    return columns


def strings(random: Random, server: str) -> list[Column]:
    def texts(alphabet: str) -> list[str]:
        return ["", *several(lambda: "".join(random.choices(alphabet, k=random.randint(1, 4))))]

    def column(name: str, kind: str, family: str, alphabet: str) -> Column:
        held = texts(alphabet)
        others = [list(map(quoted, texts(alphabet) + held))]
        return Column(name, kind, family, list(map(quoted, held)), others, patterns(random, held))

    exact = "utf8mb4_nopad_bin" if server == "mariadb" else "utf8mb4_0900_bin"
    columns = [
        column("varchar_", f"varchar(9) COLLATE {exact}", "text", "aAb é西😀%_\\'"),
        column("text_", f"text COLLATE {exact}", "text", 'aAb é"\n'),
        # These collations pad with spaces, so no text here ends in one.
        column("char_", "char(9) COLLATE utf8mb4_bin", "char", "aAbé😀"),
        column("latin1_", "varchar(9) COLLATE latin1_bin", "latin1", "aAbéÖ"),
        column("utf16_", "varchar(9) COLLATE utf16_bin", "utf16", "aAbé西😀"),
        column("`odd ``name`", "varchar(9) COLLATE gbk_bin", "gbk", "aAb西"),
    ]
    digits = ["'7'", "'007'", "'7.0'", "' 7'", "'7e1'", "'12abc'", "'-.5'", "'abc'", "''", "'1e'"]
    kind = f"varchar(9) COLLATE {exact}"
    columns.append(Column("digits", kind, "text", digits, [["7", "12", "0", "70", "-0.5", "1"]]))
    for name, kind in [("binary_", "binary(3)"), ("varbinary_", "varbinary(9)"), ("blob_", "blob")]:
        pairs = ["61", "5f", "00", "ff", "c3", "20"]
        values = [f"x'{''.join(random.choices(pairs, k=length))}'" for length in [0, 1, 2, 3, 3]]
        values += ["'é'", "'a'", "0x610000"]
        like = ["'a%'", "'__'", "'___'", "'%\\0'", "0x25ff25", "'é%'"]
        columns.append(Column(name, kind, "bytes", values, [], like))
    labels = ["'paid'", "'New'", "'new'", "'西'"]
    sets = ["''", "'paid'", "'paid,new'", "'New,西'", "'paid,New,new,西'"]
    for kind, values in [("enum", labels), ("set", sets)]:
        declared = f"{kind}({','.join(labels)}) COLLATE utf8mb4_bin"
        others = [["'o'", "'new,paid'", "'NEW'"], ["0", "1", "2", "5"]]
        columns.append(Column(f"{kind}_", declared, "label", values, others, ["'%ew%'", "'_'"]))
    documents = ["""'{"a": 1}'""", "'[1, 2]'", "'null'", """'"é"'"""]
    like = ["""'%"a": 1%'""", "'[%'", "'null'", "'%é%'"]
    columns.append(Column("json_", "json", "", documents, [], like))
    if server == "mariadb":
        addresses = {
            "inet4": ["'10.0.0.9'", "'10.0.0.10'", "'9.255.0.1'"],
            "inet6": ["'::1'", "'0:0::1'", "'2001:DB8::a'", "'fe80::'", "'::ffff:1.2.3.4'"],
            "uuid": [f"'{random.getrandbits(128):032X}'" for _ in range(4)],
        }
        # The server orders some UUIDs by their fields, last first.
        addresses["uuid"] = [
            text[:13] + "1" + text[14:17] + "8" + text[18:] for text in addresses["uuid"]
        ]
        for kind, values in addresses.items():
            columns.append(Column(f"{kind}_", kind, kind, values, has_ranges=kind != "uuid"))
    return columns


class Generator:
    """Makes expressions in which `{image}` comes before each column that names no image."""

    def __init__(self, random: Random, columns: list[Column], names_images: bool) -> None:
        self.random, self.columns = random, columns
        self.prefixes = ["{image}", "old.", "new."] if names_images else ["{image}"]

    def name(self, column: Column) -> str:
        return self.random.choice(self.prefixes) + column.name

    def expression(self, depth: int) -> str:
        choice = self.random.random()
        if depth == 0 or choice < 0.25:
            return self.predicate()
        if choice < 0.4:
            return f"NOT {self.expression(depth - 1)}"
        word = self.random.choice(["AND", "OR", "or"])
        joined = f"{self.expression(depth - 1)} {word} {self.expression(depth - 1)}"
        return f"({joined})" if choice < 0.8 else joined

    def predicate(self) -> str:
        random, column = self.random, self.random.choice(self.columns)
        name, negation = self.name(column), random.choice(["", "", "NOT "])
        pool = random.choice([column.values, *column.others])
        comparison = random.choice(COMPARISONS if column.has_ranges else ["=", "!=", "<=>"])

        def literal() -> str:
            # A NULL in an IN or a BETWEEN makes MySQL compare the other times as text.
            is_null = random.random() < 0.05 and column.family not in ("date", "time")
            return "NULL" if is_null else random.choice(pool)

        match random.randrange(10):
            case 0 | 1 if column.patterns:
                return f"{name} {negation}LIKE {random.choice(column.patterns)}"
            case kind if kind == 2 or not column.family:
                return f"{name} IS {negation}NULL"
            case 3:
                listed = ", ".join(literal() for _ in range(random.randint(1, 4)))
                return f"{name} {negation}IN ({listed})"
            case 4 if column.has_ranges:
                return f"{name} {negation}BETWEEN {literal()} AND {literal()}"
            case 5:
                other = random.choice([it for it in self.columns if it.family == column.family])
                return f"{name} {comparison} {self.name(other)}"
            case 7 if column.beyond:
                return f"{name} {comparison} {random.choice(column.beyond)}"
            case 6:
                return f"{literal()} {comparison} {name}"
        return f"{name} {comparison} {literal()}"


def compare(program: Path, server: Server, seed: int, count: int) -> Counter[str]:
    random = Random(seed)
    columns = [*numbers(random), *times(random), *strings(random, server.name)]
    zone = ZONES[seed % len(ZONES)]
    cursor = server.connect().cursor()
    declared = ", ".join(f"{column.name} {column.type} NULL" for column in columns)

    def value(column: Column) -> str:
        return "NULL" if random.random() < 0.15 else random.choice(column.values)

    def ask(sql: str) -> list[tuple[str, ...]]:
        cursor.execute(sql)
        return list(cursor.fetchall())

    ask(f"SET time_zone = '{zone}', sql_mode = ''")
    for sql in ["DROP DATABASE IF EXISTS lab", "CREATE DATABASE lab", "USE lab", "FLUSH LOGS"]:
        ask(sql)
    log = server.log_dir / ask("SHOW BINARY LOGS")[-1][0]
    ask(f"CREATE TABLE t (id INT PRIMARY KEY, version INT, {declared})")
    rows = (f"({row}, 0, {', '.join(map(value, columns))})" for row in range(ROWS))
    ask(f"INSERT INTO t VALUES {', '.join(rows)}")
    copy = ["SET sql_log_bin = 0", "CREATE TABLE {} LIKE t", "INSERT {} SELECT * FROM t"]
    for sql in [*copy, "SET sql_log_bin = 1"]:
        ask(sql.format("old"))
    for row in range(ROWS):
        changed = (f"{it.name} = {value(it)}" for it in random.sample(columns, len(columns) // 2))
        ask(f"UPDATE t SET version = 1, {', '.join(changed)} WHERE id = {row}")
    for sql in [*copy, "SET sql_log_bin = 1", "DELETE FROM t", "FLUSH LOGS"]:
        ask(sql.format("new"))

    def true_for(condition: str) -> set[str]:
        join = "FROM old JOIN new ON old.id = new.id"
        kept = {row for (row,) in ask(f"SELECT old.id {join} WHERE {condition}")}
        true = {row for row, truth in ask(f"SELECT old.id, ({condition}) {join}") if truth}
        # MySQL's optimizer rounds some constants of a WHERE, as in `d < -0.009`, and so loses rows.
        counts["contradicted"] += kept != true
        return true

    counts: Counter[str] = Counter()
    for _ in range(count):
        names_images = random.random() < 0.3
        template = Generator(random, columns, names_images).expression(random.randint(0, 3))
        before, after = (true_for(template.replace("{image}", it)) for it in ["old.", "new."])
        wanted = {("update", row) for row in before | after}
        options = ["--op=update"]
        if not names_images:
            wanted |= {("insert", row) for row in before} | {("delete", row) for row in after}
            options.append("--op=insert,delete")
        expression = template.replace("{image}", "")
        options += ["--format=json", "--threads=1", f"--time-zone={zone}", f"--filter={expression}"]
        result = subprocess.run(
            [program, "rows", *options, log], capture_output=True, check=False, timeout=60
        )
        changes = map(json.loads, result.stdout.splitlines())
        got = {(it["op"], (it.get("after") or it["before"])["id"]) for it in changes}
        counts["telling"] += 0 < len(wanted) < ROWS * (1 if names_images else 3)
        if result.returncode or got != wanted:
            counts["failed"] += 1
            print(
                f"FAILED on {server.name}, seed {seed}: {expression}\n"
                f"  missing {len(wanted - got)}, extra {len(got - wanted)}",
                result.stderr.decode(),
                flush=True,
            )
    cursor.connection.close()
    return counts


def check(program: Path, first_seed: int, count: int, name: str) -> bool:
    with Server(name) as server:
        results = [
            compare(program, server, seed, min(EXPRESSIONS_PER_TABLE, count - done))
            for seed, done in enumerate(range(0, count, EXPRESSIONS_PER_TABLE), first_seed)
        ]
    counts = sum(results, Counter[str]())
    print(
        f"{name}: {count - counts['failed']} of {count} agree, and {counts['telling']} select some"
        f" changes but not all. {counts['contradicted']} times, a WHERE did not keep the rows for"
        " which the server itself found it true, and those were expected"
    )
    return not counts["failed"] and counts["telling"] > count // 2 > counts["contradicted"] * 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--servers", nargs="+", default=["mysql84", "mariadb"])
    parser.add_argument("--expressions", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0, help="that of the first table")
    arguments = parser.parse_args()
    run = partial(check, arguments.program, arguments.seed, arguments.expressions)
    with ThreadPoolExecutor() as pool:
        sys.exit(not all(list(pool.map(run, arguments.servers))))


if __name__ == "__main__":
    main()
