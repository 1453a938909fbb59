"""Runs the fuzz targets, and keeps their corpus. docs/fuzzing.md describes the commands."""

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
from contextlib import suppress
from pathlib import Path

from tools.fuzz.seeds import all_seeds, sql_dictionary
from tools.paths import ROOT

FUZZ = ROOT / "fuzz"
CORPUS = FUZZ / "corpus"
ARTIFACTS = FUZZ / "artifacts"
ARCHIVE = FUZZ / "corpus.tar.xz"
BUILDS = Path(os.environ.get("CARGO_TARGET_DIR", FUZZ / "target"))
TARGETS = sorted(path.stem for path in (FUZZ / "fuzz_targets").glob("*.rs"))
SINGLE_EVENTS = ["format_description", "other_events", "query", "rows", "table_map"]
MAX_EVENT, MAX_INPUT = 1024, 6144
# The folders and files of src/ that take bytes or text apart.
PARSERS = ["decoder", "encryption", "event", "parse", "position", "schema", "sql", "table", "value"]
PARSERS += ["wire.rs"]
THOROUGH = ["-entropic_scale_per_exec_time=1"]
QUICK = ["-max_len=256", "-entropic=0", "-use_counters=0"]
SANCOV = " -Cllvm-args=-sanitizer-coverage-"
EDGES = f"-Cpasses=sancov-module{SANCOV}level=4{SANCOV}inline-8bit-counters{SANCOV}pc-table"
FLAGS = {
    "release": f"{EDGES}{SANCOV}trace-compares",
    "no-compares": EDGES,
    "dev": EDGES,  # Tracing every comparison of unoptimised code is too slow.
    "coverage": "-Cinstrument-coverage",
}


def rustc(*arguments: str) -> str:
    return subprocess.check_output(["rustc", *arguments], text=True).strip()


def build(profile: str, targets: list[str] = TARGETS) -> Path:
    """Returns the programs' folder. Naming the platform keeps the flags from build scripts."""
    host = rustc("--print", "host-tuple")
    command = ["cargo", "build", "--profile", profile, "--target", host]
    command += [f"--bin={target}" for target in targets]
    environment = os.environ | {"RUSTFLAGS": f"--cfg fuzzing {FLAGS[profile]}"}
    subprocess.run(command, cwd=FUZZ, env=environment, check=True)
    return BUILDS / host / ("debug" if profile == "dev" else profile)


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
    seeds = all_seeds()
    for target in TARGETS:
        (CORPUS / target).mkdir(parents=True, exist_ok=True)
        for content in seeds[target]:
            (CORPUS / target / hashlib.sha1(content).hexdigest()).write_bytes(content)


def bounds(target: str) -> list[str]:
    artifacts = ARTIFACTS / target
    artifacts.mkdir(parents=True, exist_ok=True)
    return [
        f"-max_len={MAX_EVENT if target in SINGLE_EVENTS else MAX_INPUT}",
        "-timeout=20",
        "-rss_limit_mb=1024",
        f"-artifact_prefix={artifacts}/",
    ]


def start(program: Path, *arguments: str | Path) -> subprocess.Popen[bytes]:
    options = bounds(program.name)
    if program.name in SINGLE_EVENTS:
        options.append(f"-dict={FUZZ / 'events.dict'}")
    elif program.name in ["builder", "ddl", "history"]:
        words = ARTIFACTS / program.name / "words.dict"
        words.write_text(sql_dictionary())
        options.append(f"-dict={words}")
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


def run(programs: Path, targets: list[str], options: list[str]) -> bool:
    """Runs the targets at once, and says whether none found anything."""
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


def llvm_tool(name: str) -> Path:
    """From rustup's llvm-tools, or else from the path. It has to be of rustc's LLVM version."""
    bundled = Path(rustc("--print", "target-libdir")).parent / "bin" / name
    return bundled if bundled.exists() else Path(name)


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
    export: list[str | Path] = [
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
            module = path.relative_to(ROOT / "src").parts[0]
            for name in [module, *(["the parsers"] if module in PARSERS else [])]:
                modules[name].append(file["summary"]["lines"])
    for module, counts in sorted(modules.items()):
        covered, lines = (sum(count[key] for count in counts) for key in ["covered", "count"])
        print(f"{module:<16} {covered:>6,} of {lines:>6,} lines, {covered / lines:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["seed", "run", "smoke", "pack", "coverage"])
    parser.add_argument("targets", nargs="*", default=TARGETS, help="those to run; all by default")
    parser.add_argument("--seconds", type=int, default=900)
    parser.add_argument("--runs", type=int, help="stop each target after so many, not by time")
    parser.add_argument("--quick", action="store_true", help="short inputs, guided by edges alone")
    arguments = parser.parse_intermixed_args()
    if arguments.command in ["seed", "run", "pack"]:
        seed()
    if arguments.command == "run":
        programs = build("no-compares" if arguments.quick else "release", arguments.targets)
        runs, seconds = arguments.runs, arguments.seconds
        limit = f"-runs={runs}" if runs else f"-max_total_time={seconds}"
        sys.exit(
            not run(programs, arguments.targets, [limit, *(QUICK if arguments.quick else THOROUGH)])
        )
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
