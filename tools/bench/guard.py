"""Fails if a release build of binlogue takes more instructions for a row change than its budget.

Each command reads a sample, and the sample enlarged. The difference leaves out the cost of
starting. The library's paths are built here, from benches/peers. Needs valgrind.
"""

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.bench.enlarge import longer_statements, more_transactions
from tools.bench.measure import Fault, check_printed_rows, run_under, server_count
from tools.bench.programs import BENCHES
from tools.bench.readers import Reader, all_readers

BUDGETS = BENCHES / "budgets.json"
TOLERANCE = 0.05
GUARDED = ["loop", "stream", "serde", "try-from", "check", "rows-1", "skip"]
GUARDED += ["text", "rows-mysqlbinlog", "txns", "events"]
ENLARGEMENTS = {
    "oltp": (more_transactions, 40),
    "bulk": (longer_statements, 40),
    # Its one transaction outgrows `Limits::held_in_memory`, as in the full workloads.
    "json": (longer_statements, 320),
    "compressed": (more_transactions, 40),
}


def instructions(reader: Reader, binlog: Path, changes: int) -> int:
    """Checks the rows too, because a program that skips its work is within any budget."""
    if reader.row_line:
        check_printed_rows(reader, binlog, changes)
    with tempfile.NamedTemporaryFile("r") as counts:
        valgrind = ["valgrind", "--quiet", "--tool=cachegrind", "--cache-sim=no"]
        run_under([*valgrind, f"--cachegrind-out-file={counts.name}"], reader, binlog, changes)
        return int(re.findall(r"^summary: (\d+)", counts.read(), re.MULTILINE)[0])


def cost_of_a_row(reader: Reader, workload: str) -> float:
    sample = BENCHES / f"samples/{workload}.binlog"
    changes = server_count(sample)
    enlarge, times = ENLARGEMENTS[workload]
    with tempfile.TemporaryDirectory() as folder:
        binlog = Path(folder) / sample.name
        counts = []
        for scale in (1, times):
            binlog.write_bytes(enlarge(sample.read_bytes(), scale))
            try:
                counts.append(instructions(reader, binlog, changes * scale))
            except Fault as fault:
                sys.exit(f"{reader.name} on {workload}: {fault}")
    return round((counts[1] - counts[0]) / (changes * (times - 1)), 1)


def is_within_budget(name: str, cost: float, budget: float) -> bool:
    change = cost / budget - 1
    remark = "  OVER BUDGET" if change > TOLERANCE else ""
    if change < -TOLERANCE:
        remark = "  run with --update to keep this gain"
    print(f"{name:<28} {cost:>9,.1f} instructions a row, {change:+6.1%} on {budget:,}{remark}")
    return change <= TOLERANCE


def has_avx2() -> bool:
    """valgrind shows a program one and the same CPU on every x86-64 host that has AVX2."""
    cpuinfo = Path("/proc/cpuinfo")
    return cpuinfo.exists() and "avx2" in cpuinfo.read_text().split()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="from `cargo build --release --features cli`")
    parser.add_argument("--update", action="store_true", help=f"rewrite {BUDGETS.name}")
    arguments = parser.parse_args()
    if not has_avx2():
        print("SKIPPED: the budgets hold only on x86-64 Linux with AVX2")
        return
    for program in ("valgrind", arguments.program.resolve()):
        if not shutil.which(program):
            sys.exit(f"cannot find the program {program}")

    readers = [reader for reader in all_readers(arguments.program) if reader.name in GUARDED]
    for reader in readers:
        reader.program()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = {
            f"{workload} {reader.name}": pool.submit(cost_of_a_row, reader, workload)
            for workload in ENLARGEMENTS
            for reader in readers
            if workload in reader.workloads
        }
    costs = {name: job.result() for name, job in jobs.items()}
    if arguments.update:
        BUDGETS.write_text(json.dumps(costs, indent=2) + "\n")
    budgets = json.loads(BUDGETS.read_text())
    if budgets.keys() != costs.keys():
        sys.exit(f"{BUDGETS.name} lists other cases; run with --update")
    passed = sum(is_within_budget(name, cost, budgets[name]) for name, cost in costs.items())
    if passed < len(costs):
        sys.exit(f"{len(costs) - passed} of {len(costs)} are more than {TOLERANCE:.0%} over budget")


if __name__ == "__main__":
    main()
