"""The processes under test: a cluster of its own, and three instances."""

import os
import secrets
import signal
import socket
import subprocess
import threading
from pathlib import Path
from string import Template

HERE = Path(__file__).resolve().parent
NAME = f"chaos-{secrets.token_hex(3)}"  # So that runs can share a cluster.
TOPIC, PARTITIONS, EVENTS, ROOT = f"{NAME}.data", 3, f"{NAME}.events", f"/{NAME}"
PORTS = 60


class Cluster:
    def __init__(self, folder: Path, port: int) -> None:
        self.folder, self.port = folder, port
        self.brokers = ",".join(f"127.0.0.1:{port + 10 + n}" for n in (1, 2, 3))

    def run(self, *args: str) -> None:
        script = HERE.parent / "local" / "cluster.sh"
        shape = ["--port", str(self.port), "--brokers", "3", "--datanodes", "3"]
        # The namenode's WebHDFS needs this from Java 17 on.
        opens = {"JDK_JAVA_OPTIONS": "--add-opens=java.base/java.lang=ALL-UNNAMED"}
        done = subprocess.run(
            [str(script), "--dir", str(self.folder), *shape, *args],
            env=os.environ | opens,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            raise RuntimeError(f"cluster.sh {' '.join(args)}: {done.stderr}")

    def start(self) -> None:
        # Nodes must not find a stranger where they look for each other.
        if not self.folder.exists():
            for port in range(self.port, self.port + PORTS):
                socket.create_server(("127.0.0.1", port)).close()
        self.run("start")
        self.run(
            "topics", "--create", "--topic", TOPIC, "--partitions", str(PARTITIONS)
        )

    def kill(self, node: str) -> None:
        os.kill(int((self.folder / node / "pid").read_text()), signal.SIGKILL)


class Instance:
    """One daemon, started again whenever it ends, as a service manager would."""

    def __init__(
        self, number: int, binary: Path, cluster: Cluster, folder: Path
    ) -> None:
        self.name = f"instance-{number}"
        self.log = folder / f"{self.name}.log"
        self.scratch = folder
        config = folder / f"{self.name}.yaml"
        config.write_text(
            Template((HERE / "hourgate.yaml").read_text()).safe_substitute(
                name=NAME,
                topic=TOPIC,
                brokers=cluster.brokers,
                root=f"hdfs://127.0.0.1:{cluster.port}{ROOT}",
            )
        )
        self.command = [str(binary), "run", "--config", str(config)]
        self.held = threading.Lock()  # By the fault that is acting on it.
        self.start()

    def start(self) -> None:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | {"TMPDIR": str(self.scratch)},
            )

    def revive(self) -> None:
        """An instance that starts during an outage may give up."""
        if self.held.acquire(blocking=False):
            if self.process.poll() is not None:
                self.start()
            self.held.release()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def lines(self, *words: str) -> list[str]:
        lines = self.log.read_text(errors="replace").splitlines()
        return [line for line in lines if any(word in line for word in words)]
