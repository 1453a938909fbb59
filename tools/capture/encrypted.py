"""Writes a folder for each kind of encryption: logs, throwaway keys, and what SELECT then gives."""

import json
import os
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from pymysql.cursors import Cursor

from tools.paths import TESTDATA
from tools.servers import Server, install

FOLDER = TESTDATA / "encrypted"
PASSWORD = "open sesame"


def fresh(name: str) -> Path:
    shutil.rmtree(FOLDER / name, ignore_errors=True)
    (FOLDER / name).mkdir()
    return (FOLDER / name).absolute()


def record(server: Server, folder: Path, between: Callable[[Cursor, int], object]) -> None:
    """Three files. The rows have every length modulo the cipher's block."""
    cursor = server.connect().cursor()
    cursor.execute("CREATE DATABASE d")
    cursor.execute("CREATE TABLE d.t (id INT PRIMARY KEY, note VARCHAR(99))")
    for key in range(18):
        if key in (6, 12):
            between(cursor, key)
        cursor.execute("INSERT d.t VALUES (%s, %s)", (key, "secret" + "x" * key))
    cursor.execute("SELECT CONCAT(id, ' ', note) FROM d.t ORDER BY id")
    (folder / "rows.txt").write_text("".join(f"{row}\n" for (row,) in cursor.fetchall()))
    server.stop()
    for log in server.log_dir.glob("mysql-bin.0*"):
        if not (folder / log.name).exists():
            shutil.copyfile(log, folder / log.name)


def flush(cursor: Cursor, _: int) -> None:
    cursor.execute("FLUSH BINARY LOGS")


def mariadb(name: str, mode: str, key_size: int, *options: str, sealed: bool = False) -> None:
    folder = fresh(name)
    keys = folder / "keyring"
    text = f"# Throwaway\n2;{secrets.token_hex(32)}\n\n1;{secrets.token_hex(key_size).upper()}\n"
    keys.write_text(text)
    if sealed:
        (folder / "password").write_text(f"{PASSWORD}\n")
        seal = ["openssl", "enc", "-aes-256-cbc", "-md", "sha1", "-k", PASSWORD, "-out", str(keys)]
        subprocess.run(seal, input=text, text=True, check=True, capture_output=True)
        options += (f"--file-key-management-filekey=FILE:{folder / 'password'}",)
    plugin = ["--plugin-load-add=file_key_management", f"--file-key-management-filename={keys}"]
    plugin.append(f"--file-key-management-encryption-algorithm={mode}")
    with Server("mariadb", "--encrypt-binlog", *plugin, *options) as server:
        record(server, folder, flush)


def mysql_plugin() -> None:
    """The second file is plain."""
    folder = fresh("mysql80-mixed")
    plugin = ["--early-plugin-load=keyring_file.so", f"--keyring-file-data={folder / 'keyring'}"]
    with Server("mysql80", "--binlog-encryption=ON", *plugin) as server:
        switch = "SET GLOBAL binlog_encryption = %s"
        record(server, folder, lambda cursor, key: cursor.execute(switch, (key == 12,)))
    for extra in folder.glob("keyring.*"):
        extra.unlink()


class ComponentServer(Server):
    """A component is loaded by a manifest beside the program, so this runs a copy of it."""

    def program(self, name: str) -> str:
        copy = self.root / name
        if not copy.exists():
            shutil.copy(super().program(name), copy)
            manifest = {"components": "file://component_keyring_file"}
            (self.root / "mysqld.my").write_text(json.dumps(manifest))
        return str(copy)


def mysql_component(name: str, rotates: bool) -> None:
    folder = fresh(name)

    def archive_and_rotate(cursor: Cursor, key: int) -> None:
        flush(cursor, key)
        if key == 6:
            shutil.copyfile(server.log_dir / "mysql-bin.000001", folder / "mysql-bin.000001")
            shutil.copyfile(folder / "keyring", folder / "keyring.old")
            cursor.execute("ALTER INSTANCE ROTATE BINLOG MASTER KEY")

    prefix = install("mysql84").parent
    with tempfile.TemporaryDirectory() as plugins:
        shutil.copy(next(prefix.rglob("component_keyring_file.so")), plugins)
        settings = {"path": str(folder / "keyring"), "read_only": False}
        Path(plugins, "component_keyring_file.cnf").write_text(json.dumps(settings))
        options = ["--binlog-encryption=ON", "--binlog-transaction-compression=ON"]
        with ComponentServer("mysql84", *options, f"--plugin-dir={plugins}") as server:
            record(server, folder, archive_and_rotate if rotates else flush)


def main() -> None:
    os.environ["LD_LIBRARY_PATH"] = str(install("mysql84").parent / "lib")
    mysql_component("mysql84", rotates=False)
    mysql_component("mysql84-rotated", rotates=True)
    del os.environ["LD_LIBRARY_PATH"]
    mariadb("mariadb-cbc-128", "AES_CBC", 16)
    mariadb("mariadb-ctr-192-sealed", "AES_CTR", 24, sealed=True)
    mariadb("mariadb-cbc-256-no-crc", "AES_CBC", 32, "--binlog-checksum=NONE")
    mysql_plugin()


if __name__ == "__main__":
    main()
