"""Seeded faults. Each runs in a thread, so they overlap unless they share a target."""

import random
import signal
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from rig import Cluster, Instance

NODES = {"broker": "kafka-{}", "datanode": "datanode-{}", "namenode": "namenode"}
KINDS = ["kill", "pause", "term", "cut", *NODES]
BURST, SECONDS_APART, LONGEST_LULL, SECONDS_TO_STOP = 15, 0.9, 25, 120


def sockets(*args: str) -> list[str]:
    command = ["ss", "--no-header", "--tcp", "--numeric", *args]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return done.stdout.splitlines()


def cut(instance: Instance) -> int:
    """Resets the loopback connections of this one process, and counts them."""
    ends = []
    for line in sockets("--processes", "state", "established", "dst", "127.0.0.1"):
        if f",pid={instance.process.pid}," in line:
            _, _, local, peer, *_ = line.split()
            ends.append(f"( src {local} and dst {peer} )")
    return len(sockets("--kill", " or ".join(ends))) if ends else 0


class Faults:
    def __init__(self, cluster: Cluster, instances: list[Instance]) -> None:
        self.cluster, self.instances = cluster, instances
        self.done: list[str] = []
        # Two brokers down would only stop everything, the producer included.
        self.one_down = {kind: threading.Lock() for kind in NODES}

    def run(
        self, counts: Counter[str], seed: int, await_progress: Callable[[float], None]
    ) -> None:
        rng = random.Random(f"faults {seed}")
        # Each kind is spread over the whole run, so that slow restarts seldom queue.
        plan = sorted(
            ((i + rng.random()) / n, kind)
            for kind, n in counts.items()
            for i in range(n)
        )
        with ThreadPoolExecutor(len(plan) or 1) as pool:
            running = []
            for number, (_, kind) in enumerate(plan):
                if number and number % BURST == 0:
                    # Faults that meet no work prove nothing. The next burst finds the gate busy.
                    await_progress(LONGEST_LULL)
                time.sleep(SECONDS_APART * rng.uniform(0.3, 1.7))
                act = self.hit_node if kind in NODES else self.hit_instance
                running.append(pool.submit(act, kind, random.Random(rng.random())))
            for fault in running:
                fault.result()

    def note(self, kind: str, target: str) -> None:
        self.done.append(kind)
        print(f"{time.strftime('%T')} fault {len(self.done)}: {kind} {target}")

    def hit_node(self, kind: str, rng: random.Random) -> None:
        node = NODES[kind].format(rng.randint(1, 3))
        with self.one_down[kind]:
            self.cluster.kill(node)
            self.note(kind, node)
            time.sleep(rng.uniform(1, 3 if kind == "namenode" else 12))
            self.cluster.run("start", node)

    def last_publisher(self) -> Instance:
        """Log lines begin with their time."""
        return max(self.instances, key=lambda i: i.lines("hour published")[-1:])

    def hit_instance(self, kind: str, rng: random.Random) -> None:
        instance = rng.choice(self.instances)
        if rng.random() < 0.3 and not (owner := self.last_publisher()).held.locked():
            instance = owner
        with instance.held:
            if instance.process.poll() is not None:
                instance.start()
                time.sleep(1)
            process = instance.process
            if kind == "cut":
                if connections := cut(instance):
                    self.note(kind, f"{instance.name}, {connections} connections")
                return
            if process.poll() is not None:
                return  # Only a fault that met a live process counts.
            self.note(kind, instance.name)
            if kind == "pause":
                process.send_signal(signal.SIGSTOP)
                time.sleep(rng.uniform(4, 9))  # The session timeout is 3 s.
                process.send_signal(signal.SIGCONT)
                time.sleep(1)  # Time for the woken instance to do harm.
                return
            process.send_signal(signal.SIGKILL if kind == "kill" else signal.SIGTERM)
            process.wait(SECONDS_TO_STOP)
            time.sleep(rng.uniform(0, 2))
            instance.start()
