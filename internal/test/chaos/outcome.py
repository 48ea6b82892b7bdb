"""What the topics and the storage root hold once the load has stopped."""

import gzip
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from posixpath import basename
from typing import NamedTuple

from bucket import files_of
from history import History
from load import hour_name
from rig import Cluster
from services import Files, Json, read_topic
from settings import EVENTS, OTHER_ROOT, OWN, SECOND_TOPIC, TOPIC
from watch import Sample

READY, GOOD, BAD = (f"hourgate.partition-{end}" for end in ("ready", "good", "bad"))
Findings = Iterator[tuple[str, str]]  # A kind, and the particulars.


class Record(NamedTuple):
    hour: str
    host: str
    number: int


def parse(value: bytes) -> Record | None:
    """None for a message that is not a record."""
    try:
        fields = json.loads(value)
        return Record(fields["dt"][:13], fields["hostname"], fields["sequence"])
    except (ValueError, TypeError, KeyError):
        return None


def segments(manifest: Json) -> dict[str, int]:
    """The size of each raw file, by name."""
    return {basename(file["name"]): file["bytes"] for file in manifest["files"] or []}


def is_good(manifest: Json) -> bool:
    return bool(manifest["stats"]["verdict"] == "good")


def ready_at(manifest: Json) -> datetime:
    return datetime.fromisoformat(manifest["ready_at"])


class Outcome:
    def __init__(
        self,
        cluster: Cluster,
        files: Files,
        open_hour: int,
        history: History,
        samples: list[Sample],
    ) -> None:
        self.history = history
        self.samples = list(samples)  # Before the manifests that must explain them.
        self.hours = [hour_name(n) for n in range(open_hour)]
        self.open_hour = hour_name(open_hour)
        self.messages = read_topic(cluster, TOPIC) + read_topic(cluster, SECOND_TOPIC)
        self.records = {m.value: r for m in self.messages if (r := parse(m.value))}
        self.events = [json.loads(m.value) for m in read_topic(cluster, EVENTS)]
        self.tables = files.walk("stats") | files.walk("refined")
        other = files_of(cluster, OTHER_ROOT)
        self.misplaced = [
            *files.walk("moved"),
            *other.walk("raw"),
            *other.walk(f"{OWN}/staging"),
        ]
        self.files = {
            path: files.read(path, entry)
            for folder in ("raw", "quarantine", f"{OWN}/staging", f"{OWN}/manifests")
            for path, entry in files.walk(folder).items()
        }
        for path, content in history.lost_manifests.items():
            if content.startswith(self.files.get(path, b"")):
                self.files[path] = content
        self.manifests: defaultdict[str, dict[int, Json]] = defaultdict(dict)
        self.lines: dict[str, list[bytes]] = {}
        self.unreadable = []
        for path, content in self.files.items():
            if path.startswith(f"{OWN}/manifests/"):
                hour, revision, _ = basename(path).split(".")
                self.manifests[hour][int(revision)] = json.loads(content)
            elif not basename(path).startswith("_"):
                try:
                    self.lines[path] = gzip.decompress(content).split(b"\n")[:-1]
                except (OSError, EOFError, zlib.error):
                    self.unreadable.append(path)

    def hour_of(self, value: bytes) -> str | None:
        record = self.records.get(value)
        return record.hour if record else None

    def first_ready(self, hour: str) -> datetime | None:
        manifests = self.manifests.get(hour)
        return ready_at(manifests[min(manifests)]) if manifests else None
