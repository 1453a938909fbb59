"""Measures `export`: its time on bulk against `rows --format json`, and its peak memory.

Exits with 1 if Parquet takes over twice the time, or an export over 256 MiB. Needs GNU time.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import duckdb

from tools.bench import enlarge
from tools.bench.programs import BENCHES, workload

TABLE_MAP, TABLE_ID = 19, slice(19, 25)
TABLES = 5000
# The rows that the sample inserts, and how often they are repeated.
SAMPLE_INSERTS, COPIES = 240, 15_000
OPEN_FILES = 32
MAX_RATIO, MAX_MIB = 2, 256


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mib: float


def measure(*command: str | Path) -> Cost:
    with tempfile.NamedTemporaryFile("r") as report:
        limited = ["sh", "-c", f'ulimit -n {OPEN_FILES} && exec "$@"', "sh"]
        timed = ["time", "--format=%e %U %S %M", f"--output={report.name}"]
        subprocess.run([*limited, *timed, *command], stdout=subprocess.DEVNULL, check=True)
        seconds, user, system, peak = map(float, report.read().split())
    return Cost(seconds, user + system, peak / 1024)


def compare_times(program: Path, threads: int, runs: int) -> bool:
    options: list[str | Path] = [f"--threads={threads}", workload("bulk")]
    costs: dict[str, list[Cost]] = {"json": [], "parquet": [], "csv": []}
    for _ in range(runs):
        for name, taken in costs.items():
            with tempfile.TemporaryDirectory() as folder:
                command = ["rows"] if name == "json" else ["export", "--output", folder]
                taken.append(measure(program, *command, "--format", name, *options))
    seconds = {name: median(cost.seconds for cost in taken) for name, taken in costs.items()}
    cpu = {name: median(cost.cpu_seconds for cost in taken) for name, taken in costs.items()}
    for name in costs:
        print(
            f"bulk, {name}, --threads {threads}: {seconds[name]:.2f} s"
            f" ({seconds[name] / seconds['json']:.2f} of JSON's), {cpu[name]:.2f} s of CPU"
            f" ({cpu[name] / cpu['json']:.2f})"
        )
    return seconds["parquet"] <= MAX_RATIO * seconds["json"]


def over_many_tables() -> bytes:
    """The inserts of bulk's sample, an event a transaction, to each of the tables in turn."""
    sample = (BENCHES / "samples/bulk.binlog").read_bytes()
    head, [[gtid, begin, table_map, *inserts, xid], *_] = enlarge.split(sample)
    assert table_map[enlarge.TYPE] == TABLE_MAP

    def transactions() -> Iterator[enlarge.Events]:
        for count, event in enumerate(inserts * COPIES):
            number = count % TABLES
            mapped = bytearray(table_map.replace(b"orders", b"t%05d" % number, 1))
            rows = bytearray(event)
            mapped[TABLE_ID] = rows[TABLE_ID] = (number + 1).to_bytes(6, "little")
            rows[enlarge.ROWS_FLAGS] |= enlarge.STATEMENT_END
            yield enlarge.with_length([gtid, begin, bytes(mapped), bytes(rows), xid])

    return enlarge.join(head, transactions())


def count_lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b""))


def check_memory(program: Path, log: Path, name: str, images: int) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        cost = measure(program, "export", "--format", name, "--output", folder, log)
        parts = list(Path(folder).glob("*/*"))
        if name == "csv":  # These rows have no line breaks.
            rows = sum(map(count_lines, parts)) - len(parts)
        else:
            query = "SELECT sum(num_rows) FROM parquet_file_metadata($1)"
            [(rows,)] = duckdb.execute(query, [f"{folder}/*/*"]).fetchall()
        size = sum(part.stat().st_size for part in parts)
    print(
        f"{log.stem}, {log.stat().st_size / 1e6:,.0f} MB, {name}: {cost.peak_mib:.0f} MiB,"
        f" {cost.cpu_seconds:.1f} s of CPU; {rows:,} rows in {len(parts):,} parts,"
        f" {size / 1e6:,.0f} MB"
    )
    assert rows == images, f"the log has {images:,}"
    return cost.peak_mib <= MAX_MIB


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="a release build of binlogue")
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--only", choices=["time", "tables", "huge"])
    arguments = parser.parse_args()
    program, only, passed = arguments.program, arguments.only, []
    if only in (None, "time"):
        passed += [compare_times(program, threads, arguments.runs) for threads in (1, 2)]
    if only in (None, "tables"):
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "tables.binlog")
            log.write_bytes(over_many_tables())
            images = SAMPLE_INSERTS * COPIES
            passed += [check_memory(program, log, name, images) for name in ("parquet", "csv")]
    if only in (None, "huge"):
        log = workload("huge")
        images = 2 * int(log.with_suffix(".rows").read_text())  # All are updates.
        passed += [check_memory(program, log, name, images) for name in ("parquet", "csv")]
    if not all(passed):
        sys.exit(f"over {MAX_RATIO} times the time of JSON, or over {MAX_MIB} MiB")


if __name__ == "__main__":
    main()
