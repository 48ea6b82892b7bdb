"""The operator's commands, run through the binary."""

import json
import random
import secrets
import subprocess
from functools import partial

from history import Command
from load import SECOND_HOST, hour_name
from scene import PATIENCE_SECONDS, Action, Scene, Violation, until
from services import Json, Unavailable

REFUSED = "the gate refused"


def attempt(scene: Scene, *args: str) -> subprocess.CompletedProcess[str]:
    """Runs a command once. It must either work or be refused by the gate."""
    config, timeout = scene.folder / "operator.yaml", f"{PATIENCE_SECONDS}s"
    done = subprocess.run(
        [scene.binary, *args, "--config", config, "--timeout", timeout, "--json"],
        capture_output=True,
        text=True,
        timeout=2 * PATIENCE_SECONDS,
        check=False,
    )
    said = f"{' '.join(args)}: exit {done.returncode}: {done.stderr.strip()}"
    with (scene.folder / "commands.log").open("a") as log:
        print(said, file=log)
    if done.returncode not in (0, 1, 2) or "panic: " in done.stderr:
        raise Violation(said)
    if done.returncode == 2 and REFUSED not in done.stderr:
        raise Unavailable(said)
    return done


def attempt_revision(scene: Scene, kind: str, hour: str) -> Json | str:
    """Returns the revision that the command made, or the gate's refusal."""
    reason = secrets.token_hex(6)
    command = scene.history.commands[reason] = Command(kind, hour)
    done = attempt(scene, kind, "text", hour, "--reason", reason)
    if done.returncode == 2:
        del scene.history.commands[reason]  # So no manifest may name it.
        return done.stderr.strip()
    made: Json = json.loads(done.stdout)
    command.revision = made["revision"]
    scene.look(hour, made["revision"])
    return made


def rule(scene: Scene, kind: str, hour: str) -> Json:
    """Accepts, rejects or rechecks a ready hour, and returns the new revision."""

    def once() -> Json | None:
        made = attempt_revision(scene, kind, hour)
        if not isinstance(made, str):
            return made
        if "has moved on" not in made:  # Late records can overtake an accept.
            raise Violation(f"{kind} {hour}: {made}")
        return None

    return until(f"{kind} {hour}", once, pause=1)


def rule_on_any_hour(kind: str, scene: Scene, rng: random.Random) -> str:
    with scene.ready_hour(rng) as hour:
        return f"{hour}/{rule(scene, kind, hour)['revision']}"


def close(scene: Scene, _: random.Random) -> str | None:
    """Stops the producers meanwhile, or the hour would mostly close by itself first."""
    with scene.load.paused:
        for number in range(len(scene.watcher.latest), scene.load.hour + 1):
            hour = hour_name(number)
            if hour in scene.watcher.latest:
                continue
            send = partial(attempt_revision, scene, "close", hour)
            if not isinstance(until(f"close {hour}", send, pause=1), str):
                return hour
    return None


def retire(scene: Scene, rng: random.Random) -> str | None:
    host = f"cp{rng.randint(0, SECOND_HOST)}.example"
    done = until("retire", lambda: attempt(scene, "retire", "text", host), pause=1)
    return host if done.returncode == 0 else None


def resync(scene: Scene, _: random.Random) -> str:
    """No commit is ever lost here, so the command has only to do no harm."""
    done = until("resync", lambda: attempt(scene, "resync", "text"), pause=1)
    return " ".join(done.stdout.split())


ACTIONS: dict[str, Action] = {
    "accept": partial(rule_on_any_hour, "accept"),
    "reject": partial(rule_on_any_hour, "reject"),
    "recheck": partial(rule_on_any_hour, "recheck"),
    "retire": retire,
    "close": close,
    "resync": resync,
}
