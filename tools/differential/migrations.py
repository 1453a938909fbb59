"""Random migrations of a few tables, whose columns are so alike that a wrong name fits them."""

from __future__ import annotations

from random import Random

LABELS = ["new", "paid", "sent", "lost", "é", "好"]
PLAIN_TYPES = [
    *["INT", "INT UNSIGNED"] * 3,
    *["BIGINT UNSIGNED", "BIGINT", "TINYINT", "TINYINT UNSIGNED", "DATE", "DECIMAL(8,2)", "TEXT"],
    *["VARCHAR(20)", "VARCHAR(20)", "VARCHAR(80) CHARSET latin1", "VARCHAR(80)"],
]
TABLES = [f"t{number}" for number in range(8)]
COLUMNS = [f"c{number}" for number in range(14)]
MAX_COLUMNS = 9


class Migrations:
    """Draws statements for the tables as they are. The server may still refuse one."""

    def __init__(self, random: Random, server: str) -> None:
        self.random, self.server = random, server

    def _type(self) -> str:
        pick = self.random
        null = pick.choice(["", "", " NOT NULL"])
        if pick.random() < 0.75:
            return pick.choice(PLAIN_TYPES) + null
        labels = ",".join(f"'{label}'" for label in pick.sample(LABELS, pick.randint(2, 5)))
        return f"{pick.choice(['ENUM', 'ENUM', 'SET'])}({labels}) CHARSET utf8mb4{null}"

    def create(self, table: str, condition: str = "") -> str:
        names = self.random.sample(COLUMNS, self.random.randint(2, 6))
        columns = ", ".join(f"{name} {self._type()}" for name in names)
        key = self.random.choice(["id INT PRIMARY KEY, ", "id INT PRIMARY KEY, ", ""])
        charset = self.random.choice(["", "", " CHARSET latin1"])
        return f"CREATE TABLE {condition}{table} ({key}{columns}){charset}"

    def _clause(self, columns: list[str]) -> str:
        pick = self.random
        old, other = pick.choice(columns), pick.choice(columns)
        new, key = (
            pick.choice([c for c in COLUMNS if c not in columns] or COLUMNS),
            pick.randrange(3),
        )
        place = pick.choice(["", "", " FIRST", f" AFTER {other}"])
        clauses = {
            f"ADD {new} {self._type()}{place}": 12 if len(columns) < MAX_COLUMNS else 0,
            f"DROP {old}": 4,
            f"MODIFY {old} {self._type()}{place}": 4,
            f"CHANGE {old} {new} {self._type()}{place}": 2,
            f"CHANGE {old} {other} {self._type()}, CHANGE {other} {old} {self._type()}": 1,
            f"ADD {pick.choice(['', 'UNIQUE '])}INDEX k{key} ({old})": 4,
            f"ADD UNIQUE ({old})": 1,
            f"DROP INDEX k{key}": 4,
            f"ADD PRIMARY KEY ({old})": 1,
            "DROP PRIMARY KEY": 1,
            f"ALTER {old} SET DEFAULT NULL": 1,
            pick.choice(["COMMENT 'x'", "ENGINE=InnoDB", "ENGINE=MyISAM", "FORCE"]): 2,
            f"{pick.choice(['', 'CONVERT TO '])}CHARSET {pick.choice(['latin1', 'utf8mb4'])}": 1,
        }
        if self.server != "mysql57":
            clauses[f"RENAME COLUMN {old} TO {new}"] = 4
            clauses[f"RENAME COLUMN {old} TO {other}, RENAME COLUMN {other} TO {old}"] = 2
        if self.server == "mariadb":
            anyone = pick.choice(COLUMNS)
            clauses[f"ADD IF NOT EXISTS {anyone} {self._type()}{place}"] = 2
            clauses[f"DROP IF EXISTS {anyone}"] = 1
            clauses[f"CHANGE IF EXISTS {anyone} {pick.choice([anyone, new])} {self._type()}"] = 1
        return pick.choices(list(clauses), list(clauses.values()))[0]

    def draw(self, tables: dict[str, list[str]]) -> list[str]:
        """One statement, or the few of an online change of schema."""
        pick = self.random
        free = pick.choice([name for name in TABLES if name not in tables] or TABLES)
        if not tables:
            return [self.create(free)]
        table, other = pick.choice(list(tables)), pick.choice(list(tables))
        clauses = ", ".join(
            self._clause(tables[table]) for _ in range(pick.choice([1, 1, 1, 2, 3]))
        )
        online = [
            f"CREATE TABLE ghost LIKE {table}",
            f"ALTER TABLE ghost {clauses}",
            f"RENAME TABLE {table} TO old, ghost TO {table}",
            "DROP TABLE old",
        ]
        choices = [
            (60, [f"ALTER TABLE {table} {clauses}"]),
            (2, [f"ALTER TABLE {table} {clauses}, RENAME TO {free}"]),
            (3, [f"RENAME TABLE {table} TO {free}"]),
            (4, [f"RENAME TABLE {table} TO swap, {other} TO {table}, swap TO {other}"]),
            (3, online),
            (2, [self.create(free)]),
            (2, [self.create(pick.choice([free, table]), "IF NOT EXISTS ")]),
            (1, [f"CREATE TABLE {pick.choice(['', 'IF NOT EXISTS '])}{free} LIKE {table}"]),
            (3, [f"DROP TABLE {pick.choice(['', 'IF EXISTS '])}{table}"]),
            (2, [f"CREATE INDEX k{pick.randrange(3)} ON {table} ({pick.choice(tables[table])})"]),
            (1, [f"TRUNCATE {table}"]),
            (1, [f"ALTER DATABASE CHARSET {pick.choice(['latin1', 'utf8mb4'])}"]),
            (1, ["CREATE DATABASE IF NOT EXISTS shop CHARSET latin1"]),
        ]
        return pick.choices([it for _, it in choices], [weight for weight, _ in choices])[0]

    def value(self, column_type: str) -> object:
        """An unsigned one has its top bit set, and text is not ASCII, so that a guess shows."""
        pick = self.random
        kind = column_type.partition("(")[0].partition(" ")[0]
        if bits := {"tinyint": 8, "int": 32, "bigint": 64}.get(kind):
            number = pick.randrange(1 << bits - 1, 1 << bits)
            return number if "unsigned" in column_type else number - (1 << bits)
        if kind in ("enum", "set"):
            return pick.randint(1, 2)
        if kind == "date":
            return f"20{pick.randint(10, 99)}-01-02"
        return f"{pick.randrange(9999)}.25" if kind == "decimal" else f"é{pick.randrange(9999)}"
