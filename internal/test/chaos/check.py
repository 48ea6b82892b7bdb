"""Compares the data topics with the files, flags and events, by the documented formats."""

import json
from collections import Counter
from datetime import datetime
from posixpath import basename, dirname

from check_records import check_records
from check_samples import check_sample
from check_verdicts import check_commands, check_verdicts
from outcome import BAD, GOOD, READY, Findings, Outcome, is_good, segments
from settings import FLAGS, raw_folder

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
    "action",
    "crash",
    "harness",
]


def check(o: Outcome, sent: int) -> Findings:
    if len(o.messages) != sent or len({m.value for m in o.messages}) != sent:
        yield "harness", f"{sent} messages sent, {len(o.messages)} in the topics"
    yield from check_records(o)
    yield from check_quarantine(o)
    yield from check_order(o)
    yield from check_commands(o)
    for hour in o.hours:
        if o.manifests.get(hour):
            yield from check_revisions(o, hour)
            yield from check_verdicts(o, hour)
            yield from check_latest(o, hour)
            yield from check_tables(o, hour)
        else:
            yield "undecided", f"{hour} has no manifest"
    for sample in o.samples:
        yield from check_sample(o, sample)


def check_order(o: Outcome) -> Findings:
    for name, times in Counter(e["id"] for e in o.events).items():
        if times > 1:
            yield "event", f"{name} was sent {times} times"
    firsts = [
        e["subject"]
        for e in o.events
        if e["type"] == READY and e["data"]["revision"] == 1
    ]
    if firsts != o.hours[: len(firsts)]:
        yield "event", f"hours became ready in the order {firsts}"
    for hour in {e["subject"] for e in o.events} - set(o.hours):
        yield "event", f"{hour} was announced, but is not over"


def check_revisions(o: Outcome, hour: str) -> Findings:
    manifests = o.manifests[hour]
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
        if not earlier <= segments(manifest).keys():
            yield "manifest", f"{hour}/{revision} drops files"
        earlier = set(segments(manifest))
        for file in (manifest["files"] or []) + (manifest["quarantine"] or []):
            lines = o.lines.get(file["name"], [])
            size = len(o.files.get(file["name"], b""))
            if (len(lines), size) != (file["records"], file["bytes"]):
                yield "manifest", f"{hour}/{revision} misdescribes {file['name']}"
    told = [
        (e["data"]["revision"], e["type"])
        for e in o.events
        if e["subject"] == hour and e["type"] in (READY, GOOD, BAD)
    ]
    if told != expected:
        yield "event", f"{hour} has {told}, and its manifests call for {expected}"


def check_latest(o: Outcome, hour: str) -> Findings:
    revision, manifest = max(o.manifests[hour].items())
    folder = raw_folder(hour)
    names = {basename(path) for path in o.files if dirname(path) == folder}
    flags = {name for name in names if name.startswith("_")}
    if names - flags != set(segments(manifest)):
        yield (
            "manifest",
            f"{hour} differs from its folder in {(names - flags) ^ set(segments(manifest))}",
        )
    if flags & set(FLAGS["good"]) and not is_good(manifest):
        yield (
            "false _GOOD",
            f"{hour} has {sorted(flags)}, and revision {revision} is not good",
        )
    elif flags - {both[1] for both in FLAGS.values()} != {
        "_PARTITIONED",
        "_CHECKED",
    } | ({"_GOOD"} if is_good(manifest) else set()):
        yield "flag", f"{hour} has only {sorted(flags)}"
    for flag in flags & set(FLAGS["checked"]):
        if json.loads(o.files[f"{folder}/{flag}"])["revision"] != revision:
            yield "flag", f"{hour} has the {flag} of another revision than {revision}"


def check_quarantine(o: Outcome) -> Findings:
    """The latest manifests list each file in quarantine once."""
    listed = Counter(
        file["name"]
        for manifests in o.manifests.values()
        if manifests
        for file in manifests[max(manifests)]["quarantine"] or []
    )
    for path in o.files:
        if path.startswith("quarantine/") and listed[path] != 1:
            yield "manifest", f"{listed[path]} manifests list {path}"


def table_folder(table: str, hour: str) -> str:
    t = datetime.fromisoformat(hour)
    return f"{table}/webrequest_source=text/year={t.year}/month={t.month}/day={t.day}/hour={t.hour}"


def check_tables(o: Outcome, hour: str) -> Findings:
    manifests = o.manifests[hour]
    latest = manifests[max(manifests)]
    refined = table_folder("refined/webrequest", hour)
    folders = [
        table_folder(f"stats/webrequest_sequence_stats{end}", hour)
        for end in ("", "_hourly")
    ]
    for folder in folders + [refined] * is_good(latest):
        if not any(
            dirname(path) == folder and path.endswith(".parquet") for path in o.tables
        ):
            yield "table", f"{folder} has no Parquet file"
    if (f"{refined}/_SUCCESS" in o.tables) != is_good(latest):
        yield (
            "table",
            f"{hour} is {latest['stats']['verdict']}, and _SUCCESS says otherwise",
        )
    loaded = [
        manifests.get(e["data"]["revision"])
        for e in o.events
        if e["subject"] == hour and e["type"] == "hourgate.load-succeeded"
    ]
    if not all(m and is_good(m) for m in loaded):
        yield "event", f"{hour} was loaded at a revision that is not good"
    if (order := [m["revision"] for m in loaded if m]) != sorted(order):
        yield "event", f"{hour} was loaded at revisions {order}, in that order"
    if is_good(latest) and not any(
        m and segments(m) == segments(latest) for m in loaded
    ):
        yield "event", f"{hour} has no load-succeeded for its present files"
