"""Compares the schema history with real servers, after each of many random DDL statements.

    python -m tools.differential.ddl --seed 7 --statements 3400

With `--keep FOLDER`, a second run checks the same recording again and starts no server.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tools.differential.compare import check
from tools.differential.grammar import SERVER_LETTERS
from tools.differential.recorder import record
from tools.paths import ROOT

# From this many statements on, a server must have accepted every clause.
FULL_RUN = 3000
MEMORY = Path("/dev/shm")


def build_harness() -> Path:
    command = [
        "cargo",
        "build",
        "--example=schema_history",
        "--message-format=json-render-diagnostics",
    ]
    built = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True)
    programs = (json.loads(line).get("executable") for line in built.stdout.splitlines())
    return Path(next(filter(None, programs)))


def record_once(server: str, seed: int, statements: int, folder: Path) -> None:
    if not (folder / "clauses.json").exists():
        if MEMORY.is_dir() and shutil.disk_usage(MEMORY).free > 2 << 30:
            tempfile.tempdir = str(MEMORY)  # DDL is mostly waiting for the disk.
        record(server, seed, statements, folder)


def passes(harness: Path, folder: Path, show_clauses: bool) -> bool:
    counts: Counter[str] = Counter()
    reports: list[str] = []
    for recording in sorted(folder.glob("steps*.jsonl")):
        part_counts, part_reports = check(harness, recording)
        counts.update(part_counts)
        reports += part_reports
    clauses: dict[str, int] = json.loads((folder / "clauses.json").read_text())
    is_full = counts["accepted statements"] >= FULL_RUN
    never = [clause for clause, count in clauses.items() if not count]
    for clause, count in clauses.items() if show_clauses or is_full else []:
        print(f"{count:6} {clause}")
    for report in [*reports, *(f"never accepted: {clause}" for clause in never if is_full)]:
        print(report)
    totals = ", ".join(f"{count} {what}" for what, count in counts.items())
    print(f"{folder.name}: {len(clauses) - len(never)} of {len(clauses)} clauses, {totals}")
    return not counts["steps with faults"] and counts["Table_maps"] > 0 and not (is_full and never)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--servers", nargs="+", choices=SERVER_LETTERS, default=[*SERVER_LETTERS])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--statements", type=int, default=300, help="accepted by each server")
    parser.add_argument("--keep", type=Path, help="the folder for the recordings")
    parser.add_argument("--clauses", action="store_true", help="count clauses in a short run too")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(len(args.servers)) as pool:
        parent = args.keep or Path(scratch)
        folders = {name: parent / f"{name}-{args.seed}-{args.statements}" for name in args.servers}
        jobs = [
            pool.submit(record_once, name, args.seed, args.statements, folder)
            for name, folder in folders.items()
        ]
        for job in jobs:
            job.result()
        harness = build_harness()
        results = [passes(harness, folder, args.clauses) for folder in folders.values()]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
