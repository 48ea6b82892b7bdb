"""What a fault or an action works on, and how it waits."""

import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from history import History
from load import Load
from relay import Relay
from rig import Cluster, Instance
from services import Files, Unavailable
from settings import Settings
from watch import Watcher

PATIENCE_SECONDS = 300
T = TypeVar("T")


class Violation(Exception):
    """The product did not answer an action as its manual says."""


def until(what: str, attempt: Callable[[], T | None], pause: float = 0.2) -> T:
    """Repeats an attempt, through outages, until it returns something true."""
    deadline, cause = time.monotonic() + PATIENCE_SECONDS, ""
    while time.monotonic() < deadline:
        try:
            if result := attempt():
                return result
        except Unavailable as error:
            cause = f": {error}"
        time.sleep(pause)
    raise Violation(f"waited {PATIENCE_SECONDS} s for {what}{cause}")


def insist(step: Callable[[], T]) -> T:
    """Repeats a step until Kafka or storage answers."""
    return until("the cluster", lambda: [step()])[0]


@dataclass
class Scene:
    folder: Path
    binary: Path
    settings: Settings  # As at the start. Commands use these.
    cluster: Cluster
    relay: Relay
    files: Files
    instances: list[Instance]
    load: Load
    watcher: Watcher
    history: History
    adding_topic: bool = True  # Whether edits now add the second topic or remove it.
    locks: dict[str, threading.Lock] = field(default_factory=dict)

    def lock(self, name: str) -> threading.Lock:
        return self.locks.setdefault(name, threading.Lock())

    def last_publisher(self) -> Instance:
        """Most likely the gate's owner."""
        return max(self.instances, key=Instance.last_published)

    @contextmanager
    def ready_hour(self, rng: random.Random) -> Iterator[str]:
        """One that no other action is using. Half the time it is the newest such."""

        def take() -> str | None:
            hours = sorted(self.watcher.latest, reverse=True)
            if rng.random() < 0.5:
                rng.shuffle(hours)
            return next((h for h in hours if self.lock(h).acquire(False)), None)

        hour = until("a ready hour", take)
        try:
            yield hour
        finally:
            self.lock(hour).release()

    def look(self, hour: str, revision: int) -> None:
        """Samples an hour's folder once that revision's verdict is announced."""
        until(
            f"the verdict of {hour}/{revision}",
            lambda: (
                self.watcher.has_verdict(hour, revision) and self.watcher.sample(hour)
            ),
        )


# It returns what it did, or None if it met nothing to act on and so does not count.
Action = Callable[[Scene, random.Random], str | None]
