"""Times binlogue against other binlog readers, and rewrites the figures in docs/performance.md.

It builds, installs and captures what it needs. That takes cargo, Go, a JDK, Maven, micromamba and
GNU time. It exits with 1 if binlogue or the floor fails or miscounts; a peer's fault is a result.
"""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path

from tools.bench import programs, report
from tools.bench.measure import Cost, Fault, Results, measure, start_up_seconds
from tools.bench.readers import WORKLOADS, Reader, all_readers
from tools.paths import ROOT

PAGE = ROOT / "docs/performance.md"


def parse_arguments() -> argparse.Namespace:
    names = [reader.name for reader in all_readers(None)] + list(WORKLOADS)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--runs", type=int, default=3, metavar="N", help="turns for each reader (default: 3)"
    )
    parser.add_argument(
        "--only",
        nargs="+",
        default=[],
        choices=names,
        metavar="NAME",
        help=f"some readers, some workloads or both; implies --no-write: {', '.join(names)}",
    )
    parser.add_argument("--binlogue", type=Path, metavar="PATH", help="use this program as it is")
    parser.add_argument("--no-write", action="store_true", help="leave the docs as they are")
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs takes a number from 1 up")
    if arguments.binlogue and not shutil.which(arguments.binlogue.resolve()):
        parser.error(f"{arguments.binlogue} is not a program")
    return arguments


def draw_chart(results: Results, readers: list[Reader]) -> None:
    def bar(outcome: Cost | Fault | None) -> float | str:
        return outcome.seconds * 1e3 if isinstance(outcome, Cost) else str(outcome or "")

    data = {
        "titles": [reader.title.replace("`", "") for reader in readers],
        "groups": [reader.group for reader in readers],
        "panels": {w: [bar(results.get((r.name, w))) for r in readers] for w in WORKLOADS},
    }
    command = [*programs.python(), "-m", "tools.bench.chart", PAGE.with_suffix(".svg")]
    subprocess.run(command, input=json.dumps(data), text=True, check=True)


def main() -> None:
    arguments = parse_arguments()
    if not shutil.which("time"):
        sys.exit("GNU time is not installed")
    known = all_readers(arguments.binlogue)
    readers = [reader for reader in known if reader.name in arguments.only] or known
    workloads = [name for name in WORKLOADS if name in arguments.only] or list(WORKLOADS)
    for reader in readers:
        reader.program()
    binlogs = [programs.workload(name) for name in workloads]

    results: Results = {}
    for binlog in binlogs:
        results |= measure(readers, binlog, arguments.runs)
    table, ratios = report.table(results, readers, workloads), report.ratios(results, workloads)
    print(f"{table}\n\n{ratios}".strip(), flush=True)

    ours = {reader.name for reader in readers if reader.group != "peer"}
    for (name, workload), outcome in results.items():
        if name in ours and isinstance(outcome, Fault):
            sys.exit(f"{name} on {workload}: {outcome}")
    if not (arguments.only or arguments.no_write):
        [java] = [reader for reader in readers if reader.name == "connector-java"]
        jvm_seconds = start_up_seconds(java, binlogs[0], arguments.runs)
        setup = report.setup(binlogs, arguments.runs, jvm_seconds)
        report.rewrite(PAGE, table=table, ratios=ratios, setup=setup)
        draw_chart(results, readers)


if __name__ == "__main__":
    main()
