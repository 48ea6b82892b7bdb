"""Runs hourgate under load and faults, and checks the outcome. See docs/chaos.md."""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import check
import tamper
from faults import KINDS, Faults
from load import Load, hour_name
from rig import EVENTS, HERE, Cluster, Instance
from services import Hdfs, Unavailable
from watch import Watcher

FULL = "kill=75,pause=50,term=35,cut=68,broker=4,datanode=5,namenode=3"


def fault_counts(text: str) -> Counter[str]:
    counts = Counter[str]()
    for kind, _, number in (item.partition("=") for item in text.split(",")):
        if kind not in KINDS or not number.isdecimal():
            raise argparse.ArgumentTypeError(f"want KIND=COUNT, with a kind of {KINDS}")
        counts[kind] += int(number)
    return counts


def build(folder: Path, patch: Path | None) -> Path:
    source, binary = HERE.parent.parent, folder / "hourgate"
    if patch:
        skipped = shutil.ignore_patterns(".git", "bin")
        source = shutil.copytree(source, folder / "source", ignore=skipped)
        subprocess.run(["git", "apply", patch.resolve()], cwd=source, check=True)
    command = ["go", "build", "-o", str(binary), "./cmd/hourgate"]
    subprocess.run(
        command, cwd=source, env=os.environ | {"CGO_ENABLED": "0"}, check=True
    )
    return binary


def supervise(instances: list[Instance], stopped: threading.Event) -> None:
    while not stopped.wait(1):
        for instance in instances:
            instance.revive()


def settle(
    cluster: Cluster, load: Load, watcher: Watcher, seconds: int
) -> tuple[check.Outcome, list[tuple[str, str]]]:
    """Checks until nothing is wrong or time is up, since a backlog is no failure."""
    deadline = time.monotonic() + seconds
    watcher.await_progress(seconds / 2)  # Its later plans sweep up after the faults.
    open_hour, hdfs = load.finish(), Hdfs(cluster)
    while True:
        last_try = time.monotonic() > deadline
        samples = list(watcher.samples)  # Before the manifests that must explain them.
        try:
            outcome = check.Outcome(cluster, hdfs, open_hour)
        except Unavailable as error:
            if time.monotonic() > deadline + 60:
                raise
            print(f"reading again: {error}")
        else:
            findings = list(outcome.check(load.sent, samples))
            if not findings or last_try:
                return outcome, findings
            print(
                f"{time.strftime('%T')} not settled: {dict(Counter(k for k, _ in findings))}"
            )
        time.sleep(3)


def report(outcome: check.Outcome, findings: list[tuple[str, str]]) -> None:
    malformed = list(outcome.hour_of.values()).count(None)
    print(
        f"messages: {len(outcome.messages)}, {malformed} malformed, in {len(outcome.lines)} files"
    )
    print(f"hours: {len(outcome.hours)}")
    print(f"events: {dict(Counter(e['type'] for e in outcome.events))}")
    for kind in check.KINDS:
        found = [what for k, what in findings if k == kind]
        print(f"{kind}: {len(found)}", *found[:3], sep="\n    ")


def run(args: argparse.Namespace, folder: Path, cleanup: ExitStack) -> bool:
    binary = build(folder, args.patch)
    cluster = Cluster(args.cluster or folder / "cluster", args.port)
    if not args.cluster:
        cleanup.callback(cluster.run, "stop")
    cluster.start()
    cluster.run("topics", "--create", "--topic", EVENTS, "--partitions", "1")
    instances = [Instance(n, binary, cluster, folder) for n in (1, 2, 3)]
    for instance in instances:
        cleanup.callback(instance.kill)
    stopped = threading.Event()
    supervisor = threading.Thread(target=supervise, args=(instances, stopped))
    supervisor.start()
    cleanup.callback(supervisor.join)
    cleanup.callback(stopped.set)
    watcher = Watcher(cluster, folder / "watcher.log")
    cleanup.callback(watcher.stop)
    load = Load(cluster, args.seed, watcher.latest, folder / "producer.log")
    cleanup.callback(load.kcat.kill)
    load.start()
    watcher.start()
    watcher.await_event(hour_name(0), args.settle)

    faults, began = Faults(cluster, instances), time.monotonic()
    faults.run(args.faults, args.seed, watcher.await_progress)
    healed, announced, over = time.monotonic(), len(watcher.latest), load.hour
    outcome, findings = settle(cluster, load, watcher, args.settle)
    if not findings:
        findings += tamper.overlooked(outcome)

    for instance in instances:
        crashes = instance.lines("panic: ", "fatal error: ")
        findings += [("crash", f"{instance.name}: {line}") for line in crashes]
    for kind in +args.faults:
        if kind not in faults.done:
            findings.append(("harness", f"no fault of the kind {kind} took effect"))
    if not watcher.latest or watcher.kcat.poll() is not None:
        findings.append(("harness", "the watcher did not follow the events"))
    print(
        f"faults: {len(faults.done)} in {healed - began:.0f} s, {dict(Counter(faults.done))}"
    )
    print(f"hours announced during the faults: {announced} of {over}")
    print(f"checked {time.monotonic() - healed:.0f} s after the last fault")
    print(f"samples: {len(watcher.samples)}")
    report(outcome, findings)
    return not findings


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--seed", type=int, default=1, help="picks traffic and faults")
    parser.add_argument(
        "--faults", type=fault_counts, default=FULL, help="KIND=COUNT,…"
    )
    parser.add_argument("--port", type=int, default=19500, help="the first of 60 ports")
    parser.add_argument("--settle", type=int, default=300, help="seconds to catch up")
    parser.add_argument("--patch", type=Path, help="applied to a copy of the source")
    parser.add_argument(
        "--cluster", type=Path, help="a folder for a cluster that stays up"
    )
    args = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = Path(tempfile.mkdtemp(prefix="hourgate-chaos."))
    print(f"seed {args.seed}; logs and data are in {folder}, and stay after a failure")
    with ExitStack() as cleanup:
        passed = run(args, folder, cleanup)
    if passed:
        shutil.rmtree(folder)
    print("PASS" if passed else "FAIL")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
