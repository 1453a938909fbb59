"""Runs a file of sql/ on a server, and keeps the row changes that were committed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pymysql

from tools.capture.snapshot import Change, Row, Session, changes_between, take_snapshot
from tools.servers import Server, is_mariadb

DIRECTIVES = {"on", "not", "fails", "encoding", "before", "after", "reconnect", "restart"}
WRITES_ROWS = re.compile(r"INSERT|UPDATE|DELETE|REPLACE|LOAD|CREATE TABLE .* AS SELECT", re.DOTALL)


@dataclass
class Statement:
    sql: str
    directives: dict[str, list[str]]

    def runs_on(self, server: str) -> bool:
        names = {server, "mariadb" if is_mariadb(server) else "mysql"}
        wanted = names.intersection(self.directives.get("on", names))
        return bool(wanted) and names.isdisjoint(self.directives.get("not", []))

    def logged(self, image: str, row: Row | None) -> Row | None:
        if row is None or image not in self.directives:
            return row
        return {name: row[name] for name in self.directives[image]}


def _statements(path: Path) -> Iterator[Statement]:
    lines: list[str] = []
    directives: dict[str, list[str]] = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("-- @"):
            name, *arguments = line.removeprefix("-- @").split()
            if name not in DIRECTIVES:
                raise ValueError(f"{path.name}: unknown directive @{name}")
            directives[name] = arguments
        elif line and not line.startswith("--"):
            lines.append(line)
            if line.endswith(";"):
                yield Statement("\n".join(lines).removesuffix(";"), directives)
                lines, directives = [], {}
    if lines or directives:
        raise ValueError(f"{path.name}: the last statement has no semicolon")


def _savepoint_key(session: Session, name: str) -> bytes:
    text = name.strip("`").encode().hex()
    [[key]] = session.query(f"SELECT WEIGHT_STRING(_utf8 X'{text}' COLLATE utf8_general_ci)")
    return bytes(key)


class Ledger:
    """Follows transaction control, so that only committed changes are kept, in commit order."""

    def __init__(self) -> None:
        self.committed: list[Change] = []
        self._open: list[Change] | None = None
        self._savepoints: dict[bytes, int] = {}
        self._prepared: dict[str, list[Change]] = {}

    def add(self, change: Change) -> None:
        if self._open is not None and change.table.transactional:
            self._open.append(change)
        else:
            self.committed.append(change)

    def follow(self, sql: str, session: Session) -> None:
        match sql.split():
            case ["BEGIN"] | ["XA", "START", _]:
                self._open = []
            case ["SAVEPOINT", name]:
                self._savepoints[_savepoint_key(session, name)] = len(self._open or [])
            case ["ROLLBACK", "TO", name]:
                self._open = (self._open or [])[: self._savepoints[_savepoint_key(session, name)]]
            case ["COMMIT"] | ["XA", "COMMIT", _, "ONE", "PHASE"]:
                self.committed += self._end()
            case ["ROLLBACK"]:
                self._end()
            case ["XA", "PREPARE", xid]:
                self._prepared[xid] = self._end()
            case ["XA", "COMMIT", xid]:
                self.committed += self._prepared.pop(xid)
            case ["XA", "ROLLBACK", xid]:
                del self._prepared[xid]

    def _end(self) -> list[Change]:
        changes, self._open = self._open or [], None
        return changes


def _execute(session: Session, statement: Statement) -> list[Change]:
    [encoding] = statement.directives.get("encoding", ["utf-8"])
    sql = statement.sql.encode(encoding)
    if "fails" in statement.directives:
        try:
            session.query(sql)
        except pymysql.MySQLError as error:
            if str(error.args[0]) in statement.directives["fails"]:
                return []
            raise
        raise RuntimeError("the statement should have failed")
    if not WRITES_ROWS.match(statement.sql) or session.texts("SELECT @@binlog_format") != [["ROW"]]:
        session.query(sql)
        return []
    old = take_snapshot(session)
    session.query(sql)
    return changes_between(old, take_snapshot(session))


def run_workload(server: Server, path: Path) -> list[Change]:
    """Runs the statements meant for this server, and returns the committed row changes."""
    session, ledger = Session(server), Ledger()
    for statement in _statements(path):
        if not statement.runs_on(server.name):
            continue
        if statement.directives.keys() & {"reconnect", "restart"}:
            session.close()
            if "restart" in statement.directives:
                server.restart()
            session = Session(server)
        try:
            changes = _execute(session, statement)
        except Exception as error:
            error.add_note(f"in {path.name} on {server.name}: {statement.sql[:200]}")
            raise
        for change in changes:
            before = statement.logged("before", change.before)
            ledger.add(Change(change.table, before, statement.logged("after", change.after)))
        ledger.follow(statement.sql, session)
    session.close()
    return ledger.committed
