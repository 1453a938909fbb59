"""Starts a throwaway single-node Kafka on 127.0.0.1."""

import base64
import struct
import subprocess
import tempfile
import time
import uuid
from pathlib import Path
from typing import Self

from tools.failover.credentials import PASSWORD, USER, Credentials
from tools.failover.jars import java
from tools.servers import TIMEOUT_SECONDS, free_port, run

# In the order of their numbers.
CODECS = ["gzip", "snappy", "lz4", "zstd"]
# The limit on a message's size is left at its default, 1 MB.
SETTINGS = """
process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://{address},SASL_SSL://{secure},CONTROLLER://{controller}
advertised.listeners=PLAINTEXT://{address},SASL_SSL://{secure}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
ssl.keystore.type=PEM
ssl.keystore.location={keystore}
sasl.enabled.mechanisms=PLAIN
listener.name.sasl_ssl.plain.sasl.jaas.config=\
    org.apache.kafka.common.security.plain.PlainLoginModule required user_{user}="{password}";
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:ANONYMOUS
controller.listener.names=CONTROLLER
controller.quorum.voters=1@{controller}
log.dirs={data}
auto.create.topics.enable=false
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
group.initial.rebalance.delay.ms=0
log.cleaner.dedupe.buffer.size=8388608
num.network.threads=2
num.io.threads=2
# A busy machine must not make the only broker look dead.
broker.session.timeout.ms=120000
"""


class Kafka:
    """A broker that is deleted on leaving `with`.

    On `address` anyone may do anything. `secure_address` wants TLS and SASL, and checks rights.
    """

    def __init__(self, credentials: Credentials) -> None:
        self.address = f"127.0.0.1:{free_port()}"
        self.secure_address = f"127.0.0.1:{free_port()}"
        self._credentials = credentials
        self._process: subprocess.Popen[bytes] | None = None
        self._scratch = tempfile.TemporaryDirectory(prefix="binlogue-kafka-")
        self._root = Path(self._scratch.name)
        self._settings = self._root / "server.properties"

    def __enter__(self) -> Self:
        try:
            self._format()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
        self._scratch.cleanup()

    def _format(self) -> None:
        settings = SETTINGS.format(
            address=self.address,
            secure=self.secure_address,
            controller=f"127.0.0.1:{free_port()}",
            data=self._root / "data",
            keystore=self._credentials.keystore,
            user=USER,
            password=PASSWORD,
        )
        self._settings.write_text(settings)
        cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        storage = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster}"]
        run(*java("broker"), *storage, f"--config={self._settings}")

    def start(self) -> None:
        output = self._root / "output.txt"
        with output.open("wb") as sink:
            self._process = subprocess.Popen(
                [*java("broker"), "kafka.Kafka", self._settings],
                stdin=subprocess.DEVNULL,
                stdout=sink,
                stderr=sink,
            )
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while b"Kafka Server started" not in output.read_bytes():
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Kafka did not start:\n{output.read_text(errors='replace')}")
            time.sleep(0.2)

    def stop(self) -> None:
        if self._process:
            self._process.terminate()
            self._process.wait(TIMEOUT_SECONDS)

    def stored_codecs(self, topic: str) -> set[str]:
        """How the batches of the topic's first partition are compressed on the disk."""
        codecs = set()
        for segment in (self._root / "data" / f"{topic}-0").glob("*.log"):
            log, at = segment.read_bytes(), 0
            while at < len(log):
                length, attributes = struct.unpack_from(">8xI9xH", log, at)
                codecs.add(["none", *CODECS][attributes & 7])
                at += 12 + length
        return codecs
