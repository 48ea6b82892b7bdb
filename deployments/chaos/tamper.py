"""Plants defects in copies of a sound outcome, to show that the checker sees them."""

import copy
from collections.abc import Callable

from check import Findings, Outcome, is_good
from watch import OWN, raw_folder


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


def flag_a_bad_hour(outcome: Outcome) -> None:
    hour = outcome.hours[-1]  # The last hours are clean, so it has the flag.
    latest = outcome.manifests[hour][max(outcome.manifests[hour])]
    assert is_good(latest) and f"{raw_folder(hour)}/_GOOD" in outcome.files
    latest["stats"]["verdict"] = "bad"


def leave_an_orphan(outcome: Outcome) -> None:
    outcome.lines[f"{OWN}/staging/orphan"] = outcome.lines[first_segment(outcome)]


DEFECTS: list[tuple[str, Callable[[Outcome], None]]] = [
    ("lost", lose_a_record),
    ("doubled", double_a_record),
    ("stray", alter_a_record),
    ("event", repeat_an_event),
    ("event", drop_an_event),
    ("false _GOOD", flag_a_bad_hour),
    ("orphan", leave_an_orphan),
]


def overlooked(sound: Outcome) -> Findings:
    for kind, plant in DEFECTS:
        outcome = copy.copy(sound)
        outcome.lines = {path: list(lines) for path, lines in sound.lines.items()}
        outcome.events = list(sound.events)
        outcome.manifests = copy.deepcopy(sound.manifests)
        plant(outcome)
        if kind not in dict(outcome.check(len(outcome.messages), [])):
            yield "harness", f"the checker overlooked {plant.__name__}"
