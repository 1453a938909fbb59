"""Runs readers as whole processes, and checks that each did the whole job."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from tools.bench.enlarge import split
from tools.bench.programs import Command
from tools.bench.readers import Reader, Rows

# A short run is the noisiest, so a quick reader runs again until this has passed.
SHORTEST_TURN_SECONDS = 0.3


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float


class Fault(Exception):
    """What the table says in place of a cost. Such a reader is in no ratio."""


# By the names of the reader and of the workload.
Results = dict[tuple[str, str], Cost | Fault]


def server_count(binlog: Path) -> int:
    """The number of rows that the server said it changed."""
    return int(binlog.with_suffix(".rows").read_text())


def transaction_count(binlog: Path) -> int:
    return len(split(binlog.read_bytes())[1])


def check_count(reader: Reader, found: int | None, changes: int) -> None:
    if found is None:
        raise Fault("printed no count")
    if reader.rows is Rows.ALL and found != changes:
        raise Fault(f"found {found:,} of {changes:,} rows")
    if reader.rows is Rows.NONE and found:
        raise Fault(f"printed {found:,} unselected rows")


def check_exit(command: Command, code: int, errors: str) -> None:
    if code:
        print(f"{' '.join(map(str, command))}:\n{errors[:1000]}", file=sys.stderr)
        raise Fault(f"failed (exit {code})")


def check_printed_rows(reader: Reader, binlog: Path, changes: int) -> None:
    """An untimed run, since counting lines would take a core from the reader."""
    assert reader.row_line
    command = reader.command(binlog)
    grep = ["grep", "--text", "--count", "--extended-regexp", reader.row_line]
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as child:
            env = os.environ | {"LC_ALL": "C"}
            count = subprocess.run(grep, stdin=child.stdout, capture_output=True, env=env).stdout
        errors.seek(0)
        check_exit(command, child.returncode, errors.read())
    if reader.rows is Rows.TRANSACTIONS and int(count) != (logged := transaction_count(binlog)):
        raise Fault(f"found {int(count):,} of {logged:,} transactions")
    check_count(reader, int(count), changes)


def run_under(tool: list[str], reader: Reader, binlog: Path, changes: int) -> float:
    """Runs a reader under a measuring tool, and returns the seconds it took."""
    command = reader.command(binlog)
    stdout = subprocess.DEVNULL if reader.row_line else subprocess.PIPE
    started = time.perf_counter()
    done = subprocess.run([*tool, *command], stdout=stdout, stderr=subprocess.PIPE)
    seconds = time.perf_counter() - started
    check_exit(command, done.returncode, done.stderr.decode(errors="replace"))
    if not reader.row_line:
        check_count(reader, reader.stated_count(done.stdout.decode(errors="replace")), changes)
    return seconds


def run_once(reader: Reader, binlog: Path, changes: int) -> Cost:
    with tempfile.NamedTemporaryFile("r") as report:
        # GNU time, because a direct child would inherit this script's peak memory.
        gnu_time = ["time", "--format=%M", f"--output={report.name}"]
        return Cost(run_under(gnu_time, reader, binlog, changes), int(report.read()) / 1024)


def take_turn(reader: Reader, binlog: Path, changes: int) -> list[Cost]:
    costs: list[Cost] = []
    while sum(cost.seconds for cost in costs) < SHORTEST_TURN_SECONDS:
        costs.append(run_once(reader, binlog, changes))
    return costs


def median_cost(costs: list[Cost]) -> Cost:
    return Cost(median(c.seconds for c in costs), median(c.peak_mib for c in costs))


def measure(readers: list[Reader], binlog: Path, runs: int) -> Results:
    """The readers take turns, so that noise falls on all alike."""
    changes = server_count(binlog)
    binlog.read_bytes()  # Fills the page cache.
    costs: dict[Reader, list[Cost]] = {r: [] for r in readers if binlog.stem in r.workloads}
    results: Results = {}
    for turn in range(runs):
        print(f"{binlog.stem}: turn {turn + 1} of {runs}", file=sys.stderr)
        for reader in list(costs):
            try:
                if reader.row_line and turn == 0:
                    check_printed_rows(reader, binlog, changes)
                costs[reader] += take_turn(reader, binlog, changes)
            except Fault as fault:
                results[reader.name, binlog.stem] = fault
                del costs[reader]
    return results | {(r.name, binlog.stem): median_cost(c) for r, c in costs.items()}


def start_up_seconds(reader: Reader, binlog: Path, runs: int) -> float:
    """The time to read a log that has only the first event of this one."""
    with binlog.open("rb") as log, tempfile.NamedTemporaryFile() as empty:
        start = log.read(4096)
        empty.write(start[: 4 + int.from_bytes(start[13:17], "little")])
        empty.flush()
        return median(run_once(reader, Path(empty.name), 0).seconds for _ in range(runs))
