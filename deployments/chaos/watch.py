"""Samples the hours' folders while faults run. The samples are judged at the end."""

import json
import subprocess
import threading
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from load import hour_name
from rig import EVENTS, Cluster
from services import Hdfs, Json, Unavailable, consumer

OWN = "_hourgate/sources/text"


def raw_folder(hour: str) -> str:
    return (
        f"raw/text/year={hour[:4]}/month={hour[5:7]}/day={hour[8:10]}/hour={hour[11:]}"
    )


class Sample(NamedTuple):
    hour: str
    event: Json | None  # The gate's last event of the hour, seen before the listing.
    names: frozenset[str]
    ended: datetime


class Watcher(threading.Thread):
    def __init__(self, cluster: Cluster, log: Path) -> None:
        super().__init__(daemon=True)
        self.hdfs = Hdfs(cluster)
        self.samples: list[Sample] = []
        self.latest: dict[str, Json] = {}
        self.stopped = threading.Event()
        with log.open("ab") as errors:
            self.kcat = subprocess.Popen(
                [*consumer(cluster, EVENTS), "-u", "-E"],
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        threading.Thread(target=self.follow, daemon=True).start()

    def follow(self) -> None:
        assert self.kcat.stdout
        for line in self.kcat.stdout:
            event = json.loads(line)
            if event["type"].startswith("hourgate.partition-"):
                self.latest[event["subject"]] = event
                self.sample(event["subject"])

    def run(self) -> None:
        turn = 0
        while not self.stopped.wait(1):
            # The hours that can be changing, and one of the others in turn.
            newest, turn = len(self.latest), turn + 1
            for number in {*range(max(0, newest - 2), newest + 1), turn % (newest + 1)}:
                self.sample(hour_name(number))

    def sample(self, hour: str) -> None:
        event = self.latest.get(hour)
        try:
            names = frozenset(self.hdfs.list(raw_folder(hour)))
        except Unavailable:
            return
        self.samples.append(Sample(hour, event, names, datetime.now(UTC)))

    def await_event(self, hour: str, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while hour not in self.latest and time.monotonic() < deadline:
            time.sleep(0.5)

    def await_progress(self, seconds: float) -> None:
        deadline, before = time.monotonic() + seconds, dict(self.latest)
        while self.latest == before and time.monotonic() < deadline:
            time.sleep(0.1)

    def stop(self) -> None:
        self.stopped.set()
        self.kcat.kill()
        self.kcat.wait()
