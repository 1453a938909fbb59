"""Runs CanalReader.java."""

import json
import subprocess
from pathlib import Path

from tools.failover.changes import Message
from tools.failover.jars import java
from tools.servers import TIMEOUT_SECONDS

SOURCE = Path(__file__).with_name("CanalReader.java")


def read_with_canal(brokers: str, topic: str, expected: int, scratch: Path) -> list[Message]:
    output = scratch / "canal-client.jsonl"
    command = [*java("canal"), str(SOURCE), brokers, topic, str(expected), str(output)]
    result = subprocess.run(
        command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False
    )
    if result.returncode != 0:
        raise RuntimeError(f"Canal's client failed:\n{result.stdout[-2000:]}{result.stderr}")
    return [json.loads(line) for line in output.read_bytes().splitlines()]
