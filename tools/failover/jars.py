"""Java command lines with the jars that pom.xml lists."""

from pathlib import Path

from tools.maven import classpath

POM = Path(__file__).with_name("pom.xml")
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]


def java(profile: str) -> list[str]:
    """The start of a command line whose class path is that profile of pom.xml."""
    return ["java", *QUICK_START, "-Xmx512m", "-cp", classpath(POM, profile)]
