"""Draws faults and actions from a seed. Each runs in a thread, so they overlap."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor

import commands
import damage
import edits
import faults
import hold
import request_faults
from scene import Scene, Violation

FAULTS = faults.ACTIONS | hold.ACTIONS | request_faults.ACTIONS
ACTIONS = FAULTS | edits.ACTIONS | commands.ACTIONS | damage.ACTIONS
BURST, SECONDS_APART, LONGEST_LULL, MOST_AT_ONCE = 15, 0.7, 25, 12


class Schedule:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.done: list[str] = []
        self.violations: list[str] = []
        self.room = threading.Semaphore(MOST_AT_ONCE)

    def run(self, counts: Counter[str], seed: int) -> None:
        """Stops drawing at the first violation, which later actions would only repeat."""
        rng = random.Random(f"faults {seed}")
        # Each kind is spread over the whole run, so that slow restarts seldom queue.
        plan = sorted(
            ((i + rng.random()) / n, kind)
            for kind, n in counts.items()
            for i in range(n)
        )
        with ThreadPoolExecutor(MOST_AT_ONCE) as pool:
            running: list[Future[None]] = []
            for number, (_, kind) in enumerate(plan):
                if number and number % BURST == 0:
                    # Faults that meet no work prove nothing. The next burst finds the gate busy.
                    self.scene.watcher.await_progress(LONGEST_LULL)
                time.sleep(SECONDS_APART * rng.uniform(0.3, 1.7))
                self.room.acquire()
                if self.violations or any(f.done() and f.exception() for f in running):
                    break
                running.append(pool.submit(self.act, kind, random.Random(rng.random())))
            for action in running:
                action.result()

    def act(self, kind: str, rng: random.Random) -> None:
        began = time.strftime("%T")
        try:
            if what := ACTIONS[kind](self.scene, rng):
                self.done.append(kind)
                print(f"{began}-{time.strftime('%T')} {len(self.done)}: {kind} {what}")
        except Violation as violation:
            self.violations.append(f"{kind}: {violation}")
            print(f"{began}-{time.strftime('%T')} FAILED {kind}: {violation}")
        finally:
            self.room.release()
