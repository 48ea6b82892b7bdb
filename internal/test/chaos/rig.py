"""The processes under test: a cluster of its own, and three instances."""

import os
import signal
import socket
import subprocess
import threading
from datetime import UTC, datetime
from pathlib import Path

from settings import EVENTS, HERE, SECOND_TOPIC, TOPIC, Settings

PORTS, SECONDS_TO_STOP = 60, 120


class Cluster:
    def __init__(self, folder: Path, port: int, s3: bool) -> None:
        self.folder, self.port, self.s3, self.s3_port = folder, port, s3, port + 5
        self.brokers = ",".join(f"127.0.0.1:{port + 10 + n}" for n in (1, 2, 3))

    def run(self, *args: str) -> None:
        script = HERE.parents[2] / "deployments" / "local" / "cluster.sh"
        shape = ["--port", str(self.port), "--brokers", "3", "--datanodes"]
        shape += ["0", "--s3"] if self.s3 else ["3"]
        done = subprocess.run(
            [str(script), "--dir", str(self.folder), *shape, *args],
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            raise RuntimeError(f"cluster.sh {' '.join(args)}: {done.stderr}")

    def start(self) -> None:
        # No other program may listen on the ports where the nodes look for each other.
        if not self.folder.exists():
            for port in range(self.port, self.port + PORTS):
                socket.create_server(("127.0.0.1", port)).close()
        self.run("start")
        for topic, partitions in (TOPIC, "3"), (SECOND_TOPIC, "1"), (EVENTS, "1"):
            self.run("topics", "--create", "--topic", topic, "--partitions", partitions)

    def kill(self, node: str) -> None:
        os.kill(int((self.folder / node / "pid").read_text()), signal.SIGKILL)


class Instance:
    """One daemon, started again whenever it ends, as a service manager would."""

    def __init__(
        self, number: int, binary: Path, settings: Settings, folder: Path
    ) -> None:
        self.name = f"instance-{number}"
        self.log = folder / f"{self.name}.log"
        self.binary, self.settings, self.scratch = binary, settings, folder
        self.starts: list[tuple[datetime, Settings]] = []
        self.held = threading.Lock()  # By the fault that is acting on it.
        self.start()

    def start(self) -> None:
        config = self.settings.write(self.scratch / f"{self.name}.yaml")
        self.starts.append((datetime.now(UTC), self.settings))
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [self.binary, "run", "--config", config],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | {"TMPDIR": str(self.scratch)},
            )

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait(SECONDS_TO_STOP)

    def revive(self) -> None:
        """An instance that starts during an outage may give up."""
        if self.held.acquire(blocking=False):
            if self.process.poll() is not None:
                self.start()
            self.held.release()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def last_published(self) -> list[str]:
        """Its last such log line, if any. Log lines begin with their time."""
        return self.lines("hour published")[-1:]

    def lines(self, *words: str) -> list[str]:
        lines = self.log.read_text(errors="replace").splitlines()
        return [line for line in lines if any(word in line for word in words)]


def sockets(*args: str) -> list[str]:
    command = ["ss", "--no-header", "--tcp", "--numeric", *args]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return done.stdout.splitlines()


def connections(instance: Instance) -> list[tuple[str, str]]:
    """The local and the remote address of each loopback connection of this process."""
    lines = sockets("--processes", "state", "established", "dst", "127.0.0.1")
    rows = (line.split() for line in lines if f",pid={instance.process.pid}," in line)
    return [(row[2], row[3]) for row in rows]
