"""Faults of processes and connections."""

import random
import signal
import time
from collections.abc import Callable
from functools import partial

from rig import Instance, connections, sockets
from scene import Action, Scene


def kill(instance: Instance, rng: random.Random) -> bool:
    instance.kill()
    time.sleep(rng.uniform(0, 2))
    instance.start()
    return True


def term(instance: Instance, rng: random.Random) -> bool:
    instance.stop()
    time.sleep(rng.uniform(0, 2))
    instance.start()
    return True


def pause(instance: Instance, rng: random.Random) -> bool:
    instance.process.send_signal(signal.SIGSTOP)
    time.sleep(rng.uniform(4, 9))  # The session timeout is 3 s.
    instance.process.send_signal(signal.SIGCONT)
    time.sleep(1)  # Time for the woken instance to do harm.
    return True


def cut(instance: Instance, _: random.Random) -> bool:
    """Resets the loopback connections of this one process."""
    ends = [f"( src {local} and dst {peer} )" for local, peer in connections(instance)]
    return bool(ends and sockets("--kill", " or ".join(ends)))


def hit_instance(
    fault: Callable[[Instance, random.Random], bool], scene: Scene, rng: random.Random
) -> str | None:
    instance = rng.choice(scene.instances)
    if rng.random() < 0.3 and not (owner := scene.last_publisher()).held.locked():
        instance = owner
    with instance.held:
        if instance.process.poll() is not None:
            instance.start()
            time.sleep(1)
        alive = instance.process.poll() is None
        return instance.name if alive and fault(instance, rng) else None


def hit_node(name: str, longest: int, scene: Scene, rng: random.Random) -> str:
    node = name.format(rng.randint(1, 3))
    # Two brokers down would only stop everything, the producer included.
    with scene.lock(name):
        scene.cluster.kill(node)
        time.sleep(rng.uniform(1, longest))
        scene.cluster.run("start", node)
    return node


ACTIONS: dict[str, Action] = {
    "kill": partial(hit_instance, kill),
    "pause": partial(hit_instance, pause),
    "term": partial(hit_instance, term),
    "cut": partial(hit_instance, cut),
    "broker": partial(hit_node, "kafka-{}", 12),
    "datanode": partial(hit_node, "datanode-{}", 12),
    "namenode": partial(hit_node, "namenode", 3),
    "s3": partial(hit_node, "s3", 3),
}
