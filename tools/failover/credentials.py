"""A throwaway certificate for 127.0.0.1, which MySQL, Kafka and the pipeline all show and trust."""

import os
from pathlib import Path

from tools.servers import Server, run

USER, PASSWORD = "pipeline", "open-sesame"


class Credentials:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.certificate, self.key = folder / "certificate.pem", folder / "key.pem"
        self.keystore, self.identity = folder / "keystore.pem", folder / "identity.p12"
        request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
        request += ["-addext", "subjectAltName=IP:127.0.0.1"]
        run(*request, "-keyout", self.key, "-out", self.certificate)
        export = ["openssl", "pkcs12", "-export", "-passout", f"pass:{PASSWORD}"]
        run(*export, "-in", self.certificate, "-inkey", self.key, "-out", self.identity)
        self.keystore.write_text(self.key.read_text() + self.certificate.read_text())
        os.environ["PIPELINE_MYSQL_SSL_PASSWORD"] = PASSWORD

    def server_options(self) -> list[str]:
        files = {"ca": self.certificate, "cert": self.certificate, "key": self.key}
        return [f"--ssl-{name}={path}" for name, path in files.items()]

    def mysql_options(self, server: Server) -> list[str]:
        """For a user who must show a certificate."""
        files = [f"--mysql-ssl-ca={self.certificate}", f"--mysql-ssl-identity={self.identity}"]
        return [f"--mysql={mysql_url(server, 'certified')}", *files]

    def sasl_settings(self) -> dict[str, object]:
        return {
            "security.protocol": "SASL_SSL",
            "ssl.ca.location": self.certificate,
            "sasl.mechanism": "PLAIN",
            "sasl.username": USER,
            "sasl.password": PASSWORD,
        }

    def kafka_config(self, name: str, settings: dict[str, object]) -> str:
        """Writes the file as an editor on Windows would, and returns the option that names it."""
        lines = ["# For librdkafka", "", *(f"{key} = {value}" for key, value in settings.items())]
        path = self._folder / f"{name}.properties"
        path.write_text("\n".join(lines), encoding="utf-8-sig", newline="\r\n")
        return f"--kafka-config={path}"


def create_user(server: Server, name: str, clauses: str = f"BY '{PASSWORD}'") -> None:
    """Makes a user with only a replica's rights and SELECT."""
    with server.connect() as connection, connection.cursor() as cursor:
        user = f"{name}@'127.0.0.1'"
        cursor.execute("SET sql_log_bin = 0")
        cursor.execute(f"CREATE USER {user} IDENTIFIED {clauses}")
        cursor.execute(f"GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO {user}")


def mysql_url(server: Server, user: str = USER, password: str = PASSWORD) -> str:
    return f"mysql://{user}:{password}@127.0.0.1:{server.port}"
