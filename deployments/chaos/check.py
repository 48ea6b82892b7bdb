"""Compares the data topic with the files, flags and events, by the documented formats."""

import base64
import gzip
import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from posixpath import basename, dirname

from load import NUMBERS_AN_HOUR, hour_name
from rig import EVENTS, TOPIC, Cluster
from services import Hdfs, Json, Message, read_topic
from watch import OWN, Sample, raw_folder

LOSS_LIMIT = 0.02
READY, GOOD, BAD = (f"hourgate.partition-{end}" for end in ("ready", "good", "bad"))
KINDS = [
    "lost",
    "doubled",
    "stray",
    "event",
    "false _GOOD",
    "flag",
    "manifest",
    "table",
    "undecided",
    "orphan",
    "crash",
    "harness",
]
Findings = Iterator[tuple[str, str]]  # One of KINDS, and the particulars.


def hour_of(value: bytes) -> str | None:
    """None for a message that is not a record."""
    try:
        return str(json.loads(value)["dt"][:13])
    except (ValueError, TypeError, KeyError):
        return None


def table_folder(table: str, hour: str) -> str:
    t = datetime.fromisoformat(hour)
    return f"{table}/webrequest_source=text/year={t.year}/month={t.month}/day={t.day}/hour={t.hour}"


def segments(manifest: Json) -> set[str]:
    return {basename(file["name"]) for file in manifest["files"] or []}


def is_good(manifest: Json) -> bool:
    return bool(manifest["stats"]["verdict"] == "good")


class Outcome:
    """What the topics and the storage root hold, once the load has stopped."""

    def __init__(self, cluster: Cluster, hdfs: Hdfs, open_hour: int) -> None:
        self.hours = [hour_name(n) for n in range(open_hour)]
        self.open_hour = hour_name(open_hour)
        self.messages = read_topic(cluster, TOPIC)
        self.hour_of = {m.value: hour_of(m.value) for m in self.messages}
        self.events = [json.loads(m.value) for m in read_topic(cluster, EVENTS)]
        self.tables = hdfs.walk("stats") | hdfs.walk("refined")
        self.files = {
            path: hdfs.read(path, entry)
            for folder in ("raw", "quarantine", f"{OWN}/staging", f"{OWN}/manifests")
            for path, entry in hdfs.walk(folder).items()
        }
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

    def check(self, sent: int, samples: list[Sample]) -> Findings:
        if len(self.messages) != sent or len(self.hour_of) != sent:
            yield "harness", f"{sent} messages sent, {len(self.messages)} in the topic"
        yield from self.check_messages()
        yield from self.check_order()
        for hour in self.hours:
            if self.manifests.get(hour):
                yield from self.check_revisions(hour)
                yield from self.check_latest(hour)
                yield from self.check_tables(hour)
            else:
                yield "undecided", f"{hour} has no manifest"
        for sample in samples:
            yield from self.check_sample(sample)

    def check_messages(self) -> Findings:
        """Each is once where it belongs. The open hour's place is staging."""
        by_value = {m.value: m for m in self.messages}
        landed: Counter[Message] = Counter()
        waiting = set()
        for path in self.unreadable:
            yield "orphan" if path.startswith(OWN) else "stray", f"{path} is cut short"
        for path, lines in self.lines.items():
            if path.startswith(OWN):
                if {self.hour_of.get(line) for line in lines} != {self.open_hour}:
                    yield "orphan", f"{path} is still in staging"
                    waiting.update(lines)
                    continue
                landed.update(by_value[line] for line in lines)
            elif path.startswith("quarantine/"):
                for entry in map(json.loads, lines):
                    value = base64.b64decode(entry.get("value", ""))
                    message = Message(
                        entry.get("partition"), entry.get("offset"), value
                    )
                    if by_value.get(value) == message and not self.hour_of[value]:
                        landed[message] += 1
                    else:
                        yield "stray", f"{path} has {entry}"
            else:
                for line in lines:
                    hour = self.hour_of.get(line)
                    if hour and raw_folder(hour) == dirname(path):
                        landed[by_value[line]] += 1
                    else:
                        yield "stray", f"{path} has {line!r}"
        for m in self.messages:
            where = f"partition {m.partition}, offset {m.offset}"
            if landed[m] > 1:
                yield "doubled", f"{where} is there {landed[m]} times"
            elif not landed[m] and m.value in waiting:
                yield "undecided", f"{where} never left staging"
            elif not landed[m]:
                yield "lost", f"{where} is in no file"

    def check_order(self) -> Findings:
        for name, times in Counter(e["id"] for e in self.events).items():
            if times > 1:
                yield "event", f"{name} was sent {times} times"
        firsts = [
            e["subject"]
            for e in self.events
            if e["type"] == READY and e["data"]["revision"] == 1
        ]
        if firsts != self.hours[: len(firsts)]:
            yield "event", f"hours became ready in the order {firsts}"
        for hour in {e["subject"] for e in self.events} - set(self.hours):
            yield "event", f"{hour} was announced, but is not over"

    def check_revisions(self, hour: str) -> Findings:
        manifests = self.manifests[hour]
        if sorted(manifests) != list(range(1, len(manifests) + 1)):
            yield "manifest", f"{hour} has revisions {sorted(manifests)}"
        expected, earlier = [], set[str]()
        for revision, manifest in sorted(manifests.items()):
            expected += [
                (revision, READY),
                (revision, GOOD if is_good(manifest) else BAD),
            ]
            if manifest["stats"]["verdict"] == "pending":
                yield "undecided", f"{hour}/{revision} is pending"
            if not earlier <= segments(manifest):
                yield "manifest", f"{hour}/{revision} drops files"
            earlier = segments(manifest)
            records = set[bytes]()
            for file in (manifest["files"] or []) + (manifest["quarantine"] or []):
                lines = self.lines.get(file["name"], [])
                size = len(self.files.get(file["name"], b""))
                if (len(lines), size) != (file["records"], file["bytes"]):
                    yield "manifest", f"{hour}/{revision} misdescribes {file['name']}"
                records.update(line for line in lines if self.hour_of.get(line) == hour)
            lacking = 1 - len(records) / NUMBERS_AN_HOUR
            if is_good(manifest) and lacking > LOSS_LIMIT:
                yield (
                    "false _GOOD",
                    f"{hour}/{revision} is good, and lacks {lacking:.1%}",
                )
            if (
                revision == len(manifests)
                and not is_good(manifest)
                and lacking < LOSS_LIMIT
            ):
                yield "flag", f"{hour} ends as not good, and lacks only {lacking:.1%}"
        told = [
            (e["data"]["revision"], e["type"])
            for e in self.events
            if e["subject"] == hour and e["type"] in (READY, GOOD, BAD)
        ]
        if told != expected:
            yield "event", f"{hour} has {told}, and its manifests call for {expected}"

    def check_latest(self, hour: str) -> Findings:
        revision, manifest = max(self.manifests[hour].items())
        folder = raw_folder(hour)
        names = {basename(path) for path in self.files if dirname(path) == folder}
        flags = {name for name in names if name.startswith("_")}
        if names - flags != segments(manifest):
            yield (
                "manifest",
                f"{hour} differs from its folder in {(names - flags) ^ segments(manifest)}",
            )
        quarantine = "quarantine" + folder.removeprefix("raw")
        if {path for path in self.files if dirname(path) == quarantine} != {
            f["name"] for f in manifest["quarantine"] or []
        }:
            yield "manifest", f"{hour} differs from its quarantine folder"
        if "_GOOD" in flags and not is_good(manifest):
            yield (
                "false _GOOD",
                f"{hour} has the flag, and revision {revision} is not good",
            )
        elif flags != {"_PARTITIONED", "_CHECKED"} | (
            {"_GOOD"} if is_good(manifest) else set()
        ):
            yield "flag", f"{hour} has only {sorted(flags)}"
        elif json.loads(self.files[f"{folder}/_CHECKED"])["revision"] != revision:
            yield "flag", f"{hour} has the _CHECKED of another revision than {revision}"

    def check_tables(self, hour: str) -> Findings:
        manifests = self.manifests[hour]
        latest = manifests[max(manifests)]
        refined = table_folder("refined/webrequest", hour)
        folders = [
            table_folder(f"stats/webrequest_sequence_stats{end}", hour)
            for end in ("", "_hourly")
        ]
        for folder in folders + [refined] * is_good(latest):
            if not any(
                dirname(path) == folder and path.endswith(".parquet")
                for path in self.tables
            ):
                yield "table", f"{folder} has no Parquet file"
        if (f"{refined}/_SUCCESS" in self.tables) != is_good(latest):
            yield (
                "table",
                f"{hour} is {latest['stats']['verdict']}, and _SUCCESS says otherwise",
            )
        loaded = [
            manifests.get(e["data"]["revision"])
            for e in self.events
            if e["subject"] == hour and e["type"] == "hourgate.load-succeeded"
        ]
        if not all(m and is_good(m) for m in loaded):
            yield "event", f"{hour} was loaded at a revision that is not good"
        if is_good(latest) and not any(
            m and segments(m) == segments(latest) for m in loaded
        ):
            yield "event", f"{hour} has no load-succeeded for its present files"

    def check_sample(self, sample: Sample) -> Findings:
        hour, event, names, ended = sample
        manifests = self.manifests.get(hour, {})
        revision = event["data"]["revision"] if event else 0
        found = {name for name in names if not name.startswith("_")}
        when = f"{hour} at {ended:%T}"
        if "_GOOD" in names and not any(
            n >= revision and is_good(m) and segments(m) == found
            for n, m in manifests.items()
        ):
            yield (
                "false _GOOD",
                f"{when} had the flag beside files of no current good revision",
            )
        if not event or revision not in manifests:
            return
        if "_PARTITIONED" not in names or not segments(manifests[revision]) <= found:
            yield "flag", f"{when} lacked the files or the flag of {event['id']}"
        # The next revision lowers the flags before its event, but after its ready_at.
        successor = manifests.get(revision + 1)
        if successor and datetime.fromisoformat(successor["ready_at"]) <= ended:
            return
        promised = {READY: set(), BAD: {"_CHECKED"}, GOOD: {"_CHECKED", "_GOOD"}}
        if not promised[event["type"]] <= names:
            yield "flag", f"{when} lacked the flags of {event['id']}"
