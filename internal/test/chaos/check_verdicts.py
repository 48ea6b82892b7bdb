"""Each revision's verdict follows from its records and from what the operator did."""

from collections import Counter

from load import HOSTS, SECOND_HOST, TICKS_AN_HOUR
from outcome import Findings, Outcome, Record, is_good, ready_at
from services import Json
from settings import SECOND_TOPIC

LOSS_LIMIT, OUTAGE_LIMIT = 0.02, 0.1
NUMBERS_AN_HOUR = (HOSTS + 1) * TICKS_AN_HOUR
RULINGS = ("accept", "reject", "recheck")
Numbers = set[tuple[str, int]]  # Of a host's name and a tick, counted within the hour.


def numbers(records: list[Record]) -> Numbers:
    return {(r.host, r.number % TICKS_AN_HOUR) for r in records}


def not_yet_due(o: Outcome, hour: str) -> Numbers:
    """What the hour need not wait for, of the second topic.

    It must wait for the records that were readable when it became ready, if every
    instance then listed the topic, since the gate's owner did so too.
    """
    at = o.first_ready(hour)
    assert at
    every = {(f"cp{SECOND_HOST}.example", tick) for tick in range(TICKS_AN_HOUR)}
    for began, ended, settings in o.history.periods():
        if began <= at <= ended and SECOND_TOPIC not in settings.topics:
            return every
    readable = [o.records.get(v) for v, t in o.history.readable_at.items() if t < at]
    return every - numbers([r for r in readable if r and r.hour == hour])


def cut_off(present: Numbers) -> Numbers:
    """The last minutes of an hour that an operator closed, as far as `outage` allows."""
    first = int(TICKS_AN_HOUR * (1 - OUTAGE_LIMIT))
    last = {host: tick for host, tick in sorted(present)}
    return {
        (host, tick)
        for host in last
        for tick in range(max(first, last[host] + 1), TICKS_AN_HOUR)
    }


def check_commands(o: Outcome) -> Findings:
    """A command makes the one revision that it reports, and a refused one makes none."""
    made = Counter[str]()
    for hour, manifests in o.manifests.items():
        for revision, manifest in manifests.items():
            kind, reason = manifest["cause"]["kind"], manifest["cause"].get("reason")
            if not reason and kind not in RULINGS:
                continue
            made[reason] += 1
            command = o.history.commands.get(reason)
            if not command or command.hour != hour or made[reason] > 1:
                yield "action", f"no command asked for the {kind} of {hour}/{revision}"
            elif command.revision not in (None, revision):
                yield "action", f"{command} made revision {revision}"
    for reason, command in o.history.commands.items():
        if command.revision and not made[reason]:
            yield "action", f"{command} is in no manifest"


def command_behind(o: Outcome, manifest: Json) -> str | None:
    command = o.history.commands.get(manifest["cause"].get("reason"))
    return command.kind if command else None


def check_verdicts(o: Outcome, hour: str) -> Findings:
    manifests, undue = o.manifests[hour], not_yet_due(o, hour)
    ruling, closed = None, False
    for revision, manifest in sorted(manifests.items()):
        name, command = f"{hour}/{revision}", command_behind(o, manifest)
        ruling = command if command in RULINGS else ruling
        closed = closed or command == "close"
        lines = (x for f in manifest["files"] or [] for x in o.lines.get(f["name"], []))
        present = numbers([o.records[x] for x in lines if o.hour_of(x) == hour])
        if not is_good(manifest):
            lacking = 1 - len(present) / NUMBERS_AN_HOUR
            if command == "accept":
                yield "action", f"{name} was accepted, and is not good"
            if (
                revision == max(manifests)
                and ruling != "reject"
                and lacking < LOSS_LIMIT
            ):
                yield "flag", f"{name} ends as not good, and lacks only {lacking:.1%}"
            continue
        excused = (undue | (cut_off(present) if closed else set())) - present
        lacking = 1 - len(present) / (NUMBERS_AN_HOUR - len(excused))
        if ruling == "reject":
            yield "false _GOOD", f"{name} is good, though a reject stands"
        elif ruling != "accept" and lacking > LOSS_LIMIT:
            yield "false _GOOD", f"{name} is good, and lacks {lacking:.1%}"
        if ruling != "accept" and manifest["stats"]["count_unique"] != len(present):
            yield (
                "manifest",
                f"{name} is good, and miscounts its {len(present)} records",
            )
        for d in o.history.damage:
            if (
                d.hour == hour
                and d.done < ready_at(manifest)
                and revision <= d.last_revision
            ):
                yield "false _GOOD", f"{name} is good, though {d.name} was damaged"
