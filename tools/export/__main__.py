"""Checks that real readers get from an export the values that SELECT gave.

python -m tools.export target/release/binlogue [--readers duckdb polars spark]

Polars and Spark need `pip install -r tools/export/requirements.txt`, and Spark needs Java 17.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import tempfile
from decimal import Decimal
from pathlib import Path

from tools.export import every_type
from tools.export.compare import compare
from tools.export.engines import ENGINES, Row
from tools.paths import ROOT

SAKILA = ROOT.parent / "shared/public/mysql-binlog-connector-java/mysql-bin.sakila.gz"
# Captures with what the live table lacks.
CASES = [
    "mysql96-types",
    "mysql96-vector",
    "mysql57-types",
    "mysql84-charsets",
    "mysql84-json",
    "mysql84-partial-json",
    "mysql84-row-images",
    "mysql84-xa",
    "mariadb-compressed-columns",
    "mariadb-fractional-old-temporals",
]
PARQUET = ["--format", "parquet"]
CSV = ["--format", "csv", "--verbatim"]


def export(program: Path, logs: Path, folder: Path, options: list[str]) -> str:
    """Gives the warnings."""
    command = [str(program), "export", *options, "--output", str(folder), str(logs)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stderr


def check(
    program: Path, logs: Path, changes: list[Row], reader: str, options: list[str]
) -> dict[str, str]:
    """Gives the type that the reader found for each column."""
    rows: list[tuple[str, Row]] = []
    types: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as scratch:
        warnings = export(program, logs, Path(scratch), options)
        for table in Path(scratch).iterdir():
            found, table_types = ENGINES[reader](sorted(table.iterdir()))
            rows += [(table.name, row) for row in found]
            types |= table_types
    same, nulled = compare(rows, changes)
    counted = sum(map(int, re.findall(r": (\d+) value.* zero or impossible date", warnings)))
    assert same and nulled == counted, f"{nulled} dates are null, and the warnings say:\n{warnings}"
    assert options == PARQUET or not nulled
    print(f"{logs.name}, {reader}, {' '.join(options)}: {same} values, {nulled} counted as null")
    return types


def check_forms(program: Path, logs: Path, changes: list[Row], readers: list[str]) -> None:
    for reader in readers:
        check(program, logs, changes, reader, [*PARQUET, "--dates-as-text"])
    check(program, logs, changes, "duckdb", CSV)


def check_sakila(program: Path) -> None:
    if not SAKILA.exists():
        print("SKIPPED: ../shared is not there, so Sakila was not checked")
        return
    for options in (PARQUET, ["--format", "csv"]):
        with tempfile.TemporaryDirectory() as scratch:
            export(program, SAKILA, Path(scratch), options)
            payments, _ = ENGINES["duckdb"](list(Path(scratch, "sakila.payment").iterdir()))
        total = sum(Decimal(payment["amount"]) for payment in payments)
        assert (len(payments), total) == (16_049, Decimal("67416.51")), (len(payments), total)
        print(f"Sakila, {' '.join(options)}: {len(payments):,} payments, {total:,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--readers", nargs="+", choices=ENGINES, default=["duckdb"])
    parser.add_argument("--servers", nargs="*", default=["mysql84", "mariadb"])
    parser.add_argument("--cases", nargs="*", default=CASES, help="folders of testdata")
    arguments = parser.parse_args()
    program, readers = arguments.program, arguments.readers
    for server in arguments.servers:
        with tempfile.TemporaryDirectory() as scratch:
            log = Path(scratch, server)
            changes, declared = every_type.capture(server, log)
            for reader in readers:
                types = check(program, log, changes, reader, PARQUET)
                if reader == "duckdb":
                    assert declared.items() <= types.items(), declared.items() - types.items()
                if reader == "polars":
                    assert any(kind.startswith("Duration") for kind in types.values()), types
            check_forms(program, log, changes, readers)
    for case in arguments.cases:
        logs = ROOT / "testdata" / case
        changes = list(map(json.loads, (logs / "expected.jsonl").read_bytes().splitlines()))
        for reader in readers:
            check(program, logs, changes, reader, PARQUET)
        check_forms(program, logs, changes, readers)
    check_sakila(program)


if __name__ == "__main__":
    main()
