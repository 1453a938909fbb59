"""Random tables of every column type, and random DML on them."""

from __future__ import annotations

import struct
from collections.abc import Callable
from random import Random

from tools.recovery.testbed import Bench, quoted

Values = Callable[[Random], str]
TEXTS = [
    "",
    "a",
    "A",
    "a ",
    " a",
    "NULL",
    "it's",
    "\\",
    "\\'; --",
    "a\r\nb\t",
    "\0\x1a\x1b[0m",
    "%_",
]
TEXTS += ["é", "É", "模誠", "誠'", "表\\", "😀", "\u202e\x85", "*/ ;;", "ß€", "[a]~"]
CHARSETS = ["utf8mb4", "utf8", "latin1", "gbk", "sjis", "big5", "utf16", "ucs2", "utf32", "swe7"]
NAMES = ["c", "a b", "q`q", "it's", "b\\", "誠", "n\n-- x", "*/;", "select"]
SHAPES = ["POINT(1.5 -2)", "LINESTRING(0 0,1 0.1)", "POLYGON((0 0,1 0,1 1,0 0))"]
SCALARS = ["1", "-1", "4294967295", "4294967296", "9223372036854775807", "18446744073709551615"]
SCALARS += ["CAST(5 AS UNSIGNED)", "-9223372036854775808", "1.50", "1e0", "1.5e0", "TRUE", "NULL"]
SCALARS += [
    "DATE'2020-02-29'",
    "TIME'-12:00:00.5'",
    "TIME'-838:59:58.5'",
    "TIME'831:00:00'",
    "TIME'40:40:40'",
    "TIMESTAMP'2020-01-01 01:02:03.000004'",
    "_binary X'00FF'",
]


def one_of(*literals: str) -> Values:
    return lambda random: random.choice(literals)


def text(random: Random) -> str:
    return f"_utf8mb4 X'{random.choice(TEXTS).encode().hex()}'"


def binary(random: Random) -> str:
    return (
        f"X'{random.choice([random.randbytes(random.randrange(6)), b'a', b'a ', bytes(2)]).hex()}'"
    )


def integer(bits: int, low: int) -> Values:
    return lambda r: str(low + r.choice([0, 1, 2**bits - 1, 2 ** (bits - 1), r.getrandbits(bits)]))


def real(layout: str) -> Values:
    def value(random: Random) -> str:
        (number,) = struct.unpack(layout, random.randbytes(struct.calcsize(layout)))
        number = number if abs(number) < float("inf") else 0.0
        return f"{random.choice([number, number, 0.1, 123456.789, -0.0, 1e15, 1e-7]):.17e}"

    return value


def decimal(whole: int, scale: int) -> Values:
    return lambda r: f"{r.choice('+-')}{r.randrange(10**whole)}.{r.randrange(10**scale):0{scale}}"


def document(random: Random, depth: int = 0) -> str:
    kind = random.randrange(6 if depth < 2 else 4)
    items = [document(random, depth + 1) for _ in range(random.randrange(4) if kind > 3 else 0)]
    if kind == 5:
        pairs = zip(["'a'", text(random), text(random)], items, strict=False)
        return f"JSON_OBJECT({', '.join(f'{key}, {item}' for key, item in pairs)})"
    if kind == 4:
        return f"JSON_ARRAY({', '.join(items)})"
    short = f"{random.randrange(10 ** random.randrange(1, 16))}e-{random.randrange(20)}"
    scalar = [text(random), random.choice([real("d")(random), short]), *random.sample(SCALARS, 2)][
        kind
    ]
    return scalar if depth else f"JSON_EXTRACT(JSON_ARRAY({scalar}), '$[0]')"


def column_types(is_mariadb: bool) -> list[tuple[str, Values]]:
    types: list[tuple[str, Values]] = []
    for name, bits in {"TINY": 8, "SMALL": 16, "MEDIUM": 24, "": 32, "BIG": 64}.items():
        types += [(f"{name}INT", integer(bits, -(2 ** (bits - 1))))]
        types += [(f"{name}INT UNSIGNED", integer(bits, 0))]
    types += [("FLOAT", real("f")), ("DOUBLE", real("d")), ("FLOAT(10,2)", real("f"))]
    types += [("DOUBLE(12,4)", decimal(8, 6)), ("DECIMAL(65,30)", decimal(35, 30))]
    types += [("DECIMAL(5,2)", decimal(3, 2)), ("DECIMAL(30,0)", decimal(30, 1))]
    types += [(f"BIT({bits})", integer(bits, 0)) for bits in (1, 13, 64)]
    types += [("YEAR", one_of("0", "1901", "2000", "2155"))]
    dates = ["0000-00-00", "2021-00-00", "2021-02-30", "1000-01-01", "9999-12-31"]
    types += [("DATE", one_of(*(f"'{date}'" for date in dates)))]
    for digits in (0, 3, 6):
        times = ["'-838:59:59'", "'838:59:59'", "'-00:00:00.123456'", "'00:00:00'", "'12:00:01.5'"]
        types += [(f"TIME({digits})", one_of(*times))]
        types += [
            (f"DATETIME({digits})", one_of(*(f"'{date} 12:00:01.123456'" for date in dates), "0"))
        ]
        moments = [
            "0",
            "'1970-01-01 00:00:01'",
            "'2038-01-19 03:14:07'",
            "'2021-10-31 00:30:00.25'",
        ]
        types += [(f"TIMESTAMP({digits})", one_of(*moments))]
    types += [("TIMESTAMP(6) DEFAULT NOW(6) ON UPDATE NOW(6)", one_of("'2001-01-01'", "DEFAULT"))]
    for index, charset in enumerate(CHARSETS):
        for kind in ["CHAR(9)", ["VARCHAR(9)", "VARCHAR(300)", "TEXT", "LONGTEXT"][index % 4]]:
            types += [(f"{kind} CHARSET {charset}", text)]
    types += [(kind, binary) for kind in ("BINARY(6)", "VARBINARY(6)", "TINYBLOB", "MEDIUMBLOB")]
    types += [(f"ENUM({labels})", integer(2, 0)) for labels in ("'3','2','x'", "'','é','it''s'")]
    types += [("SET('a','b c','1')", integer(3, 0)), ("SET('é','\\\\')", integer(2, 0))]
    for prefix in "mé":
        labels = ",".join(f"'{prefix}{bit}'" for bit in range(64))
        types += [(f"SET({labels})", integer(64, 0))]
    shapes = [f"ST_GeomFromText('{shape}', {srid})" for shape in SHAPES for srid in (0, 4326)]
    types += [("GEOMETRY", one_of(*shapes))]
    if is_mariadb:
        types += [
            ("JSON", one_of("'{\"a\":  1.50}'", "'[]'")),
            ("TEXT COMPRESSED", one_of("''", "REPEAT('é', 300)")),
        ]
        types += [("UUID", one_of("UUID()", "'00000000-0000-0000-0000-000000000000'"))]
        types += [("INET6", one_of("'::'", "'::ffff:1.2.3.0'")), ("INET4", one_of("'10.0.0.0'"))]
    else:
        types += [("JSON", document)] * 4
    return types


class Table:
    def __init__(self, name: str, types: list[tuple[str, Values]], random: Random) -> None:
        self.name, self.random = quoted(name), random
        self.columns = {
            quoted(f"{index}{random.choice(NAMES)}"): kind for index, kind in enumerate(types)
        }

    def create(self, key: str) -> str:
        columns = "".join(f"{name} {kind} NULL, " for name, (kind, _) in self.columns.items())
        generated = "v BIGINT AS (id + 1) VIRTUAL, s BIGINT AS (id * 2) STORED"
        return f"CREATE TABLE {self.name} (id INT {key}, {columns}{generated})"

    def value(self, column: str) -> str:
        return "NULL" if self.random.random() < 0.1 else self.columns[column][1](self.random)

    def insert(self) -> str:
        rows = [
            f"({self.random.randrange(40)}, {', '.join(map(self.value, self.columns))})"
            for _ in range(self.random.randint(1, 3))
        ]
        # A keyless table gets twins.
        values = ", ".join(rows + rows[:1])
        return f"REPLACE {self.name} (id, {', '.join(self.columns)}) VALUES {values}"

    def change(self) -> str:
        random = self.random
        some = f"WHERE id % 3 = {random.randrange(3)} LIMIT {random.randint(1, 4)}"
        columns = random.sample(list(self.columns), random.randint(1, len(self.columns)))
        update = (
            f"UPDATE {self.name} SET {', '.join(f'{c} = {self.value(c)}' for c in columns)} {some}"
        )
        shift = f"UPDATE {self.name} SET id = id + 1 ORDER BY id DESC"
        return random.choice(
            [self.insert(), update, update, shift, f"DELETE FROM {self.name} {some}"]
        )


def make_tables(bench: Bench, random: Random) -> list[Table]:
    """Each type is in one table with a key, and in one with none."""
    tables: list[Table] = []
    for keys in (["AUTO_INCREMENT PRIMARY KEY", "NOT NULL UNIQUE", "PRIMARY KEY"], ["", "", ""]):
        types = column_types(bench.is_mariadb)
        random.shuffle(types)
        for part, key in enumerate(keys):
            table = Table(f"{len(tables)}{random.choice(NAMES)}", types[part :: len(keys)], random)
            # A generated column cannot read one that counts up.
            create = table.create(key)
            bench.run(
                create.replace("(id + 1)", "(1)").replace("(id * 2)", "(2)")
                if "AUTO" in key
                else create
            )
            bench.run(*(table.insert() for _ in range(6)))
            tables.append(table)
    return tables


def dml(tables: list[Table], random: Random) -> list[str]:
    statements = []
    for _ in range(20):
        changes = [random.choice(tables).change() for _ in range(random.randint(1, 4))]
        taken_back = ["SAVEPOINT s", random.choice(tables).change(), "ROLLBACK TO s"]
        statements += random.choice([changes, ["BEGIN", *changes, *taken_back, "COMMIT"]])
        statements += ["FLUSH BINARY LOGS"] * (random.random() < 0.1)
    return statements
