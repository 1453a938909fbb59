"""Replays a server's logs into it, emptied, with `binlogue mysqlbinlog` and its own client.

python -m tools.recovery.mysqlbinlog_replay target/release/binlogue [SERVER...]

Every expected result is what SELECT gave while the logs were written.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from tools.servers import Server

Tables = dict[str, list[str]]
ODD_TABLE = "odd\nDROP DATABASE shop; -- `"
ODD_DATABASES = ["café", "a`\nb"]
DATABASES = ["shop", "side", "restored", *ODD_DATABASES]

ROWS = f"""
CREATE DATABASE shop;
USE shop;
CREATE TABLE orders (id INT UNSIGNED PRIMARY KEY, note VARCHAR(200), price DECIMAL(12,2), f FLOAT,
  at TIMESTAMP(3) NULL, doc JSON, raw BLOB, place GEOMETRY, kind ENUM('a','b'), bits BIT(9));
CREATE TABLE shop.keyless (n INT, body TEXT);
INSERT INTO orders VALUES
  (1, 'it''s\\\\ /*!*/;\\r\\n😀', -0.5, 123456.789, '2026-01-02 03:04:05.678',
   '{{"a": [1, "x"]}}', 0x00FF0D0A, ST_GeomFromText('POINT(1 2)'), 'b', 300),
  (4000000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO keyless VALUES (1, 'same'), (1, 'same'), (2, 'other');
BEGIN;
UPDATE orders o, keyless k SET o.price = 7, k.body = 'both' WHERE o.id = 1 AND k.n = 2;
SAVEPOINT s;
DELETE FROM orders;
ROLLBACK TO s;
DELETE FROM keyless WHERE n = 1 LIMIT 1;
COMMIT;
XA START 'x'; INSERT INTO keyless VALUES (3, 'xa'); XA END 'x'; XA PREPARE 'x'; XA COMMIT 'x';
XA START 'y'; INSERT INTO keyless VALUES (4, 'no'); XA END 'y'; XA PREPARE 'y'; XA ROLLBACK 'y';
XA START 'z'; INSERT INTO keyless VALUES (5, 'one'); XA END 'z'; XA COMMIT 'z' ONE PHASE;
FLUSH LOGS;
CREATE TABLE `{ODD_TABLE.replace("`", "``")}` (n INT);
INSERT INTO `{ODD_TABLE.replace("`", "``")}` VALUES (1);
CREATE TABLE big (id INT AUTO_INCREMENT PRIMARY KEY, tag INT, body TEXT);
INSERT INTO big (tag, body) VALUES (0, REPEAT('x', 1000));
{"INSERT INTO big (tag, body) SELECT id % 100, body FROM big;" * 11}
UPDATE big SET body = CONCAT(id, body);
"""
STATEMENTS = """
CREATE DATABASE side;
USE side;
SET binlog_format = STATEMENT;
CREATE TABLE notes (id INT AUTO_INCREMENT PRIMARY KEY, body VARBINARY(300));
SET time_zone = '+08:00', lc_time_names = '{locale}', auto_increment_increment = 5;
INSERT INTO notes (body) VALUES (RAND()), (CONCAT(NOW(6), MONTHNAME('2026-03-01')));
INSERT INTO notes (body) VALUES (LAST_INSERT_ID()), ('a\r\nb\\0 /*!*/; \\\\');
SET @d = 0.1e0, @n = CAST(1 AS DECIMAL(5)), @u = CAST(5 AS UNSIGNED), @s = _latin1 0xE9, @e = '';
SET sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES';
INSERT INTO "notes" (body) VALUES ('\\');
INSERT INTO "notes" (body) VALUES (@d + 0.2), (@n / 3), (@u - 1), (@s), (@e);
SET sql_mode = DEFAULT, auto_increment_increment = 1;
LOAD DATA LOCAL INFILE '{data}' REPLACE INTO TABLE notes (id, body);
DELIMITER //
CREATE PROCEDURE p() BEGIN /* kept */ SELECT 1; SELECT ';'; END//
DELIMITER ;
SET binlog_format = ROW;
ALTER DATABASE CHARACTER SET latin1;
CREATE TABLE narrow (c CHAR(1));
INSERT INTO narrow VALUES ('é');
"""
COMPRESSION = {
    "mysql84": "SET binlog_transaction_compression = ON;",
    "mariadb": "SET GLOBAL log_bin_compress = ON, GLOBAL log_bin_compress_min_len = 10;"
    "SET binlog_alter_two_phase = ON;",
}
LATER = """
UPDATE shop.orders SET note = REPEAT('z', 200) WHERE id = 1;
ALTER TABLE shop.keyless ADD extra INT DEFAULT 9;
UPDATE shop.big SET tag = -tag WHERE id < 500;
"""


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


class Trial:
    def __init__(self, server: Server, binlogue: str) -> None:
        self.server, self.binlogue = server, binlogue
        self.is_mariadb = server.name == "mariadb"
        self.logs: list[str] = []
        self.failures = 0

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        with self.server.connect() as connection, connection.cursor() as cursor:
            cursor.execute(sql)
            return list(cursor.fetchall())

    def client(self, script: bytes, *flags: str) -> subprocess.CompletedProcess[bytes]:
        command = [self.server.program("mysql"), "--no-defaults", "-uroot", "--binary-mode"]
        command += ["-S", self.server.socket, "--comments", "--local-infile=1", *flags]
        return subprocess.run(command, input=script, capture_output=True, check=False)

    def run(self, script: str | bytes) -> None:
        text = script.encode() if isinstance(script, str) else script
        done = self.client(text, "--default-character-set=utf8mb4")
        if done.returncode != 0:
            raise SystemExit(f"{self.server.name}: {done.stderr[-500:]!r}")

    def tables(self, database: str | None = None) -> Tables:
        names = "','".join([database] if database else DATABASES)
        listed = "SELECT table_schema, table_name FROM information_schema.tables"
        found = {
            name if database else f"{schema}.{name}": sorted(
                map(repr, self.query(f"SELECT * FROM {quoted(schema)}.{quoted(name)}"))
            )
            for schema, name in self.query(f"{listed} WHERE table_schema IN ('{names}')")
        }
        routines = "SELECT routine_definition FROM information_schema.routines"
        bodies = self.query(f"{routines} WHERE routine_schema IN ('{names}')")
        return found | {"routines": list(map(repr, bodies))}

    def position(self) -> str:
        show = "BINARY LOG" if self.server.name == "mysql84" else "MASTER"
        return str(self.query(f"SHOW {show} STATUS")[0][1])

    def executed(self) -> str:
        return str(
            self.query(f"SELECT @@GLOBAL.gtid_{'binlog_pos' if self.is_mariadb else 'executed'}")[
                0
            ][0]
        )

    def empty(self) -> None:
        for name in DATABASES:
            self.query(f"DROP DATABASE IF EXISTS {quoted(name)}")
        self.query(
            "RESET BINARY LOGS AND GTIDS" if self.server.name == "mysql84" else "RESET MASTER"
        )

    def print(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            [self.binlogue, *arguments, *self.logs], capture_output=True, check=False
        )

    def replay(self, *flags: str) -> None:
        done = self.print("mysqlbinlog", f"--local-load={self.server.root}", *flags)
        if done.returncode != 0:
            raise SystemExit(f"{self.server.name} {flags}: {done.stderr!r}")
        # The client starts in another character set than any statement's.
        replayed = self.client(done.stdout, "--default-character-set=latin1")
        self.expect(f"the client runs {flags}", replayed.stderr[-300:], b"", quiet=True)

    def expect(self, fact: str, found: object, wanted: object, quiet: bool = False) -> None:
        if found != wanted:
            self.failures += 1
            if isinstance(found, dict) and isinstance(wanted, dict):
                names = [name for name in found | wanted if found.get(name) != wanted.get(name)]
                found, wanted = ({name: x.get(name) for name in names} for x in (found, wanted))
            print(f"FAILED {self.server.name}: {fact}\n  {found!r:.900}\n  {wanted!r:.900}")
        elif not quiet:
            print(f"ok {self.server.name}: {fact}")

    def write_logs(self) -> None:
        data = self.server.root / "data.tsv"
        data.write_text("".join(f"{n}\tline {n}\n" for n in range(100, 3000)) + "100\tagain\n")
        self.run(ROWS)
        if self.server.name != "mysql57":  # With GTIDs on, 5.7 forbids it.
            self.run("USE shop; CREATE TABLE copied SELECT * FROM big LIMIT 1100;")
        locale = "en_US" if self.server.name == "mysql57" else "de_DE"  # That build has no other.
        self.run(STATEMENTS.format(data=data, locale=locale))
        # The second byte of this GBK character is a backslash.
        gbk = b"\\C gbk\nUSE side; SET binlog_format = STATEMENT;"
        self.run(gbk + b"INSERT INTO notes (body) VALUES ('\xbf\x5c');")
        for name in ODD_DATABASES:
            with self.server.connect(database=None) as connection, connection.cursor() as cursor:
                cursor.execute(f"CREATE DATABASE {quoted(name)}")
                connection.select_db(name)
                cursor.execute("SET NAMES latin1")
                cursor.execute("CREATE TABLE t (n INT)")
                cursor.execute("INSERT INTO t VALUES (1)")
        self.run("USE shop;" + COMPRESSION.get(self.server.name, "") + LATER)

    def go(self) -> None:
        self.empty()
        self.write_logs()
        before_delete = self.tables()
        self.query("DELETE FROM shop.orders")
        last = self.executed()
        mistake = last if self.is_mariadb else last.split(":")[0] + ":" + last.rsplit("-")[-1]
        self.query("INSERT INTO shop.keyless VALUES (6, 'after', 1)")
        before_drop, shop, drop_at = self.tables(), self.tables("shop"), self.position()
        self.query("DROP TABLE shop.big")
        whole, gtids = self.tables(), self.executed()
        kept = shutil.copytree(self.server.log_dir, self.server.root / "kept")
        self.logs = sorted(map(str, kept.glob("mysql-bin.0*")))

        for flags in (["--binary-mode"], ["--force"]):
            self.empty()
            before = self.executed()
            done = self.client(self.print("rows", "--format", "mysqlbinlog").stdout, *flags)
            # The 5.7 build has no error texts.
            is_told = b"binlogue mysqlbinlog" in done.stderr or self.server.name == "mysql57"
            found = (b"ERROR 1064" in done.stderr, is_told, self.executed())
            self.expect(f"the text for reading runs nothing, {flags}", found, (True, True, before))

        self.empty()
        self.replay()
        self.expect("a replay rebuilds every table", self.tables(), whole)
        self.expect("and keeps the GTIDs", self.executed(), gtids)

        # The recipe in docs/recovery.md.
        lines = self.print("txns").stdout.decode().splitlines()
        stops = [line.split()[0].rsplit("-", 1)[0] for line in lines if "DROP TABLE" in line]
        self.expect("txns finds the DROP", [stop.split(":")[1] for stop in stops], [drop_at])
        self.empty()
        self.replay("-vv", "--stop-position", stops[0])
        self.expect("a replay stops before the DROP", self.tables(), before_drop)

        # The server now has these GTIDs, and the old database.
        rename = ["--skip-gtids", "--rewrite-db=shop->restored", "-d", "restored"]
        self.replay(*rename, "--stop-position", drop_at)
        self.expect("a replay renames the database", self.tables("restored"), shop)
        self.expect("and leaves the old one alone", self.tables("shop"), shop)

        self.query("DROP DATABASE restored")
        self.query("CREATE DATABASE restored")
        row = shop["big"][1000]
        key = "id=" + row[1:].split(",")[0]
        self.replay(*rename, "--stop-position", drop_at, "-T", "shop.big", "--where", key)
        self.expect("one row is replayed", self.tables("restored").get("big"), [row])

        self.query("DROP DATABASE restored")
        self.query("CREATE DATABASE restored")
        self.replay(*rename, "--table", "shop.keyless")
        wanted = {"keyless": shop["keyless"], "routines": []}
        self.expect("one table is replayed", self.tables("restored"), wanted)

        self.empty()
        if self.is_mariadb:
            # Its sets hold a number and all before it, so the recovery takes two runs.
            domain, number = mistake.rsplit("-", 1)
            self.replay(f"--stop-position={domain}-{int(number) - 1}")
            self.replay(f"--start-position={mistake}")
        else:
            self.replay(f"--exclude-gtids={mistake}")
        wanted = whole | {"shop.orders": before_delete["shop.orders"]}
        self.expect("a replay skips one GTID", self.tables(), wanted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binlogue")
    parser.add_argument("servers", nargs="*", default=["mysql57", "mysql84", "mariadb"])
    arguments = parser.parse_args()
    failures = 0
    for name in arguments.servers:
        options = ["--local-infile=1", "--max-allowed-packet=4M"]
        if name != "mariadb":
            options += ["--gtid-mode=ON", "--enforce-gtid-consistency=ON"]
            options += ["--binlog-rows-query-log-events=ON"]
        with Server(name, *options) as server:
            trial = Trial(server, str(Path(arguments.binlogue).resolve()))
            trial.go()
            failures += trial.failures
    sys.exit(failures != 0)


if __name__ == "__main__":
    main()
