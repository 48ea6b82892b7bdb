"""Steady traffic, dated in the past, with a record time that outruns the wall clock."""

import json
import random
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Sized
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from rig import Cluster
from settings import SECOND_TOPIC, TOPIC

START = datetime(2024, 2, 28, tzinfo=UTC)
HOSTS, TICKS_AN_HOUR, SECONDS_AN_HOUR = 6, 360, 18
SECOND_HOST = HOSTS  # One more host, which has the second topic to itself.
BACKLOG_HOURS = 6  # Sent at once, so that an operator has hours to act on.
# The share that is lost, and for how many minutes one host's records are held back.
CLEAN = (0.0, 0)
HOUR_KINDS = [CLEAN, CLEAN, (0.01, 0), (0.06, 0), (0.0, 3), (0.0, 15), (0.01, 10)]
MALFORMED = [b"not JSON %d", b'{"cut":"short %d', b"[%d]", b"\xff\xfe%d"]


def hour_name(number: int) -> str:
    return f"{START + timedelta(hours=number):%Y-%m-%dT%H}"


def record(host: int, tick: int, rng: random.Random) -> bytes:
    at = START + timedelta(hours=1) * tick / TICKS_AN_HOUR
    fields = {
        "hostname": f"cp{host}.example",
        "sequence": tick,
        "dt": f"{at:%Y-%m-%dT%H:%M:%SZ}",
        "http_method": "GET",
        "uri_path": f"/wiki/Zürich/{rng.randbytes(rng.randrange(60)).hex()}",
    }
    return json.dumps(fields, ensure_ascii=False).encode()


def producer(cluster: Cluster, topic: str, log: Path) -> subprocess.Popen[bytes]:
    settings = [
        "enable.idempotence=true",
        "message.timeout.ms=0",
        "sticky.partitioning.linger.ms=0",
        "linger.ms=500",
    ]
    command = ["kcat", "-P", "-E", "-b", cluster.brokers, "-t", topic]
    with log.open("ab") as errors:
        return subprocess.Popen(
            command + [f"-X{setting}" for setting in settings],
            stdin=subprocess.PIPE,
            stderr=errors,
        )


class Load(threading.Thread):
    def __init__(
        self, cluster: Cluster, seed: int, announced: Sized, log: Path
    ) -> None:
        super().__init__(daemon=True)
        self.rng = random.Random(f"load {seed}")
        self.announced = announced
        self.sent = self.hour = 0
        self.paused = threading.Lock()  # Nothing is sent while somebody holds it.
        self.open_hour: int | None = None
        self.producers = {t: producer(cluster, t, log) for t in (TOPIC, SECOND_TOPIC)}

    def send(self, topic: str, messages: list[bytes]) -> None:
        stdin = self.producers[topic].stdin
        assert stdin
        stdin.writelines(message + b"\n" for message in messages)
        stdin.flush()
        self.sent += len(messages)

    def kill(self) -> None:
        for kcat in self.producers.values():
            kcat.kill()

    def finish(self) -> int:
        """Stops halfway through a clean hour, and returns its number: it stays open."""
        self.open_hour = self.hour + 2
        self.join()
        for kcat in self.producers.values():
            kcat.communicate(timeout=120)
        return self.open_hour

    def run(self) -> None:
        rng, next_at = self.rng, time.monotonic()
        due: defaultdict[int, list[bytes]] = defaultdict(list)
        for tick in count():
            with self.paused:
                self.hour, within = divmod(tick, TICKS_AN_HOUR)
            minute = within * 60 // TICKS_AN_HOUR
            if self.hour == self.open_hour and minute == 30:
                break
            if within == 0:
                loss, held = rng.choice(HOUR_KINDS) if self.open_hour is None else CLEAN
                slow_host = rng.randrange(HOSTS)
                delivery = tick + int(TICKS_AN_HOUR * rng.uniform(1.1, 2.4))
            for host in range(HOSTS):
                if 5 <= minute < 55 and rng.random() < loss:
                    continue
                late = host == slow_host and 20 <= minute < 20 + held
                due[delivery if late else tick].append(record(host, tick, rng))
            if self.open_hour is None and rng.random() < 0.008:
                due[tick].append(rng.choice(MALFORMED) % tick)
            self.send(TOPIC, due.pop(tick, []))
            self.send(SECOND_TOPIC, [record(SECOND_HOST, tick, rng)])
            if self.hour < BACKLOG_HOURS:
                continue
            # On a busy machine, a backlog without bound would take too long to clear.
            behind = self.open_hour is None and self.hour - len(self.announced) > 3
            pace = 6 if behind else 1 if self.open_hour is None else 0.2
            next_at = max(next_at, time.monotonic() - 1)  # No burst after a pause.
            next_at += pace * SECONDS_AN_HOUR / TICKS_AN_HOUR
            time.sleep(max(0, next_at - time.monotonic()))
