"""Turns results into the Markdown of docs/performance.md."""

import os
import platform
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tools.bench import programs
from tools.bench.measure import SHORTEST_TURN_SECONDS, Cost, Fault, Results, server_count
from tools.bench.readers import Reader

RUST_PEERS = ("mysql_common", "connector-rust", "mysql_cdc")
# The readers that do not decode a workload's values, and so are in none of its ratios.
LESS_WORK = {"json": {"mysql_cdc"}}


@dataclass(frozen=True)
class Ratio:
    """The least time among `slower`, divided by the time of `faster`."""

    title: str
    slower: tuple[str, ...]
    faster: str

    def value(self, results: Results, workload: str) -> float | None:
        rivals = [name for name in self.slower if name not in LESS_WORK.get(workload, ())]
        keys = [(name, workload) for name in (self.faster, *rivals)]
        # The fastest of some of the peers would flatter us.
        if any(key not in results for key in keys):
            return None
        faster, *slower = (results[key] for key in keys)
        times = [cost.seconds for cost in slower if isinstance(cost, Cost)]
        return min(times) / faster.seconds if times and isinstance(faster, Cost) else None


RATIOS = [
    Ratio("Fastest Rust peer ÷ `changes()` and `for` loops", RUST_PEERS, "loop"),
    Ratio("Fastest Rust peer ÷ `ChangeDecoder`", RUST_PEERS, "stream"),
    Ratio("Fastest Rust peer ÷ `Row::deserialize`", RUST_PEERS, "serde"),
    Ratio("Fastest Rust peer ÷ `TryFrom<Value>`", RUST_PEERS, "try-from"),
    Ratio("Fastest Rust peer ÷ `Rows::visit`", RUST_PEERS, "visit"),
    Ratio("Fastest Rust peer ÷ `check`", RUST_PEERS, "check"),
    Ratio("`mysqlbinlog` ÷ `rows`, two threads", ("mysqlbinlog",), "rows-2"),
    Ratio("`mysqlbinlog` ÷ `binlogue mysqlbinlog`", ("mysqlbinlog",), "our-mysqlbinlog"),
    Ratio("`check`, one thread ÷ two", ("check",), "check-2"),
    Ratio("`rows --format json`, one thread ÷ two", ("rows-1",), "rows-2"),
    Ratio("`rows --format maxwell`, one thread ÷ two", ("maxwell-1",), "maxwell-2"),
    Ratio("Text ÷ `rows --format json`", ("text",), "rows-1"),
    Ratio("`rows --format mysqlbinlog` ÷ `rows --format json`", ("rows-mysqlbinlog",), "rows-1"),
    Ratio("`rows --format sql` ÷ `rows --format json`", ("sql",), "rows-1"),
    Ratio("`undo` ÷ `rows --format json`", ("undo",), "rows-1"),
    Ratio("`txns --format json` ÷ `rows --format json`", ("txns",), "rows-1"),
    Ratio("`events --format json` ÷ `rows --format json`", ("events",), "rows-1"),
    Ratio("`locate --time` ÷ the floor", ("locate",), "floor"),
    Ratio("`rows --table none.none` ÷ the floor", ("skip",), "floor"),
]


def markdown(titles: list[str], alignment: str, rows: Iterable[list[str]]) -> str:
    """`alignment` has an l or an r for each column."""
    lines = [f"| {' | '.join(cells)} |" for cells in (titles, *rows)]
    lines.insert(1, "|" + "".join("--:|" if side == "r" else "---|" for side in alignment))
    return "\n".join(lines)


def cell(outcome: Cost | Fault | None) -> str:
    if not isinstance(outcome, Cost):
        return str(outcome or "")
    return f"{outcome.seconds * 1e3:,.0f} ms, {outcome.peak_mib:,.0f} MiB"


def table(results: Results, readers: list[Reader], workloads: list[str]) -> str:
    rows = (
        [r.title, *(cell(results.get((r.name, w))) for w in workloads), r.work] for r in readers
    )
    return markdown(["Reader", *workloads, "Work"], f"l{'r' * len(workloads)}l", rows)


def ratios(results: Results, workloads: list[str]) -> str:
    """Those that the results allow."""
    rows = []
    for ratio in RATIOS:
        values = [ratio.value(results, workload) for workload in workloads]
        if any(values):
            rows.append([ratio.title, *(f"{value:.2f}" if value else "" for value in values)])
    titles = ["Ratio of times", *workloads]
    return markdown(titles, f"l{'r' * len(workloads)}", rows) if rows else ""


def first_match(pattern: str, text: str) -> str:
    match = re.search(pattern, text)
    return match[1] if match else "unknown"


def setup(binlogs: list[Path], runs: int, jvm_seconds: float) -> str:
    """The inputs, the hardware and the versions of a full run."""
    cpu = first_match(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    sizes = [
        f"{log.stem} {log.stat().st_size / 1e6:.0f} MB and {server_count(log):,} row changes"
        for log in binlogs
    ]
    lock = (programs.PEERS / "Cargo.lock").read_text()
    go_mod = (programs.PEERS / "go/go.mod").read_text()
    pom = (programs.PEERS / "java/pom.xml").read_text()
    versions = {
        # The lock file also has the older mysql_common that a peer depends on.
        crate: re.findall(rf'name = "{crate}"\nversion = "(.*)"', lock)[-1]
        for crate in ("mysql_common", "mysql-binlog-connector-rust", "mysql_cdc")
    } | {
        "go-mysql": first_match(r"/go-mysql (\S+)", go_mod),
        "mysql-binlog-connector-java": first_match(r"-java</artifactId>\s*<version>(.*)<", pom),
        "mysqlbinlog": first_match(r"Ver (\S+)", programs.run(*programs.mysqlbinlog(), "-V")),
        "Rust": first_match(r"rustc (\S+)", programs.run("rustc", "--version")),
        "Go": first_match(r" go(\d\S+)", programs.run("go", "version")),
        "Java": first_match(r" (\d\S*)", programs.run("java", "--version")),
    }
    return "\n".join(
        [
            f"- Hardware: {cpu}, {os.cpu_count()} cores, {memory:.0f} GiB, "
            f"{platform.machine()} {platform.system()}.",
            f"- Each figure is the median of all runs in {runs} turn{'s' * (runs > 1)}. "
            f"In a turn, a reader runs again until {SHORTEST_TURN_SECONDS} s have passed.",
            f"- The Java times include {jvm_seconds * 1e3:.0f} ms to start on an empty log.",
            f"- Inputs: {'; '.join(sizes)}.",
            f"- Versions: {', '.join(f'{name} {number}' for name, number in versions.items())}.",
        ]
    )


def rewrite(page: Path, **sections: str) -> None:
    """Replaces what stands between `<!-- NAME -->` and `<!-- /NAME -->`."""
    text = page.read_text()
    for name, content in sections.items():
        start = text.index(f"<!-- {name} -->") + len(f"<!-- {name} -->")
        text = f"{text[:start]}\n{content}\n{text[text.index(f'<!-- /{name} -->') :]}"
    page.write_text(text)
