"""Times `check` of a log that MySQL encrypted, and of the same log as the server decrypts it.

Exits with 1 if the encrypted one takes over twice as long. The logs are captured once, and kept in
$BINLOGUE_CACHE/workloads/encrypted. Needs GNU time.
"""

import argparse
import shutil
import sys
from pathlib import Path

from tools.bench.capture import (
    DEFAULT_NAMES,
    SAMPLES,
    SERVER_OPTIONS,
    WORKLOADS,
    Workload,
    run_workload,
)
from tools.bench.measure import Cost, median_cost, server_count, take_turn
from tools.bench.programs import Command
from tools.bench.readers import Reader
from tools.paths import CACHE
from tools.servers import Server, run

MAX_SLOWDOWN = 2
MAGIC = {"plain": b"\xfebin", "encrypted": b"\xfdbin"}


def capture(workload: Workload, folder: Path) -> None:
    # 8.0 has the keyring as a plugin, which options can load. The format is that of 8.4 and 9.
    server = Server("mysql80", *SERVER_OPTIONS, "--binlog-encryption=ON")
    keyring = server.root / "keyring"
    server.options += ["--early-plugin-load=keyring_file.so", f"--keyring-file-data={keyring}"]
    folder.mkdir(parents=True, exist_ok=True)
    with server:
        log, changes = run_workload(server, workload)
        fetch = [server.program("mysqlbinlog"), "--no-defaults", "--read-from-remote-server"]
        fetch += ["--raw", "--user=root", f"--socket={server.socket}", f"--result-file={folder}/"]
        run(*fetch, log.name)
        (folder / log.name).replace(folder / "plain.binlog")
        shutil.move(log, folder / "encrypted.binlog")
        shutil.copyfile(keyring, folder / "keyring")
    (folder / "plain.rows").write_text(f"{changes}\n")  # Last, as it marks a whole capture.


def seconds(program: Path, folder: Path, threads: int, turns: int) -> dict[str, float]:
    """The two forms take turns, so that noise falls on both alike."""

    def command() -> Command:
        return [program, "check", f"--keyring={folder / 'keyring'}"]

    options = f"--threads {threads}"
    reader = Reader("check", "", "binlogue", "", command, options, count_line=r"^rows +(\d+)$")
    logs = {form: folder / f"{form}.binlog" for form in MAGIC}
    for form, log in logs.items():
        if not log.read_bytes().startswith(MAGIC[form]):  # This also fills the page cache.
            sys.exit(f"{log} is not {form}")
    costs: dict[str, list[Cost]] = {form: [] for form in logs}
    for _ in range(turns):
        for form, log in logs.items():
            costs[form] += take_turn(reader, log, server_count(logs["plain"]))
    return {form: median_cost(runs).seconds for form, runs in costs.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="a release build of binlogue")
    parser.add_argument("names", nargs="*", default=DEFAULT_NAMES, help=", ".join(SAMPLES))
    parser.add_argument("--runs", type=int, default=5, help="turns of each form")
    parser.add_argument("--samples", action="store_true", help="tiny logs, to try the script")
    arguments = parser.parse_intermixed_args()
    workloads, suffix = (SAMPLES, "-sample") if arguments.samples else (WORKLOADS, "")
    if unknown := [name for name in arguments.names if name not in workloads]:
        parser.error(f"unknown workload {unknown[0]!r}")

    print("| Workload | Threads | Plain | Encrypted | Ratio |\n|---|--:|--:|--:|--:|")
    worst = 0.0
    for name in arguments.names:
        folder = CACHE / "workloads" / "encrypted" / f"{name}{suffix}"
        if not (folder / "plain.rows").exists():
            capture(workloads[name], folder)
        for threads in (1, 2):
            times = seconds(arguments.program.resolve(), folder, threads, arguments.runs)
            ratio = times["encrypted"] / times["plain"]
            cells = " | ".join(f"{time * 1000:,.0f} ms" for time in times.values())
            print(f"| {name} | {threads} | {cells} | {ratio:.2f} |", flush=True)
            worst = max(worst, ratio)
    if worst > MAX_SLOWDOWN:
        sys.exit(f"an encrypted log takes {worst:.2f} times as long as the plain one")


if __name__ == "__main__":
    main()
