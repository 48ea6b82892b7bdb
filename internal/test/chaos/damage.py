"""Deleted, truncated and stray files, each followed by the repair in the manual."""

import random
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from posixpath import basename

from commands import rule
from history import Damage
from scene import Action, Scene, Violation, insist, until
from services import Json, produce
from settings import COMMITS, OWN, raw_folder

STRAY_MESSAGES = [
    b"not JSON",
    b"{}",
    b'{"version":1}',
    b'{"version":2}',
    b'{"version":99,"hostname":"cp0.example"}',
    b'{"version":1,"commit":{"topic":',
]


def pick(
    scene: Scene, folder: str, choose: Callable[[list[str]], str | None]
) -> tuple[str, bytes] | None:
    """The path and the content of one of a folder's files."""

    def once() -> tuple[str, bytes] | None:
        entries = scene.files.list(folder)
        names = [name for name in entries if not name.startswith("_")]
        if not names or not (name := choose(names)):
            return None
        return f"{folder}/{name}", scene.files.read(f"{folder}/{name}", entries[name])

    return insist(once)


def spoil(scene: Scene, path: str, content: bytes, rng: random.Random) -> str:
    how = rng.choice(["deleted", "deleted", "emptied", "halved"])
    if how == "deleted":
        insist(lambda: scene.files.delete(path))
    else:
        kept = content[: len(content) // 2] if how == "halved" else b""
        insist(lambda: scene.files.put(path, kept))
    return f"{how} {path}"


def coverage(revision: Json) -> Json:
    checks: list[Json] = revision["checks"]
    return next(check for check in checks if check["name"] == "coverage")


def change_folder(
    scene: Scene,
    hour: str,
    path: str,
    change: Callable[[], object],
    undo: Callable[[], None],
) -> None:
    """The next revision must fail and name the file, and the one after the repair not."""
    damage = Damage(hour, basename(path), datetime.now(UTC))
    scene.history.damage.append(damage)
    change()
    damage.done = datetime.now(UTC)
    try:
        broken = rule(scene, "recheck", hour)
        damage.last_revision = broken["revision"]
    finally:
        insist(undo)
        damage.repaired = datetime.now(UTC)
    check = coverage(broken)
    if check["status"] != "fail" or damage.name not in check["message"]:
        raise Violation(f"{hour}/{broken['revision']} overlooks {path}: {check}")
    mended = rule(scene, "recheck", hour)
    if damage.name in (check := coverage(mended))["message"]:
        raise Violation(f"{hour}/{mended['revision']} overlooks the repair: {check}")


def segment(scene: Scene, rng: random.Random) -> str | None:
    with scene.ready_hour(rng) as hour:
        if not (file := pick(scene, raw_folder(hour), rng.choice)):
            return None
        path, content = file
        change = partial(spoil, scene, path, content, rng)
        change_folder(
            scene, hour, path, change, partial(scene.files.put, path, content)
        )
    return path


def stray_file(scene: Scene, rng: random.Random) -> str | None:
    """A copy of a segment, so a query over the folder would count its records twice."""
    with scene.ready_hour(rng) as hour:
        if not (file := pick(scene, raw_folder(hour), rng.choice)):
            return None
        path = f"{raw_folder(hour)}/copy-{rng.randbytes(4).hex()}.json.gz"
        change = partial(insist, partial(scene.files.put, path, file[1]))
        change_folder(scene, hour, path, change, partial(scene.files.delete, path))
    return path


def manifest(scene: Scene, rng: random.Random) -> str | None:
    with scene.ready_hour(rng) as hour:

        def latest(names: list[str]) -> str:
            own = (name for name in names if name.startswith(hour))
            return max(own, key=lambda name: int(name.split(".")[1]))

        if not (file := pick(scene, f"{OWN}/manifests/{hour[:10]}", latest)):
            return None
        path, content = file
        scene.history.lost_manifests[path] = content
        done = spoil(scene, path, content, rng)
        rule(scene, "recheck", hour)
        rule(scene, "accept", hour)
    return done


def accept_again(scene: Scene) -> None:
    """A recheck drops the accept that repaired a lost manifest, so it is made anew."""
    last = {c.hour: c.kind for c in scene.history.commands.values() if c.revision}
    for hour in {basename(p).split(".")[0] for p in scene.history.lost_manifests}:
        if last[hour] == "recheck":
            rule(scene, "accept", hour)


def sets(scene: Scene, rng: random.Random) -> str | None:
    """Those of a ready hour, which is then rechecked, or of the newest open one."""
    with scene.ready_hour(rng) as hour:
        ready = rng.random() < 0.7
        file = pick(
            scene,
            f"{OWN}/books",
            lambda names: hour if ready and hour in names else max(names),
        )
        if not file:
            return None
        done = spoil(scene, *file, rng)
        if rng.random() < 0.5:
            restart_owner(scene)  # It may have the sets in memory.
        rule(scene, "recheck", hour)
    return done


def restart_owner(scene: Scene) -> None:
    owner = scene.last_publisher()
    with owner.held:
        owner.kill()
        owner.start()


def state(prefix: str, scene: Scene, rng: random.Random) -> str | None:
    """Spoils a file that the gate keeps rewriting, where its next owner will find it."""

    def choose(names: list[str]) -> str | None:
        copies = [name for name in names if name.startswith(prefix)]
        return rng.choice(copies) if copies else None

    with scene.lock(prefix):  # Only one copy of the checkpoint may be lost at a time.
        if not (file := pick(scene, OWN, choose)):
            return None
        path, content = file
        restart_owner(scene)  # The takeover waits for its session to time out.
        done = spoil(scene, path, content, rng)

        def rewritten() -> bool:
            entry = scene.files.list(OWN).get(basename(path))
            return bool(entry and not content.startswith(scene.files.read(path, entry)))

        until(f"the gate to write {path} again", rewritten, pause=0.5)
    return done


def stray_message(scene: Scene, rng: random.Random) -> str:
    message = rng.choice(STRAY_MESSAGES)
    insist(lambda: produce(scene.cluster, COMMITS, message))
    return message.decode()


ACTIONS: dict[str, Action] = {
    "segment": segment,
    "manifest": manifest,
    "sets": sets,
    "checkpoint": partial(state, "checkpoint"),
    "status": partial(state, "status"),
    "cursors": partial(state, "cursors"),
    "stray-file": stray_file,
    "stray-message": stray_message,
}
