"""Faults of single requests to the S3 server."""

import random
import re
import threading
from collections.abc import Callable

from proxy import SLOW_DOWN, Proxy, Request, reply
from scene import Action, Scene

# A fault aims at one kind of change. Otherwise nearly all would hit the status or a probe.
AIMS = [
    "DELETE .*/_(GOOD|CHECKED|SUCCESS)",
    "POST .*/_[A-Z]+.*uploadId",
    "PUT .*(checkpoint|journal|owner.json)",
    "PUT .*/(manifests|receipts|books|stats|gaps)/",
    "PUT .*/(raw|refined)/",
    "(PUT|DELETE) .*/(staging|work)/",
]
SECONDS_TO_AIM, SECONDS_TO_HIT = 4, 20


def proxy_of(scene: Scene) -> Proxy:
    assert isinstance(scene.relay, Proxy), "this fault needs --storage s3"
    return scene.relay


def throttle(scene: Scene, rng: random.Random) -> str | None:
    refused: list[Request] = []

    def refuse(request: Request) -> bytes | None:
        if rng.random() < 0.6:
            return None
        refused.append(request)
        return reply(503, [], b"" if request.method == "HEAD" else SLOW_DOWN)

    proxy_of(scene).meddle(refuse, threading.Event(), rng.uniform(0.5, 2))
    return f"{len(refused)} requests" if refused else None


def catch(
    proxy: Proxy, rng: random.Random, act: Callable[[Request], object]
) -> Request | None:
    """Takes one request that changes the bucket, and hangs up on its sender."""
    caught: list[Request] = []
    first, done = threading.Lock(), threading.Event()
    aim = rng.choice(AIMS)

    def take(request: Request) -> bytes | None:
        if not re.match(aim, str(request)) or not first.acquire(blocking=False):
            return None
        act(request)
        caught.append(request)
        done.set()
        return b""

    proxy.meddle(take, done, SECONDS_TO_AIM)
    aim = "PUT|POST|DELETE"
    proxy.meddle(take, done, SECONDS_TO_HIT)
    return caught[0] if caught else None


def lose_reply(scene: Scene, rng: random.Random) -> str | None:
    proxy = proxy_of(scene)
    request = catch(proxy, rng, proxy.deliver)
    return str(request) if request else None


def delay(scene: Scene, rng: random.Random) -> str | None:
    """The sender tries again and goes on. Its first attempt arrives seconds later."""
    proxy = proxy_of(scene)
    if request := catch(proxy, rng, lambda _: None):
        proxy.deliver_late(request, rng.uniform(1, 12))
    return str(request) if request else None


ACTIONS: dict[str, Action] = {
    "throttle": throttle,
    "lost-reply": lose_reply,
    "delay": delay,
}
