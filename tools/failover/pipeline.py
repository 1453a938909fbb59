"""Builds the pipeline, and runs its processes."""

import json
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

from tools.failover.topic import PARTITIONS
from tools.paths import ROOT
from tools.servers import TIMEOUT_SECONDS

MANIFEST = ROOT / "examples/kafka-pipeline/Cargo.toml"


def build(scratch: Path) -> Path:
    """Returns a copy of the program, which a later build cannot change during the test."""
    cargo = ["cargo", "build", f"--manifest-path={MANIFEST}"]
    output = subprocess.check_output([*cargo, "--message-format=json-render-diagnostics"])
    (program,) = filter(None, (json.loads(line).get("executable") for line in output.splitlines()))
    return Path(shutil.copy(program, scratch))


def format_options(format: str, table: str, topic: str) -> list[str]:
    """Sends `shop.TABLE` to the topic, spread over the partitions by primary key."""
    if format == "canal":
        selection = ["--canal-filter", rf"shop\.{table}"]
        settings = [f"topic={topic}", f"partitionsNum={PARTITIONS}", r"partitionHash=.*\..*:$pk$"]
    else:
        selection = ["--maxwell-filter", f"exclude: *.*, include: shop.{table}"]
        settings = [f"kafka_topic={topic}", f"partitions={PARTITIONS}", "output_ddl=true"]
        settings.append("producer_partition_by=primary_key")
    return ["--format", format, *selection, *(f"--set={setting}" for setting in settings)]


class Process:
    """One `kafka-pipeline run`. `said` has the time at which it last printed each line."""

    def __init__(self, command: list[str], log: Path) -> None:
        self.said: dict[str, float] = {}
        with log.open("ab") as sink:
            self.child = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=sink, text=True
            )
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        for line in self.child.stdout or ():
            self.said[line.strip()] = time.monotonic()

    def kill(self) -> None:
        self.child.kill()
        self.child.wait()

    def peak_mib(self) -> float:
        status = Path(f"/proc/{self.child.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) / 1024


class Pipeline:
    """The processes that share one name. All are killed on leaving `with`."""

    def __init__(self, command: list[str], run_options: list[str], log: Path) -> None:
        self._command = command
        self._run_options = run_options
        self.log = log
        self._processes: list[Process] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # Standbys first, or one would take over.
        for process in sorted(self._processes, key=lambda process: process.said.get("active", 0)):
            process.kill()
        self._processes.clear()

    def launch(self, *options: str) -> Process:
        process = Process([*self._command, *options, "run", *self._run_options], self.log)
        self._processes.append(process)
        return process

    def start(self, role: str, *options: str) -> Process:
        """Starts a process, and waits until it says that it is `active` or a `standby`."""
        process = self.launch(*options)
        self.wait(lambda: role in process.said, f"a new process to say {role}")
        return process

    def active_since(self, moment: float) -> Process:
        """Waits for a process to take over after that `time.monotonic()`."""

        def latest() -> Process:
            return max(self._processes, key=lambda process: process.said.get("active", 0))

        self.wait(lambda: latest().said.get("active", 0) > moment, "a process to take over")
        return latest()

    def kill(self, process: Process) -> None:
        self.check_health()
        self._processes.remove(process)
        process.kill()

    def rewind(self, option: str, value: str) -> None:
        with self.log.open("ab") as sink:
            command = [*self._command, "rewind", option, value]
            subprocess.run(command, stdout=sink, stderr=sink, check=True, timeout=TIMEOUT_SECONDS)

    def check_health(self) -> None:
        for process in self._processes:
            if process.child.poll() is not None:
                raise RuntimeError(f"a process ended by itself, with {process.child.returncode}")

    def wait(self, condition: Callable[[], bool], what: str) -> None:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition():
            self.check_health()
            if time.monotonic() > deadline:
                raise RuntimeError(f"gave up waiting for {what}")
            time.sleep(0.01)
