"""Fetches Apache Kafka through Maven, once, into the user's cache."""

import hashlib
import shutil
import subprocess
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

POM = Path(__file__).with_name("pom.xml")
COPY_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"


class KafkaUnavailableError(Exception):
    """This machine cannot run a broker. The message says why."""


@cache
def kafka_jars():
    if not shutil.which("java"):
        raise KafkaUnavailableError("Kafka needs Java 17 or later, and `java` is not on PATH")
    jars = user_cache_path("svodka-tests") / f"kafka-{hashlib.sha256(POM.read_bytes()).hexdigest()[:12]}"
    if not jars.is_dir():
        _fetch(jars)
    return jars


def _fetch(jars):
    if not shutil.which("mvn"):
        raise KafkaUnavailableError("Kafka is fetched with Maven, and `mvn` is not on PATH")
    jars.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=jars.parent) as staging:
        shutil.copy(POM, staging)
        command = ["mvn", "--batch-mode", "--quiet", COPY_DEPENDENCIES, "-DoutputDirectory=jars"]
        result = subprocess.run(command, cwd=staging, capture_output=True, text=True)
        if result.returncode:
            raise KafkaUnavailableError(f"Maven could not fetch Kafka: {(result.stdout + result.stderr)[:500]}")
        with suppress(OSError):  # Another run got there first.
            Path(staging, "jars").rename(jars)
