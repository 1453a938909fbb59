"""Builds or installs each program that compare.py runs, and gives the start of its command line.

Each function does nothing but ask its build tool when its program is up to date.
"""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

BENCHES = Path(__file__).resolve().parent
ROOT = BENCHES.parent
PEERS = BENCHES / "peers"
CACHE = Path(os.environ.get("BINLOGUE_CACHE") or Path.home() / ".cache/binlogue").absolute()
COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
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


def is_stale(product: Path, *sources: Path) -> bool:
    return not product.exists() or any(s.stat().st_mtime > product.stat().st_mtime for s in sources)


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
    pom, source = PEERS / "java/pom.xml", PEERS / "java/CountRows.java"
    folder = PEERS / "target/java"
    if is_stale(folder / "CountRows.class", pom, source):
        shutil.rmtree(folder, ignore_errors=True)
        run("mvn", "--batch-mode", "--quiet", "-f", pom, COPY_JARS, f"-DoutputDirectory={folder}")
        run("javac", "-cp", f"{folder}/*", "-d", folder, source)
    return ["java", *JVM_OPTIONS, "-cp", f"{folder}:{folder}/*", "CountRows"]


@cache
def python() -> Command:
    """An interpreter that has the packages in requirements.txt."""
    venv, requirements = CACHE / "bench-venv", BENCHES / "requirements.txt"
    installed = venv / "requirements.txt"
    if not installed.exists() or installed.read_bytes() != requirements.read_bytes():
        run(sys.executable, "-m", "venv", "--clear", venv)
        run(venv / "bin/pip", "install", "-q", "--disable-pip-version-check", "-r", requirements)
        shutil.copy(requirements, installed)
    return [venv / "bin/python"]


@cache
def mysqlbinlog() -> Command:
    folder = run(*python(), ROOT / "tools/servers.py", "install", "mysql84")
    return [Path(folder) / "mysqlbinlog", "--no-defaults"]


def workload(name: str) -> Path:
    binlog = CACHE / f"workloads/{name}.binlog"
    if not binlog.exists():
        print(run(*python(), BENCHES / "capture.py", name), file=sys.stderr)
    return binlog
