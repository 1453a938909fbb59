"""The grammar's `$words`: names and values that suit what the server holds now."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from tools.differential.catalog import Catalog, Json, TableName
from tools.differential.spelling import Speller

T = TypeVar("T")
# In GBK and Shift JIS, some of these letters end in the byte of a backslash or a backtick.
WIDE = ["é", "Größe", "表", "ソ", "チ", "乗", "乣", "名前"]
DATABASES = ["d1", "d2", "D1", "my-db", "charset", "données"]
TABLES = [*(f"t{n}" for n in range(24)), "T1", "table", "a.b", "a`b", "1t", "temporary", *WIDE]
COLUMNS = [
    *"abcdefghijklmnopqrstuvwxyz",
    *["id", "Name", "a_2", "b_2", "1a", "2e", "a$", "a b", "a`b", 'a"b', "a'b", "a,b", "a\\", "_x"],
    *["select", "key", "column", "add", "primary", "index", "like", "default", "first", "after"],
    *["period", "system", "text", "date", "comment", "charset", "engine", "serial", "invisible"],
    *["algorithm", "modify", "enum", "my_row_id", "row_start", "DB_ROW_HASH_1", *WIDE],
]
KEYS = [*(f"k{n}" for n in range(20)), "a", "b", "a_2", "K 1", "key", "hash", "btree", *WIDE[:3]]
STRINGS = ["", "x", "it's", 'a"b', "a\\", "\\'", "a,b", ")", "-- a", "/* a", "a\nb", "% _", *WIDE]
LABELS = [*"abcdef", "Yes", "1", " lead", "trail  ", "€", "😀", *STRINGS]
COLLATIONS = {
    "latin1": ["latin1_bin", "latin1_german1_ci"],
    "utf8mb4": ["utf8mb4_bin", "utf8mb4_unicode_ci"],
    "utf8": ["utf8_general_ci", "utf8_bin"],
    "utf8mb3": ["utf8_unicode_ci"],
    "ascii": ["ascii_bin"],
    "gbk": ["gbk_chinese_ci"],
    "sjis": ["sjis_bin"],
    "cp1251": ["cp1251_general_ci"],
    "ucs2": ["ucs2_general_ci"],
    "utf16": ["utf16_bin"],
    "utf32": ["utf32_general_ci"],
    "binary": ["binary"],
}
KINDS = {
    "int": ("int",),
    "text": ("char",),
    "long": ("text", "blob"),
    "json": ("json",),
    "geometry": ("geometry", "point", "linestring", "polygon", "collection"),
}


class Unsuitable(Exception):
    """The server holds nothing that the clause could name."""


def _kind(data_type: str) -> str:
    return next((kind for kind in reversed(KINDS) if data_type.endswith(KINDS[kind])), "other")


class Names:
    """Draws the names for one statement. Each public method is a `$word`."""

    def __init__(
        self, spell: Speller, catalog: Catalog, constraints: Callable[[TableName, str], list[str]]
    ) -> None:
        self._spell, self._random, self._session = spell, spell.random, spell.session
        self._catalog, self._constraints = catalog, constraints
        self.subject: TableName = ("", "")
        self._columns: dict[str, str] = {}
        self._keys: list[str] = []
        self._taken: set[str | TableName] = set()
        self._latest = ""
        self._charset = ""
        self.named_tables: list[TableName] = []
        self.made_temporary: list[TableName] = []

    def _pick(self, choices: Iterable[T]) -> T:
        suitable = [choice for choice in choices if self._session.can_encode(str(choice))]
        if not suitable:
            raise Unsuitable
        return self._random.choice(suitable)

    def _qualified(self, table: TableName) -> list[str]:
        name = [self._spell.identifier(table[1])]
        if table[0] == self._session.database and self._random.random() < 0.7:
            return name
        return [self._spell.identifier(table[0]), ".", *name]

    def _take_table(self, tables: Iterable[TableName]) -> TableName:
        table = self._pick(table for table in tables if table not in self._taken)
        self._taken.add(table)
        self.named_tables.append(table)
        return table

    def _enter(self, tables: Iterable[TableName], is_empty: bool = False) -> list[str]:
        self.subject = self._take_table(tables)
        found = None if is_empty else self._catalog.tables.get(self.subject)
        self._columns = {c["name"]: _kind(c["type"]) for c in found["columns"]} if found else {}
        self._keys = list(found["keys"]) if found else []
        return self._qualified(self.subject)

    def _tables(self, test: Callable[[Json], bool]) -> list[TableName]:
        return [name for name, table in self._catalog.tables.items() if test(table)]

    def _free_tables(self) -> list[TableName]:
        database = self._pick(self._catalog.databases)
        return [(database, n) for n in TABLES if (database, n) not in self._catalog.tables]

    def _any_case(self, name: str) -> list[str]:
        is_swapped = "ß" not in name and self._random.random() < 0.08
        is_swapped &= self._session.can_encode(name.swapcase())
        return [self._spell.identifier(name.swapcase() if is_swapped else name)]

    def _column_of(self, *kinds: str) -> list[str]:
        return self._any_case(self._pick(c for c, kind in self._columns.items() if kind in kinds))

    def _free_column(self) -> str:
        used = {str(name).lower() for name in [*self._columns, *self._taken]}
        return self._pick(name for name in COLUMNS if name.lower() not in used)

    def _name_or_string(self, name: str) -> list[str]:
        return [self._random.choice([name, name, name, name.upper(), f"'{name}'", f"`{name}`"])]

    def set_kind(self, kind: str) -> None:
        if self._latest in self._columns:
            self._columns[self._latest] = kind

    def database(self) -> list[str]:
        return [self._spell.identifier(self._pick(self._catalog.databases))]

    def new_database(self) -> list[str]:
        free = (name for name in DATABASES if name not in self._catalog.databases)
        return [self._spell.identifier(self._pick(free))]

    def table(self) -> list[str]:
        return self._enter(self._catalog.tables)

    def target(self) -> list[str]:
        """Chooses the table ahead of the place where `$same_table` names it."""
        self.table()
        return []

    def same_table(self) -> list[str]:
        return self._qualified(self.subject)

    def other_table(self) -> list[str]:
        return self._qualified(self._take_table(self._catalog.tables))

    def new_table(self) -> list[str]:
        return self._enter(self._free_tables())

    def renamed_table(self) -> list[str]:
        return self._qualified(self._take_table(self._free_tables()))

    def replaced_table(self) -> list[str]:
        return self._enter(self._catalog.tables, is_empty=True)

    def temporary_table(self) -> list[str]:
        return self._enter(self._session.temporary_tables)

    def partitioned_table(self) -> list[str]:
        return self._enter(self._tables(lambda table: table["partitioned"]))

    def twin_table(self) -> list[str]:
        columns = self._catalog.tables[self.subject]["columns"]
        return self._qualified(self._take_table(self._tables(lambda t: t["columns"] == columns)))

    def sequence(self) -> list[str]:
        return self._enter(self._tables(lambda table: table["sequence"]))

    def is_temporary(self) -> list[str]:
        self.made_temporary.append(self.subject)
        return []

    def parent(self) -> list[str]:
        """A table and a column for a foreign key to refer to."""
        table, column = self._pick(
            [
                (name, column["name"])
                for name, table in self._catalog.tables.items()
                for column in table["columns"]
                if column["type"] == "int"
                and any(key["columns"] == [column["name"]] for key in table["keys"].values())
            ]
            + [((self.subject[0], "missing"), "id")]
        )
        return [*self._qualified(table), "(", self._spell.identifier(column), ")"]

    def column(self) -> list[str]:
        return self._any_case(self._pick(self._columns))

    def column_of_table(self) -> list[str]:
        self.table()
        return self.column()

    def new_column(self) -> list[str]:
        self._latest = self._free_column()
        self._columns[self._latest] = "other"
        self._taken.add(self._latest)
        return self.last_column()

    def absent_column(self) -> list[str]:
        return [self._spell.identifier(self._free_column())]

    def taken_column(self) -> list[str]:
        """A column that no other clause of the statement changes."""
        self._latest = self._pick(name for name in self._columns if name not in self._taken)
        self._taken.add(self._latest)
        return self._any_case(self._latest)

    def last_column(self) -> list[str]:
        return [self._spell.identifier(self._latest)]

    def earlier_column(self) -> list[str]:
        return self._any_case(self._pick(name for name in self._columns if name != self._latest))

    def key_column(self) -> list[str]:
        return self._column_of("int", "text", "other")

    def int_column(self) -> list[str]:
        return self._column_of("int")

    def text_column(self) -> list[str]:
        return self._column_of("text")

    def long_column(self) -> list[str]:
        return self._column_of("long")

    def json_column(self) -> list[str]:
        return self._column_of("json")

    def geometry_column(self) -> list[str]:
        return self._column_of("geometry")

    def key(self) -> list[str]:
        name = self._pick(self._keys)
        self._keys.remove(name)
        return self._any_case(name)

    def new_key(self) -> list[str]:
        return [self._spell.identifier(self._pick(KEYS))]

    def foreign_key(self) -> list[str]:
        return [self._spell.identifier(self._pick(self._constraints(self.subject, "FOREIGN KEY")))]

    def check(self) -> list[str]:
        return [self._spell.identifier(self._pick(self._constraints(self.subject, "CHECK")))]

    def charset(self) -> list[str]:
        self._charset = self._pick([*COLLATIONS, "latin1", "utf8mb4", "utf8mb4"])
        return self._name_or_string(self._charset)

    def its_collation(self) -> list[str]:
        return self._name_or_string(self._pick(COLLATIONS[self._charset]))

    def collation(self) -> list[str]:
        self.charset()
        return self.its_collation()

    def string(self) -> list[str]:
        return [self._spell.string(self._pick(STRINGS))]

    def labels(self) -> list[str]:
        labels = dict.fromkeys(self._pick(LABELS) for _ in range(self._random.randint(1, 5)))
        return [word for label in labels for word in (",", self._spell.string(label))][1:]

    def row_format(self) -> list[str]:
        """Only in row format does the log hold the columns that CREATE ... SELECT made."""
        if self._session.binlog_format != "ROW":
            raise Unsuitable
        return []

    def oracle_mode(self) -> list[str]:
        if "ORACLE" not in self._session.sql_mode:
            raise Unsuitable
        return []
