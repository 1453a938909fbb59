"""Errors that no retry can cure. Each must end the pipeline, with its cause as the last words."""

import socket
import struct
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from confluent_kafka.admin import AclOperation, ResourceType  # type: ignore[attr-defined]

from tools.failover.admin import Admin, least_rights
from tools.failover.credentials import PASSWORD, create_user, mysql_url
from tools.servers import Server, is_mariadb

# The topic of this case takes no message until its limit is raised.
TOO_LARGE = "too-large"


@dataclass
class Refusal:
    """`name` is its pipeline's and its topic's. `lacks` is a topic, or one of `least_rights`."""

    name: str
    cause: str
    mysql: list[str] = field(default_factory=list)
    kafka: dict[str, object] = field(default_factory=dict)
    lacks: str = ""
    needs_a_row: bool = False

    def prepare(self, admin: Admin) -> None:
        if self.lacks != "topic":
            admin.create_topic(self.name)
        if self.lacks != "checkpoints":
            admin.create_checkpoints(self.name)
        admin.allow(*(it for name, it in least_rights(self.name).items() if name != self.lacks))
        if self.lacks == "write":  # It is then refused only inside the transaction.
            admin.allow((ResourceType.TOPIC, self.name, AclOperation.DESCRIBE))
        if self.name == TOO_LARGE:
            admin.set(self.name, "max.message.bytes", "100")

    def fault(self, child: subprocess.Popen[str], log: str) -> str | None:
        last_words = f"\n{log}".partition("\nerror: ")[2]
        if child.returncode == 1 and self.cause in last_words and PASSWORD not in log:
            return None
        return f"{self.name}: expected exit 1 and {self.cause!r}, got {child.returncode}: {log}"


@contextmanager
def blocking_server() -> Iterator[int]:
    """The port of a stand-in for a MySQL that has blocked us. A real one never blocks loopback."""
    packet = b"\xff" + struct.pack("<H", 1129) + b"Host is blocked because of many errors"

    def greet() -> None:
        with listener.accept()[0] as connection:
            connection.sendall(struct.pack("<I", len(packet)) + packet)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=greet, daemon=True).start()
        yield listener.getsockname()[1]


def refusals(server: Server, blocking_port: int) -> list[Refusal]:
    url = f"--mysql={mysql_url(server)}"
    no_wait: dict[str, object] = {"topic.metadata.propagation.max.ms": 1000}
    jaas: dict[str, object] = {"sasl.jaas.config": f'PlainLoginModule password="{PASSWORD}";'}
    cases = [
        Refusal("mysql-password", "ERROR 1045", [f"--mysql={mysql_url(server, password='no')}"]),
        Refusal("mysql-blocked", "ERROR 1129", [f"--mysql=mysql://a@127.0.0.1:{blocking_port}"]),
        Refusal("mysql-trust", "verify failed", [url, "--mysql-ssl-mode=VERIFY_CA"]),
        Refusal("mysql-file", "reading gone.pem", [url, "--mysql-ssl-ca=gone.pem"]),
        Refusal("kafka-password", "Invalid username or password", kafka={"sasl.password": "no"}),
        Refusal("kafka-trust", "verify failed", kafka={"ssl.ca.location": "probe"}),
        Refusal("java-setting", "line 8: Java JAAS configuration is not supported", kafka=jaas),
        Refusal("own-setting", "sets isolation.level", kafka={"isolation.level": "any"}),
        Refusal("no-create", "creating no-create.checkpoints", lacks="checkpoints"),
        Refusal("no-load", "Topic authorization failed", lacks="load"),
        Refusal("no-transact", "Transactional Id authorization failed", lacks="transact"),
        Refusal("no-write", "Topic authorization failed", lacks="write", needs_a_row=True),
        Refusal("no-topic", "Unknown topic", kafka=no_wait, lacks="topic", needs_a_row=True),
        Refusal(TOO_LARGE, "Message size too large", needs_a_row=True),
    ]
    if not is_mariadb(server.name):
        create_user(server, "unusual", f"WITH sha256_password BY '{PASSWORD}'")
        unusual = [f"--mysql={mysql_url(server, 'unusual')}"]
        cases.append(Refusal("mysql-plugin", "sha256_password", unusual))
    return cases
