"""Seeds, runs and measures the fuzz targets. docs/fuzzing.md describes the commands."""

import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from tools.paths import ROOT

FUZZ = ROOT / "fuzz"
CORPUS = FUZZ / "corpus"
ARTIFACTS = FUZZ / "artifacts"
ARCHIVE = FUZZ / "corpus.tar.xz"
BUILDS = Path(os.environ.get("CARGO_TARGET_DIR", FUZZ / "target"))
TARGETS = sorted(path.stem for path in (FUZZ / "fuzz_targets").glob("*.rs"))
LONGEST_INPUT = 6144
SANCOV = " -Cllvm-args=-sanitizer-coverage-"
EDGES = f"-Cpasses=sancov-module{SANCOV}level=4{SANCOV}inline-8bit-counters{SANCOV}pc-table"
FLAGS = {
    "release": f"{EDGES}{SANCOV}trace-compares",
    "dev": EDGES,  # Tracing every comparison of unoptimised code is too slow.
    "coverage": "-Cinstrument-coverage",
}


def rustc(*arguments: str) -> str:
    return subprocess.check_output(["rustc", *arguments], text=True).strip()


def build(profile: str) -> Path:
    """Returns the programs' folder. Naming the platform keeps the flags from build scripts."""
    host = rustc("--print", "host-tuple")
    command = ["cargo", "build", "--bins", "--profile", profile, "--target", host]
    environment = os.environ | {"RUSTFLAGS": f"--cfg fuzzing {FLAGS[profile]}"}
    subprocess.run(command, cwd=FUZZ, env=environment, check=True)
    return BUILDS / host / ("debug" if profile == "dev" else profile)


def files(*patterns: str) -> list[bytes]:
    return [
        path.read_bytes()
        for pattern in patterns
        for path in sorted((ROOT / "testdata").glob(pattern))
    ]


def transactions(log: bytes) -> Iterable[bytes]:
    """A log for each transaction, as small inputs run faster and are mutated where it counts."""
    gtid_types, offset = (33, 34, 42, 162), 4
    starts: list[int] = []
    while log.startswith(b"\xfebin") and offset + 19 <= len(log):
        if len(starts) < 2 or log[offset + 4] in gtid_types:
            starts.append(offset)
        offset += max(19, int.from_bytes(log[offset + 9 : offset + 13], "little"))
    return [log[: starts[1]] + log[start:end] for start, end in pairwise([*starts[1:], len(log)])]


def paragraphs(texts: list[bytes], size: int) -> list[bytes]:
    """Pieces of about `size` bytes that end where a statement does."""
    return [piece for text in texts for piece in re.findall(rb"(?s).{%d}.*?;\n|.+" % size, text)]


def json_seeds() -> Iterable[bytes]:
    for name in ["documents", "diffs"]:
        for line in (ROOT / f"src/value/json/tests/{name}.tsv").read_bytes().splitlines():
            cells = line.split(b"\t")
            document = bytes.fromhex(cells[1].decode())
            diffs = bytes.fromhex(cells[2].decode()) if name == "diffs" else b""
            yield len(document).to_bytes(2, "little") + document + diffs


def ddl_seeds() -> Iterable[bytes]:
    yield from paragraphs(files("dumps/*/*.sql", "dumps/*/*.txt", "sql/*.sql"), 500)
    for line in (ROOT / "src/schema/ddl/tests.tsv").read_bytes().splitlines():
        yield b"DROP TABLE t; " + line.split(b"\t")[1]  # The target starts with a table t.


def position_seeds() -> Iterable[bytes]:
    uuid = "b1e0c0de-7e57-4da7-a000-5e2f00d1ce84"
    entry = {
        "gtid": f"{uuid}:1-3",
        "journalName": "mysql-bin.000001",
        "position": 4,
        "serverId": 1,
        "timestamp": 1,
    }
    cursor = {
        "identity": {"slaveId": -1, "sourceAddress": {"address": "db1", "port": 3306}},
        "postion": entry,
    }
    client = {"clientIdentity": {"clientId": 1001, "destination": "example"}, "cursor": cursor}
    texts = [
        f"{uuid}:3",
        f"{uuid}:1-5:7:tag:2|{uuid}:4-9",
        "0-1-5,1-2-3|0-1-7",
        "mysql-bin.000001:500",
    ]
    texts += [json.dumps(cursor), json.dumps({"clientDatas": [client], "destination": "example"})]
    return [text.encode() for text in texts] + files("stored/checkpoint-*.json")


def filter_seeds() -> Iterable[bytes]:
    literals = ["-1.5e3", "18446744073709551615", "'é%_'", "0x00ff", "b'1'", "NULL", "old.@3"]
    literals += ["'2026-12-20T14:30:00.25+08:00'", "'-838:59:59'", "'::1'", "DATE '20261220'"]
    for number, literal in enumerate(literals * 2, 1):
        column = f"@{number % 7 + 1}"
        yield f"{column}={literal}".encode()
        yield f"NOT ({column} NOT IN (1, {literal}) OR new.`id` BETWEEN {literal} AND 9)".encode()
        yield f"{column} <=> {literal} AND id IS NOT NULL OR @2 LIKE '%|_' ESCAPE '|'".encode()


def unpack(folder: Path, *targets: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-xf", ARCHIVE, "-C", folder, *targets], check=True)


def committed_inputs(target: str) -> list[Path]:
    folder = BUILDS / "committed"
    shutil.rmtree(folder, ignore_errors=True)
    unpack(folder, target)
    return sorted((folder / target).iterdir())


def seed() -> None:
    unpack(CORPUS)
    logs = files("*/*-bin.[0-9]*")
    logs += [piece for log in logs for piece in transactions(log)]
    seeds = {
        "chunked": logs,
        "ddl": ddl_seeds(),
        "encoders": logs,
        "filter": filter_seeds(),
        "json": json_seeds(),
        "pasted": paragraphs(files("pasted/*.txt", "mysqlbinlog/*.txt"), 1000),
        "positions": position_seeds(),
        "table_rows": [bytes(range(256))],  # Its input is a list of choices, not a log.
        "whole_file": logs,
    }
    for target in TARGETS:
        (CORPUS / target).mkdir(parents=True, exist_ok=True)
        for content in seeds[target]:
            (CORPUS / target / hashlib.sha1(content).hexdigest()).write_bytes(content)


def bounds(target: str) -> list[str]:
    artifacts = ARTIFACTS / target
    artifacts.mkdir(parents=True, exist_ok=True)
    return [
        f"-max_len={LONGEST_INPUT}",
        "-timeout=20",
        "-rss_limit_mb=1024",
        f"-artifact_prefix={artifacts}/",
    ]


def dictionary() -> Path:
    """The words that the DDL parser knows, which libFuzzer would seldom guess."""
    sources = "".join(path.read_text() for path in (ROOT / "src/schema").rglob("*.rs"))
    words = sorted(set(re.findall(r'"([A-Z][A-Z_0-9 ]{1,40})"', sources)))
    path = ARTIFACTS / "ddl.dict"
    path.write_text("".join(f'" {word} "\n' for word in words))
    return path


def start(program: Path, *arguments: str | Path) -> subprocess.Popen[bytes]:
    options = bounds(program.name)
    if program.name == "ddl":
        options.append(f"-dict={dictionary()}")
    with (ARTIFACTS / f"{program.name}.log").open("w") as log:
        return subprocess.Popen([program, *options, *arguments], stderr=log)


def succeeds(target: str, process: subprocess.Popen[bytes]) -> bool:
    """Waits for a target, and prints its count of runs or what it found."""
    has_failed = process.wait() != 0
    log = (ARTIFACTS / f"{target}.log").read_text(errors="replace")
    if has_failed:
        print(f"{target}: FAILED", *(line[:400] for line in log.splitlines()[-40:]), sep="\n")
    else:
        for line in re.findall(r"(?m)^Done \d+ runs.*", log):
            print(f"{target}: {line}", flush=True)
    return not has_failed


def run(programs: Path, targets: list[str], seconds: int) -> bool:
    """Runs the targets at once, and says whether none found anything."""
    options = [f"-max_total_time={seconds}", "-entropic_scale_per_exec_time=1"]
    running = {target: start(programs / target, *options, CORPUS / target) for target in targets}
    results = [succeeds(target, process) for target, process in running.items()]
    return all(results)


def smoke(program: Path) -> bool:
    """Replays the corpus, then fuzzes from a sample: libFuzzer is slow to take in all of it."""
    inputs = committed_inputs(program.name)
    if not succeeds(program.name, start(program, *inputs)):
        return False
    print(f"{program.name}: replayed {len(inputs)} inputs", flush=True)
    sample = ",".join(map(str, inputs[:: len(inputs) // 10 + 1]))
    options = [f"-seed_inputs={sample}", "-runs=300", "-seed=1", "-entropic=0"]
    return succeeds(program.name, start(program, *options))


def copy_unless_gone(source: str, destination: str) -> None:
    with suppress(FileNotFoundError):
        shutil.copy(source, destination)


def pack(programs: Path) -> None:
    """Keeps the inputs that reach an edge that no smaller one does."""
    kept, found = BUILDS / "pack/kept", BUILDS / "pack/found"
    shutil.rmtree(kept.parent, ignore_errors=True)
    # A running target replaces inputs, and a merge silently stops at one that is gone.
    shutil.copytree(CORPUS, found, copy_function=copy_unless_gone)
    with tarfile.open(ARCHIVE, "w:xz", format=tarfile.USTAR_FORMAT, preset=9) as archive:
        for target in TARGETS:
            (kept / target).mkdir(parents=True)
            command = [str(programs / target), *bounds(target), "-merge=1", "-use_counters=0"]
            subprocess.run(
                [*command, kept / target, found / target], check=True, stderr=subprocess.DEVNULL
            )
            for number, path in enumerate(sorted((kept / target).iterdir(), key=Path.read_bytes)):
                entry = tarfile.TarInfo(f"{target}/{number}")
                entry.size = path.stat().st_size
                with path.open("rb") as content:
                    archive.addfile(entry, content)
    print(f"{ARCHIVE.name}: {ARCHIVE.stat().st_size} bytes")


def llvm_tool(name: str) -> str:
    """From rustup's llvm-tools, or else the system's tool of the same LLVM version."""
    version = rustc("-vV").split("LLVM version: ")[1].split(".")[0]
    bundled = Path(rustc("--print", "target-libdir")).parent / "bin" / name
    return str(bundled) if bundled.exists() else f"{name}-{version}"


def coverage() -> None:
    """Prints the share of each module's lines that the committed corpus runs."""
    programs = build("coverage")
    raw = [programs / f"{target}.profraw" for target in TARGETS]
    for target, profile in zip(TARGETS, raw, strict=True):
        os.environ["LLVM_PROFILE_FILE"] = str(profile)
        if not succeeds(target, start(programs / target, *committed_inputs(target))):
            sys.exit(1)
    merged = programs / "all.profdata"
    subprocess.run([llvm_tool("llvm-profdata"), "merge", "-sparse", *raw, "-o", merged], check=True)
    objects = [f"-object={programs / target}" for target in TARGETS]
    export = [
        llvm_tool("llvm-cov"),
        "export",
        "-summary-only",
        f"-instr-profile={merged}",
        *objects,
    ]
    modules = defaultdict(list)
    for file in json.loads(subprocess.check_output(export))["data"][0]["files"]:
        path = Path(file["filename"]).resolve()
        if path.is_relative_to(ROOT / "src"):
            modules["/".join(path.relative_to(ROOT / "src").parent.parts[:2])].append(
                file["summary"]["lines"]
            )
    for module, counts in sorted(modules.items()):
        covered, lines = (sum(count[key] for count in counts) for key in ["covered", "count"])
        print(f"| `src/{module}` | {covered:,} | {lines:,} | {covered / lines:.0%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["seed", "run", "smoke", "pack", "coverage"])
    parser.add_argument("targets", nargs="*", default=TARGETS, help="those to run; all by default")
    parser.add_argument("--seconds", type=int, default=900)
    arguments = parser.parse_intermixed_args()
    if arguments.command in ["seed", "run", "pack"]:
        seed()
    if arguments.command == "run":
        sys.exit(not run(build("release"), arguments.targets, arguments.seconds))
    elif arguments.command == "smoke":
        programs = build("dev")
        results = [smoke(programs / target) for target in arguments.targets]
        sys.exit(not all(results))
    elif arguments.command == "pack":
        pack(build("release"))
    elif arguments.command == "coverage":
        coverage()


if __name__ == "__main__":
    main()
