"""Holds the gate's owner inside a publication until a successor has contradicted it."""

import itertools
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from commands import rule
from relay import Trap
from rig import Instance, connections
from scene import Action, Scene, until
from settings import raw_folder

# The step at which the owner is held, the ruling that it is publishing, and the
# paths in the step's rename. Holds take these in turn.
STEPS = itertools.cycle(
    [
        ("raising _GOOD", "accept", "/owners/gate/.*{folder}/_GOOD"),
        ("lowering _GOOD", "reject", "{folder}/_GOOD.*/owners/gate/"),
        ("writing the manifest", "accept", "/owners/gate/.*/manifests/.*/{hour}"),
        ("raising _CHECKED", "reject", "/owners/gate/.*{folder}/_CHECKED"),
    ]
)
# The same steps' requests to an S3 server.
REQUESTS = {
    "raising _GOOD": "POST .*{folder}/_GOOD.uploadId",
    "lowering _GOOD": "DELETE .*{folder}/_GOOD.x-id",
    "writing the manifest": "PUT .*/manifests/.*/{hour}",
    "raising _CHECKED": "POST .*{folder}/_CHECKED.uploadId",
}
OPPOSITE = {"accept": "reject", "reject": "accept"}
SECONDS_TO_ACT = 20


def await_sender(scene: Scene, trap: Trap) -> Instance | None:
    """Returns None if the sender has hung up. The caller holds every instance."""

    def caught() -> str:
        for instance in scene.instances:
            if instance.process.poll() is not None:
                instance.start()
        return trap.sender

    sender = until("the owner to reach the step", caught, pause=0.05)
    return next((i for i in scene.instances if sender in dict(connections(i))), None)


def wake(scene: Scene, owner: Instance, hour: str, revision: int) -> None:
    """Watches the hour until the old owner has finished its publication, or failed to."""
    signs = "role=gate task=driver", "hour published"
    before, deadline = owner.lines(*signs), time.monotonic() + SECONDS_TO_ACT
    owner.process.send_signal(signal.SIGCONT)
    ended = False
    while not ended:
        time.sleep(0.2)
        ended = owner.lines(*signs) != before or time.monotonic() > deadline
        scene.look(hour, revision)


def hold(scene: Scene, rng: random.Random) -> str | None:
    with (
        scene.lock("relay"),
        scene.ready_hour(rng) as hour,
        ThreadPoolExecutor(1) as background,
        ExitStack() as cleanup,
    ):
        step, ruling, paths = next(STEPS)
        if ruling == "reject":
            rule(scene, "accept", hour)  # So that there is a flag to lower.
        pattern = REQUESTS[step] if scene.cluster.s3 else f"rename.*{paths}"
        trap = Trap(pattern.format(folder=raw_folder(hour), hour=hour))
        cleanup.callback(trap.released.set)
        held = {i: cleanup.enter_context(ExitStack()) for i in scene.instances}
        for instance, stack in held.items():
            stack.enter_context(instance.held)
        scene.relay.trap = trap
        first = background.submit(rule, scene, ruling, hour)
        if not (owner := await_sender(scene, trap)):
            return None
        owner.process.send_signal(signal.SIGSTOP)
        cleanup.callback(owner.process.send_signal, signal.SIGCONT)
        for instance in held.keys() - {owner}:
            held[instance].close()

        first.result()  # Only a successor can have finished it.
        revision = rule(scene, OPPOSITE[ruling], hour)["revision"]
        trap.released.set()
        # After a long hold the owner hangs up on waking, and the rename could be dropped.
        trap.answered.wait(SECONDS_TO_ACT)
        scene.look(hour, revision)
        wake(scene, owner, hour, revision)
    return f"{owner.name} while {step} of {hour}, until revision {revision}"


ACTIONS: dict[str, Action] = {"hold": hold}
