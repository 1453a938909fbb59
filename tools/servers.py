"""Installs MySQL and MariaDB on demand, and starts throwaway servers.

    with Server("mysql84", "--binlog-row-metadata=FULL") as server:
        server.connect().cursor().execute("CREATE DATABASE shop")

`python -m tools.servers install NAME...` prints each server's bin folder.
Downloads and initialised data folders are kept in $BINLOGUE_CACHE (~/.cache/binlogue).
"""

from __future__ import annotations

import argparse
import fcntl
import os
import platform
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pymysql

from tools.paths import CACHE

if TYPE_CHECKING:
    from pymysql.cursors import Cursor

CONDA_PACKAGES = {
    "mysql57": ["mysql=5.7.20"],
    "mysql8021": ["mysql-server=8.0.21", "mysql-client=8.0.21"],
    "mysql80": ["mysql-server=8.0.33", "mysql-client=8.0.33"],
    "mysql84": ["mysql-server=8.4.2", "mysql-client=8.4.2"],
    "mysql96": ["mysql-server=9.6.0", "mysql-client=9.6.0"],
}
# "mariadb" is the system's own. These are unpacked from other Debian releases.
DEBIAN_SUITES = {"mariadb118": "trixie"}
NAMES = [*CONDA_PACKAGES, "mariadb", *DEBIAN_SUITES]
MARIADB_PROGRAMS = {
    "mysqld": "/usr/sbin/mariadbd",
    "mysql": "/usr/bin/mariadb",
    "mysqlbinlog": "/usr/bin/mariadb-binlog",
    "mysqldump": "/usr/bin/mariadb-dump",
    "mysql_install_db": "/usr/bin/mariadb-install-db",
}
IS_ROOT = os.geteuid() == 0
TIMEOUT_SECONDS = 180


@contextmanager
def _locked(name: str) -> Iterator[None]:
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def run(*command: str | Path) -> None:
    """Runs a command, and shows its output only if it fails."""
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode != 0:
        raise RuntimeError(f"{command[0]} failed:\n{result.stdout}{result.stderr}")


def _install_mariadb(bin_dir: Path) -> None:
    if not all(Path(program).exists() for program in MARIADB_PROGRAMS.values()):
        # The -core package has the server but no system service.
        apt = [*([] if IS_ROOT else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
        apt += ["-o", "DPkg::Lock::Timeout=300"]
        run(*apt, "update")
        run(
            *apt,
            "install",
            "-y",
            "--no-install-recommends",
            "mariadb-server-core",
            "mariadb-client",
        )
    # The plugins, and on some releases mariadb-binlog, are in the package that has the service.
    prefix = bin_dir.parent
    bin_dir.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as download:
        run("env", f"--chdir={download}", "apt-get", "download", "mariadb-server")
        run("dpkg-deb", "--extract", next(Path(download).glob("*.deb")), prefix)
    for name, program in MARIADB_PROGRAMS.items():
        unpacked = prefix / program.lstrip("/")
        (bin_dir / name).symlink_to(unpacked if unpacked.exists() else program)


def _unpack_mariadb(suite: str, prefix: Path) -> None:
    """Unpacks a Debian release's MariaDB with all that it needs, and leaves the system as it is."""
    query = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE)"]
    sources = (line.split() for line in subprocess.check_output(query, text=True).splitlines())
    codename = platform.freedesktop_os_release()["VERSION_CODENAME"]
    mirror = next(uri for uri, release in sources if release == codename)
    (prefix / "bin").mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        apt = ["apt-get", "-y", "--no-install-recommends", "-oAPT::Sandbox::User=root"]
        apt += [f"-oDir::Cache={scratch}", f"-oDir::Etc::sourceparts={scratch}"]
        apt += [f"-oDir::State::lists={scratch}/lists"]
        apt += ["-oDir::State::status=/dev/null", "-oDir::Etc::sourcelist=/dev/null"]
        Path(scratch, "lists").mkdir()
        Path(scratch, "suite.list").write_text(f"deb {mirror} {suite} main\n")
        run(*apt, "update")
        run(*apt, "--download-only", "install", "mariadb-server-core", "mariadb-client-core")
        run("env", f"--chdir={scratch}/archives", *apt, "download", "mariadb-client")
        for package in Path(scratch).glob("archives/*.deb"):
            run("dpkg-deb", "--extract", package, prefix)
    # They need that release's C library, so each becomes a script that runs it by that loader.
    loader = next(prefix.glob("usr/lib/*/ld-linux*"))
    for program in [*prefix.glob("usr/*bin/maria*"), prefix / "usr/bin/my_print_defaults"]:
        if not program.is_symlink() and program.read_bytes().startswith(b"\x7fELF"):
            line = [loader, "--library-path", loader.parent, program.rename(f"{program}.elf")]
            program.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, line))} "$@"\n')
            program.chmod(0o755)
    for name, path in MARIADB_PROGRAMS.items():
        (prefix / "bin" / name).symlink_to(prefix / path.lstrip("/"))


def is_mariadb(name: str) -> bool:
    return name.startswith("mariadb")


def install(name: str) -> Path:
    """Installs a server unless it is there already, and returns its bin folder."""
    if name not in NAMES:
        raise ValueError(f"unknown server {name!r}; choose from {', '.join(NAMES)}")
    prefix = CACHE / name
    done = prefix / ".installed"
    with _locked(name):
        if not (done.exists() and (prefix / "bin/mysqld").exists()):
            print(f"Installing {name} in {prefix}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            if name == "mariadb":
                _install_mariadb(prefix / "bin")
            elif name in DEBIAN_SUITES:
                _unpack_mariadb(DEBIAN_SUITES[name], prefix)
            elif shutil.which("micromamba") is None:
                raise RuntimeError(f"installing {name} needs micromamba on the PATH")
            else:
                channel = ["--override-channels", "-c", "conda-forge"]
                with _locked("micromamba"):
                    run("micromamba", "create", "-y", "-p", prefix, *channel, *CONDA_PACKAGES[name])
            done.touch()
    return prefix / "bin"


def _base_options(name: str, data_dir: Path, tmp_dir: Path) -> list[str]:
    # A server that starts deletes the temporary tables in its tmpdir, another server's too.
    options = ["--no-defaults", f"--datadir={data_dir}", f"--tmpdir={tmp_dir}"]
    if IS_ROOT:
        options.append("--user=root")
    if name in DEBIAN_SUITES:
        options.append(f"--basedir={CACHE / name / 'usr'}")
    elif name in CONDA_PACKAGES:
        options.append(f"--basedir={CACHE / name}")
    if is_mariadb(name) or name in ("mysql57", "mysql8021"):
        options.append("--innodb-log-file-size=16M")  # Less to copy at each start.
    return options


def _initialised_data_dir(name: str) -> Path:
    bin_dir = install(name)
    template = CACHE / name / "initialised"
    with _locked(name):
        if not template.exists():
            partial = template.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            with tempfile.TemporaryDirectory() as tmp_dir:
                options = _base_options(name, partial, Path(tmp_dir))
                if is_mariadb(name):
                    options += ["--auth-root-authentication-method=normal", "--skip-test-db"]
                    options.append("--force")  # Does not look up the host's name.
                    run((bin_dir / "mysql_install_db").resolve(), *options)
                else:
                    run(bin_dir / "mysqld", *options, "--initialize-insecure")
            # Without this file, each copy makes up a server UUID of its own.
            (partial / "auto.cnf").unlink(missing_ok=True)
            partial.rename(template)
    return template


def free_port() -> int:
    """A port of 127.0.0.1 that nothing listens on."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Server:
    """A server that writes row-format binlogs to `log_dir`, and is deleted on leaving `with`.

    It listens on `socket`, and with `tcp` on 127.0.0.1:`port` too. The user is root, with no
    password. `options` override the defaults. `uuid` fixes MySQL's server UUID.
    """

    def __init__(
        self, name: str, *options: str, tcp: bool = False, uuid: str | None = None
    ) -> None:
        self.name = name
        self.options = list(options)
        self.port = free_port() if tcp else 0
        self.bin_dir = install(name)
        self._uuid = uuid
        self._process: subprocess.Popen[bytes] | None = None
        self._scratch = tempfile.TemporaryDirectory(prefix=f"binlogue-{name}-")
        self.root = Path(self._scratch.name)
        self.data_dir = self.root / "data"
        self.log_dir = self.root / "logs"
        self._tmp_dir = self.root / "tmp"
        self.socket = str(self.root / "socket")

    def __enter__(self) -> Self:
        try:
            shutil.copytree(_initialised_data_dir(self.name), self.data_dir)
            self.log_dir.mkdir()
            self._tmp_dir.mkdir()
            if self._uuid:
                (self.data_dir / "auto.cnf").write_text(f"[auto]\nserver-uuid={self._uuid}\n")
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._scratch.cleanup()

    def program(self, name: str) -> str:
        """The path of this server's own `mysql`, `mysqlbinlog` or `mysqldump`."""
        return str(self.bin_dir / name)

    def connect(self, **options: Any) -> pymysql.Connection[Cursor]:
        """A new connection as root, in autocommit mode. `options` go to PyMySQL."""
        defaults = {"unix_socket": self.socket, "user": "root", "charset": "utf8mb4"}
        connection: pymysql.Connection[Cursor] = pymysql.connect(
            **{**defaults, "autocommit": True, **options}
        )
        return connection

    def start(self) -> None:
        """Starts the server, and waits until it answers."""
        network = ["--bind-address=127.0.0.1", f"--port={self.port}"]
        command = [
            self.program("mysqld"),
            *_base_options(self.name, self.data_dir, self._tmp_dir),
            *(network if self.port else ["--skip-networking"]),
            f"--socket={self.socket}",
            f"--pid-file={self.root / 'pid'}",
            f"--log-bin={self.log_dir / 'mysql-bin'}",
            "--server-id=1",
            "--binlog-format=ROW",
            "--character-set-server=utf8mb4",
            "--innodb-flush-log-at-trx-commit=0",
            "--sync-binlog=0",
            "--loose-mysqlx=OFF",
        ]
        if is_mariadb(self.name):
            command.append(f"--plugin-dir={CACHE / self.name / 'usr/lib/mysql/plugin'}")
        output = self.root / "output.txt"
        with output.open("ab") as sink:
            self._process = subprocess.Popen(
                [*command, *self.options], stdin=subprocess.DEVNULL, stdout=sink, stderr=sink
            )
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                self.connect().close()
            except pymysql.OperationalError:
                time.sleep(0.05)
            else:
                return
        raise RuntimeError(f"{self.name} did not start:\n{output.read_text(errors='replace')}")

    def stop(self) -> None:
        """Shuts down cleanly, which ends the last binlog with a Stop event."""
        if self._process:
            self._process.terminate()
            self._process.wait(TIMEOUT_SECONDS)

    def kill(self) -> None:
        """Ends the server as a crash would, leaving the last binlog marked as in use."""
        if self._process:
            self._process.kill()
            self._process.wait()

    def restart(self) -> None:
        """Shuts down cleanly and starts again on the same data."""
        self.stop()
        self.start()


def main() -> None:
    parser = argparse.ArgumentParser(description="Install servers and print their bin folders.")
    parser.add_argument("command", choices=["install"])
    parser.add_argument("names", nargs="+", choices=NAMES)
    for name in parser.parse_args().names:
        _initialised_data_dir(name)
        print(install(name), flush=True)


if __name__ == "__main__":
    main()
