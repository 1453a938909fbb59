"""Reads what `flatMessage=false` gives with the deserializer of Canal's Kafka client."""

import json
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from tools.interop.jvm import CAPTURED, java

Changelog = dict[str, list[tuple[str, dict[str, Any]]]]

RUNS = {
    "whole transactions": [],
    "hashed and split": [r"--set=partitionHash=.*\..*:$pk$", "--max-message-bytes=1500"],
}


def values(binlogue: str, options: list[str]) -> list[str]:
    command = [binlogue, "rows", "--format=canal", "--set=flatMessage=false", "--with-routing"]
    output = subprocess.check_output([*command, *options, CAPTURED / "mysql-bin.000001"])
    return [json.loads(line)["value"]["base64"] for line in output.splitlines()]


def check(binlogue: str, faults: Callable[[Changelog], Iterator[str]]) -> bool:
    """Prints the faults, and says whether there are any."""
    jobs = "".join(json.dumps(values(binlogue, options)) + "\n" for options in RUNS.values())
    answers = subprocess.check_output(java("consumers/ReadPackets.java"), input=jobs.encode())
    failed = False
    for run, answer in zip(RUNS, answers.splitlines(), strict=True):
        changelog: Changelog = defaultdict(list)
        for table, kind, row in json.loads(answer):
            changelog[table].append((kind, row))
        rows, found = sum(map(len, changelog.values())), list(faults(changelog))
        print(f"Canal's protobuf, {run}: {rows} rows, {len(found)} faults")
        for fault in found:
            print(f"  {fault}")
        failed |= bool(found)
    return failed
