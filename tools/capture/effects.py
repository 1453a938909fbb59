"""Writes the logs of this folder: DDL on a table of one row, and after each an update that shows the row."""

# ruff: noqa: E501

import shutil

from tools.paths import TESTDATA
from tools.servers import Server

ADDED = """
INT | INT NOT NULL | INT DEFAULT -007 | INT NOT NULL DEFAULT '12' | INT DEFAULT 1.5 | INT DEFAULT -0
| BIGINT UNSIGNED DEFAULT 18446744073709551615 | BOOL DEFAULT TRUE | INT DEFAULT 1e2 | INT DEFAULT (1 + 1)
| DECIMAL(6,3) DEFAULT 1.5 | DECIMAL(6,3) DEFAULT -.25 | DECIMAL(6,1) DEFAULT 1.26 | DECIMAL(4,2) NOT NULL
| DECIMAL DEFAULT +3.0 | DOUBLE DEFAULT 0.1 | VARCHAR(9) NOT NULL | VARCHAR(9) DEFAULT 'it''s é\\n '
| CHAR(5) DEFAULT 'a  ' | VARCHAR(5) DEFAULT 'a' 'b' | VARCHAR(5) DEFAULT 012 | VARCHAR(5) DEFAULT NULL
| VARCHAR(5) CHARACTER SET latin1 DEFAULT 'é' | VARCHAR(5) DEFAULT _utf8mb4'x' | TEXT NOT NULL
| BINARY(3) DEFAULT 'a' | ENUM('x','y') NOT NULL | ENUM('x','y') DEFAULT 'y' | ENUM('x','y') DEFAULT 'Y'
| SET('x','y') NOT NULL | SET('x','y') DEFAULT 'y,x' | DATE DEFAULT '2026-01-02' | DATE DEFAULT '2026-1-2'
| DATE NOT NULL | DATETIME(3) DEFAULT '2026-01-02 03:04:05.6' | DATETIME NOT NULL | TIME(2) NOT NULL
| TIME DEFAULT '03:04:05' | DATETIME DEFAULT CURRENT_TIMESTAMP | TIMESTAMP NULL | BIT(3) DEFAULT 5
| YEAR DEFAULT 26 | INT AS (tick * 0 + 7) STORED | INT AUTO_INCREMENT UNIQUE
"""
# The type before, a value, and the type after.
MODIFIED = """
INT; -1; BIGINT | INT; -1; INT UNSIGNED | INT UNSIGNED; 4294967295; BIGINT | INT; 300; TINYINT
| VARCHAR(3); 'a '; VARCHAR(9) | VARCHAR(3); 'a '; CHAR(9) | VARCHAR(3); 'abc'; VARCHAR(2) | TEXT; 'a'; LONGTEXT
| BINARY(2); 'a'; BINARY(3) | DECIMAL(4,2); 1.25; DECIMAL(9,2) | DECIMAL(4,2); 1.25; DECIMAL(9,1)
| ENUM('x'); 'x'; ENUM('x','y') | ENUM('x','y'); 'y'; ENUM('x') | INT; NULL; INT NOT NULL | INT NOT NULL; 1; INT
| DATETIME(1); '2026-01-02 03:04:05.6'; DATETIME | VARCHAR(3); '😀'; VARCHAR(3) CHARACTER SET latin1
| INT NOT NULL; 0; INT AUTO_INCREMENT UNIQUE | DOUBLE; 0.123456789; FLOAT
"""
ALTERED = """
ADD a INT DEFAULT 1, ADD b INT DEFAULT 2, ADD d INT DEFAULT 4 FIRST | RENAME COLUMN b TO c | DROP c, ADD b INT DEFAULT 5
| RENAME COLUMN a TO b, RENAME COLUMN b TO a | DROP a, ADD a INT DEFAULT 6 FIRST | CHANGE a b INT, CHANGE b a INT FIRST
| MODIFY a INT AFTER b, MODIFY d INT FIRST | DROP d, CHANGE a d INT, ADD a INT DEFAULT 7 AFTER d | ADD KEY k (a, b)
| MODIFY a INT AFTER d | DROP b | DROP KEY k, ADD PRIMARY KEY (d) | ADD e INT DEFAULT 8 FIRST, ADD f INT DEFAULT 9 FIRST
| COMMENT 'nothing' | DROP PRIMARY KEY, RENAME TO u
"""
OTHERS = """
CREATE TABLE IF NOT EXISTS u (other INT) | DROP TABLE IF EXISTS absent | CREATE DATABASE IF NOT EXISTS d | TRUNCATE u
| CREATE TABLE p (id INT) PARTITION BY LIST (id) (PARTITION p1 VALUES IN (1), PARTITION p2 VALUES IN (2),
PARTITION p3 VALUES IN (3)) | CREATE TABLE q (id INT) | ALTER TABLE p TRUNCATE PARTITION p1, p2
| ALTER TABLE p TRUNCATE PARTITION ALL | ALTER TABLE p DROP PARTITION p3
| ALTER TABLE p EXCHANGE PARTITION p1 WITH TABLE q | RENAME TABLE q TO r, u TO q | DROP DATABASE d
"""
TICK = "UPDATE t SET tick = tick + 1"


def items(text: str) -> list[str]:
    return [item.strip() for item in text.split("|")]


def statements() -> list[str]:
    script = ["CREATE DATABASE d", "USE d", "CREATE TABLE t (tick INT)", "INSERT t VALUES (0)"]
    for column in items(ADDED):
        script += [f"ALTER TABLE t ADD c {column}", TICK, "ALTER TABLE t DROP c"]
    for before, value, after in (item.split(";") for item in items(MODIFIED)):
        script += [f"ALTER TABLE t ADD c {before}", f"UPDATE t SET tick = tick + 1, c = {value}"]
        script += [f"ALTER TABLE t MODIFY c {after}", TICK, "ALTER TABLE t DROP c"]
    for clauses in items(ALTERED):
        script += [TICK, f"ALTER TABLE t {clauses}"]
    return script + items(OTHERS)


for name in ("mysql84", "mariadb"):
    with Server(name, "--binlog-row-metadata=FULL", "--sql-mode=") as server:
        cursor = server.connect().cursor()
        for sql in statements():
            cursor.execute(sql)
        server.stop()
        shutil.copyfile(server.log_dir / "mysql-bin.000001", TESTDATA / f"effects/{name}.binlog")
