"""What the tests need to start a server of their own, on loopback, and to watch a process."""

import os
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from tests.support.project import ROOT

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "weir"
DEPS = ROOT / "build" / "deps"
PASSWORD = "s3cret/p@ss:w'rd"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def cannot_run(reason):
    """What to raise when the machine lacks something: a skip, or a failure in CI."""
    return AssertionError(reason) if os.environ.get("CI") == "true" else unittest.SkipTest(reason)


def require(path, name):
    """The path of an installed component."""
    if path is None or not Path(path).exists():
        raise cannot_run(f"{name} is not installed; ./dev test installs it")
    return Path(path)


def wait_until(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.05)
    return result


def children_of(pid):
    """Of all its threads, which come and go."""
    while True:
        try:
            tasks = Path(f"/proc/{pid}/task")
            names = os.listdir(tasks)
            lists = [(tasks / name / "children").read_text() for name in names]
            if set(names) <= set(os.listdir(tasks)):
                return sorted({int(child) for text in lists for child in text.split()})
        except (FileNotFoundError, ProcessLookupError):
            if not is_running(pid):
                return []


def processor_seconds(pid):
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().split()
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def output(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}{done.stderr}"
    return done.stdout


def make_certificate(folder, name="server"):
    """A self-signed certificate for localhost and 127.0.0.1, and its key."""
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost -addext"
    names = "subjectAltName=DNS:localhost,IP:127.0.0.1"
    output([*request.split(), names, "-out", certificate, "-keyout", key])
    return certificate, key


class Server:
    """A process with a folder and a port of its own. A context manager."""

    user = None  # Who runs it, if not whoever runs the tests.

    def command(self):
        """Prepares the folder, and returns the command that serves."""
        raise NotImplementedError

    def is_ready(self):
        raise NotImplementedError

    def __enter__(self):
        self.temporary = tempfile.TemporaryDirectory()
        self.folder, self.port, self.process = Path(self.temporary.name), free_port(), None
        try:
            self.certificate, self.key = make_certificate(self.folder)
            self.arguments = self.command()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def start(self):
        log = self.folder / "server.log"
        with log.open("a") as file:
            self.process = subprocess.Popen(
                self.arguments, stdout=file, stderr=file, cwd=self.folder, user=self.user
            )

        def is_up():
            assert self.process.poll() is None, f"the server ended:\n{log.read_text()[-3000:]}"
            return self.is_ready()

        wait_until(is_up, "the server", 300)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def __exit__(self, *_):
        if self.process is not None:
            self.stop()
        self.temporary.cleanup()
