"""Shows how CPU time and peak memory grow with the input.

The transactions of a workload from capture.py go through a pipe once, and then ten times.
Exits with 1 unless memory stays flat and time is linear. Needs GNU time.
"""

from __future__ import annotations

import argparse
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from tools.paths import CACHE

COMMANDS = ["check", "rows --format json"]
GTID, XID = 33, 16
SCALE = 10
# Room for noise, on the growth of memory and of the time for each byte.
MAX_GROWTH = 1.5


def split(log: bytes) -> tuple[bytes, bytes]:
    """The log's start, with its DDL, and the transactions from the first that changes rows."""
    offset, start, end, last_gtid = 4, 0, 0, 0
    while offset < len(log):
        event_type, size = struct.unpack_from("<4xB4xI", log, offset)
        if event_type == GTID:
            last_gtid = offset
        offset += size
        if event_type == XID:
            start, end = start or last_gtid, offset
    return log[:start], log[start:end]


def measure(command: list[str], pieces: list[bytes]) -> tuple[float, int]:
    """CPU seconds and peak resident KiB. A direct child would inherit this script's peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        timed = ["time", "--format=%U %S %M", f"--output={report.name}", *command, "-"]
        with subprocess.Popen(timed, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as child:
            assert child.stdin
            child.stdin.writelines(pieces)
        if child.returncode:
            sys.exit(f"{' '.join(command)} exited with {child.returncode}")
        user, system, peak = report.read().split()
    return float(user) + float(system), int(peak)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="a release build of binlogue")
    parser.add_argument("--log", type=Path, default=CACHE / "workloads" / "oltp.binlog")
    arguments = parser.parse_args()
    head, transactions = split(arguments.log.read_bytes())
    if not transactions:
        sys.exit("the log has no uncompressed transaction with a GTID")

    print("| Command | Input | CPU time | Peak memory |\n|---|---|---|---|")
    scales = True
    for command in COMMANDS:
        runs = []
        for times in (1, SCALE):
            pieces = [head, *[transactions] * times]
            line = [arguments.program, *command.split()]
            seconds, peak = min(measure(line, pieces) for _ in range(3))
            size = sum(map(len, pieces)) / 1e6
            print(f"| `{command}` | {size:,.0f} MB | {seconds:.2f} s | {peak / 1024:.1f} MiB |")
            runs.append((seconds / times, peak))
        scales &= all(large <= small * MAX_GROWTH for small, large in zip(*runs, strict=True))
    if not scales:
        sys.exit("memory is not flat, or time is not linear")


if __name__ == "__main__":
    main()
