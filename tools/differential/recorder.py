"""Runs random DDL on a server, and keeps its binlog and what it held after each statement."""

from __future__ import annotations

import json
import re
import shutil
import sys
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random
from typing import TextIO

import pymysql

from tools.differential import blind_spots, catalog
from tools.differential.generator import Generator
from tools.differential.spelling import Session
from tools.servers import Server

FAST = ["--performance-schema=OFF", "--innodb-doublewrite=0", "--innodb-stats-persistent=0"]
OPTIONS = {
    "mysql57": ["--sync-frm=0"],
    "mysql84": ["--innodb-log-writer-threads=OFF", "--innodb-log-spin-cpu-pct-hwm=0"],
    "mariadb": ["--sync-frm=0", "--system-versioning-alter-history=KEEP"],
}
ROLLED_BACK = "two-phase ALTER that fails"
MAX_CRASHES = 5
LOGGED_FOR_ANY_TABLE = r"RENAME (?!COLUMN|KEY|\{ INDEX)|^(alteration|index_statement):.* IF "
FIRST_CLIENT_ERROR, LAST_CLIENT_ERROR = 2000, 2999


def _quoted(table: catalog.TableName) -> str:
    return ".".join(f"`{part.replace('`', '``')}`" for part in table)


class Client:
    """One connection that sends DDL."""

    def __init__(self, server: Server) -> None:
        self.connection = server.connect()
        self.session = Session()
        self.read_settings()

    def read_settings(self) -> None:
        cursor, session = self.connection.cursor(), self.session
        cursor.execute("SET character_set_results = utf8mb4")
        cursor.execute("SELECT DATABASE(), @@sql_mode, @@character_set_client, @@binlog_format")
        (row,) = cursor.fetchall()
        session.database, session.sql_mode, session.charset, session.binlog_format = row
        cursor.execute("SELECT @@character_set_server, @@character_set_database")
        session.server_charset, session.database_charset = map(
            catalog.charset_of, cursor.fetchall()[0]
        )

    def is_temporary(self, table: catalog.TableName) -> bool:
        cursor = self.connection.cursor()
        self.connection.use_unicode = False  # The answer can hold binary labels.
        try:
            cursor.execute(self.session.encode(f"SHOW CREATE TABLE {_quoted(table)}"))  # type: ignore[call-overload]
            return bytes(cursor.fetchall()[0][1]).startswith(b"CREATE TEMPORARY")
        except pymysql.ProgrammingError:
            return False
        finally:
            self.connection.use_unicode = True

    def accepts(self, text: str) -> bool:
        try:
            self.connection.query(self.session.encode(text))
            while self.connection._result.has_next:  # type: ignore[attr-defined]
                self.connection.next_result()
        except pymysql.MySQLError as error:
            if FIRST_CLIENT_ERROR <= error.args[0] <= LAST_CLIENT_ERROR:
                raise ConnectionError(f"the server went away during: {text}") from error
            return False
        return True


class Recorder:
    def __init__(self, server: Server, seed: str, steps: TextIO) -> None:
        self._server, self._steps = server, steps
        self._random = Random(seed)
        self._observer = server.connect().cursor()
        # MySQL 5.7 parses a table's partitions again in the mode of whoever opens it.
        self._observer.execute("SET sql_mode = 'ANSI_QUOTES', foreign_key_checks = 0")
        self._clients = [Client(server), Client(server)]
        self._catalog = catalog.Catalog()
        self._position = self._log_position()
        constraints = partial(catalog.constraints, self._observer)
        self.generator = Generator(server.name, self._random, constraints)
        self.generator.accepted.update({ROLLED_BACK: 0} if server.name == "mariadb" else {})
        self.count = 0

    def _log_position(self) -> int:
        is_new = self._server.name == "mysql84"
        self._observer.execute("SHOW BINARY LOG STATUS" if is_new else "SHOW MASTER STATUS")
        return int(self._observer.fetchall()[0][1])

    def _logged_since(self, position: int) -> list[str]:
        self._observer.execute("SET character_set_results = binary")
        self._observer.execute(f"SHOW BINLOG EVENTS FROM {position}")
        events = self._observer.fetchall()
        self._observer.execute("SET character_set_results = utf8mb4")
        return [event[-1].decode(errors="replace") for event in events]

    def _record(self, text: str, accepted: bool, client: Client, **extras: object) -> None:
        session = client.session
        step = {
            "position": self._position,
            "sql": text,
            "accepted": accepted,
            "session": [client.connection.thread_id(), session.database, session.charset]  # type: ignore[no-untyped-call]
            + [session.binlog_format, session.sql_mode],
            "databases": self._catalog.databases,
            "tables": [[*name, table] for name, table in self._catalog.tables.items()],
            **extras,
        }
        print(json.dumps(step, ensure_ascii=False), file=self._steps)

    def _write_row(self) -> None:
        name = self._random.choice(list(self._catalog.tables))
        table = _quoted(name)
        # Most tables are left empty, because rows make the server refuse many changes of type.
        is_kept = self._random.random() < 0.2
        with suppress(pymysql.MySQLError):
            if self._catalog.tables[name]["sequence"]:
                self._observer.execute(f"SELECT NEXTVAL({table})")
            else:
                self._observer.execute(f"INSERT IGNORE INTO {table} () VALUES ()")
                if not is_kept:
                    self._observer.execute(f"DELETE FROM {table}")
        self._position = self._log_position()

    def _run_statement(self, index: int) -> None:
        client, old = self._clients[index], self._catalog
        statement = self.generator.statement(client.session, old)
        is_hidden = (
            self._server.name == "mariadb"
            and client.session.has_unlogged_temporary
            and any(re.search(LOGGED_FOR_ANY_TABLE, name) for name in statement.clauses)
            and any(map(client.is_temporary, statement.named_tables))
        )
        accepted = client.accepts(statement.text)
        before, self._position = self._position, self._log_position()
        if not accepted and self._position == before:
            return
        self._catalog = new = catalog.read(self._observer)
        logged = self._logged_since(before)
        if accepted:
            self.count += 1
            self.generator.accepted.update(statement.clauses)
            client.session.temporary_tables += statement.made_temporary
            client.session.has_unlogged_temporary |= bool(statement.made_temporary and not logged)
            selects = any("$is_temporary SELECT" in clause for clause in statement.clauses)
            if logged and (selects or statement.table in client.session.selected_tables):
                # A statement that is about such a table names another only to rename it.
                others = [] if selects else statement.named_tables[1:]
                client.session.selected_tables.update(statement.made_temporary, others)
            if any("database" in clause for clause in statement.clauses):
                client.read_settings()
        elif any("ROLLBACK ALTER" in text for text in logged):
            self.generator.accepted[ROLLED_BACK] += 1
        reason = blind_spots.find(self._server.name, statement, client.session, logged, old, new)
        reason = blind_spots.HIDDEN_RENAME if is_hidden and logged else reason
        if not accepted and self._server.name == "mysql57" and "DROP TABLE" in "".join(logged):
            reason = blind_spots.PARTLY_DROPPED
        if not reason:
            self._record(statement.text, accepted, client)
            if new.tables and self._random.random() < 0.4:
                self._write_row()
            return
        tables = [name for name, table in new.tables.items() if table != old.tables.get(name)]
        if reason not in blind_spots.MAY_BE_UNKNOWN or not tables:
            tables += statement.named_tables
        self._record(statement.text, accepted, client, blind_spot=reason, blind_tables=tables)
        # Dropping them lets every later comparison be exact.
        for table in tables:
            self._observer.execute(f"DROP TABLE IF EXISTS {_quoted(table)}")
        if reason not in blind_spots.MAY_BE_UNKNOWN:
            self._reconnect(index)
        self._catalog, self._position = catalog.read(self._observer), self._log_position()

    def _reconnect(self, index: int) -> None:
        self._clients[index].connection.close()
        self._clients[index] = Client(self._server)

    def step(self) -> None:
        index = self._random.randrange(len(self._clients))
        client, roll = self._clients[index], self._random.random()
        if roll < 0.006:
            self._reconnect(index)
        elif roll < 0.15:
            setting = self.generator.draw("setting", client.session, self._catalog)
            if client.accepts(setting.text):
                self.generator.accepted.update(setting.clauses)
                client.read_settings()
        else:
            self._run_statement(index)


def record(name: str, seed: int, statements: int, folder: Path) -> None:
    """Writes `binlog`, `steps.jsonl` and, last, `clauses.json` to a folder.

    Odd DDL can crash a server. A new one then carries on, with `binlog1` and `steps1.jsonl`.
    """
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    clauses: Counter[str] = Counter()
    for part in ["", *range(1, MAX_CRASHES + 1)]:
        with (
            Server(name, *FAST, *OPTIONS[name]) as server,
            (folder / f"steps{part}.jsonl").open("w", encoding="utf-8") as steps,
        ):
            recorder = Recorder(server, f"{name} {seed}{part and f' {part}'}", steps)
            recorder.generator.accepted.update(clauses)
            try:
                while recorder.count < statements:
                    recorder.step()
            except (ConnectionError, pymysql.OperationalError, pymysql.InterfaceError) as error:
                print(f"{name} failed, and is replaced: {error}", file=sys.stderr)
                shutil.copy(server.root / "output.txt", folder / f"output{part}.txt")
            shutil.copy(server.log_dir / "mysql-bin.000001", folder / f"binlog{part}")
        clauses, statements = recorder.generator.accepted, statements - recorder.count
        if not statements:
            (folder / "clauses.json").write_text(json.dumps(clauses))
            return
    raise RuntimeError(f"{name} failed too often")
