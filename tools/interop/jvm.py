"""The command that runs a Java file on its module's libraries."""

from pathlib import Path

from tools.maven import classpath
from tools.paths import TESTDATA

PEERS = Path(__file__).with_name("peers")
CAPTURED = TESTDATA / "interop"
OPTIONS = [
    "-Duser.timezone=UTC",
    "-Dfile.encoding=UTF-8",
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
]


def java(source: str, program: str = "java") -> list[str]:
    """`source` is MODULE/FILE.java."""
    jars = classpath((PEERS / source).with_name("pom.xml"))
    return [program, *OPTIONS, "-cp", jars, str(PEERS / source)]
