"""Compares `binlogue mysqlbinlog` with MySQL 8.4's tool, by line and through pt-query-digest.

python -m tools.recovery.mysqlbinlog_text target/release/binlogue [--short]
"""

import argparse
import difflib
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tools import servers
from tools.paths import ROOT

MODES = [
    [],
    ["-v"],
    ["-vv"],
    ["--base64-output=decode-rows"],
    ["-vv", "--base64-output=DECODE-ROWS"],
    ["--skip-gtids", "-D", "--idempotent", "--set-charset=utf8mb4", "-c"],
    ["-v", "-d", "lab"],
    ["--database=shop"],
    ["--server-id=7"],
    ["-o", "2"],
]
CHOOSING = ("--database", "--stop", "--include")
# Where the tool loses a value (docs/formats.md). tests/formats checks what is printed there.
LOST_VALUES = {
    b"1900": b"0000",
    b"123457": b"123456.79",
    b"1.67772e+07": b"16777216",
    b"1.17549e-38": b"1.1754944e-38",
    b"-3.40282e+38": b"-3.4028235e+38",
}
VALUE = re.compile(rb"^(###   @\d+=)([-+.e\d]+) *(?= /\*|$)", re.MULTILINE)
SHAPES = re.compile(rb"^### [A-Z ]+ `\w+`\.`(\w+)`\n(###( WHERE| SET|  ).*\n)*", re.MULTILINE)
# The tool takes a prepared XA transaction for an open one, and loses the start of a
# CREATE ... SELECT that it leaves out.
ADDED = re.compile(rb"^(BEGIN|START TRANSACTION|COMMIT|ROLLBACK) /\* ?added by .*\n", re.MULTILINE)
GLUE = b"/* The comments that follow are part of the next statement. */\n"


def output(command: list[str], logs: list[Path]) -> bytes:
    with tempfile.TemporaryDirectory() as loads:
        command = [*command, f"--local-load={loads}", *map(str, logs)]
        done = subprocess.run(command, env={"TZ": "UTC"}, capture_output=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"{command} failed: {done.stderr!r}")
        return done.stdout.replace(loads.encode(), b".")


def without_listed_differences(real: bytes, ours: bytes, flags: list[str]) -> tuple[bytes, bytes]:
    real = VALUE.sub(lambda found: found[1] + LOST_VALUES.get(found[2], found[2]), real)
    ours = VALUE.sub(lambda found: found[1] + LOST_VALUES.get(found[2], found[2]), ours)
    lost = {rows[1] for rows in SHAPES.finditer(real) if b"!! Don't know how" in rows[0]}
    real, ours = (
        SHAPES.sub(lambda rows: b"" if rows[1] in lost else rows[0], text) for text in (real, ours)
    )
    if any(flag.startswith(CHOOSING) for flag in flags) and re.search(rb"XA START|START TRA", ours):
        real, ours = ADDED.sub(b"", real), ADDED.sub(b"", ours)
    if "-j" in flags:
        real = re.sub(rb"# at \d+", b"# at 4", real, count=1)
    return real, ours.replace(GLUE, b"")


def ranges(text: bytes) -> Iterator[list[str]]:
    """Flags that choose a part of the log that `text` was printed from."""
    pattern = rb"# at (\d+)\n#(\d\d)(\d\d)(\d\d) +(\S+) .*\t(?:Anonymous_)?GTID\t"
    starts = [[part.decode() for part in found] for found in re.findall(pattern, text)]
    if len(starts) > 2:
        first, last = starts[len(starts) // 3], starts[-1]
        yield ["-v", "-j", first[0], "--stop-position", last[0]]
        yield ["--stop-position", str(int(first[0]) + 1)]
        yield ["--start-datetime", "20{}-{}-{} {}".format(*last[1:])]
        yield ["--stop-datetime", "20{}-{}-{} {}".format(*last[1:])]
    for uuid in re.findall(rb"GTID_NEXT= '([-\w]{36}):", text)[:1]:
        yield [f"--include-gtids={uuid.decode()}:2-4"]
        yield ["-vv", f"--exclude-gtids={uuid.decode()}:3:5"]


def install_digest() -> None:
    if shutil.which("pt-query-digest") is None:
        apt = [*([] if servers.IS_ROOT else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive"]
        servers.run(*apt, "apt-get", "update")
        servers.run(*apt, "apt-get", "install", "-y", "--no-install-recommends", "percona-toolkit")


def queries(text: bytes) -> list[tuple[str, int, str]]:
    """Each kind of query that pt-query-digest finds, with its count and an example."""
    command = ["pt-query-digest", "--type=binlog", "--output=json", "--limit=100%"]
    report = subprocess.check_output([*command, "--no-version-check"], input=text)
    classes = json.loads(report[report.index(b"{") :].decode("latin1"))["classes"]
    return sorted((c["fingerprint"], c["query_count"], c["example"]["query"]) for c in classes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binlogue")
    parser.add_argument("--short", action="store_true", help="digest only two logs")
    arguments = parser.parse_args()
    install_digest()
    tool = [str(servers.install("mysql84") / "mysqlbinlog"), "--no-defaults"]
    command = [str(Path(arguments.binlogue).resolve()), "mysqlbinlog", "--no-defaults"]
    runs, digests, failures = 0, 0, 0
    for case in sorted((ROOT / "testdata").glob("mysql8*")):
        if case.name.endswith("encrypted"):
            continue
        logs = sorted(case.glob("*-bin.0*"))
        trials = [(flags, logs) for flags in MODES]
        if not case.name.endswith("relay"):
            trials += [(flags, logs[:1]) for flags in ranges(output(tool, logs[:1]))]
        for flags, files in trials:
            texts = output([*tool, *flags], files), output([*command, *flags], files)
            real, ours = without_listed_differences(*texts, flags)
            runs += 1
            if real != ours:
                failures += 1
                lines = [[repr(line)[:200] for line in x.split(b"\n")] for x in (real, ours)]
                difference = list(difflib.unified_diff(lines[0], lines[1], n=1, lineterm=""))
                print(case.name, *flags, *difference[2:14], sep="\n  ")
        if not arguments.short or case.name in ("mysql84-shop", "mysql84-statements"):
            digests += 1
            found = queries(output(tool, logs))
            if not found or found != queries(output(command, logs).replace(GLUE, b"")):
                failures += 1
                print(f"{case.name}: pt-query-digest finds other queries")
    print(f"{runs} outputs and {digests} digests compared, {failures} differ")
    sys.exit(failures != 0 or runs == 0)


if __name__ == "__main__":
    main()
