"""What an operator does to Kafka: topics, their settings, and the pipeline's rights."""

import syslog
import time
from collections.abc import Callable
from typing import Any

from confluent_kafka import Producer
from confluent_kafka.admin import (  # type: ignore[attr-defined]
    AclBinding,
    AclBindingFilter,
    AclOperation,
    AclPermissionType,
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    ResourcePatternType,
    ResourceType,
)
from confluent_kafka.cimpl import NewTopic

from tools.failover.credentials import USER
from tools.failover.topic import PARTITIONS
from tools.servers import TIMEOUT_SECONDS

Right = tuple[ResourceType, str, AclOperation]


def least_rights(name: str) -> dict[str, Right]:
    """Those that the README lists, for a pipeline whose topic has its name."""
    return {
        "write": (ResourceType.TOPIC, name, AclOperation.WRITE),
        "save": (ResourceType.TOPIC, f"{name}.checkpoints", AclOperation.WRITE),
        "load": (ResourceType.TOPIC, f"{name}.checkpoints", AclOperation.READ),
        "transact": (ResourceType.TRANSACTIONAL_ID, name, AclOperation.WRITE),
    }


class Admin:
    def __init__(self, brokers: str) -> None:
        self._brokers = brokers
        self._client = AdminClient({"bootstrap.servers": brokers, "log_level": syslog.LOG_CRIT})

    def create_topic(self, name: str) -> None:
        self._create(NewTopic(name, PARTITIONS, 1))

    def create_checkpoints(self, name: str) -> None:
        self._create(NewTopic(f"{name}.checkpoints", 1, 1, config={"cleanup.policy": "compact"}))

    def _create(self, topic: NewTopic) -> None:
        self._client.create_topics([topic])[topic.topic].result(TIMEOUT_SECONDS)

    def set(self, topic: str, name: str, value: str) -> None:
        entry = ConfigEntry(name, value, incremental_operation=AlterConfigOpType.SET)
        resource = ConfigResource(ResourceType.TOPIC, topic, incremental_configs=[entry])
        self._client.incremental_alter_configs([resource])[resource].result(TIMEOUT_SECONDS)

        def is_set() -> bool:
            settings = self._client.describe_configs([resource])[resource].result(TIMEOUT_SECONDS)
            return bool(settings[name].value == value)

        _wait_for_broker(is_set)

    def fence(self, name: str) -> None:
        """Takes the pipeline's transactional id, as a successor would."""
        producer = Producer({"bootstrap.servers": self._brokers, "transactional.id": name})
        producer.init_transactions(TIMEOUT_SECONDS)

    def allow(self, *rights: Right) -> None:
        literal, allow = ResourcePatternType.LITERAL, AclPermissionType.ALLOW
        bindings = [
            AclBinding(kind, name, literal, f"User:{USER}", "*", operation, allow)
            for kind, name, operation in rights
        ]
        for created in self._client.create_acls(bindings).values():
            created.result(TIMEOUT_SECONDS)
        any_name: Any = None
        known = AclBindingFilter(
            ResourceType.ANY, any_name, literal, f"User:{USER}", "*", AclOperation.ANY, allow
        )
        _wait_for_broker(
            lambda: set(bindings) <= set(self._client.describe_acls(known).result(TIMEOUT_SECONDS))
        )


def _wait_for_broker(has_heard: Callable[[], bool]) -> None:
    """The controller answers before the broker has applied the change."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not has_heard():
        if time.monotonic() > deadline:
            raise RuntimeError("the broker did not apply a change")
        time.sleep(0.02)
