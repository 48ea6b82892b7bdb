"""Plants defects in copies of a sound outcome, to show that the checker sees them."""

import copy
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from check import check
from history import NEVER, Command, Damage
from outcome import Findings, Outcome, is_good, ready_at
from services import Json
from settings import OWN, raw_folder
from watch import Sample


def first_segment(outcome: Outcome) -> str:
    return next(path for path in outcome.lines if path.startswith("raw/"))


def lose_a_record(outcome: Outcome) -> None:
    outcome.lines[first_segment(outcome)].pop()


def double_a_record(outcome: Outcome) -> None:
    lines = outcome.lines[first_segment(outcome)]
    lines.append(lines[0])


def alter_a_record(outcome: Outcome) -> None:
    outcome.lines[first_segment(outcome)][0] += b" "


def repeat_an_event(outcome: Outcome) -> None:
    outcome.events.append(outcome.events[0])


def drop_an_event(outcome: Outcome) -> None:
    del outcome.events[0]


def good_hour(outcome: Outcome) -> tuple[str, Json]:
    """The last hour is clean, and no action touches it."""
    hour = outcome.hours[-1]
    latest = outcome.manifests[hour][max(outcome.manifests[hour])]
    assert is_good(latest) and f"{raw_folder(hour)}/_GOOD" in outcome.files
    return hour, latest


def flag_a_bad_hour(outcome: Outcome) -> None:
    good_hour(outcome)[1]["stats"]["verdict"] = "bad"


def pass_a_damaged_hour(outcome: Outcome) -> None:
    hour, latest = good_hour(outcome)
    at = ready_at(latest) - timedelta(seconds=1)
    outcome.history.damage.append(Damage(hour, "part", at, at, at, latest["revision"]))


def pass_a_rejected_hour(outcome: Outcome) -> None:
    hour, latest = good_hour(outcome)
    latest["cause"] = {"kind": "reject", "reason": "planted"}
    outcome.history.commands["planted"] = Command("reject", hour)


def forget_a_command(outcome: Outcome) -> None:
    outcome.history.commands["planted"] = Command("recheck", outcome.hours[-1], 2)


def flag_an_empty_folder(outcome: Outcome) -> None:
    outcome.samples.append(Sample(outcome.hours[-1], None, {"_GOOD": 0}, NEVER, NEVER))


def leave_an_orphan(outcome: Outcome) -> None:
    outcome.lines[f"{OWN}/staging/orphan"] = outcome.lines[first_segment(outcome)]


DEFECTS: list[tuple[str, Callable[[Outcome], None]]] = [
    ("lost", lose_a_record),
    ("doubled", double_a_record),
    ("stray", alter_a_record),
    ("event", repeat_an_event),
    ("event", drop_an_event),
    ("false _GOOD", flag_a_bad_hour),
    ("false _GOOD", pass_a_damaged_hour),
    ("false _GOOD", pass_a_rejected_hour),
    ("false _GOOD", flag_an_empty_folder),
    ("action", forget_a_command),
    ("orphan", leave_an_orphan),
]


def overlooked(sound: Outcome) -> Findings:
    for kind, plant in DEFECTS:
        outcome = copy.copy(sound)
        outcome.lines = {path: list(lines) for path, lines in sound.lines.items()}
        outcome.events = list(sound.events)
        outcome.manifests = copy.deepcopy(sound.manifests)
        outcome.history = replace(
            sound.history,
            commands=dict(sound.history.commands),
            damage=list(sound.history.damage),
        )
        outcome.samples = []
        plant(outcome)
        if kind not in (found for found, _ in check(outcome, len(outcome.messages))):
            yield "harness", f"the checker overlooked {plant.__name__}"
