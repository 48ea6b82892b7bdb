"""Every message is in exactly one file, and that file is where it belongs."""

import base64
import json
from collections import Counter
from posixpath import dirname

from outcome import Findings, Outcome
from services import Message
from settings import OWN, raw_folder


def past_reopening(o: Outcome) -> set[str]:
    """The hours that were ever more than an instance's reopen_window behind."""
    hours = set[str]()
    for _, ended, settings in o.history.periods():
        ready = sum(1 for h in o.hours if (at := o.first_ready(h)) and at <= ended)
        hours.update(o.hours[: max(0, ready - 1 - settings.reopen_hours)])
    return hours


def quarantined(line: bytes) -> Message:
    entry = json.loads(line)
    value = base64.b64decode(entry.get("value", ""))
    return Message(
        entry.get("topic"), entry.get("partition"), entry.get("offset"), value
    )


def check_records(o: Outcome) -> Findings:
    by_value = {m.value: m for m in o.messages}
    stored_times: Counter[Message] = Counter()
    waiting, too_late = set(), past_reopening(o)
    for path in o.misplaced:
        yield "stray", f"{path} was written under a configuration that is refused"
    for path in o.unreadable:
        yield "orphan" if path.startswith(OWN) else "stray", f"{path} is cut short"
    for path, lines in o.lines.items():
        if path.startswith(OWN):  # The open hour's place is staging.
            if {o.hour_of(line) for line in lines} != {o.open_hour}:
                yield "orphan", f"{path} is still in staging"
                waiting.update(lines)
                continue
            stored_times.update(by_value[line] for line in lines)
            continue
        for line in lines:
            if hour := o.hour_of(line):
                message = by_value[line]
                belongs = dirname(path) == raw_folder(hour) or (
                    path.startswith("quarantine/") and hour in too_late
                )
            elif path.startswith("quarantine/"):
                message = quarantined(line)
                belongs = by_value.get(message.value) == message
                belongs = belongs and message.value not in o.records
            else:
                belongs = False
            if belongs:
                stored_times[message] += 1
            else:
                yield "stray", f"{path} has {line!r}"
    for m in o.messages:
        where = f"{m.topic}, partition {m.partition}, offset {m.offset}"
        if stored_times[m] > 1:
            yield "doubled", f"{where} is there {stored_times[m]} times"
        elif not stored_times[m] and m.value in waiting:
            yield "undecided", f"{where} never left staging"
        elif not stored_times[m]:
            yield "lost", f"{where} is in no file"
