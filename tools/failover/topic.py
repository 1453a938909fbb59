"""Reads a topic as a consumer would."""

import json
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition

from tools.failover.changes import PARSERS, Change, Message
from tools.servers import TIMEOUT_SECONDS

PARTITIONS = 4
# How long a pipeline may send nothing new before the rest counts as lost.
PATIENCE_SECONDS = 90


@dataclass
class Reading:
    """`messages` has the changes of each message, and `bodies` its JSON if that was asked for."""

    messages: list[list[Change]] = field(default_factory=list)
    bodies: list[Message] = field(default_factory=list)
    partitions_by_key: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))

    def changes(self) -> list[Change]:
        return [change for message in self.messages for change in message]


class Reader:
    """Reads every partition from its start, and adds what it finds to `reading`."""

    def __init__(
        self, brokers: str, topic: str, format: str, *, committed: bool = True, bodies: bool = False
    ) -> None:
        self.reading = Reading()
        self._topic = topic
        self._parse = PARSERS[format]
        self._keep_bodies = bodies
        self._count = 0
        self._offsets = dict.fromkeys(range(PARTITIONS), 0)
        self._at_end: set[int] = set()
        self._consumer = Consumer(
            {
                "bootstrap.servers": brokers,
                "group.id": "failover-test",
                "enable.auto.commit": False,
                "enable.partition.eof": True,
                "fetch.wait.max.ms": 100,
                "fetch.queue.backoff.ms": 20,
                "isolation.level": "read_committed" if committed else "read_uncommitted",
            }
        )
        self._assign()

    def close(self) -> None:
        self._consumer.close()

    def wait_for(self, changes: int, check_health: Callable[[], None]) -> None:
        """Reads until `reading` has that many changes, or no more come."""
        last_progress = time.monotonic()
        while self._count < changes and time.monotonic() < last_progress + PATIENCE_SECONDS:
            check_health()
            if self._poll():
                last_progress = time.monotonic()

    def stored(self) -> int:
        """How many records this reader could be given. An uncommitted one counts all there are."""
        partitions = (TopicPartition(self._topic, number) for number in range(PARTITIONS))
        return sum(
            self._consumer.get_watermark_offsets(it, TIMEOUT_SECONDS)[1] for it in partitions
        )

    def finish(self) -> Reading:
        """Reads to the end of every partition, hands over `reading`, and starts a new one."""
        self._assign()  # Each partition then reports its end afresh.
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while len(self._at_end) < PARTITIONS:
            if time.monotonic() > deadline:
                raise RuntimeError(f"could not read to the end of {self._topic}")
            self._poll()
        reading, self.reading, self._count = self.reading, Reading(), 0
        return reading

    def _assign(self) -> None:
        self._at_end.clear()
        self._consumer.assign([TopicPartition(self._topic, *at) for at in self._offsets.items()])

    def _poll(self) -> bool:
        record = self._consumer.poll(0.2)
        if record is None:
            return False
        partition, error = record.partition() or 0, record.error()
        if error:
            if error.code() != KafkaError._PARTITION_EOF:
                raise KafkaException(error)
            self._at_end.add(partition)
            return False
        self._offsets[partition] = (record.offset() or 0) + 1
        body = json.loads(record.value() or b"")
        changes = self._parse(body)
        self._count += len(changes)
        self.reading.messages.append(changes)
        if self._keep_bodies:
            self.reading.bodies.append(body)
        for change in changes:
            self.reading.partitions_by_key[change.key].add(partition)
        return True
