"""Writes to MySQL, and keeps its own list of what was committed."""

import itertools
import random
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from tools.failover.changes import Change, Row, ddl_change, row_change, text
from tools.servers import Server

KEYS = 400
PAUSE_SECONDS = 0.02
NOTES = [None, "", "plain", 'a "quote" and a \\', "two\nlines", "杭州 🚚"]
BULK_ROW_BYTES = 10_000
BULK_ROWS_PER_STATEMENT = 100


class Load:
    """Random transactions on `shop.items`. `written` has the committed changes in order."""

    def __init__(self, server: Server, seed: int) -> None:
        self.written: list[Change] = []
        self.rollbacks = 0
        self.rotations = 0
        self._server = server
        self._random = random.Random(seed)
        self._seq = itertools.count(1)
        self._steps = itertools.count(1)
        self._rows: dict[int, dict[str, object]] = {}
        self._extra_columns: list[str] = []
        self._turn = threading.Lock()
        self._cursor = server.connect().cursor()
        self._cursor.execute("CREATE DATABASE shop")
        self._cursor.execute(
            "CREATE TABLE shop.items (id INT PRIMARY KEY, seq BIGINT UNSIGNED, note VARCHAR(40))"
        )
        self._cursor.execute("CREATE TABLE shop.bulk (id INT PRIMARY KEY, body TEXT)")

    @contextmanager
    def running(self) -> Iterator[None]:
        """Writes steadily in the background."""
        done = threading.Event()

        def write() -> None:
            while not done.wait(PAUSE_SECONDS):
                with self._turn:
                    self.step()

        with ThreadPoolExecutor(1) as pool:
            writer = pool.submit(write)
            try:
                yield
            finally:
                done.set()
            writer.result()

    def restart_server(self) -> None:
        """Restarts between two transactions, so that no commit's outcome is in doubt."""
        with self._turn:
            self._server.restart()
            self._cursor = self._server.connect().cursor()

    def step(self) -> None:
        step = next(self._steps)
        if step % 40 == 0:
            self.alter()
        elif step % 70 == 0:
            self.rotate()
        else:
            self.transaction(commit=step % 11 != 0)

    def rotate(self) -> None:
        self._cursor.execute("FLUSH BINARY LOGS")
        self.rotations += 1

    def alter(self) -> None:
        """Moves the columns about, so that a row read with a stale definition comes out wrong."""
        if len(self._extra_columns) < self._random.randint(1, 4):
            name = f"extra_{next(self._seq)}"
            sql = f"ALTER TABLE shop.items ADD COLUMN {name} INT AFTER id"
            self._extra_columns.append(name)
            self._rows = {key: {**row, name: None} for key, row in self._rows.items()}
        else:
            name = self._extra_columns.pop(0)
            sql = f"ALTER TABLE shop.items DROP COLUMN {name}"
            for row in self._rows.values():
                del row[name]
        self._cursor.execute(sql)
        self.written.append(ddl_change(sql))

    def transaction(self, commit: bool = True) -> None:
        rows, changes = dict(self._rows), []
        self._cursor.execute("BEGIN")
        for _ in range(self._random.choice([1, 1, 2, 5])):
            keys = self._random.sample(range(KEYS), self._random.choice([1, 1, 3, 12]))
            absent, present = [k for k in keys if k not in rows], [k for k in keys if k in rows]
            if absent:
                changes += self._insert(rows, absent)
            if present:
                write = self._delete if self._random.random() < 0.3 else self._update
                changes += write(rows, present)
        self._cursor.execute("COMMIT" if commit else "ROLLBACK")
        if commit:
            self._rows = rows
            self.written += changes
        else:
            self.rollbacks += 1

    def _insert(self, rows: dict[int, dict[str, object]], keys: list[int]) -> list[Change]:
        for key in keys:
            extras = {name: self._random.randint(-999, 999) for name in self._extra_columns}
            note = self._random.choice(NOTES)
            rows[key] = {"id": key, "seq": next(self._seq), "note": note, **extras}
        self._cursor.execute(
            f"INSERT INTO shop.items ({', '.join(rows[keys[0]])}) VALUES "
            + ", ".join(["%s"] * len(keys)),
            [tuple(rows[key].values()) for key in keys],
        )
        return [row_change("insert", rows[key]) for key in keys]

    def _update(self, rows: dict[int, dict[str, object]], keys: list[int]) -> list[Change]:
        note, changes, cases = self._random.choice(NOTES), [], ""
        for key in keys:
            before = rows[key]
            rows[key] = {**before, "seq": next(self._seq), "note": note}
            cases += f" WHEN {key} THEN {rows[key]['seq']}"
            changes.append(row_change("update", rows[key], before["seq"]))
        self._cursor.execute(
            f"UPDATE shop.items SET seq = CASE id{cases} END, note = %s WHERE id IN %s",
            (note, keys),
        )
        return changes

    def _delete(self, rows: dict[int, dict[str, object]], keys: list[int]) -> list[Change]:
        self._cursor.execute("DELETE FROM shop.items WHERE id IN %s", (keys,))
        return [row_change("delete", rows.pop(key)) for key in keys]

    def select(self) -> tuple[list[str], dict[str, Row]]:
        """The columns of `shop.items` and its rows by key, as the server has them."""
        self._cursor.execute("SELECT * FROM shop.items")
        columns = [column[0] for column in self._cursor.description]
        rows = [dict(zip(columns, map(text, row), strict=True)) for row in self._cursor.fetchall()]
        return columns, {str(row["id"]): row for row in rows}

    def bulk_transaction(self, megabytes: int) -> list[Change]:
        """Fills `shop.bulk` in one transaction, with text that does not compress away."""
        changes = []
        self._cursor.execute("BEGIN")
        for first in range(0, megabytes * 1_000_000 // BULK_ROW_BYTES, BULK_ROWS_PER_STATEMENT):
            keys = range(first, first + BULK_ROWS_PER_STATEMENT)
            bodies = {key: self._random.randbytes(BULK_ROW_BYTES // 2).hex() for key in keys}
            values = ", ".join(f"({key}, '{body}')" for key, body in bodies.items())
            self._cursor.execute(f"INSERT INTO shop.bulk VALUES {values}")
            changes += [row_change("insert", {"id": k, "body": v}) for k, v in bodies.items()]
        self._cursor.execute("COMMIT")
        return changes
