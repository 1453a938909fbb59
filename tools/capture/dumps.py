"""Captures schema files from each server's own dump program and client.

Run from the repository's root: `python -m tools.capture.dumps`.
`columns.json` is what `information_schema` says of the tables that every file describes.
"""

from __future__ import annotations

import json
import os
import pty
import re
import subprocess

from tools.paths import TESTDATA
from tools.servers import Server

SETUP = r"""
SET NAMES utf8mb4;
CREATE DATABASE shop CHARSET latin1;
USE shop;
CREATE TABLE item (
  id INT UNSIGNED PRIMARY KEY,
  `尺寸; |` ENUM('a;b', 'it''s', 'back\\slash', '"q"', '表', '-- x', '/* y') CHARSET utf8mb4,
  note VARCHAR(200) CHARSET gbk COMMENT 'one\nCREATE TABLE no (a INT);',
  price DECIMAL(7,2) NOT NULL,
  picture BLOB
) CHARSET utf8mb4;
CREATE TABLE `order line` (
  id BIGINT, at DATETIME(3) NOT NULL, tags SET('x', 'é'), PRIMARY KEY (id, at)
) PARTITION BY KEY (id) PARTITIONS 2;
INSERT INTO item VALUES
  (1, 'a;b', _gbk X'D55C', 1, X'BF27BF5C00FF0D0A1A225C'),
  (2, NULL, ''';\nDROP TABLE item; /* ', 2, X'E05C');
CREATE VIEW cheap AS SELECT id FROM item WHERE price < 2;
DELIMITER //
CREATE TRIGGER guard BEFORE DELETE ON item FOR EACH ROW BEGIN SET @a = ';'; SET @b = 2; END//
SET sql_mode = 'NO_BACKSLASH_ESCAPES'//
CREATE PROCEDURE rebuild() BEGIN
SET @a = 1; -- it's a comment
DROP TABLE item;
CREATE TABLE scratch (a INT);
END//
"""
SHOW = "SHOW CREATE TABLE item; SHOW CREATE TABLE `order line`"
UTF8 = "--default-character-set=utf8mb4"
FILES = {
    "full.sql": ["mysqldump", "--routines", "--databases", "shop"],
    "single.sql": ["mysqldump", "--no-data", "shop"],
    "gbk.sql": ["mysqldump", "--default-character-set=gbk", "shop"],
    "ansi.sql": ["mysqldump", UTF8, "--compatible=ansi", "shop"],
    "compact.sql": ["mysqldump", "--compact", "shop"],
    "boxed.txt": ["mysql", UTF8, "--table", "shop", "-e", SHOW],
    "vertical.txt": ["mysql", UTF8, "--vertical", "shop", "-e", SHOW],
    "batch.txt": ["mysql", UTF8, "--batch", "shop", "-e", SHOW],
    "raw.txt": ["mysql", UTF8, "--batch", "--raw", "--skip-column-names", "shop", "-e", SHOW],
}
TYPED = [
    "use shop",
    "show create table item;",
    "show create view cheap\\G",
    "use mysql",
    "show create table",
    "shop.`order line`\\G",
    "exit",
]
TERMINAL = {"TERM": "vt100", "LC_ALL": "C.UTF-8", "MYSQL_HISTFILE": os.devnull}
COLUMNS = """
SELECT table_name, column_name, data_type, column_type, character_set_name, is_nullable, column_key
FROM information_schema.columns WHERE table_schema = 'shop' AND table_name <> 'cheap'
ORDER BY table_name, ordinal_position
"""


def command(server: Server, program: str, *options: str) -> list[str]:
    login = ["--no-defaults", "--user=root", f"--socket={server.socket}"]
    return [server.program(program), *login, *options]


def terminal_session(server: Server) -> bytes:
    """What is on the screen after typing `TYPED` into the client."""
    program = command(server, "mysql", UTF8)
    child, terminal = pty.fork()
    if child == 0:
        os.execve(program[0], program, {**os.environ, **TERMINAL})
    screen = b""
    for line in TYPED:
        answer = b""
        while not answer.endswith(b"> "):
            answer += os.read(terminal, 65536)
        screen += answer
        os.write(terminal, f"{line}\n".encode())
    os.waitpid(child, 0)
    os.close(terminal)
    screen = re.sub(rb"\x1b\[[0-9;]*m\x0f?", b"", screen)  # Bold type.
    # The greeting comes before the first prompt.
    return screen[screen.rindex(b"\n", 0, screen.index(b"> use")) + 1 :].replace(b"\r\n", b"\n")


def capture(name: str) -> None:
    folder = TESTDATA / "dumps" / name
    folder.mkdir(exist_ok=True)
    with Server(name) as server:
        subprocess.run(command(server, "mysql", "--comments"), input=SETUP.encode(), check=True)
        for file, arguments in FILES.items():
            (folder / file).write_bytes(subprocess.check_output(command(server, *arguments)))
        if name != "mysql57":  # That build's client exits when it is given a terminal.
            (folder / "terminal.txt").write_bytes(terminal_session(server))
        cursor = server.connect().cursor()
        cursor.execute(COLUMNS)
        rows = ",\n".join(json.dumps(row, ensure_ascii=False) for row in cursor.fetchall())
        (folder / "columns.json").write_text(f"[\n{rows}\n]\n", encoding="utf-8")


if __name__ == "__main__":
    for server_name in ("mariadb", "mysql84", "mysql57"):
        capture(server_name)
