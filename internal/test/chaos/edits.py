"""Edits of the configuration, each made by restarting some of the instances."""

import random
import secrets
import subprocess
from dataclasses import replace
from typing import Any

from rig import Instance
from scene import Action, Scene, Violation, until
from services import Unavailable
from settings import FLAGS, OTHER_ROOT, ROOT, SECOND_TOPIC, TOPIC

BOTH_TOPICS = (TOPIC, SECOND_TOPIC)
SECONDS_TO_REFUSE = 90  # Longer than any outage.


def edit(instances: list[Instance], **changes: Any) -> str:
    for instance in instances:
        with instance.held:
            instance.stop()
            instance.settings = replace(instance.settings, **changes)
            instance.start()
    return f"{changes} on {', '.join(i.name for i in instances)}"


def some(instances: list[Instance], rng: random.Random) -> list[Instance]:
    return rng.sample(instances, rng.randint(1, len(instances)))


def topics(scene: Scene, rng: random.Random) -> str:
    """Adds the second topic until every instance lists it, then removes it likewise."""
    with scene.lock("topics"):
        having = [i for i in scene.instances if i.settings.topics == BOTH_TOPICS]
        lacking = [i for i in scene.instances if i not in having]
        if not having or not lacking:
            scene.adding_topic = not having
        if scene.adding_topic:
            return edit(some(lacking, rng), topics=BOTH_TOPICS)
        return edit(some(having, rng), topics=(TOPIC,))


def flags(scene: Scene, rng: random.Random) -> str:
    names = {kind: both[: rng.randint(1, 2)] for kind, both in FLAGS.items()}
    return edit(some(scene.instances, rng), flags=names)


def window(scene: Scene, rng: random.Random) -> str:
    return edit(some(scene.instances, rng), reopen_hours=rng.choice([1, 3, 168, 720]))


def waits(scene: Scene, rng: random.Random) -> str:
    return edit(
        some(scene.instances, rng),
        grace=rng.choice(["10s", "30s", "2m"]),
        idle_after=rng.choice(["2s", "3s", "5s"]),
        # The records are old, so a source that is quiet this long closes every hour.
        max_wait=rng.choice(["10m", "15m", "30m"]),
        revise_after=rng.choice(["500ms", "2s", "4s"]),
        commit_age=rng.choice(["2s", "3s", "5s"]),
    )


def limits(scene: Scene, rng: random.Random) -> str:
    values = {
        "hosts": rng.choice([10, 10_000]),
        "record_size": rng.choice([1 << 10, 1 << 20]),
        "fetch_size": rng.choice([1 << 10, 1 << 20]),
    }
    size = rng.choice(["16KiB", "256MiB"])
    return edit(some(scene.instances, rng), limits=values, commit_size=size)


def expect_refusal(scene: Scene, key: str, **changes: Any) -> None:
    """Both the check and the daemon must exit with 2, and name the key."""
    config = scene.folder / f"refused-{secrets.token_hex(3)}.yaml"
    replace(scene.settings, **changes).write(config)

    def refused(*args: str) -> bool:
        what = f"{' '.join(args)} with {changes}"
        try:
            done = subprocess.run(
                [scene.binary, *args, "--config", config],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=SECONDS_TO_REFUSE,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise Violation(f"{what} ran for {SECONDS_TO_REFUSE} s") from None
        if done.returncode != 2:
            raise Violation(f"{what} exited with {done.returncode}: {done.stdout}")
        if key not in done.stdout:  # An outage ends it with 2 as well.
            raise Unavailable(f"{what}: {done.stdout}")
        return True

    what = f"a refusal that names {key}"
    until(what, lambda: refused("config", "check", "--connect"), pause=1)
    until(what, lambda: refused("run"), pause=1)


def other_root(scene: Scene) -> str:
    return scene.settings.root.removesuffix(ROOT) + OTHER_ROOT


def forbidden_edit(scene: Scene, rng: random.Random) -> str:
    choices: list[tuple[str, dict[str, Any]]] = [
        ("fields", {"fields": {rng.choice(["time", "host", "sequence"]): "other"}}),
        ("path", {"path": "moved/${source}/${YEAR}/${MONTH}/${DAY}/${HOUR}"}),
        ("storage.root", {"root": other_root(scene)}),
    ]
    key, changes = rng.choice(choices)
    instances = some(scene.instances, rng)
    for instance in instances:
        with instance.held:
            instance.stop()
            expect_refusal(scene, key, **changes)
            instance.start()
    return f"{key} on {', '.join(i.name for i in instances)}"


def second_deployment(scene: Scene, _: random.Random) -> str:
    expect_refusal(scene, "storage.root", root=other_root(scene))
    return OTHER_ROOT


def list_both_topics(scene: Scene) -> None:
    """The last edit of a run, after which every record must land."""
    lacking = [i for i in scene.instances if i.settings.topics != BOTH_TOPICS]
    edit(lacking, topics=BOTH_TOPICS)


ACTIONS: dict[str, Action] = {
    "topics": topics,
    "flags": flags,
    "window": window,
    "waits": waits,
    "limits": limits,
    "forbidden-edit": forbidden_edit,
    "second-deployment": second_deployment,
}
