"""Fetches jars. Maven builds nothing: Java runs or compiles each source file as it is."""

import hashlib
import subprocess
from pathlib import Path

from tools.paths import CACHE

GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"


def classpath(pom: Path, *profiles: str) -> str:
    """The class path of the dependencies that `pom` lists."""
    key = hashlib.sha256(pom.read_bytes() + " ".join(profiles).encode()).hexdigest()
    saved = CACHE / f"classpath-{key[:12]}"
    if not saved.exists() or not all(Path(jar).is_file() for jar in saved.read_text().split(":")):
        CACHE.mkdir(parents=True, exist_ok=True)
        options = [f"--file={pom}", f"-Dmdep.outputFile={saved}", *(f"-P{p}" for p in profiles)]
        subprocess.run(["mvn", "--batch-mode", "--quiet", *options, GOAL], check=True)
    return saved.read_text()
