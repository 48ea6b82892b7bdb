"""Samples the hours' folders while faults run. The samples are judged at the end."""

import json
import subprocess
import threading
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from bucket import files_of
from load import hour_name
from rig import Cluster
from services import Json, Unavailable, consumer
from settings import EVENTS, SECOND_TOPIC, raw_folder


class Sample(NamedTuple):
    hour: str
    event: Json | None  # The gate's last event of the hour, seen before the listing.
    sizes: dict[str, int]  # By file name.
    began: datetime
    ended: datetime


class Watcher(threading.Thread):
    def __init__(self, cluster: Cluster, log: Path) -> None:
        super().__init__(daemon=True)
        self.files = files_of(cluster)
        self.samples: list[Sample] = []
        self.latest: dict[str, Json] = {}
        self.stopped = threading.Event()
        # When each record of the second topic was first seen to be readable.
        self.readable_at: dict[bytes, datetime] = {}
        with log.open("ab") as errors:
            self.readers = {
                topic: subprocess.Popen(
                    [*consumer(cluster, topic), "-u", "-E"],
                    stdout=subprocess.PIPE,
                    stderr=errors,
                )
                for topic in (EVENTS, SECOND_TOPIC)
            }
        for follow in self.follow_events, self.follow_second_topic:
            threading.Thread(target=follow, daemon=True).start()

    def follow_second_topic(self) -> None:
        for line in self.readers[SECOND_TOPIC].stdout or ():
            self.readable_at.setdefault(line.rstrip(b"\n"), datetime.now(UTC))

    def follow_events(self) -> None:
        for line in self.readers[EVENTS].stdout or ():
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

    def sample(self, hour: str) -> bool:
        event, began = self.latest.get(hour), datetime.now(UTC)
        try:
            entries = self.files.list(raw_folder(hour))
        except Unavailable:
            return False
        sizes = {name: entry["length"] for name, entry in entries.items()}
        self.samples.append(Sample(hour, event, sizes, began, datetime.now(UTC)))
        return True

    def has_verdict(self, hour: str, revision: int = 1) -> bool:
        """Whether that revision's verdict, or a later event, has been announced."""
        event = self.latest.get(hour)
        if not event:
            return False
        judged = event["type"] != "hourgate.partition-ready"
        return (event["data"]["revision"], judged) >= (revision, True)

    def await_progress(self, seconds: float) -> None:
        deadline, before = time.monotonic() + seconds, dict(self.latest)
        while self.latest == before and time.monotonic() < deadline:
            time.sleep(0.1)

    def stop(self) -> None:
        self.stopped.set()
        for kcat in self.readers.values():
            kcat.kill()
            kcat.wait()
