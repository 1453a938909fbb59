"""The statements whose effect a server does not log in full. A replica gets these wrong too.

They are recognised from the server's session and log, never from what the library makes of them.
"""

from __future__ import annotations

import re

from tools.differential.catalog import Catalog
from tools.differential.generator import Statement
from tools.differential.spelling import Session

# The library must then leave the character set unknown, or get it right. All else is compared.
NO_CHARSET = "the rewritten CREATE TABLE leaves out the table's character set"
# The same for labels: the servers read their old bytes in the new set, which seldom gives text.
GARBLED_LABELS = "CONVERT TO garbled the labels of an ENUM or SET"
MAY_BE_UNKNOWN = {NO_CHARSET: "charset", GARBLED_LABELS: "labels"}
# The statement's table is not compared.
STALE_CHARSET = "the server took the session's stale character_set_database"
HIDDEN_MODE = "SET STATEMENT hid the sql_mode that the statement was parsed in"
HIDDEN_RENAME = "MariaDB logged a RENAME or an IF EXISTS on a temporary table, but not its creation"
PARTLY_DROPPED = "a DROP TABLE failed, and the log does not say which tables went"
LEFT_BEHIND = "MariaDB's ALTER ... RENAME left the old table behind"
SELECTED = "LIKE copied a temporary table whose columns the log gives only as a SELECT"
UNREADABLE = "the server cannot open or show the table that it made"


def _garbles_labels(statement: Statement, old: Catalog, new: Catalog) -> bool:
    """Whether a list of labels is gone from a table whose character sets were converted."""
    changed = [table for name, table in new.tables.items() if table != old.tables.get(name)]
    kept = [column.get("labels") for table in changed for column in table["columns"]]
    before = old.tables.get(statement.table, {}).get("columns", [])
    return bool(changed) and any(c.get("labels") and c["labels"] not in kept for c in before)


def find(
    server: str,
    statement: Statement,
    session: Session,
    logged: list[str],
    old: Catalog,
    catalog: Catalog,
) -> str | None:
    """Why the log cannot give the result of an accepted statement, if it cannot."""
    modes = set(session.sql_mode.split(","))

    def has(clause: str) -> bool:
        return any(clause in name for name in statement.clauses)

    if any(not table["columns"] for table in catalog.tables.values()):
        return UNREADABLE
    columns = [column for table in catalog.tables.values() for column in table["columns"]]
    if any(column.get("labels", []).count("") > 1 for column in columns):
        return UNREADABLE
    if has("CONVERT TO CHARACTER SET DEFAULT") and server != "mariadb":
        implied = (
            old.databases.get(session.database) if session.database else session.server_charset
        )
        if implied != session.database_charset:
            return STALE_CHARSET
    if server == "mariadb" and session.database in catalog.databases:
        is_stale = catalog.databases[session.database] != session.database_charset
        inherits = has("CREATE") or has("CHARACTER SET DEFAULT") or has("SET [ = ] DEFAULT")
        if (
            is_stale
            and inherits
            and any(db == session.database for db, _ in statement.named_tables)
        ):
            return STALE_CHARSET
    if server == "mariadb" and has("$renamed_table") and catalog.tables.keys() > old.tables.keys():
        return LEFT_BEHIND
    if has("LIKE") and set(statement.named_tables[1:]) & session.selected_tables:
        return SELECTED
    if has("statement_setting: sql_mode"):
        changes_strings = modes & {"ANSI_QUOTES", "NO_BACKSLASH_ESCAPES"} and "\\" in statement.text
        changes_types = modes & {"REAL_AS_FLOAT", "ORACLE", "MAXDB"} and has("typed:")
        if changes_strings or changes_types:
            return HIDDEN_MODE
    if has("CONVERT TO") and _garbles_labels(statement, old, catalog):
        return GARBLED_LABELS
    for text in logged:
        rewritten = re.search(r"CREATE (?:OR REPLACE )?TABLE [^\n]+ \(\n  .*\n\)(.*)", text, re.S)
        if rewritten and "CHARSET=" not in rewritten[1]:
            # These modes hide all options, and a copy of a temporary table shows only its engine.
            hides_options = modes & {"ANSI", "ORACLE", "MAXDB"}
            if hides_options or "ENGINE=" in rewritten[1]:
                return NO_CHARSET
    return None
