"""What the servers share: a port, a folder, and a process that can be stopped and started again."""

import secrets
import socket
import subprocess
import time
from pathlib import Path

HOST = "127.0.0.1"
_handed_out = set()


def free_port():
    """Below the ephemeral range, so that no client takes the port while its server restarts."""
    while True:
        port = 20_000 + secrets.randbelow(12_000)
        with socket.socket() as probe:
            try:
                probe.bind((HOST, port))
            except OSError:
                continue
        if port not in _handed_out:
            _handed_out.add(port)
            return port


def wait_until(condition, what, timeout=60, pause=0.05):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(pause)
    return value


class Server:
    """Runs for the length of a `with` block. Its ports and its data outlast `stop` and `kill`."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.log = self.folder / "output.log"
        self.process = None

    def command(self):
        raise NotImplementedError

    def answers(self):
        raise NotImplementedError

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        try:
            wait_until(self._is_up, f"{type(self).__name__} to start; see {self.log}", timeout=180)
        except BaseException:
            self.kill()
            raise
        return self

    def stop(self):
        self.process.terminate()
        self.process.wait(120)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def _is_up(self):
        if self.process.poll() is not None:
            raise RuntimeError(f"{type(self).__name__} exited:\n{self.log.read_text(errors='replace')[-3000:]}")
        return self.answers()
