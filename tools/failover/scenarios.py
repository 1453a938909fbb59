"""What is done to the pipeline, and what must hold afterwards."""

import json
import random
import subprocess
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from tools.failover.admin import Admin, least_rights
from tools.failover.canal_client import read_with_canal
from tools.failover.changes import Change, replay
from tools.failover.check import compare, prove_sensitive
from tools.failover.credentials import Credentials, mysql_url
from tools.failover.kafka import CODECS, Kafka
from tools.failover.load import Load
from tools.failover.marks import Mark, log_end, write_marks
from tools.failover.pipeline import Pipeline, format_options
from tools.failover.refusals import TOO_LARGE, blocking_server, refusals
from tools.failover.topic import PARTITIONS, PATIENCE_SECONDS, Reader, Reading
from tools.servers import Server

MEMORY_LIMIT_MIB = 256
# A pipeline that has caught up runs this much longer, in case it sends more.
LINGER_SECONDS = 1
# 40 messages a second, so that a kill cannot come too late for the large transaction.
THROTTLE: dict[str, object] = {"queue.buffering.max.messages": 20, "linger.ms": 500}


@dataclass
class Totals:
    kills: int = 0
    written: int = 0
    rewound: int = 0
    messages: int = 0
    lost: int = 0
    repeated: int = 0
    faults: list[str] = field(default_factory=list)


@dataclass
class Scenarios:
    server: Server
    kafka: Kafka
    credentials: Credentials
    load: Load
    program: Path
    format: str
    gtid: bool
    scratch: Path
    log: Path
    totals: Totals

    def __post_init__(self) -> None:
        self.brokers = self.kafka.address
        self.admin = Admin(self.brokers)

    def run(self, kills: int, megabytes: int, outage_seconds: int, seed: int) -> None:
        # This pipeline has TLS on both sides, the least rights, and checkpoints in every codec.
        self.admin.create_topic("items")
        self.admin.create_checkpoints("items")
        self.admin.allow(*least_rights("items").values())
        self.admin.set("items.checkpoints", "compression.type", CODECS[-1])
        options = [*self.credentials.mysql_options(self.server), *self._sasl("items", {})]
        pipeline = self._pipeline("items", "items", options, self.log)
        with pipeline:
            self._kill_under_load(pipeline, kills, outage_seconds, random.Random(seed))
            marks = write_marks(self.server, self.load, self.scratch)
            reader = Reader(self.brokers, "items", self.format, bodies=True)
            _catch_up(reader, pipeline, self.load.written)
        with closing(reader):
            reading = reader.finish()
            self._judge_failover(reading)
            if self.format == "canal":
                self._canal_client(reading)
            for mark, codec in zip(marks, CODECS[:-1], strict=True):
                self.admin.set("items.checkpoints", "compression.type", codec)
                self._rewind(pipeline, reader, mark)
        codecs = self.kafka.stored_codecs("items.checkpoints")
        self._require(codecs >= set(CODECS), f"the broker recompressed only as {codecs}")
        print(f"checkpoints: read back as {', '.join(sorted(codecs - {'none'}))}")
        self._bulk(megabytes)
        self._refusals()

    def _sasl(self, name: str, changes: dict[str, object]) -> list[str]:
        config = self.credentials.kafka_config(name, self.credentials.sasl_settings() | changes)
        return [f"--brokers={self.kafka.secure_address}", config]

    def _pipeline(self, name: str, table: str, options: list[str], log: Path) -> Pipeline:
        sending = [*format_options(self.format, table, name), *(["--gtid"] if self.gtid else [])]
        return Pipeline([str(self.program), *options, "--name", name], sending, log)

    def _require(self, holds: bool, fault: str) -> None:
        if not holds:
            self.totals.faults.append(fault)

    def _judge(self, name: str, written: list[Change], reading: Reading) -> None:
        verdict = compare(written, reading.changes())
        self.totals.messages += len(reading.messages)
        self.totals.lost += len(verdict.lost)
        self.totals.repeated += len(verdict.repeated)
        self.totals.faults += [f"{name}: {fault}" for fault in verdict.faults()]
        split = [key for key, found in reading.partitions_by_key.items() if len(found) > 1]
        self._require(not split, f"{name}: {len(split)} keys are in more than one partition")
        print(
            f"{name}: {len(written)} changes due, {len(reading.changes())} read in "
            f"{len(reading.messages)} messages, {len(verdict.lost)} lost, "
            f"{len(verdict.repeated)} repeated, {len(verdict.keys_out_of_order)} keys out of order"
        )

    def _kill_under_load(
        self, pipeline: Pipeline, kills: int, outage_seconds: int, chance: random.Random
    ) -> None:
        active = pipeline.start("active")
        restart_at, takeovers = chance.randrange(1, kills), []
        with self.load.running():
            for kill in range(kills):
                standby = pipeline.start("standby")
                if kill == restart_at:
                    before = time.monotonic()
                    self.load.restart_server()
                    active = pipeline.active_since(before)
                # Squared, so that many kills come while the process is still catching up.
                time.sleep(2 * chance.random() ** 2)
                if kill != restart_at:
                    self._require("active" not in standby.said, "two processes were active at once")
                before = time.monotonic()
                pipeline.kill(active)
                self.totals.kills += 1
                active = pipeline.active_since(before)
                takeovers.append(time.monotonic() - before)
            # librdkafka calls this fatal, but it must only lead back to the election.
            before = time.monotonic()
            self.admin.fence("items")
            pipeline.active_since(before)
            self._restart_broker(pipeline, outage_seconds)
        print(
            f"killed the active process {kills} times, fenced it, restarted MySQL and Kafka; "
            f"a takeover took {min(takeovers):.1f} to {max(takeovers):.1f} s"
        )

    def _restart_broker(self, pipeline: Pipeline, outage_seconds: int) -> None:
        """The active process loses it under load, and a standby starts without it."""
        before = len(self.load.written)
        self.kafka.stop()
        pipeline.start("standby")
        time.sleep(outage_seconds)
        self.kafka.start()
        self._require(len(self.load.written) > before, "nothing was written while Kafka was down")

    def _judge_failover(self, reading: Reading) -> None:
        written = self.load.written
        self.totals.written += len(written)
        kinds = Counter(change.kind for change in written)
        print(
            f"load: {', '.join(f'{count} {kind}' for kind, count in kinds.most_common())}, "
            f"{self.load.rollbacks} rollbacks, {self.load.rotations} rotations"
        )
        self._judge("failover", written, reading)
        used = set().union(*reading.partitions_by_key.values())
        self._require(len(used) == PARTITIONS, f"only partitions {used} have messages")
        columns, rows = self.load.select()
        same = replay(reading.changes(), columns) == rows
        self._require(same, "replaying the topic does not give the table")
        print(f"replay: {'equals' if same else 'DIFFERS FROM'} the {len(rows)} rows of SELECT")
        with closing(Reader(self.brokers, "items", self.format, committed=False)) as dirty:
            aborted = len(dirty.finish().messages) - len(reading.messages)
        print(f"aborted: {aborted} more messages are in the log, hidden from read_committed")
        if not self.totals.faults:
            prove_sensitive(written, reading.messages)
            print("checker: fails when messages are dropped, repeated, made up or reordered")

    def _canal_client(self, reading: Reading) -> None:
        found = read_with_canal(self.brokers, "items", len(reading.bodies), self.scratch)
        theirs, ours = (
            Counter(json.dumps(body, sort_keys=True) for body in bodies)
            for bodies in (found, reading.bodies)
        )
        extra, missed = list(theirs - ours)[:1], list(ours - theirs)[:1]
        self._require(theirs == ours, f"Canal's client finds {extra} and misses {missed}")
        print(f"Canal's client: {len(found)} messages, {(theirs & ours).total()} of them the same")

    def _rewind(self, pipeline: Pipeline, reader: Reader, mark: Mark) -> None:
        due = self.load.written[mark.changes_before :]
        self.totals.rewound += len(due)
        pipeline.rewind(mark.option, mark.value)
        with pipeline:
            pipeline.start("active")
            _catch_up(reader, pipeline, due)
        self._judge(f"rewind {mark.option}", due, reader.finish())

    def _bulk(self, megabytes: int) -> None:
        """This pipeline has no TLS, and creates its own topic of checkpoints."""
        self.admin.create_topic("bulk")
        options = [f"--mysql={mysql_url(self.server)}", f"--brokers={self.brokers}"]
        pipeline = self._pipeline("bulk", "bulk", options, self.log)
        with (
            closing(Reader(self.brokers, "bulk", self.format)) as reader,
            closing(Reader(self.brokers, "bulk", self.format, committed=False)) as dirty,
        ):
            with pipeline:
                victim = pipeline.start("active", self.credentials.kafka_config("slow", THROTTLE))
                process = pipeline.start("standby")
                name, start = log_end(self.server)
                written = self.load.bulk_transaction(megabytes)
                logged = (self.server.log_dir / name).stat().st_size - start
                pipeline.wait(lambda: dirty.stored() >= 40, "the transaction to reach Kafka")
                sent, committed = dirty.stored(), reader.stored()
                pipeline.kill(victim)
                self.totals.kills += 1
                is_inside = sent < len(written) and not committed
                self._require(is_inside, f"the kill came after {sent} messages, {committed} seen")
                print(f"killed inside a transaction, after {sent} of {len(written)} messages")
                _catch_up(reader, pipeline, written)
                peak = process.peak_mib()
            self.totals.written += len(written)
            self._judge(f"{logged / 1e6:.0f} MB transaction", written, reader.finish())
        self._require(logged >= megabytes * 1e6, f"the transaction has only {logged} bytes")
        self._require(peak < MEMORY_LIMIT_MIB, f"the pipeline took {peak:.0f} MiB")
        print(f"peak memory: {peak:.0f} MiB (limit {MEMORY_LIMIT_MIB})")

    def _refusals(self) -> None:
        with ExitStack() as stack:
            cases = refusals(self.server, stack.enter_context(blocking_server()))
            for case in cases:
                case.prepare(self.admin)
            pipelines, children = {}, {}
            for case in cases:
                mysql = case.mysql or [f"--mysql={mysql_url(self.server)}"]
                options = [*mysql, *self._sasl(case.name, case.kafka)]
                log = self.scratch / f"{case.name}.log"
                pipeline = stack.enter_context(self._pipeline(case.name, "items", options, log))
                process = pipeline.start("active") if case.needs_a_row else pipeline.launch()
                pipelines[case.name], children[case.name] = pipeline, process.child
            before = len(self.load.written)
            self.load.transaction()
            deadline = time.monotonic() + PATIENCE_SECONDS
            for case in cases:
                with suppress(subprocess.TimeoutExpired):
                    children[case.name].wait(deadline - time.monotonic())
                fault = case.fault(children[case.name], pipelines[case.name].log.read_text())
                self._require(fault is None, str(fault))
        print(f"permanent errors: {', '.join(case.name for case in cases)}")

        due = self.load.written[before:]
        self.totals.written += len(due)
        self.admin.set(TOO_LARGE, "max.message.bytes", "1000000")
        with closing(Reader(self.brokers, TOO_LARGE, self.format)) as reader:
            with pipelines[TOO_LARGE] as pipeline:
                pipeline.start("active")
                _catch_up(reader, pipeline, due)
            self._judge("once the limit is raised", due, reader.finish())


def _catch_up(reader: Reader, pipeline: Pipeline, due: list[Change]) -> None:
    reader.wait_for(len(due), pipeline.check_health)
    time.sleep(LINGER_SECONDS)
    pipeline.check_health()
