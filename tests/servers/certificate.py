"""A throwaway certificate for servers on loopback."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.servers.process import HOST


@dataclass(frozen=True)
class Certificate:
    """Self-signed, so `file` is also what a client trusts."""

    file: Path
    key: Path

    @classmethod
    def make(cls, folder):
        made = cls(Path(folder) / "certificate.pem", Path(folder) / "key.pem")
        request = f"req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost -addext subjectAltName=IP:{HOST}"
        command = ["openssl", *request.split(), "-keyout", made.key, "-out", made.file]
        subprocess.run(command, check=True, capture_output=True)
        return made
