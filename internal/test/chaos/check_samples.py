"""Judges the listings that the watcher made while the faults ran."""

from datetime import timedelta
from posixpath import basename, dirname

from outcome import BAD, GOOD, READY, Findings, Outcome, is_good, ready_at, segments
from services import Json
from settings import FLAGS, raw_folder
from watch import Sample

PROMISED = {READY: set(), BAD: {"_CHECKED"}, GOOD: {"_CHECKED", "_GOOD"}}
# On S3 a late delete may take a flag. An owner must raise it again, also amid other faults.
TIME_TO_MEND = timedelta(seconds=90)


def check_sample(o: Outcome, sample: Sample) -> Findings:
    hour, event, sizes, began, ended = sample
    manifests = o.manifests.get(hour, {})
    revision = event["data"]["revision"] if event else 0
    found = {(name, size) for name, size in sizes.items() if not name.startswith("_")}
    damage = [
        d
        for d in o.history.damage
        if d.hour == hour and d.began <= ended and began <= d.repaired
    ]
    when = f"{hour} at {ended:%T}"

    def explains_flag(manifest: Json) -> bool:
        """A flag that was raised before a file was damaged stays until the next revision."""
        unseen = {d.name for d in damage if ready_at(manifest) <= d.done}
        differing = {name for name, _ in found ^ set(segments(manifest).items())}
        return is_good(manifest) and ready_at(manifest) <= ended and differing <= unseen

    current = [m for n, m in manifests.items() if n >= revision]
    for flag in FLAGS["good"]:
        if flag in sizes and not any(map(explains_flag, current)):
            yield (
                "false _GOOD",
                f"{when} had {flag}, which no revision from {revision} on explains",
            )
    if not event or revision not in manifests:
        return
    absent = {name for name, _ in set(segments(manifests[revision]).items()) - found}
    if "_PARTITIONED" not in sizes or absent - {d.name for d in damage}:
        yield "flag", f"{when} lacked the files or the flag of {event['id']}"
    # The next revision lowers the flags before its event, but after its ready_at.
    successor = manifests.get(revision + 1)
    if successor and ready_at(successor) <= ended:
        return
    taken = {
        basename(key)
        for key, at in o.history.late_deletes
        if dirname(key).endswith(raw_folder(hour)) and at <= ended <= at + TIME_TO_MEND
    }
    if not PROMISED[event["type"]] - taken <= sizes.keys():
        yield "flag", f"{when} lacked the flags of {event['id']}"
