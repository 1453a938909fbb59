"""Builds or installs each program that compare.py runs, and gives the start of its command line.

Each function does nothing but ask its build tool when its program is up to date.
"""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from tools.maven import classpath
from tools.paths import CACHE, ROOT

BENCHES = ROOT / "benches"
PEERS = BENCHES / "peers"
# The serial collector is quicker and smaller here than the default one.
JVM_OPTIONS = ["-XX:+UseSerialGC", "-Dfile.encoding=UTF-8"]

Command = list[str | Path]


def run(*command: str | Path, cwd: Path = ROOT) -> str:
    """Returns the standard output. Ends this script if the command fails."""
    # The table names each build's settings, so the environment must not change them.
    tuning = ("CARGO_PROFILE_", "CARGO_INCREMENTAL", "RUSTFLAGS")
    env = {name: value for name, value in os.environ.items() if not name.startswith(tuning)}
    if not shutil.which(command[0]):
        sys.exit(f"{command[0]} is not installed")
    done = subprocess.run(command, cwd=cwd, env=env, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}{' '.join(map(str, command))} exited with {done.returncode}")
    return done.stdout.strip()


def cargo(package: Path, program: str, feature: str, profile: str) -> Command:
    target = package / "target"
    options = [f"--bin={program}", f"--features={feature}", f"--profile={profile}"]
    run("cargo", "build", *options, f"--target-dir={target}", cwd=package)
    return [target / profile / program]


@cache
def binlogue() -> Command:
    return cargo(ROOT, "binlogue", "cli", "release")


@cache
def library() -> Command:
    return cargo(PEERS, "library", "library", "release")


@cache
def rust_peers() -> Command:
    return cargo(PEERS, "peers", "peers", "lto")


@cache
def go_mysql() -> Command:
    program = PEERS / "target/go-mysql"
    run("go", "build", "-buildvcs=false", "-o", program, ".", cwd=PEERS / "go")
    return [program]


@cache
def connector_java() -> Command:
    jars, folder = classpath(PEERS / "java/pom.xml"), PEERS / "target/java"
    run("javac", "-cp", jars, "-d", folder, PEERS / "java/CountRows.java")
    return ["java", *JVM_OPTIONS, "-cp", f"{folder}:{jars}", "CountRows"]


@cache
def python() -> Command:
    """An interpreter that has the packages in requirements.txt."""
    venv, requirements = CACHE / "bench-venv", Path(__file__).with_name("requirements.txt")
    installed = venv / "requirements.txt"
    if not installed.exists() or installed.read_bytes() != requirements.read_bytes():
        run(sys.executable, "-m", "venv", "--clear", venv)
        run(venv / "bin/pip", "install", "-q", "--disable-pip-version-check", "-r", requirements)
        shutil.copy(requirements, installed)
    return [venv / "bin/python"]


@cache
def mysqlbinlog() -> Command:
    folder = run(*python(), "-m", "tools.servers", "install", "mysql84")
    return [Path(folder) / "mysqlbinlog", "--no-defaults"]


def workload(name: str) -> Path:
    binlog = CACHE / f"workloads/{name}.binlog"
    if not binlog.exists():
        print(run(*python(), "-m", "tools.bench.capture", name), file=sys.stderr)
    return binlog
